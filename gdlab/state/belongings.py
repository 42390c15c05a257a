"""What a visitor has brought and made. It outlives a reload and a lost connection."""

import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gdcore.files import MEGABYTE
from gdcore.photos.collections import MAX_PICTURES, Entry
from gdlab.lessons import Lesson
from gdlab.server.networks import FOR_FRUIT, FOR_TEACHING
from gdlab.state.album import Album
from gdlab.state.project import Project

if TYPE_CHECKING:
    from gdcore.data.tables import Grid

MAX_WAITING_MB = 200


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    data: bytes  # for another sheet or encoding
    grid: Grid


@dataclass(eq=False)
class Belongings:
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to their browser tab
    fruit: Album = field(default_factory=lambda: Album(FOR_FRUIT))  # to be named apple or banana
    trial: Album = field(default_factory=lambda: Album(FOR_TEACHING))  # to be named by their own model
    project: Project = field(default_factory=Project)
    table_file: TableFile | None = None
    unread_table: tuple[str, bytes] | None = None
    lessons: dict[str, Lesson] = field(default_factory=dict)  # made from their own table or photos
    last_arrival: float = 0
    reading: threading.Semaphore = field(
        default_factory=lambda: threading.Semaphore(2)
    )  # pictures queued or being read

    @property
    def albums(self) -> list[Album]:
        return [self.fruit, self.trial, self.project.unsorted, *(card.album for card in self.project.cards)]

    @property
    def size(self) -> int:
        """Roughly, in bytes. A table also lives on as numbers."""
        size = sum(album.size for album in self.albums) + len(self.unread_table[1] if self.unread_table else b"")
        if file := self.table_file:
            size += 4 * file.grid.cells.nbytes + len(file.data)
        models = [model for model in (self.project.model, self.project.earlier_model) if model]
        size += 20_000 * sum(len(model.classifier.neurons) for model in models)
        return size + 1000 * sum(card.is_named for card in self.project.cards)

    def is_out_of_date(self, lesson: Lesson) -> bool:
        """Whether a lesson on their photos was made with other pictures, or another model, than they have now."""
        model = self.project.model
        is_current = model and model.classifier is lesson.classifier and not self.project.is_out_of_date
        return lesson.classifier is not None and not is_current

    def add(self, pictures: Iterable[tuple[Album, Entry]]) -> None:
        """Put pictures in line to be read, as far as the limits allow."""
        if self.size > MAX_WAITING_MB * MEGABYTE / 2:  # what was removed makes room
            for album in self.albums:
                album.removals.clear()
        room = MAX_PICTURES - sum(len(album.uploads) for album in self.albums)
        waiting = (upload.entry for album in self.albums for upload in album.waiting)
        free = MAX_WAITING_MB * MEGABYTE - sum(entry.size for entry in waiting if entry)
        refused: dict[Album, list[str]] = {}
        for album, entry in pictures:
            if room > 0 and entry.size <= free:
                room, free = room - 1, free - entry.size
                album.add(entry)
            else:
                refused.setdefault(album, []).append(entry.name)
        for album, names in refused.items():
            album.fail(
                names[0] + f" and {len(names) - 1:,} more" * (len(names) > 1),
                f"A visit holds at most {MAX_WAITING_MB} MB of unread files, and {MAX_PICTURES:,} pictures. "
                "Add fewer at a time, remove some, or use the command line.",
            )
        self.last_arrival = time.monotonic()
