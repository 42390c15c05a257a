"""What comes from built-in data alone is the same for everyone, so a class that opens one link computes it once."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from gdlab.server.turns import TURNS

MOST_KEPT = 24  # of each kind, so that many cheap things do not push out a costly one


@dataclass
class _Shelf:
    lock: threading.Lock = field(default_factory=threading.Lock)
    held: list[Any] = field(default_factory=list)


def shared[T](kind: str, key: Hashable, compute: Callable[[], T]) -> T:
    """Never for anything that comes from an upload. Whoever asks while it is being computed waits for it."""
    shelf = _shelves(kind)(key)
    if shelf.lock.locked():
        TURNS.give_way()
    with shelf.lock:
        if not shelf.held:
            shelf.held.append(compute())
    value: T = shelf.held[0]
    return value


@cache
def _shelves(kind: str) -> Callable[[Hashable], _Shelf]:
    return lru_cache(MOST_KEPT)(lambda key: _Shelf())
