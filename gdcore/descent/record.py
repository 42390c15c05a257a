"""The record of a run: every step, and the loss after each epoch."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.descent.objective import Objective
from gdcore.descent.optimizers import Memory, Optimizer

MAX_STEPS_KEPT = 100_000  # past this, or past MAX_NUMBERS_KEPT parameters in all, every other step is dropped
MAX_NUMBERS_KEPT = 2_000_000
BLOW_UP = 1e8  # times the loss at the start
OVERFLOW = 1e200  # no loss may be further from zero, so that it can still be drawn


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    objective: Objective
    start_loss: float
    blew_up: bool

    # One entry for the start, and one for each step that was kept.
    steps: Indices  # how many had been taken
    points: Array  # the parameters, in the units that descent worked in
    memories: dict[str, Array]  # those entries of the optimizer's memory that it has equations for

    # One entry for each step that was kept.
    gradients: Array

    # One entry for each epoch.
    epoch_loss: Array  # on all rows
    held_out_loss: Array  # empty if no rows were held out
    epoch_end: Indices  # the steps taken by then
    epoch_rate: Array
    epoch_batches: Indices  # how many it was dealt
    epoch_optimizer: list[Optimizer]

    @property
    def end(self) -> Array:
        point: Array = self.points[-1]
        return point

    @property
    def loss(self) -> float:
        return float(self.epoch_loss[-1])

    @property
    def is_noisy(self) -> bool:
        """Whether its last steps had only rough gradients."""
        return bool(self.epoch_batches[-1] > 1 or self.objective.noise)

    @property
    def losses(self) -> Array:
        """At the start, and after each epoch."""
        return np.append(self.start_loss, self.epoch_loss)

    @property
    def boundaries(self) -> Indices:
        """The steps taken at those moments."""
        return np.append(0, self.epoch_end)

    def epoch_after(self, steps: Indices) -> Indices:
        """The epoch, from 0, that the next step belongs to. After the last step, the last epoch."""
        return np.searchsorted(self.epoch_end, steps, side="right").clip(max=len(self.epoch_end) - 1)

    def only(self, kept: Indices) -> Self:
        """With fewer steps, to save memory. `kept` are positions in `steps`, from 0."""
        return replace(
            self,
            steps=self.steps[kept],
            points=self.points[kept],
            memories={name: values[kept] for name, values in self.memories.items()},
            gradients=self.gradients[kept[1:] - 1],
        )

    def columns(self, which: int | slice) -> Record:
        """Some of many runs that were made together."""
        return replace(
            self,
            points=self.points[..., which],
            gradients=self.gradients[..., which],
            memories={},
            epoch_loss=self.epoch_loss[:, which],
            epoch_rate=self.epoch_rate[:, which],
        )

    def column(self, k: int) -> Record:
        return _cut_at_blow_up(self.columns(k))


def joined(records: Sequence[Record]) -> Record:
    """Records that each begin where the one before ends, as one. Only the first has an optimizer with a memory."""
    first = records[0]
    before = np.cumsum([0, *(record.steps[-1] for record in records[:-1])])
    later_steps = sum(len(record.gradients) for record in records[1:])
    return Record(
        first.objective,
        first.start_loss,
        records[-1].blew_up,
        steps=np.concatenate([[0], *(n + record.steps[1:] for n, record in zip(before, records, strict=True))]),
        points=np.concatenate([first.points[:1], *(record.points[1:] for record in records)]),
        gradients=np.concatenate([record.gradients for record in records]),
        memories={name: np.pad(values, [(0, later_steps), (0, 0)]) for name, values in first.memories.items()},
        epoch_loss=np.concatenate([record.epoch_loss for record in records]),
        held_out_loss=np.concatenate([record.held_out_loss for record in records]),
        epoch_end=np.concatenate([n + record.epoch_end for n, record in zip(before, records, strict=True)]),
        epoch_rate=np.concatenate([record.epoch_rate for record in records]),
        epoch_batches=np.concatenate([record.epoch_batches for record in records]),
        epoch_optimizer=[optimizer for record in records for optimizer in record.epoch_optimizer],
    )


def loss_limit(objective: Objective, optimizer: Optimizer, start_loss: float) -> float:
    """The loss past which a run has blown up."""
    if optimizer.rescales:  # its steps never outgrow its rate, so it can always come back
        return OVERFLOW
    return min(OVERFLOW, BLOW_UP * max(abs(start_loss), objective.untrained_loss))


class Recorder:
    """Writes a record while the loop runs."""

    def __init__(self, objective: Objective, optimizer: Optimizer, start: Array) -> None:
        self.objective, self.optimizer, self.start = objective, optimizer, start
        self.start_loss = float(np.ravel(objective.loss(start))[0])  # runs that advance together share their start
        self.limit = loss_limit(objective, optimizer, self.start_loss)
        self.has_blown_up = False
        self.taken = 0
        self.stride = 1
        self.room = min(MAX_STEPS_KEPT, max(2, MAX_NUMBERS_KEPT // start.size))
        self.kept: list[tuple[Array, Array, Memory]] = []  # each stride-th step
        self.epochs: list[tuple[Array, int, float | Array, int]] = []
        self.held_out_loss: list[Array] = []

    def add_step(self, params: Array, gradient: Array, memory: Memory) -> None:
        self.latest = step = params, gradient, memory
        self.taken += 1
        if self.taken % self.stride == 0:
            self.kept.append(step)
            if len(self.kept) > self.room:
                self.kept = self.kept[1::2]
                self.stride *= 2

    def end_epoch(self, rate: float | Array, batches: int, loss: Array) -> None:
        self.epochs.append((loss, self.taken, rate, batches))
        if self.objective.held_out:
            self.held_out_loss.append(self.objective.held_out.loss(self.latest[0]))
        is_within = _is_within(loss, self.limit)
        self.has_blown_up = not (is_within.any() if is_within.ndim else is_within)  # of many runs, none is left

    def finish(self) -> Record:
        steps = np.arange(len(self.kept) + 1) * self.stride
        if steps[-1] < self.taken:
            steps = np.append(steps, self.taken)
            self.kept.append(self.latest)
        points, gradients, memories = zip(*self.kept, strict=True)
        losses, ends, rates, batches = map(np.array, zip(*self.epochs, strict=True))
        record = Record(
            self.objective,
            self.start_loss,
            blew_up=False,
            steps=steps,
            points=np.concatenate([self.start, *points]).reshape(-1, *self.start.shape),
            gradients=np.concatenate(gradients).reshape(-1, *self.start.shape),
            memories={name: self._stacked(name, memories) for name in self.optimizer.equations},
            epoch_loss=losses,
            held_out_loss=np.array(self.held_out_loss),
            epoch_end=ends,
            epoch_rate=rates,
            epoch_batches=batches,
            epoch_optimizer=[self.optimizer] * len(ends),
        )
        return _cut_at_blow_up(record) if self.start.ndim == 1 else record

    def _stacked(self, name: str, memories: Sequence[Memory]) -> Array:
        """A dict of small arrays for each step would take ten times the room."""
        stack = np.zeros((1 + len(memories), *self.start.shape))
        for k, memory in enumerate(memories, 1):
            stack[k] = memory.get(name, 0)
        return stack


def _is_within(loss: Array, limit: float) -> Array:
    """NaN is within no limit."""
    return (loss > -OVERFLOW) & (loss <= limit)  # type: ignore[return-value]


@np.errstate(all="ignore")
def _cut_at_blow_up(record: Record) -> Record:
    """The loop looks at the loss once an epoch. Find the step within that epoch where it passed the limit."""
    limit = loss_limit(record.objective, record.epoch_optimizer[0], record.start_loss)
    blown = np.flatnonzero(np.logical_not(_is_within(record.epoch_loss, limit)))
    if not len(blown):
        return record

    def loss_at(k: int) -> Array:
        return record.objective.loss(record.points[k])

    epoch = blown[0]
    first, last = np.searchsorted(record.steps, record.boundaries[epoch : epoch + 2]).tolist()
    last = bisect_left(range(last), True, first, key=lambda k: not _is_within(loss_at(k), limit))
    while last and not (abs(loss_at(last)) < 1e300 and np.isfinite(record.points[last]).all()):
        last -= 1  # keep only what can still be drawn
    held_out = [record.objective.held_out.loss(record.points[last])] if record.objective.held_out else []
    return replace(
        record,
        blew_up=True,
        steps=record.steps[: last + 1],
        points=record.points[: last + 1],
        gradients=record.gradients[:last],
        memories={name: values[: last + 1] for name, values in record.memories.items()},
        epoch_loss=np.append(record.epoch_loss[:epoch], loss_at(last)),
        held_out_loss=np.append(record.held_out_loss[:epoch], held_out),
        epoch_end=np.append(record.epoch_end[:epoch], record.steps[last]),
        epoch_rate=record.epoch_rate[: epoch + 1],
        epoch_batches=record.epoch_batches[: epoch + 1],
        epoch_optimizer=record.epoch_optimizer[: epoch + 1],
    )
