"""Pages are drawn sooner one after another than all fighting over Python's lock."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

PATIENCE = 0.4  # seconds, after which a long turn carries on beside the next
LONGEST_WAIT = 3  # at the door, and again in the queue, behind many long turns


class Turns:
    def __init__(self) -> None:
        self._door = threading.Lock()  # held by the one whole page that is in the queue
        self._queue = threading.Lock()  # held by whoever is next
        self._latest: threading.Event | None = None  # set when the latest turn has ended
        self._mine = threading.local()

    @contextmanager
    def taking(self, is_whole_page: bool = False) -> Iterator[None]:
        """Whole pages join the queue one by one, so a class that is arriving does not hold up a moved slider."""
        self._mine.ended = threading.Event()
        with _held(self._door) if is_whole_page else nullcontext(), _held(self._queue) as is_next:
            if is_next:
                if self._latest:
                    self._latest.wait(PATIENCE)
                self._latest = self._mine.ended
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        """Before waiting for something else."""
        if ended := getattr(self._mine, "ended", None):
            ended.set()


@contextmanager
def _held(lock: threading.Lock) -> Iterator[bool]:
    is_held = lock.acquire(timeout=LONGEST_WAIT)
    try:
        yield is_held
    finally:
        if is_held:
            lock.release()


TURNS = Turns()
