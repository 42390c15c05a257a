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

    bend = None if theory.is_convex else MOST_CONCAVE * objective.hessian(np.zeros_like(record.end))
    points, steps = record.points.T.copy(), record.steps  # as columns, which NumPy is quicker with
    while len(steps):
        loss = objective.loss(point := points[:, 0].copy())
        if loss <= good_enough:
            return int(steps[0])
        moves = points[:, 1:] - point[:, None]
        at_least = loss + objective.gradient(point) @ moves
        if bend is not None:
            at_least -= (bend @ moves * moves).sum(axis=0) / 2
        possible = 1 + np.flatnonzero(~(at_least > good_enough + 1e-9 * loss))
        points, steps = points.take(possible, 1), steps[possible]
    return None
