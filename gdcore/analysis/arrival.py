"""The first step at which a run's loss on all rows is low enough."""

import numpy as np

from gdcore.descent.record import Record

MOST_CONCAVE = 2  # times the steepest curvature: no loss with a theory bends the wrong way by more


@np.errstate(all="ignore")
def arrival(record: Record, good_enough: float) -> int | None:
    """With a theory, one look at the loss and its slope rules out every point where the loss must still be higher."""
    objective, theory = record.objective, record.objective.theory
    if theory is None:
        losses = record.losses if len(record.losses) == len(record.points) else map(objective.loss, record.points)
        return next((int(step) for step, loss in zip(record.steps, losses, strict=True) if loss <= good_enough), None)

    bend = 0 if theory.is_convex else MOST_CONCAVE * objective.hessian(np.zeros_like(record.end))
    possible = np.arange(len(record.points))
    while len(possible):
        point, later = record.points[possible[0]], possible[1:]
        loss = objective.loss(point)
        if loss <= good_enough:
            return int(record.steps[possible[0]])
        moves = record.points[later] - point
        at_least = loss + moves @ objective.gradient(point) - np.vecdot(np.dot(moves, bend), moves) / 2
        possible = later[~(at_least > good_enough + 1e-9 * loss)]
    return None
