"""Uploaded pictures. Once a network has seen one, only its measurements and a thumbnail are kept."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from gdcore.errors import InputError
from gdcore.photos.collections import Entry
from gdcore.photos.photo import Network, Photo
from gdlab.server.networks import Shared

UNDOS = 20
PHOTO_BYTES = 12_000  # about what is kept of one


@dataclass(eq=False)
class Upload:
    number: int  # within its album
    name: str
    entry: Entry | None = None  # the file, for as long as it is needed
    photo: Photo | None = None
    error: str = ""
    turn: threading.Lock = field(default_factory=threading.Lock)  # held by whoever is reading it

    def read(self, network: Network | None) -> None:
        """Without a network, measure it now and keep the file for later."""
        if entry := self.entry:
            try:
                self.photo = Photo.of(self.name, entry.read(), network)
            except InputError as error:
                self.error = str(error)
            if network or self.error:
                self.entry = None


@dataclass(eq=False)
class Album:
    shared: Shared[Any]  # the network that looks at these pictures
    uploads: list[Upload] = field(default_factory=list)
    removals: list[list[Upload]] = field(default_factory=list)  # the latest can be undone
    _numbers: count[int] = field(default_factory=lambda: count(1))

    @property
    def pictures(self) -> list[Upload]:
        return [upload for upload in self.uploads if not upload.error]

    @property
    def failures(self) -> list[Upload]:
        return [upload for upload in self.uploads if upload.error]

    @property
    def photos(self) -> dict[int, Photo]:
        """Those that have been measured, by number."""
        return {upload.number: upload.photo for upload in self.uploads if upload.photo}

    @property
    def waiting(self) -> list[Upload]:
        """Those that the network has yet to see."""
        return [upload for upload in self.uploads if upload.entry]

    @property
    def size(self) -> int:
        kept = [*self.uploads, *(upload for removal in self.removals for upload in removal)]
        return sum(entry.size if (entry := upload.entry) else PHOTO_BYTES for upload in kept)

    def add(self, entry: Entry) -> None:
        self.uploads.append(Upload(next(self._numbers), entry.name, entry))

    def fail(self, name: str, message: str) -> None:
        self.uploads.append(Upload(next(self._numbers), name, error=message))

    def remove(self, numbers: Collection[int]) -> None:
        if pictures := [upload for upload in self.pictures if upload.number in numbers]:
            self.removals = [*self.removals[1 - UNDOS :], pictures]
        self.uploads = [upload for upload in self.uploads if upload.number not in numbers]

    def undo(self) -> None:
        if self.removals:
            self.uploads = sorted(self.uploads + self.removals.pop(), key=lambda upload: upload.number)

    def next_to_read(self) -> Upload | None:
        has_network = self.shared.network is not None
        due = (upload for upload in self.uploads if upload.entry and (has_network or not upload.photo))
        return next((upload for upload in due if not upload.turn.locked()), None)
