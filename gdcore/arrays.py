"""Names for the two kinds of array in the engine, and a few things that it does with them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]


def triangle(matrix: Array) -> Array:
    """R, where matrix = QR: a few rows that have the same sums of squares and products as all of them."""
    if len(matrix) > 10_000:  # from the products, many times quicker, where that is accurate
        products = matrix.T @ matrix
        lengths = np.sqrt(products.diagonal()).clip(min=1e-300)
        if np.linalg.eigvalsh(products / lengths / lengths[:, None])[0] > 1e-4:
            return np.asarray(np.linalg.cholesky(products).T)
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def spread(count: int, most: int) -> Indices:
    """At most `most` evenly spaced positions out of `count`, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def early_and_spread(count: int, most: int) -> Indices:
    """Every position at first, where most happens in a run, then evenly spaced ones up to the last."""
    early = min(count, most // 2)
    return np.append(np.arange(early), early + spread(count - early, most - early)).astype(np.intp)


def extent(points: Array) -> tuple[Array, Array]:
    """The least and the most of each column. NumPy is ten times slower down the columns of a tall, thin table."""
    columns = points.T.copy()
    return columns.min(axis=1), columns.max(axis=1)


def for_drawing(values: Array) -> Array:
    """In half the bytes, unless that would show: numbers that are huge, tiny, or close together for their size."""
    sizes = np.abs(values[values != 0])
    is_plain = len(sizes) and 1e-30 < sizes.min() <= sizes.max() < 1e30 and not 0 < np.ptp(values) < 1e-3 * sizes.max()
    return values.astype(np.float32) if is_plain else values


def log_one_plus(small: Array) -> Array:
    """As exact as np.log1p from 0 to 1, which most processors run at a fraction of this speed."""
    rounded = 1 + small
    logarithm: Array = np.log(rounded)
    return logarithm + (small - (rounded - 1))  # give back what rounding took


def slopes_by_nudging(function: Callable[[Array], Array], point: Array, nudge: float = 6e-6) -> Array:
    """The slope along each parameter, by central differences. Larger parameters get larger nudges."""
    sizes = nudge * np.abs(point).clip(min=1)
    rises = (function(point + move) - function(point - move) for move in np.diag(sizes))
    return np.array([rise / (2 * size) for rise, size in zip(rises, sizes, strict=True)])
