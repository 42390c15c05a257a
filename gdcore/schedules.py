"""Learning rates chosen from the curvature, for runs that are given none.

Mini-batches at a decaying rate get close. Full-batch steps, which have no noise, then land on the optimum.
"""

from collections.abc import Iterator

import numpy as np

from gdcore.arrays import Array
from gdcore.batches import Epoch
from gdcore.optimizers import Optimizer
from gdcore.problem import Problem
from gdcore.trace import Trace

MAX_LANDING_STEPS = 400


def decaying_rates(problem: Problem, optimizer: Optimizer, batch_size: int, epochs: int) -> list[float]:
    """Begin well inside what the steepest batch allows, and fall to a fifth of that."""
    steepness = np.einsum("ij,ij->i", problem.design, problem.design)  # how much each row curves the loss
    excess = max(1, steepness.max() / min(batch_size, len(steepness)) / steepness.mean())
    first = optimizer.typical_rate
    if optimizer.stability:
        first *= 0.05 * problem.largest_stable_rate() / excess
    else:  # its steps are as long as its rate, and the way is about as long as y is large
        first *= float(np.sqrt(np.mean(problem.y**2))) or 1
    return [float(first / (1 + 4 * epoch / epochs)) for epoch in range(epochs)]


def landing(problem: Problem, trace: Trace) -> Iterator[Epoch]:
    """Full-batch epochs, until a step gains nothing.

    Two rates take turns. One over the steepest curvature drops to the floor of the valley; one over the curvature
    along the gradient then runs down that floor.
    """
    idle = 0
    endless = problem.optimum.params is None  # then every step gains a little, so a large table must stop sooner
    for turn in range(min(MAX_LANDING_STEPS, 12 + 2_000_000 // len(problem.y)) if endless else MAX_LANDING_STEPS):
        params, loss = trace.params, trace.epochs[-1].loss
        gradient, hessian = problem.gradient(params), problem.hessian(params)
        if not gradient.any():
            return
        along = gradient / np.abs(gradient).max()
        curvature = along @ hessian @ along / (along @ along) if turn % 2 else np.linalg.eigvalsh(hessian)[-1]
        rate = _lowering(problem, params, loss, gradient, 1 / max(curvature, 1e-30))
        idle = idle + 1 if rate * (gradient @ gradient) < 1e-15 * loss + 1e-30 * problem.good_enough else 0
        if idle == 3 or _is_finished(problem, params, loss):
            return
        yield rate, [None]


def _lowering(problem: Problem, params: Array, loss: Array, gradient: Array, rate: float) -> float:
    """Halve the rate until its step does not raise the loss. A bowl needs no such check."""
    while not problem.cost.quadratic and not problem.loss(params - rate * gradient) <= loss * (1 + 1e-14):
        rate /= 2
    return float(rate)


def _is_finished(problem: Problem, params: Array, loss: Array) -> bool:
    """The optimum says when to stop, never where to go."""
    best = problem.optimum
    if best.params is None:
        return bool(loss < best.loss + 0.01 / len(problem.y))
    close = np.abs(params - best.params) <= 1e-7 * np.abs(best.params) + 1e-14 * np.abs(best.params).max()
    return bool(close.all() and loss <= problem.good_enough)
