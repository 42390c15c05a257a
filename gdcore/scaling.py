"""Standardising x, which turns a long narrow valley into a round bowl."""

from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, triangle
from gdcore.errors import InputError
from gdcore.models import Model


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardised x is (x - mean) @ matrix: mean 0, standard deviation 1 and, with several columns, uncorrelated."""

    mean: Array
    matrix: Array

    @classmethod
    def of(cls, x: Array) -> "Scaling":
        mean, deviation = x.mean(axis=0), x.std(axis=0)
        if x.shape[1] == 1:
            return cls(mean, np.diag(1 / deviation))
        reduced = triangle((x - mean) / deviation) / np.sqrt(len(x))
        repeats = [*np.flatnonzero(np.abs(reduced.diagonal()) < 1e-10), *range(len(reduced), x.shape[1])]
        if repeats:
            raise InputError(
                f"x column {repeats[0] + 1} is a combination of the columns before it, so no one fit is best. "
                "Leave it out, or add rows."
            )
        return cls(mean, np.linalg.inv(reduced) / deviation[:, None])

    def apply(self, x: Array) -> Array:
        return (x - self.mean) @ self.matrix

    def to_data_units(self, model: Model) -> Array:
        """The matrix M for which M @ params gives the same predictions on x as params does on standardised x."""
        constant = model.design(np.zeros((1, len(self.mean))))[0]
        is_bias = constant != 0
        change = np.eye(len(constant))
        change[np.ix_(~is_bias, ~is_bias)] = self.matrix
        change[is_bias, ~is_bias] = -self.mean @ self.matrix / constant[is_bias]
        return change


def rows_that_shape_a_sigmoid(x: Array, y: Array) -> Array:
    """x without huge values that follow the trend of the rest.

    They end on the curve's flat ends, where they have no say, and scaling by them would crush the rest to a point.
    """
    offset = x[:, 0] - np.median(x[:, 0])
    huge = np.abs(offset) > 100 * np.median(np.abs(offset))
    if x.shape[1] > 1 or not huge.any() or not np.ptp(offset[~huge]):
        return x
    trend = offset[~huge] @ (y[~huge] - y[~huge].mean())
    return x[~huge] if ((trend * offset[huge] > 0) == y[huge]).all() else x
