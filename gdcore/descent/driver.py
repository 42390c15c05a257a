"""From an objective and settings to a record: the start, the rates and the batches that the loop is given."""

from collections.abc import Iterable

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.batches import Batch, batch_count
from gdcore.descent.landing import first_rate, land
from gdcore.descent.loop import descend
from gdcore.descent.objective import Noisy, Objective
from gdcore.descent.record import Record
from gdcore.descent.schedules import SCHEDULES
from gdcore.descent.settings import Settings


def drive(objective: Objective, settings: Settings) -> Record:
    if settings.rate is not None:
        return drive_at(objective, settings, float(settings.rate))

    rate = first_rate(objective, settings, start_of(objective, settings))
    for _ in range(8):  # the rate is a guess for some objectives and rules
        record = drive_at(objective, settings, rate)
        if not record.blew_up:
            return land(record)
        rate /= 10
    return record


def drive_at(
    objective: Objective, settings: Settings, rate: float | Array, batches: Iterable[list[Batch]] | None = None
) -> Record:
    """With an array of rates, the record has a column for each."""
    schedule = SCHEDULES[settings.schedule or ("constant" if settings.rate else "inverse")]
    # NumPy multiplies by an array sooner than by a float.
    rates = (np.asarray(schedule(rate, epoch, settings.epochs)) for epoch in range(settings.epochs))
    count = batch_count(objective.rows, settings.batch_size)
    batches = batches or settings.batches or objective.batches(count, settings.epochs, settings.seed)
    if settings.noise:
        objective = Noisy(objective, settings.noise, settings.epochs, settings.seed)
        batches = ([np.array([step])] for step in range(settings.epochs))
    start = np.multiply.outer(start_of(objective, settings), np.ones_like(rate))  # for many rates, a column each
    return descend(objective, settings.chosen_optimizer(), start, zip(rates, batches, strict=False))


def start_of(objective: Objective, settings: Settings) -> Array:
    return objective.start(settings.seed) if settings.start is None else np.array(settings.start, float)
