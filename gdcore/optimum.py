"""The exact answer, found without descent, so that a run can be judged against it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from gdcore.arrays import Array, triangle
from gdcore.losses import LOSSES

if TYPE_CHECKING:
    from gdcore.problem import Problem


@dataclass(frozen=True, eq=False)
class Optimum:
    params: Array | None  # None when the loss keeps falling as the parameters grow without end
    loss: float  # the lowest loss, or the value that it approaches


def least_squares(design: Array, y: Array) -> Array:
    """Solve by QR: with [design, y] = QR, the last column of R holds Q'y."""
    reduced = triangle(np.column_stack([design, y]))
    design, y = reduced[:, :-1], reduced[:, -1]
    lengths = np.linalg.norm(design, axis=0).clip(min=1e-300)
    solution: Array = np.linalg.lstsq(design / lengths, y, rcond=1e-15)[0] / lengths
    return solution


def find_optimum(problem: Problem) -> Optimum:
    if problem.cost.quadratic:
        params = least_squares(problem.design, problem.y)
        return Optimum(params, float(problem.loss(params)))

    # Newton's method is safest on orthonormal columns; `back` maps its answer to the problem's own.
    _, singular, axes = np.linalg.svd(triangle(problem.design), full_matrices=False)
    kept = singular > 1e-15 * singular[0]
    back = axes[kept].T / singular[kept] * np.sqrt(len(problem.y))
    round_problem = replace(problem, design=problem.design @ back)

    convex = next(cost for cost in LOSSES[problem.model.name].values() if cost.convex)
    params, arrived = _newton(replace(round_problem, cost=convex), np.zeros(back.shape[1]))
    if not problem.cost.convex:  # several valleys are possible: try gentler and steeper curves too
        tries = [_newton(round_problem, params * steepness) for steepness in (1, 0.3, 4, 30)]
        params, arrived = min(tries, key=lambda end: float(round_problem.loss(end[0])))
        if (step_loss := _best_step(round_problem.design @ params, problem.y)) < round_problem.loss(params) - 1e-13:
            return Optimum(None, step_loss)
    return Optimum(back @ params if arrived else None, float(round_problem.loss(params)))


def _best_step(scores: Array, y: Array) -> float:
    """The lowest squared loss of an endlessly steep sigmoid: 0 on one side of a cut, and 1 on the other."""
    _, group = np.unique(scores, return_inverse=True)
    counts, ones = np.bincount(group), np.bincount(group, y)
    on_cut = ones**2 / counts  # what rows exactly on the cut gain, as the curve can meet them at any height
    gain = 2 * ones - counts  # what rows gain from being called 1 rather than 0
    either_side = np.maximum(gain.cumsum() - gain, gain.sum() - gain.cumsum())
    return max(0.0, float(y @ y - (either_side + on_cut).max()) / len(y))


def _newton(problem: Problem, params: Array) -> tuple[Array, bool]:
    """Newton's method with step halving. Returns where it ended, and whether that is the bottom of a valley."""
    loss = problem.loss(params)
    for _ in range(200):
        gradient, hessian = problem.gradient(params), problem.hessian(params)
        if loss < 1e-13 and np.isin(problem.y, (0, 1)).all():  # only an endless w predicts exactly 0 and 1
            break
        step, _, rank, _ = np.linalg.lstsq(hessian, gradient, rcond=1e-30)
        if rank < len(params):
            break
        share, gain = 1.0, gradient @ step
        while share * gain > 1e-13 * loss + 1e-30 and not (lower := problem.loss(params - share * step)) < loss:
            share /= 2
        if share * gain <= 1e-13 * loss + 1e-30:  # on the way to infinity the gains shrink too, but the steps do not
            arrived = bool(np.linalg.norm(step) < 1e-4 * (1 + np.linalg.norm(params)))
            flat = np.linalg.eigvalsh(hessian)[0] * (1 + params @ params) < 1e-9 * loss
            return (params - step, True) if arrived and not flat else (params, False)
        params, loss = params - share * step, lower
    return params, False
