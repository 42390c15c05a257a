"""Pages are drawn sooner one after another than all fighting over Python's lock."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 0.4  # seconds, after which a long turn carries on beside the next
LONGEST_WAIT = 3  # behind many long turns


class Turns:
    def __init__(self) -> None:
        self._queue = threading.Lock()  # held by whoever is next
        self._latest: threading.Event | None = None  # set when the latest turn has ended
        self._mine = threading.local()

    @contextmanager
    def taking(self) -> Iterator[None]:
        is_next = self._queue.acquire(timeout=LONGEST_WAIT)
        self._mine.ended = threading.Event()
        if is_next:
            if self._latest:
                self._latest.wait(PATIENCE)
            self._latest = self._mine.ended
            self._queue.release()
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        """Before waiting for something else."""
        if ended := getattr(self._mine, "ended", None):
            ended.set()


TURNS = Turns()
