"""A model and a loss on some rows: the landscape that descent walks on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdcore.arrays import Array, triangle
from gdcore.batches import Batch
from gdcore.losses import Loss
from gdcore.models import Model
from gdcore.optimizers import OPTIMIZERS
from gdcore.optimum import Optimum, find_optimum
from gdcore.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Problem:
    model: Model
    cost: Loss
    design: Array  # rows x parameters
    y: Array  # rows, or rows x 1 to meet params with columns, or rows x neurons
    scaling: Scaling | None = None  # how x was standardised, if it was

    def loss(self, params: Array, rows: Batch = None) -> Array:
        """The mean loss."""
        design, y = self.select(rows)
        total: Array = np.add.reduce(self.cost.value(design.dot(params), y))
        return total / len(y)

    def gradient(self, params: Array, rows: Batch = None) -> Array:
        """The slope of the mean loss along each parameter, by the chain rule through z = design @ params."""
        design, y = self.select(rows)
        total: Array = design.T.dot(self.cost.slope(design.dot(params), y))
        return total / len(y)

    def hessian(self, params: Array) -> Array:
        """How fast the gradient changes. Where every score is zero, that is as fast as it gets."""
        return self.design.T * self.cost.curvature(self.design.dot(params)) @ self.design / len(self.y)

    def select(self, rows: Batch) -> tuple[Array, Array]:
        return (self.design, self.y) if rows is None else (self.design.take(rows, 0), self.y.take(rows, 0))

    @cached_property
    def curvatures(self) -> Array:
        """The Hessian's eigenvalues at its steepest, largest first. Squaring last keeps the small ones accurate."""
        singular: Array = np.linalg.svd(triangle(self.design), compute_uv=False)
        steepest: Array = self.cost.curvature(np.zeros(1))
        return steepest * singular**2 / len(self.y)

    @property
    def condition_number(self) -> float:
        """How many times more curved the valley is across than along."""
        return float(self.curvatures[0] / max(self.curvatures[-1], self.curvatures[0] * 1e-60))

    def largest_stable_rate(self, stability: float = 2) -> float:
        """Above this, full-batch descent on a bowl overshoots by more at each step."""
        return stability / float(self.curvatures[0])

    def stable_rate_for(self, optimizer_name: str) -> float | None:
        """The same for any optimizer; None for those that rescale their steps."""
        stability = OPTIMIZERS[optimizer_name].stability
        return self.largest_stable_rate(stability) if stability else None

    @cached_property
    def optimum(self) -> Optimum:
        return find_optimum(self)

    @cached_property
    def good_enough(self) -> float:
        """The loss that counts as converged. The last term allows for rounding when y is constant."""
        return 1.01 * self.optimum.loss + 1e-12 * float(self.y.var()) + 1e-28 * float(self.y.mean()) ** 2
