"""Dealing rows into batches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array, Indices
from gdcore.errors import InputError

type Batch = Indices | None  # row numbers, or None for all rows
type Epoch = tuple[float | Array, Sequence[Batch]]  # a learning rate, and the batches to take it on
HEAD = 100  # rows


def batch_count(rows: int, batch_size: int) -> int:
    return max(1, rows // batch_size)


def shuffles(rows: int, seed: int) -> Iterator[Indices]:
    random = np.random.RandomState(seed)  # NumPy keeps this generator's stream fixed, so links replay anywhere
    while True:
        random.shuffle(order := np.arange(rows))
        yield order


def deal(rows: int, counts: Iterable[int], seed: int) -> Iterator[list[Batch]]:
    """For each count, shuffle the rows into that many batches, whose sizes differ by at most one."""
    orders = shuffles(rows, seed)
    for count in counts:
        if count == 1:
            yield [None]
        else:
            order = next(orders)
            yield [order[share] for share in _shares(rows, count)]


def deal_together(rows: int, count: int, seeds: Sequence[int]) -> Iterator[list[Batch]]:
    """What `deal` gives each of several seeds, as one batch that takes a row from each in turn."""
    for orders in zip(*(shuffles(rows, seed) for seed in seeds), strict=True):
        order, many = np.column_stack(orders).ravel(), len(seeds)
        yield [order[many * share.start : many * share.stop] for share in _shares(rows, count)]


def deal_at_once(rows: int, count: int, seeds: Sequence[int], epochs: int) -> list[Batch]:
    """The same again, as the batches of one epoch: each is rows x seeds x epochs."""
    orders = _all_shuffles(rows, tuple(seeds), epochs)
    return [orders[share] for share in _shares(rows, count)]


@lru_cache(maxsize=1)  # a sweep deals them again for each batch size
def _all_shuffles(rows: int, seeds: tuple[int, ...], epochs: int) -> Indices:
    return np.array([list(islice(shuffles(rows, seed), epochs)) for seed in seeds]).transpose(2, 0, 1)


@lru_cache(maxsize=8)
def _shares(rows: int, count: int) -> list[slice]:
    return [slice(k * rows // count, (k + 1) * rows // count) for k in range(count)]


@dataclass(frozen=True)
class Dealing:
    """The batches of some steps, and then all rows. Each reading deals them again, as together they could be large."""

    rows: int
    counts: tuple[int, ...]  # of each epoch's batches
    seed: int
    steps: frozenset[int]
    given: list[list[Batch]] | None = field(default=None, hash=False)  # in place of the seed's
    _heads: list[tuple[int, Batch]] = field(default_factory=list, compare=False, repr=False)

    @property
    def worth_keeping(self) -> int:
        """How many things of its size to remember: none if it is large, or if it does not come from a seed."""
        return 0 if self.given or len(self.steps) * self.rows > 70_000 * min(self.counts) else 2

    def of_every_step(self) -> Iterator[Batch]:
        return chain.from_iterable(self.given or deal(self.rows, self.counts, self.seed))

    def __iter__(self) -> Iterator[Batch]:
        needed = islice(self.of_every_step(), max(self.steps, default=-1) + 1)
        heads = []
        for batch in chain((batch for step, batch in enumerate(needed) if step in self.steps), [None]):
            heads.append((self.rows, None) if batch is None else (len(batch), batch[:HEAD].copy()))
            yield batch
        self._heads[:] = heads

    def heads(self) -> list[tuple[int, Batch]]:
        """The size and the first rows of each batch. Any earlier reading has noted them."""
        if not self._heads:
            deque(self, maxlen=0)
        return self._heads


def replay(partitions: ArrayLike, rows: int) -> list[list[Batch]]:
    """Another program's batches, from the batch number of each row in each epoch."""
    wanted = f"partitions must hold whole batch numbers from 0 up, as epochs x {rows} rows"
    try:
        numbers = np.asarray(partitions, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}") from error
    if numbers.ndim != 2 or numbers.shape[1] != rows or not len(numbers):
        raise InputError(f"{wanted}, not the shape {numbers.shape}.")
    unfit = ~np.isfinite(numbers) | (numbers < 0) | (numbers != numbers.round())
    if unfit.any():
        raise InputError(f"{wanted}, not {numbers[unfit][0]}.")
    return [[np.flatnonzero(epoch == batch) for batch in np.unique(epoch)] for epoch in numbers]
