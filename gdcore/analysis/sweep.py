"""Many runs at once: learning rate against batch size or momentum, over several seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat

import numpy as np

from gdcore.analysis.arrival import arrival
from gdcore.analysis.scouting import scout
from gdcore.analysis.status import has_diverged, plain_verdict
from gdcore.analysis.together import at_rates
from gdcore.arrays import Array
from gdcore.descent.batches import batch_count, deal
from gdcore.descent.objective import Objective
from gdcore.descent.record import Record
from gdcore.descent.settings import Settings
from gdcore.models.supervised import Supervised

SEEDS = 3
MOMENTA = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Cell:
    """Of several seeds, the run with the middle final loss."""

    rate: float
    level: float  # of the other setting
    seed: int
    diverged: int  # how many of the seeds
    loss: float | None  # None if it diverged
    steps: int | None  # to get within 1% of the lowest loss; None if it never did, or if there is no bottom
    is_good: bool  # it ended at the bottom or, with no bottom, as well as a run can


def round_numbers(low: float, high: float) -> list[float]:
    """..., 0.5, 1, 2, 5, 10, ... from low to high."""
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 2)
    return [value for power in powers for digit in (1, 2, 5) if low <= (value := float(f"{digit}e{power}")) <= high]


def batch_sizes(rows: int) -> list[int]:
    """From about a hundredth of the rows up to all of them."""
    return [*(int(size) for size in round_numbers(max(1, rows / 100), rows) if size <= rows // 2), rows]


@np.errstate(all="ignore")
def sweep(
    objective: Objective, settings: Settings, rates: Sequence[float], levels: Sequence[float], of: str = "batch_size"
) -> list[Cell]:
    """`levels` are values of the setting that `of` names."""
    cells = []
    for level in levels:
        own = replace(settings, **{of: level})  # type: ignore[arg-type]
        is_random = batch_count(objective.rows, own.batch_size) > 1 or own.noise
        seeds = [(settings.seed + k) % 2**32 for k in range(SEEDS if is_random else 1)]
        by_seed = at_rates(objective, own, rates, seeds)
        cells += [_cell(rate, level, seeds, records) for rate, *records in zip(rates, *by_seed, strict=True)]
    return cells


def _cell(rate: float, level: float, seeds: list[int], records: list[Record]) -> Cell:
    losses = [np.inf if has_diverged(record) else record.loss for record in records]
    middle = np.argsort(losses, kind="stable")[len(losses) // 2]
    record, diverged = records[middle], losses.count(np.inf) * SEEDS // len(losses)
    theory, verdict = record.objective.theory, None
    if theory is None and losses[middle] < np.inf:
        verdict = plain_verdict(record, scout(record.objective, record.end))
    if losses[middle] == np.inf or (verdict and verdict.status == "diverged"):
        return Cell(rate, level, seeds[middle], max(diverged, 2), None, None, is_good=False)

    good_enough = theory.good_enough if theory else verdict.good_enough if verdict else None
    is_good = good_enough is not None and record.loss <= good_enough
    if good_enough is None or (theory and theory.optimum is None):
        return Cell(
            rate, level, seeds[middle], diverged, record.loss, None, is_good or record.objective.separates(record.end)
        )
    return Cell(rate, level, seeds[middle], diverged, record.loss, arrival(record, good_enough), is_good)


def best_cell(cells: list[Cell]) -> Cell | None:
    """Of the good runs, the first to the bottom or, with no bottom, the lowest."""
    return min((cell for cell in cells if cell.is_good), key=lambda cell: (cell.steps or 0, cell.loss), default=None)


def gradient_noise(objective: Supervised, params: Array, size: int, seed: int) -> tuple[float, float]:
    """How far a batch's gradient typically is from that of all rows: measured on 200 batches, and in theory."""
    rows, whole, count = objective.rows, objective.gradient(params), batch_count(objective.rows, size)
    batches = islice(chain.from_iterable(deal(rows, repeat(count), seed)), 200)
    measured = np.mean([np.sum((objective.gradient(params, batch) - whole) ** 2) for batch in batches])
    dealt_size = rows / count
    one_row = objective.row_gradients(params).var(axis=0).sum()
    expected = one_row / dealt_size * (rows - dealt_size) / max(1, rows - 1)
    return float(np.sqrt(measured)), float(np.sqrt(expected))
