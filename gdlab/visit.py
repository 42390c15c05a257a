"""Everything that one visitor has done. It lives in their session only, and survives a change of page."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from gdcore.photos.classifier import Classifier
from gdcore.photos.collections import MAX_PICTURES, Entry
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import Teaching
from gdlab.address import Address, as_text
from gdlab.lessons import Lesson

if TYPE_CHECKING:
    from gdcore.tables import Table

T = TypeVar("T")


@dataclass
class Album:
    """Uploaded pictures, of which only measurements and thumbnails are kept."""

    photos: list[Photo] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # name and message
    waiting: deque[Entry] = field(default_factory=deque)
    uploaded_bytes: int = 0

    def fail(self, name: str, message: str) -> None:
        self.failures = [*self.failures[1 - MAX_PICTURES :], (name, message)]


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    table: "Table"
    workbook: bytes | None  # kept only while there are other sheets to choose


@dataclass
class Visit:
    address: Address = field(default_factory=dict)  # the settings, as text
    published: Address | None = None  # what the browser's address bar was last told; None just after a change
    lessons: dict[str, Lesson] = field(default_factory=dict)  # made from their own table or photos
    albums: defaultdict[str, Album] = field(default_factory=lambda: defaultdict(Album))  # pictures to name
    classes: defaultdict[str, Album] = field(default_factory=lambda: defaultdict(Album))  # pictures to learn from
    classifier: Classifier | None = None
    teaching: Teaching | None = None
    table_file: TableFile | None = None
    experiment: int = 1
    predictions: dict[int, str] = field(default_factory=dict)  # by experiment
    remembered: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def remember(self, slot: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once for as long as `key` stays the same. Each slot holds one value."""
        if slot not in self.remembered or self.remembered[slot][0] != key:
            self.remembered[slot] = key, compute()
        value: T = self.remembered[slot][1]
        return value

    def go_to(self, address: Address) -> None:
        self.address, self.published = address, None

    def change(self, key: str, value: object, resets: tuple[str, ...] = ()) -> None:
        """Set one setting, and return others to their defaults."""
        self.go_to({k: text for k, text in self.address.items() if k not in resets} | {key: as_text(value)})

    def follow_browser(self) -> None:
        """Adopt the address bar if the visitor, rather than a control, has changed it."""
        shown = st.query_params.to_dict()
        if shown and self.published is not None and shown != self.published:
            self.address = {key.strip().lower(): text for key, text in shown.items()}

    def publish(self, address: Address) -> None:
        self.address = self.published = address
        if st.query_params.to_dict() != address:
            st.query_params.from_dict(address)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(published={})
    current: Visit = st.session_state["visit"]
    return current
