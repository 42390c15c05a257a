"""A shortcut for many runs of plain descent on a bowl: all their epochs at once, in one pass of the loop.

There, each step is a linear function of where its epoch began and of y. So every epoch can be run without knowing its
start: once from a unit of each parameter with y at 0, and once from the origin with y as it is. The true run is a mix
of those trials.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.batches import Batch, batch_count, deal_at_once
from gdcore.descent.driver import start_of
from gdcore.descent.loop import descend
from gdcore.descent.objective import Objective
from gdcore.descent.optimizers import SGD
from gdcore.descent.record import MAX_NUMBERS_KEPT, MAX_STEPS_KEPT, Record
from gdcore.descent.schedules import SCHEDULES
from gdcore.descent.settings import Settings
from gdcore.models.supervised import Supervised

# The sums' letters: parameters p and q, a trial t, a rate r, a seed s, an epoch e, a step k, a row b of its batch.


class Trials(Objective):
    """Its parameters are laid out as ptrse, and its batches as bse."""

    def __init__(self, objective: Supervised) -> None:
        self.objective, self.names = objective, objective.names

    def loss(self, params: Array, batch: Batch = None) -> Array:
        return np.zeros(())  # a trial's would mean nothing

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        """Of squared error, multiplied out: twice the mean of x (x . params), less twice the mean of x y."""
        inputs, y = self.objective.select(batch)
        inputs = inputs.transpose(3, 0, 1, 2).copy()
        share = inputs * (2 / len(y))
        gradient: Array = np.einsum("pqse,qtrse->ptrse", np.einsum("pbse,qbse->pqse", share, inputs), params)
        gradient[:, -1] -= np.einsum("pbse,bse->pse", share, y)[:, None]
        return gradient


def suits_all_epochs(objective: Supervised, settings: Settings, runs: int) -> bool:
    """For a weighted sum with no penalty. At a perfect fit the trials would cancel only up to rounding."""
    count, size = batch_count(objective.rows, settings.batch_size), len(objective.names)
    is_linear = objective.row_loss.is_quadratic and settings.chosen_optimizer() is SGD
    is_dealt = 1 < count <= MAX_STEPS_KEPT and not settings.batches and not settings.noise
    is_small = max(count * size * (size + 1), objective.rows) * settings.epochs * runs <= MAX_NUMBERS_KEPT
    return is_linear and is_dealt and is_small and bool(objective.loss(start_of(objective, settings)))


def all_epochs(objective: Supervised, settings: Settings, rates: Array, seeds: Sequence[int]) -> list[Record]:
    """For each seed, a record with a column for each rate."""
    epochs, count, size = settings.epochs, batch_count(objective.rows, settings.batch_size), len(objective.names)
    epoch_rate = np.array([SCHEDULES[settings.schedule or "constant"](rates, k, epochs) for k in range(epochs)])
    rate = epoch_rate.T[:, None].repeat(len(seeds), axis=1)
    units = np.multiply.outer(np.eye(size, size + 1), np.ones_like(rate))
    trials = descend(Trials(objective), SGD, units, [(rate, deal_at_once(objective.rows, count, seeds, epochs))])

    start = start_of(objective, settings)
    mixes = np.ones(units.shape[1:])  # how much of each trial an epoch is: its start, and 1 for y
    mixes[:size, ..., 0] = start[:, None, None]
    for epoch in range(epochs - 1):
        mixes[:size, ..., epoch + 1] = np.einsum("ptrs,trs->prs", trials.end[..., epoch], mixes[..., epoch])

    def mixed(values: Array) -> Array:
        """For each seed: steps x parameters x rates."""
        in_order: Array = np.einsum("kptrse,trse->kprse", values, mixes).transpose(3, 2, 1, 4, 0)
        return in_order.reshape(len(seeds), len(rates), size, -1).swapaxes(1, 3)

    start_loss, in_columns = float(objective.loss(start)), replace(objective, y=objective.y[:, None])

    def record(points: Array, gradients: Array) -> Record:
        ends = points[count - 1 :: count].swapaxes(0, 1).reshape(size, -1)
        return replace(
            trials,
            objective=objective,
            start_loss=start_loss,
            steps=np.arange(len(points) + 1),
            points=np.insert(points, 0, start[:, None], axis=0),
            gradients=gradients,
            epoch_loss=in_columns.loss(ends).reshape(epochs, -1),
            epoch_end=count * np.arange(1, epochs + 1),
            epoch_rate=epoch_rate,
            epoch_batches=np.full(epochs, count),
            epoch_optimizer=[SGD] * epochs,
        )

    return list(map(record, mixed(trials.points[1:]), mixed(trials.gradients), strict=True))
