"""What one row costs, as a function of its score z and its target y, with the derivatives beside it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array
from gdcore.errors import choose
from gdcore.models import sigmoid


def squared_slope(z: Array, y: Array) -> Array:
    return 2.0 * (z - y)


def squared_sigmoid_slope(z: Array, y: Array) -> Array:
    p = sigmoid(z)
    return 2.0 * (p - y) * p * (1.0 - p)


def cross_entropy_slope(z: Array, y: Array) -> Array:
    return sigmoid(z) - y


@dataclass(frozen=True)
class Loss:
    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]  # d value / dz
    curvature: Callable[[Array], Array]  # d slope / dz, without any term that could make it negative (Gauss-Newton)
    convex: bool = True  # one valley, no plateau
    quadratic: bool = False  # an exact bowl, with the same curvature everywhere


def _spread(z: Array) -> Array:
    """p (1 - p), accurate in both tails."""
    tail: Array = np.exp(-np.abs(z))
    return tail / (1 + tail) ** 2


# By model, then by name. A model's first loss is its default.
LOSSES = {
    "linear": {
        "squared": Loss(
            value=lambda z, y: (z - y) ** 2,
            slope=squared_slope,
            curvature=lambda z: np.full_like(z, 2),
            quadratic=True,
        ),
    },
    "sigmoid": {
        "cross_entropy": Loss(  # -y log p - (1 - y) log(1 - p), arranged so that nothing overflows
            value=lambda z, y: np.maximum(z, 0) - y * z + np.log1p(np.exp(-np.abs(z))),
            slope=cross_entropy_slope,
            curvature=_spread,
        ),
        "squared": Loss(
            value=lambda z, y: (sigmoid(z) - y) ** 2,
            slope=squared_sigmoid_slope,
            curvature=lambda z: 2 * _spread(z) ** 2,
            convex=False,
        ),
    },
}


def loss_name(model: str, name: str | None) -> str:
    """The name, checked, or else the model's default."""
    losses = choose(LOSSES, model, "model")
    name = next(iter(losses)) if name is None else name
    choose(losses, name, f"loss for the {model} model")
    return name
