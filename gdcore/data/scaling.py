"""Standardising a model's inputs, which turns a long narrow valley into a round bowl."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdcore.arrays import Array, Indices, triangle
from gdcore.errors import InputError

ROUNDING = 2e-15  # of a number's size: what a few sums and products can add to it


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardised columns are (columns - mean) @ matrix: of mean 0 and standard deviation 1, and uncorrelated.

    The inputs may also have one constant column, for the bias, which stays as it is.
    """

    mean: Array
    matrix: Array
    bias: int | None  # where the constant column is
    constant: float

    @classmethod
    def of(cls, inputs: Array, bias: int | None, name: Callable[[int], str]) -> Scaling:
        """`name` says what to call a column in an error."""
        columns = _varying(inputs, bias)
        mean, low, high = columns.mean(axis=0), columns.min(axis=0), columns.max(axis=0)
        rounding = ROUNDING * np.maximum(-low, high) + 1e-100
        for k in np.flatnonzero(high - low <= rounding).tolist():
            raise InputError(
                f"{name(k)} is constant ({columns[0, k]:g} in every row), so it has no slope. Choose another column."
            )
        columns -= mean
        deviation = np.sqrt(np.square(columns).mean(axis=0))
        matrix = np.diag(1 / deviation)
        if len(mean) > 1:
            columns /= deviation
            matrix = _uncorrelating(columns, rounding / deviation, name) / deviation[:, None]
        return cls(mean, matrix, *_constant(inputs, bias))

    @classmethod
    def one_by_one(cls, inputs: Array, bias: int | None) -> Scaling:
        """Each column on its own, so that they stay correlated. One that does not vary becomes zeros."""
        columns = _varying(inputs, bias)
        mean, deviation = columns.mean(axis=0), columns.std(axis=0)
        varies = deviation > ROUNDING * np.abs(mean) + 1e-100
        return cls(mean, np.diag(varies / np.where(varies, deviation, 1)), *_constant(inputs, bias))

    def apply(self, inputs: Array) -> Array:
        mean, matrix = self.mean, self.matrix
        if self.bias is not None:
            mean, matrix = np.insert(mean, self.bias, 0), self.to_data_units.copy()
            matrix[self.bias] = np.eye(len(matrix))[self.bias]  # the mean is taken off first, which is more accurate
        standard: Array = (inputs - mean).dot(matrix)
        return standard

    @cached_property
    def to_data_units(self) -> Array:
        """The matrix M for which M @ params scores the inputs as params scores the standardised inputs."""
        if self.bias is None:
            return self.matrix
        change = np.eye(len(self.mean) + 1)
        weights = np.delete(np.arange(len(change)), self.bias)
        change[np.ix_(weights, weights)] = self.matrix
        change[self.bias, weights] = -self.mean @ self.matrix / self.constant
        return change


def _varying(inputs: Array, bias: int | None) -> Array:
    return np.delete(inputs, [] if bias is None else bias, axis=1)


def _constant(inputs: Array, bias: int | None) -> tuple[int | None, float]:
    return (None, 1) if bias is None else (bias % inputs.shape[1], float(inputs[0, bias]))


def _uncorrelating(standard: Array, rounding: Array, name: Callable[[int], str]) -> Array:
    """The matrix that leaves of each column only what the columns before it do not tell."""
    reduced = triangle(standard) / np.sqrt(len(standard))
    for k in range(standard.shape[1]):
        is_repeat = k >= len(reduced)
        if not is_repeat:
            recipe = np.linalg.solve(reduced[:k, :k], reduced[:k, k])  # the nearest mix of the earlier columns
            is_repeat = abs(reduced[k, k]) < 1e-10 + rounding[k] + np.abs(recipe) @ rounding[:k]
        if is_repeat:
            raise InputError(
                f"{name(k)} is a combination of the columns before it, so no one fit is best. "
                "Leave it out, or add rows."
            )
    return np.linalg.inv(reduced)


def rows_that_shape_a_sigmoid(x: Array, y: Array) -> Indices | slice:
    """All but those with huge values that follow the trend of the rest.

    They end on the curve's flat ends, where they have no say, and scaling by them would crush the rest to a point.
    """
    if x.shape[1] > 1:
        return slice(None)
    offset = x[:, 0] - np.median(x[:, 0])
    huge = np.abs(offset) > 100 * np.median(np.abs(offset))
    if not huge.any() or not np.ptp(offset[~huge]):
        return slice(None)
    trend = offset[~huge] @ (y[~huge] - y[~huge].mean())
    follows_trend = (trend * offset[huge] > 0) == y[huge]
    return np.flatnonzero(~huge) if follows_trend.all() else slice(None)
