"""Many runs in one loop. The parameters have a column for each seed and rate."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.batches import Batch, batch_count, deal_together
from gdcore.descent.driver import drive, drive_at
from gdcore.descent.objective import Objective
from gdcore.descent.record import MAX_NUMBERS_KEPT, Record
from gdcore.descent.settings import Settings
from gdcore.models.formula import Formula
from gdcore.models.supervised import Supervised

NUDGE = 1 + 1e-12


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
    count = batch_count(objective.rows, settings.batch_size)
    if len(seeds) > 1 and settings.epochs * count * len(objective.names) * len(columns) * len(seeds) > MAX_NUMBERS_KEPT:
        return [at_rates(objective, settings, rates, [seed])[0] for seed in seeds]  # or the record would skip steps
    if isinstance(objective, Supervised) and _is_plain(objective) and not settings.batches:
        batches = deal_together(objective.rows, repeat(count), seeds)
        record = drive_at(InColumns(objective), settings, np.tile(columns, len(seeds)), batches)
        blocks = [(replace(record, objective=objective), k * len(columns)) for k in range(len(seeds))]
    elif isinstance(objective, Formula):
        blocks = [(drive_at(objective, replace(settings, seed=seed), columns), 0) for seed in seeds]
    else:
        return [[alone(seed, rate) for rate in rates] for seed in seeds]

    by_seed = []
    for seed, (record, first) in zip(seeds, blocks, strict=True):
        ends = record.epoch_loss[-1, first : first + len(columns)].reshape(-1, len(rates))
        is_chaotic = np.abs(ends[0] - ends[-1]) > 1e-6 * np.abs(ends[0])
        by_seed.append(
            [alone(seed, rate) if is_chaotic[k] else record.column(first + k) for k, rate in enumerate(rates)]
        )
    return by_seed


def _is_plain(objective: Supervised) -> bool:
    return objective.model.is_weighted_sum and not objective.penalty


class InColumns(Objective):
    """A weighted sum whose batch is seeds x rows. Each seed has a block of the parameters' columns."""

    def __init__(self, one: Supervised) -> None:
        self.one, self.names, self.rows = one, one.names, one.rows
        self.many = replace(one, y=one.y[:, None], held_out=None)

    def loss(self, params: Array, batch: Batch = None) -> Array:
        return self.many.loss(params)

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        if batch is None:
            return self.many.gradient(params)
        inputs, y = self.many.select(batch)  # seeds x rows x inputs
        by_seed = params.reshape(len(params), len(batch), -1).swapaxes(0, 1)  # seeds x inputs x rates
        summed = inputs.mT @ self.many.row_loss.slope(inputs @ by_seed, y)  # each seed's forward and backward pass
        return summed.swapaxes(0, 1).reshape(params.shape) / float(batch.shape[1])

    @property
    def untrained_loss(self) -> float:
        return self.one.untrained_loss
