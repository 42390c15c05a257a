"""One browser tab's session: its settings, what has been computed for it, and its belongings."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdlab.server.sharing import shared
from gdlab.state.address import Address, as_text
from gdlab.state.belongings import Belongings

PRESENT = "present"  # the key of a link for a projector
DOUBLE_CLICK = 0.5  # seconds


@dataclass
class Visit:
    address: Address = field(default_factory=dict)  # the settings, as text
    published: Address | None = None  # the settings in the address bar; None just after a change, {} if unknown
    told: Address | None = None  # the last thing that was sent to the address bar, by any page
    page: str | None = None
    page_mark: str = ""  # in the keys of its controls, so that none keeps a value from an earlier time on that page
    section: str = "lesson"  # pages that share their settings
    put_aside: dict[str, Address] = field(default_factory=dict)  # the other sections' settings
    own: Belongings = field(default_factory=Belongings)
    is_new: bool = True  # until it has belongings, or has asked for earlier ones
    taken_files: set[str] = field(default_factory=set)  # by Streamlit's ids
    camera: str | None = None  # the one place where it is on
    last_removal: float = 0
    table_error: str = ""  # why the last table could not be read
    has_notes: bool = False  # about a bad link, on the page as it was last drawn in full
    is_opening: bool = False  # in the run that shows a browser the front page's first charts, and no more
    is_presenting: bool = False
    has_chosen: bool = False  # any setting of the lessons, by a control or by a link
    experiment: int | str = 0  # its number, or a challenge's name
    student: str = ""
    attempts: dict[str, Address] = field(default_factory=dict)  # by challenge
    predictions: dict[int, str] = field(default_factory=dict)  # by experiment, while its answer is still hidden
    answered: dict[int, str] = field(default_factory=dict)  # the predictions whose answers have been shown
    revealed_race: object = None
    replaced: Counter[str] = field(default_factory=Counter)  # how often each control was, as its value was set here
    remembered: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def remember[T](self, slot: str, key: Hashable, compute: Callable[[], T], is_built_in: bool = False) -> T:
        """Compute once for as long as `key` stays the same. Each slot holds one value."""
        if slot not in self.remembered or self.remembered[slot][0] != key:
            self.remembered[slot] = key, shared(slot, key, compute) if is_built_in else compute()
        value: T = self.remembered[slot][1]
        return value

    def once(self, action: Callable[[], object]) -> None:
        """Ignore the second half of a double click, which lands on whatever has moved into the first one's place."""
        if time.monotonic() > self.last_removal + DOUBLE_CLICK:
            self.last_removal = time.monotonic()
            action()

    def turn_to(self, page: str) -> None:
        if page != self.page:
            self.page, self.page_mark = page, secrets.token_hex(4)
            self.replaced.clear()

    def enter(self, section: str) -> None:
        if section != self.section:
            self.put_aside[self.section] = self.address
            self.section, self.address, self.published = section, self.put_aside.get(section, {}), {}

    def go_to(self, address: Address) -> None:
        self.address, self.published = address, None
        self.has_chosen |= self.section == "lesson"

    def change(self, key: str, value: object, resets: tuple[str, ...] = ()) -> None:
        """Set one setting, and return others to their defaults."""
        self.go_to({k: text for k, text in self.address.items() if k not in resets} | {key: as_text(value)})

    def trusts_address_bar(self) -> bool:
        """Unless it went Back or Forward, a browser with another address has only not yet heard of the latest."""
        return self.published == {} or st.context.url is None or _went_back_or_forward()

    def follow_browser(self) -> None:
        """Adopt the address bar if the visitor, rather than a control, has changed it."""
        shown = {key: text for key, text in st.query_params.items() if key.lower() != PRESENT}
        if shown and self.published not in (None, shown) and self.trusts_address_bar():
            self.go_to({key.strip().lower(): text for key, text in shown.items()})

    def publish(self, address: Address) -> None:
        self.address = self.published = address
        self.show(address)

    def show(self, query: Address) -> None:
        """In the address bar."""
        query = query | ({PRESENT: "1"} if self.is_presenting else {})
        may_be_overtaken = self.told not in (None, query) and not _went_back_or_forward()  # by an answer on its way
        if st.query_params.to_dict() != query or may_be_overtaken:
            st.query_params.from_dict(query)
        self.told = query


def _went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(published={})
    current: Visit = st.session_state["visit"]
    return current
