"""Where the slope leads from a point, for objectives that have no theory. It judges a run, and never moves one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.newton import newton_direction
from gdcore.descent.objective import Objective

MAX_STEPS = 120
MAX_DIRECTIONS = 24


@dataclass(frozen=True, eq=False)
class Destination:
    kind: Literal["minimum", "saddle", "flat", "bottomless"]
    point: Array
    loss: float


@np.errstate(all="ignore")
def scout(objective: Objective, point: Array) -> Destination:
    """Newton's steps, short at first so that none leaps over a valley."""
    loss, reach, drops = float(objective.loss(point)), 1e-3 * _size(point), [0.0]
    for _ in range(MAX_STEPS):
        gradient = objective.gradient(point)
        axes, hessian = _curvature(objective, point, gradient)
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            break
        move = axes @ newton_direction(axes.T @ gradient, hessian)
        move *= min(1, reach / (np.abs(move).max() or 1))
        shortest = 1e-13 * _size(point)
        while np.abs(move).max() > shortest and not objective.loss(point - move) < loss:
            move /= 2
        if not np.abs(move).max() > shortest:
            return _resting(objective, point, axes @ np.linalg.eigh(hessian)[1])
        point, reach = point - move, 2 * np.abs(move).max()
        drops.append(loss - float(objective.loss(point)))
        loss = float(objective.loss(point))
        if loss < -1e100:
            return Destination("bottomless", point, -np.inf)

    if drops[-1] >= drops[len(drops) // 2] / 2 and np.abs(point).max() > 1e9:  # far away, and no end to the gains
        return Destination("bottomless", point, -np.inf)
    return _resting(objective, point, np.eye(len(point), MAX_DIRECTIONS)[:, : len(point)])


def _resting(objective: Objective, point: Array, axes: Array) -> Destination:
    """Look a little way along each axis: is anything lower, and is anything higher?"""
    loss = float(objective.loss(point))
    for distance in (1e-4, 1e-3, 1e-2):
        moves = distance * _size(point) * axes.T
        rises = np.array([[objective.loss(point + side * move) - loss for side in (1, -1)] for move in moves])
        rounding = 1e-13 * abs(loss) + 1e-9 * np.abs(rises).max()
        if (rises < -rounding).any():  # it only levels off, as exp(-a) does; or it is a true saddle
            return Destination("flat" if np.abs(rises).max() < 1e-25 else "saddle", point, loss)
        if (rises > rounding).all():
            break
    has_walls = (rises > rounding).any()
    return Destination("minimum" if has_walls else "flat", point, loss)


def _curvature(objective: Objective, point: Array, gradient: Array) -> tuple[Array, Array]:
    """Some axes, and the Hessian along them. Of many, only those that the gradient and a random direction stir up."""
    if len(point) <= MAX_DIRECTIONS:
        return np.eye(len(point)), objective.hessian(point)
    random, nudge = np.random.RandomState(0), 6e-6 * _size(point)
    axes, bends = np.zeros((len(point), 0)), list[Array]()
    for k in range(MAX_DIRECTIONS):
        candidate = gradient if k == 0 else bends[k - 2] if k > 1 else random.randn(len(point))
        axes = np.linalg.qr(np.column_stack([axes, np.nan_to_num(candidate)]))[0]
        move = nudge * axes[:, -1]
        bends.append((objective.gradient(point + move) - objective.gradient(point - move)) / (2 * nudge))
    hessian = np.array(bends) @ axes
    return axes, (hessian + hessian.T) / 2


def _size(point: Array) -> float:
    return max(1, float(np.abs(point).max()))
