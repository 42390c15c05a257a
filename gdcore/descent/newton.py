"""Newton's method: a step to the bottom of the bowl that has the loss's slope and curvature."""

import numpy as np

from gdcore.arrays import Array


def newton_direction(gradient: Array, hessian: Array) -> Array:
    """The gradient, divided along each axis of the valley by the curvature there."""
    if len(gradient) > 300:  # in a plain valley this is the same, without the cost of finding its axes
        nudged = hessian + (1e-15 * np.abs(hessian).max() + 1e-100) * np.eye(len(gradient))
        quick: Array = np.linalg.solve(nudged, gradient)
        if gradient @ quick > 0:
            return quick
    curvatures, axes = np.linalg.eigh(hessian)
    curvatures = np.abs(curvatures)  # so that it leads downhill on a ridge too
    least = max(1e-16 * curvatures.max(), 1e-100)
    direction: Array = axes @ (axes.T @ gradient / np.maximum(curvatures, least))
    return direction


def direction_with_kinks(params: Array, gradient: Array, hessian: Array, l1: Array) -> Array:
    """The same for a bowl plus l1 x |params|, which has a kink wherever a parameter is zero.

    While no sign changes that is a bowl too. So a parameter that reaches zero is held there, until the bowl pulls it
    harder than the penalty does.
    """
    smooth, target, is_settled = gradient - l1 * np.sign(params), params.copy(), False
    for _ in range(10 * len(params)):
        slopes, signs = smooth + hessian @ (target - params), np.sign(target)
        if is_settled:
            pulls = (np.abs(slopes) - l1 * (1 + 1e-9)) * (signs == 0) * (l1 > 0)
            if pulls.max() <= 0:
                break
            signs[pulls.argmax()] = -np.sign(slopes[pulls.argmax()])
        free, move = (signs != 0) | (l1 == 0), np.zeros_like(params)
        if free.any():
            move[free] = newton_direction((slopes + l1 * signs)[free], hessian[np.ix_(free, free)])
        crosses = (l1 > 0) & (target * move > target**2)
        shares = np.divide(target, move, out=np.ones_like(move), where=crosses)
        target -= shares.min() * move
        target[crosses & (shares == shares.min())] = 0
        is_settled = not crosses.any()
    return params - target
