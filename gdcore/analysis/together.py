"""Many runs in one loop. The parameters have a column for each rate, and for each seed where that is quicker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from gdcore.analysis.all_epochs import all_epochs, suits_all_epochs
from gdcore.arrays import Array
from gdcore.descent.batches import Batch, batch_count, deal_together
from gdcore.descent.driver import drive, drive_at
from gdcore.descent.objective import Objective
from gdcore.descent.record import MAX_NUMBERS_KEPT, Record
from gdcore.descent.settings import Settings
from gdcore.models.formula import Formula
from gdcore.models.supervised import Supervised

NUDGE = 1 + 1e-12
SMALL_BATCH = 25  # up to this, a step's time goes on calling NumPy, so more columns cost next to nothing


@np.errstate(all="ignore")
def at_rates(
    objective: Objective, settings: Settings, rates: Sequence[float], seeds: Sequence[int]
) -> list[list[Record]]:
    """For each seed, the same run at each rate.

    Columns round a little differently from single runs, which matters only where a run is chaotic. So each rate has a
    slightly larger twin, and a run that its twin does not follow is made again alone.
    """

    def alone(seed: int, rate: float) -> Record:
        return drive(objective, replace(settings, seed=seed, rate=rate))

    is_steady = bool(objective.theory and objective.theory.is_bowl) and not settings.chosen_optimizer().rescales
    columns = np.outer([1] if is_steady else [1, NUDGE], rates).ravel()
    settings = replace(settings, rate=rates[0])
    if isinstance(objective, Supervised) and objective.model.is_weighted_sum and not objective.penalty:
        by_seed = _weighted_sums(objective, settings, columns, seeds)
    elif isinstance(objective, Formula):
        by_seed = [drive_at(objective, replace(settings, seed=seed), columns) for seed in seeds]
    else:
        return [[alone(seed, rate) for rate in rates] for seed in seeds]

    def runs(seed: int, record: Record) -> list[Record]:
        # On a plateau the twins can have one loss in different places.
        ends = np.vstack([record.end, record.epoch_loss[-1]]).reshape(len(record.end) + 1, -1, len(rates))
        is_chaotic = (np.abs(ends[:, 0] - ends[:, -1]) > 1e-6 * np.abs(ends[:, 0])).any(axis=0)
        return [alone(seed, rate) if is_chaotic[k] else record.column(k) for k, rate in enumerate(rates)]

    return list(map(runs, seeds, by_seed, strict=True))


def _weighted_sums(objective: Supervised, settings: Settings, rates: Array, seeds: Sequence[int]) -> list[Record]:
    if suits_all_epochs(objective, settings, len(rates) * len(seeds)):
        return all_epochs(objective, settings, rates, seeds)
    in_columns = replace(objective, y=objective.y[:, None], held_out=None)
    count, width = batch_count(objective.rows, settings.batch_size), len(rates)
    keeps_every_step = settings.epochs * count * len(objective.names) * width * len(seeds) <= MAX_NUMBERS_KEPT
    if count > 1 and settings.batch_size <= SMALL_BATCH and keeps_every_step and not settings.batches:
        batches = deal_together(objective.rows, count, seeds)
        record = drive_at(SideBySide(in_columns, len(seeds), width), settings, np.tile(rates, len(seeds)), batches)
        records = [record.columns(slice(k * width, (k + 1) * width)) for k in range(len(seeds))]
    else:
        records = [drive_at(in_columns, replace(settings, seed=seed), rates) for seed in seeds]
    return [replace(record, objective=objective) for record in records]


class SideBySide(Objective):
    """Each seed has `width` columns, and a row of the batch counts only in those of the seed that dealt it."""

    def __init__(self, objective: Supervised, seeds: int, width: int) -> None:
        self.objective, self.names, self.rows = objective, objective.names, objective.rows
        own_columns = np.eye(seeds).repeat(width, axis=1)
        self.shares = cache(lambda size: np.tile(own_columns, (size // seeds, 1)) * seeds / size)

    def loss(self, params: Array, batch: Batch = None) -> Array:
        return self.objective.loss(params)

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        inputs, y = self.objective.select(batch)
        slopes = self.objective.row_loss.slope(inputs.dot(params), y)
        gradient: Array = inputs.T.dot(slopes * self.shares(len(y)))
        return gradient

    @property
    def untrained_loss(self) -> float:
        return self.objective.untrained_loss
