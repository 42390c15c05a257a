"""The record that descent keeps of itself."""

from typing import NamedTuple

import numpy as np

from gdcore.arrays import Array
from gdcore.optimizers import Memory

MAX_STEPS_KEPT = 100_000  # past this, or past MAX_NUMBERS_KEPT parameters in all, every other step is dropped
MAX_NUMBERS_KEPT = 2_000_000

Step = tuple[Array, Array, Memory]  # the new parameters, and the gradient and memory that led to them


class EpochEnd(NamedTuple):
    step: int  # steps taken so far
    rate: float | Array
    batches: int
    loss: Array  # on all rows


class Trace:
    def __init__(self, start: Array, loss_limit: float) -> None:
        self.start = start
        self.latest: Step = (start, start * 0, ())
        self.loss_limit = loss_limit
        self.step_count = 0
        self.stride = 1
        self.steps: list[Step] = []  # each stride-th one
        self.epochs: list[EpochEnd] = []
        self._room = min(MAX_STEPS_KEPT, MAX_NUMBERS_KEPT // start.size)

    def add_step(self, params: Array, gradient: Array, memory: Memory) -> None:
        self.latest = (params, gradient, memory)
        self.step_count += 1
        if self.step_count % self.stride == 0:
            self.steps.append(self.latest)
            if len(self.steps) > self._room:
                self.steps, self.stride = self.steps[1::2], self.stride * 2

    def end_epoch(self, rate: float | Array, batches: int, loss: Array) -> None:
        self.epochs.append(EpochEnd(self.step_count, rate, batches, loss))

    @property
    def params(self) -> Array:
        return self.latest[0]

    @property
    def blown_up(self) -> bool:
        """True once no run is left within the limit. NaN is not within it."""
        return not np.count_nonzero(self.epochs[-1].loss <= self.loss_limit)
