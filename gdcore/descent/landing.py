"""Runs that are given no learning rate.

Mini-batches at a falling rate get close. Steps on all rows, which have no noise, then land on the optimum: plain ones
first and, in a valley too narrow for those, Newton's. A known optimum says when to stop, never where to go.
"""

from collections.abc import Iterator

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.loop import descend
from gdcore.descent.newton import direction_with_kinks, newton_direction
from gdcore.descent.objective import Objective
from gdcore.descent.optimizers import SGD, Memory, Optimizer
from gdcore.descent.record import Record, joined
from gdcore.descent.settings import Settings

MAX_PLAIN_STEPS = 400
FIXED_BUDGET, BUDGET_A_ROW = 8_000_000, 48  # the multiplications that those steps may spend on curvature
MAX_NEWTON_STEPS = 200
NEWTON = "Newton's method"


def first_rate(objective: Objective, settings: Settings, start: Array) -> float:
    """Well inside what the steepest batch allows."""
    optimizer, theory = settings.chosen_optimizer(), objective.theory
    if optimizer.rescales:
        return optimizer.typical_rate * objective.typical_distance
    if theory:
        excess = max(1, theory.steepest_row / min(settings.batch_size, objective.rows))
        return optimizer.typical_rate * (0.05 * theory.stable_rate() / excess)
    curvature = float(np.abs(objective.curvatures(start)).max())
    return optimizer.typical_rate * 0.1 / (curvature or 1)


@np.errstate(all="ignore")
def land(record: Record) -> Record:
    records = [record, *_plain_steps(record)]
    records += _newton_steps(records[-1])
    return joined(records)


def _plain_steps(last: Record) -> Iterator[Record]:
    """Two rates take turns.

    One over the steepest curvature drops to the floor of the valley. One over the curvature along the gradient then
    runs down that floor.
    """
    objective, theory = last.objective, last.objective.theory
    if theory is None:
        return
    work = len(objective.names) ** 2  # on each row, to find the curvature
    affordable = BUDGET_A_ROW // work + FIXED_BUDGET // (objective.rows * work)
    idle = 0
    for turn in range(min(MAX_PLAIN_STEPS, affordable)):
        gradient = objective.gradient(last.end)
        if not gradient.any() or _has_landed(last):
            return
        hessian = objective.hessian(last.end)
        along = gradient / np.abs(gradient).max()
        curvature = along @ hessian @ along / (along @ along) if turn % 2 else np.linalg.eigvalsh(hessian)[-1]
        rate = _lowering(last, gradient, 1 / max(curvature, 1e-30))
        is_idle = rate * (gradient @ gradient) < 1e-15 * last.loss + 1e-30 * theory.good_enough
        idle = idle + 1 if is_idle else 0
        if idle == 3:
            return
        last = descend(objective, SGD, last.end, [(rate, [None])])
        yield last


def _newton_steps(last: Record) -> Iterator[Record]:
    objective, before = last.objective, np.inf
    for _ in range(MAX_NEWTON_STEPS):
        if _needs_no_more(last):
            return
        gradient, hessian = objective.gradient(last.end), objective.hessian(last.end)
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return
        if objective.kinks is None:
            direction = newton_direction(gradient, hessian)
        else:
            direction = direction_with_kinks(last.end, gradient, hessian, objective.kinks)
        rate = _lowering(last, direction, 1)
        gain = rate * float(gradient @ direction)
        if gain <= 0 or before <= 2 * gain < 1e-13 * abs(last.loss):  # only rounding is left
            return
        last = descend(objective, _newton(direction), last.end, [(rate, [None])])
        before = gain
        yield last
        if last.blew_up or (last.end == last.points[0]).all():
            return


def _newton(direction: Array) -> Optimizer:
    def rule(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
        return direction, memory

    return Optimizer(NEWTON, rule, is_trusted=True)


def _lowering(last: Record, direction: Array, rate: float) -> float:
    """Halve the rate until its step does not raise the loss. A bowl needs no such check."""
    theory, highest = last.objective.theory, last.loss + 1e-14 * abs(last.loss)
    while rate and not (theory and theory.is_bowl) and not last.objective.loss(last.end - rate * direction) <= highest:
        rate /= 2
    return float(rate)


def _has_landed(last: Record) -> bool:
    theory = last.objective.theory
    if theory is None:
        return False
    if theory.optimum is None:
        return last.loss < theory.lowest_loss + 0.01 / last.objective.rows
    size = np.abs(theory.optimum)
    is_close = np.abs(last.end - theory.optimum) <= 1e-7 * size + 1e-14 * size.max()
    return bool(is_close.all() and last.loss <= theory.good_enough)


def _needs_no_more(last: Record) -> bool:
    """A parameter in the data's units can be a small difference between large ones, so it is checked too."""
    objective, theory = last.objective, last.objective.theory
    if theory is None:
        return False
    if (optimum := theory.optimum) is None:
        return last.loss <= theory.good_enough or objective.separates(last.end)
    rounding = 1e-14 * np.abs(optimum).max() * np.abs(objective.in_data_units(np.eye(len(optimum)))).sum(axis=0)
    here, best = objective.in_data_units(last.end), objective.in_data_units(optimum)
    return _has_landed(last) and bool((np.abs(here - best) <= 2e-7 * np.abs(best) + rounding).all())
