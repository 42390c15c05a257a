"""What one row costs, as a function of its score z and its target y, with the derivatives beside it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, log_one_plus
from gdcore.models.layers import sigmoid


@dataclass(frozen=True)
class Loss:
    title: str
    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]  # d value / dz

    # For people to read, of the prediction [p] and the target [y].
    formula: str = ""
    slope_formula: str = ""

    # With a curvature, a linear model's optimum can be worked out without descent.
    curvature: Callable[[Array], Array] | None = None  # d slope / dz, less any term that could make it negative
    is_quadratic: bool = False
    convex_relative: Loss | None = None  # if this one is not convex: one that is, to start the search from


def squared(z: Array, y: Array) -> Array:
    return (z - y) ** 2


def squared_slope(z: Array, y: Array) -> Array:
    error = z - y
    return error + error  # twice the error; adding is quicker than multiplying


def squared_curvature(z: Array) -> Array:
    return np.full_like(z, 2)


def cross_entropy(z: Array, y: Array) -> Array:
    """-y log p - (1 - y) log(1 - p), where p = sigmoid(z), arranged so that nothing overflows."""
    return np.maximum(z, 0) - y * z + log_one_plus(np.exp(-np.abs(z)))


def cross_entropy_slope(z: Array, y: Array) -> Array:
    return sigmoid(z) - y


def cross_entropy_curvature(z: Array) -> Array:
    """p (1 - p), accurate in both tails."""
    tail: Array = np.exp(-np.abs(z))
    return tail / (1 + tail) ** 2


def squared_sigmoid(z: Array, y: Array) -> Array:
    return (sigmoid(z) - y) ** 2


def squared_sigmoid_slope(z: Array, y: Array) -> Array:
    p = sigmoid(z)
    return 2.0 * (p - y) * p * (1.0 - p)


def squared_sigmoid_curvature(z: Array) -> Array:
    return 2 * cross_entropy_curvature(z) ** 2


SQUARED = Loss(
    "Squared error", squared, squared_slope, "([p] − [y])²", "2 × ([p] − [y])", squared_curvature, is_quadratic=True
)
CROSS_ENTROPY = Loss(
    "Cross-entropy",
    cross_entropy,
    cross_entropy_slope,
    "−[y] × ln([p]) − (1 − [y]) × ln(1 − [p])",
    "[p] − [y]",
    cross_entropy_curvature,
)
SQUARED_SIGMOID = Loss(
    "Squared error",
    squared_sigmoid,
    squared_sigmoid_slope,
    SQUARED.formula,
    "2 × ([p] − [y]) × [p] × (1 − [p])",
    squared_sigmoid_curvature,
    convex_relative=CROSS_ENTROPY,
)
