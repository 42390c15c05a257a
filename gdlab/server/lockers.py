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
class Locker:
    own: Belongings
    sessions: set[str] = field(default_factory=set)
    last_seen: float = field(default_factory=time.monotonic)


class Lockers:
    def __init__(self) -> None:
        self._lockers: dict[str, Locker] = {}
        self._lock = threading.Lock()

    def check_in(self, own: Belongings, session: str) -> None:
        with self._lock:
            locker = self._lockers.setdefault(own.token, Locker(own))
            locker.sessions.add(session)
            locker.last_seen = time.monotonic()

    def swap(self, unused: Belongings, token: str) -> Belongings | None:
        """Give a new session the belongings that its browser tab had before, if they are still here."""
        with self._lock:
            if locker := self._lockers.get(token):
                self._lockers.pop(unused.token, None)
            return locker.own if locker else None

    def clear_out(self, is_connected: Callable[[str], bool], now: float) -> set[str]:
        """Drop what has been kept too long or does not fit. Returns the sessions that can be closed.

        Visitors who brought nothing go first, then the largest, so that as many as possible lose nothing.
        """
        with self._lock:
            absent, ended = [], set()
            for locker in self._lockers.values():
                if connected := set(filter(is_connected, locker.sessions)):
                    ended |= locker.sessions - connected  # left behind by a reload
                    locker.sessions, locker.last_seen = connected, now
                else:
                    absent.append((locker.own.size, locker))

            room = ABSENT_MB * float(MEGABYTE)
            for size, locker in sorted(absent, key=lambda pair: (not pair[0], pair[0], -pair[1].last_seen)):
                cost = size + SESSION_MB * MEGABYTE * len(locker.sessions)
                if cost <= room and now - locker.last_seen <= KEPT_SECONDS:
                    room -= cost
                else:
                    ended |= self._lockers.pop(locker.own.token).sessions
            return ended


LOCKERS = Lockers()
