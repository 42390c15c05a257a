"""A price on the size of the weights, added to the mean loss. It keeps a model simple."""

from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array


@dataclass(frozen=True, eq=False)
class Penalty:
    l1: float
    l2: float
    is_weight: Array  # 1 for each weight, and 0 for each bias

    def value(self, params: Array) -> float:
        weights = params * self.is_weight
        return float(self.l1 * np.abs(weights).sum() + self.l2 * weights.dot(weights))

    def gradient(self, params: Array) -> Array:
        weights = params * self.is_weight
        slopes: Array = self.l1 * np.sign(weights) + 2 * self.l2 * weights
        return slopes
