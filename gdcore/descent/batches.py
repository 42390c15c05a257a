"""Dealing rows into batches."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array, Indices
from gdcore.errors import InputError

Batch = Indices | None  # row numbers, or None for all rows
Epoch = tuple[float | Array, Sequence[Batch]]  # a learning rate, and the batches to take it on


def batch_count(rows: int, batch_size: int) -> int:
    return max(1, rows // batch_size)


def deal(rows: int, counts: Iterable[int], seed: int) -> Iterator[list[Batch]]:
    """For each count, shuffle the rows into that many batches, whose sizes differ by at most one."""
    random = np.random.RandomState(seed)  # NumPy keeps this generator's stream fixed, so links replay anywhere
    for count in counts:
        if count == 1:
            yield [None]
        else:
            order = random.permutation(rows)
            yield [order[share] for share in _shares(rows, count)]


@lru_cache(maxsize=8)
def _shares(rows: int, count: int) -> list[slice]:
    return [slice(k * rows // count, (k + 1) * rows // count) for k in range(count)]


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
