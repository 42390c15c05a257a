"""The rates and the length of a sweep on the page, and its result in words."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdcore.analysis.sweep import MOMENTA, Cell, batch_sizes, best_cell, round_numbers, sweep
from gdcore.analysis.wording import counted, number
from gdcore.descent.settings import RATE, Settings
from gdlab.lessons import Lesson
from gdlab.subjects import Subject, usual_rate

MAX_EPOCHS = 60
MAX_ROWS_SEEN = 40_000  # by each run
MAX_STEPS_ON_A_PLATEAU = 4000
MAX_STEPS = 1000  # on a landscape, or against momentum


def swept(subject: Subject, settings: Any, of: str) -> tuple[Settings, list[Cell]]:
    """Four powers of ten, up to well past where trouble begins. Runs that start on a plateau may get more epochs."""
    objective, optimizer = subject.objective(settings), settings.chosen_optimizer()
    top = (300 if isinstance(subject, Lesson) else 50) * usual_rate(subject, settings)
    if objective.theory and optimizer.stability:
        top = objective.theory.stable_rate(optimizer.stability) * (6 if objective.theory.is_bowl else 60)
    top = min(max(top, RATE.low * 1e4), RATE.high)
    rates, levels = round_numbers(top / 1e4, top), MOMENTA if of == "momentum" else batch_sizes(objective.rows)

    cells = sweep(objective, settings, rates, levels, of)
    longer = replace(settings, epochs=max(1, MAX_STEPS_ON_A_PLATEAU // objective.rows))
    if not best_cell(cells) and longer.epochs > settings.epochs and objective.is_saturated(np.array(settings.start)):
        return longer, sweep(objective, longer, rates, levels, of)
    return settings, cells


def shared_by_all(subject: Subject, settings: Settings, of: str) -> tuple[Settings, int]:
    """The settings of every cell, and the most epochs that they may have."""
    most = min(MAX_EPOCHS, MAX_ROWS_SEEN // subject.rows) if subject.rows > 1 else int(2 * MAX_STEPS * subject.share)
    if of == "batch_size":
        return replace(settings, epochs=min(settings.epochs, most), rate=1, batch_size=1), most
    most = max(1, min(most, MAX_STEPS * settings.batch_size // subject.rows))
    optimizer = settings.optimizer if settings.chosen_optimizer().with_momentum else "momentum"
    return replace(settings, epochs=min(settings.epochs, most), rate=1, optimizer=optimizer, momentum=None), most


def describe(cells: list[Cell], of: str, has_one_bottom: bool) -> str:
    text = f"{sum(cell.loss is None for cell in cells)} of {len(cells)} cells diverged. "
    if (best := best_cell(cells)) is None or best.loss is None:
        return text + "**No cell is a good run**: none ended at a bottom. Try another start, or other settings."
    level = f"batches of {best.level:,}" if of == "batch_size" else f"momentum {number(best.level)}"
    text += f"**The best**, framed in green, is rate {number(best.rate)} with {level}: "
    if best.steps is None:
        return text + f"this loss has no bottom, and that run ends lowest, at {number(best.loss)}."
    bottom = "the bottom" if has_one_bottom else "a bottom"
    return text + f"of the runs that end at {bottom}, it gets there first, in {counted(best.steps, 'step')}."
