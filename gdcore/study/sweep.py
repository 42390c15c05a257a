"""Many runs at once: learning rate against batch size, over several seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat

import numpy as np

from gdcore.arrays import Array
from gdcore.batches import batch_count, deal
from gdcore.dataset import Dataset
from gdcore.problem import Problem
from gdcore.settings import Settings
from gdcore.training import train_rates

SEEDS = 3


@dataclass(frozen=True)
class Cell:
    rate: float
    batch_size: int
    diverged: int  # how many of the seeds
    loss: float | None  # the median over the seeds; None if most diverged
    steps: int | None  # the median number to get within 1% of the best; None if most never did


def round_numbers(low: float, high: float) -> list[float]:
    """..., 0.5, 1, 2, 5, 10, ... from low to high."""
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 2)
    return [value for power in powers for digit in (1, 2, 5) if low <= (value := float(f"{digit}e{power}")) <= high]


def batch_sizes(rows: int) -> list[int]:
    """From about a hundredth of the rows up to all of them."""
    return [*(int(size) for size in round_numbers(max(1, rows / 100), rows) if size <= rows // 2), rows]


def sweep(data: Dataset, settings: Settings, rates: Sequence[float], sizes: Sequence[int]) -> list[Cell]:
    seeds = [(settings.seed + k) % 2**32 for k in range(SEEDS)]
    outcomes: dict[tuple[float, int], list[tuple[Array, Array] | None]] = {}
    for size in sizes:
        for seed in seeds:
            runs = train_rates(data, replace(settings, batch_size=size, seed=seed), rates)
            for rate, run in zip(rates, runs, strict=True):
                outcome = None if run.status == "diverged" else (run.epoch_loss, run.history.epoch_end.astype(float))
                outcomes.setdefault((rate, size), []).append(outcome)

    problem = data.problem(settings.model, settings.loss, settings.standardise)
    target = problem.good_enough
    if problem.optimum.params is None:  # no lowest loss, so the best is the best that any run reached
        target = 1.01 * min((o[0].min() for o in chain(*outcomes.values()) if o), default=0)

    def cell(rate: float, size: int) -> Cell:
        own = outcomes[rate, size]
        loss = np.median([o[0][-1] if o else np.inf for o in own])
        steps = np.median([o[1][o[0] <= target].min(initial=np.inf) if o else np.inf for o in own])
        return Cell(
            rate, size, own.count(None), float(loss) if loss < np.inf else None, int(steps) if steps < np.inf else None
        )

    return [cell(*key) for key in outcomes]


def gradient_noise(problem: Problem, params: Array, size: int, seed: int) -> tuple[float, float]:
    """How far a batch's gradient typically is from that of all rows: measured on 200 batches, and in theory."""
    rows, whole = len(problem.y), problem.gradient(params)
    batches = islice(chain.from_iterable(deal(rows, repeat(batch_count(rows, size)), seed)), 200)
    measured = np.mean([np.sum((problem.gradient(params, batch) - whole) ** 2) for batch in batches])
    per_row = problem.design * problem.cost.slope(problem.design @ params, problem.y)[:, None]
    dealt_size = rows / batch_count(rows, size)
    expected = per_row.var(axis=0).sum() / dealt_size * (rows - dealt_size) / max(1, rows - 1)
    return float(np.sqrt(measured)), float(np.sqrt(expected))
