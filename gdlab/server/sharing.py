"""What comes from built-in data alone is the same for everyone, so a class that opens one link computes it once."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")
MOST_KEPT = 32


@dataclass
class _Shelf:
    lock: threading.Lock = field(default_factory=threading.Lock)
    held: list[Any] = field(default_factory=list)


def shared(key: Hashable, compute: Callable[[], T]) -> T:
    """Never for anything that comes from an upload. Whoever asks while it is being computed waits for it."""
    shelf = _shelf(key)
    with shelf.lock:
        if not shelf.held:
            shelf.held.append(compute())
    value: T = shelf.held[0]
    return value


@lru_cache(maxsize=MOST_KEPT)
def _shelf(key: Hashable) -> _Shelf:
    return _Shelf()
