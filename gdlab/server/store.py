"""Keeping visitors' belongings while they are away, within a bound on time and on memory."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from gdcore.files import MEGABYTE
from gdlab.state.belongings import Belongings

KEPT_SECONDS = 7200  # as is server.disconnectedSessionTTL in .streamlit/config.toml
ABSENT_MB = 150  # for all absent visitors together
SESSION_MB = 1.5  # about what Streamlit holds for a page


@dataclass
class Owner:
    own: Belongings
    sessions: set[str] = field(default_factory=set)
    last_seen: float = field(default_factory=time.monotonic)


class Store:
    def __init__(self) -> None:
        self._owners: dict[str, Owner] = {}
        self._lock = threading.Lock()

    def check_in(self, own: Belongings, session: str) -> None:
        with self._lock:
            owner = self._owners.setdefault(own.token, Owner(own))
            owner.sessions.add(session)
            owner.last_seen = time.monotonic()

    def swap(self, unused: Belongings, token: str) -> Belongings | None:
        """Give a new session the belongings that its browser tab had before, if they are still here."""
        with self._lock:
            if owner := self._owners.get(token):
                self._owners.pop(unused.token, None)
            return owner.own if owner else None

    def clear_out(self, is_connected: Callable[[str], bool], now: float) -> set[str]:
        """Drop what has been kept too long or does not fit. Returns the sessions that can be closed.

        Visitors who brought nothing go first, then the largest, so that as many as possible lose nothing.
        """
        with self._lock:
            absent, ended = [], set()
            for owner in self._owners.values():
                if connected := set(filter(is_connected, owner.sessions)):
                    ended |= owner.sessions - connected  # left behind by a reload
                    owner.sessions, owner.last_seen = connected, now
                else:
                    for lesson in list(owner.own.lessons.values()):
                        lesson.forget_drawings()
                    absent.append((owner.own.size, owner))

            room = ABSENT_MB * float(MEGABYTE)
            for size, owner in sorted(absent, key=lambda pair: (not pair[0], pair[0], -pair[1].last_seen)):
                cost = size + SESSION_MB * MEGABYTE * len(owner.sessions)
                if cost <= room and now - owner.last_seen <= KEPT_SECONDS:
                    room -= cost
                else:
                    ended |= self._owners.pop(owner.own.token).sessions
            return ended


STORE = Store()
