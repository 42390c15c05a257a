"""The loss as a function of two parameters: its surface, its profiles, and a view that holds a path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdcore.arrays import Array, Indices, spread, triangle
from gdcore.batches import Batch
from gdcore.problem import Problem

SKETCH_ROWS = 96
View = tuple[tuple[float, float], tuple[float, float]]  # the lowest and highest value of each parameter


@dataclass(frozen=True, eq=False)
class Sketch:
    """A few weighted rows that stand in for many, so that drawing costs the same for any table."""

    design: Array
    y: Array
    weights: Array


class Landscape:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.is_exact = problem.cost.quadratic or len(problem.y) <= SKETCH_ROWS
        self.whole = self.sketch(None)
        self._offset = 0.0  # what grouping loses: the spread of y within the groups
        if not self.is_exact:
            self._offset = float(problem.loss(np.zeros(2)) - self.loss(np.zeros(2)))

    def sketch(self, rows: Batch) -> Sketch:
        design, y = self.problem.select(rows)
        if self.problem.cost.quadratic:  # rotating the rows (QR) keeps every squared loss, and zeroes all but three
            reduced = triangle(np.column_stack([design, y]))
            return Sketch(reduced[:, :-1], reduced[:, -1], np.full(len(reduced), 1 / len(y)))
        if len(y) <= SKETCH_ROWS:
            return Sketch(design, y, np.full(len(y), 1 / len(y)))
        groups = self._groups if rows is None else self._groups[rows]
        counts = np.bincount(groups)
        used = counts > 0
        *columns, means = (np.bincount(groups, values)[used] / counts[used] for values in (*design.T, y))
        return Sketch(np.column_stack(columns), means, counts[used] / len(y))

    @cached_property
    def _groups(self) -> Indices:
        """Rows of one class with nearly the same x share a group."""
        x = self.problem.design.sum(axis=1)
        edges = np.union1d(np.quantile(x, np.linspace(0, 1, 32)), np.linspace(x.min(), x.max(), 16))
        return np.asarray(2 * np.searchsorted(edges, x) + (self.problem.y > 0.5))

    def loss(self, points: Array) -> Array:
        """The loss on all rows, as sketched, at an array of points (... x 2)."""
        flat, whole = points.reshape(-1, 2), self.whole
        chunks = np.array_split(flat, 1 + len(flat) * len(whole.y) // 30_000)
        losses = [whole.weights @ self.problem.cost.value(whole.design @ chunk.T, whole.y[:, None]) for chunk in chunks]
        return np.concatenate(losses).reshape(points.shape[:-1]) + self._offset

    def exact_loss(self, points: Array, budget: int) -> Array | None:
        """The true loss at each point, or None if that would take more than `budget` rows of work."""
        if self.is_exact:
            return self.loss(points)
        if len(points) * len(self.problem.y) > budget:
            return None
        return np.array([self.problem.loss(point) for point in points])

    def surface(self, view: View) -> Array:
        """The loss on a square grid over the view, the first parameter running along each row."""
        side = int(np.clip(np.sqrt(200_000 / len(self.whole.y)), 72, 256))
        return self.loss(np.stack(np.meshgrid(*(np.linspace(*ends, side) for ends in view)), axis=-1))

    @np.errstate(all="ignore")
    def profile(self, axis: int, view: View, count: int = 41) -> tuple[Array, Array]:
        """Values of one parameter and, at each, the lowest loss that any value of the other gives."""
        other, whole, cost = 1 - axis, self.whole, self.problem.cost
        values, each = np.linspace(*view[axis], count), np.arange(count)
        tries = np.linspace(*view[other], 17) + np.zeros((count, 1))
        lowest = np.full(count, np.inf)
        for _ in range(25):  # keep the best try, then try Newton steps of several lengths from it
            points = np.empty((*tries.shape, 2))
            points[..., axis], points[..., other] = values[:, None], tries
            losses = np.nan_to_num(self.loss(points), nan=np.inf)
            best, previous, lowest = points[each, losses.argmin(axis=1)], lowest, losses.min(axis=1)
            if (previous - lowest).max() <= 1e-4 * np.ptp(lowest):
                break
            z, inputs = best @ whole.design.T, whole.design[:, other]
            step = cost.slope(z, whole.y) @ (whole.weights * inputs) / (cost.curvature(z) @ (whole.weights * inputs**2))
            tries = best[:, [other]] - np.nan_to_num(step, posinf=0, neginf=0)[:, None] * np.array(
                [0, 4, 1, 0.3, 0.03, 1e-3, 1e-5]
            )
        return values, lowest


def view_of(paths: list[Array], problem: Problem, at_least: View | None = None) -> View:
    """A view that holds the paths and the optimum, with a margin."""
    best = problem.optimum.params
    points = np.vstack([*paths, *([] if best is None else [best])])
    low, high = points.min(axis=0), points.max(axis=0)
    # Give each parameter room to move the scores by a fair share of what the other does, so that the bowl shows.
    leverage = np.sqrt(np.mean(problem.design[spread(len(problem.y), 2000)] ** 2, axis=0)).clip(min=1e-300)
    reach = max(((high - low) * leverage).max(), np.sqrt(problem.optimum.loss), 1e-6 * np.abs(points * leverage).max())
    half = np.maximum(0.6 * (high - low), 0.35 * (reach or 1) / leverage)
    low, high = (low + high) / 2 - half, (low + high) / 2 + half
    if at_least:
        home = np.array(at_least)
        low = np.where(points.min(axis=0) > home[:, 0], home[:, 0], np.minimum(low, home[:, 0]))
        high = np.where(points.max(axis=0) < home[:, 1], home[:, 1], np.maximum(high, home[:, 1]))
    return (float(low[0]), float(high[0])), (float(low[1]), float(high[1]))
