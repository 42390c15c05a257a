"""The landscape of a weighted sum, drawn from a few rows that stand in for many, so that any table costs the same."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from gdcore.analysis.landscape import Landscape, OpenLandscape
from gdcore.arrays import Array, Indices, spread, triangle
from gdcore.descent.batches import Batch, Dealing
from gdcore.descent.objective import Objective
from gdcore.models.exact import Regression
from gdcore.models.supervised import Supervised

SKETCH_ROWS = 96
LARGE = 144  # rows, past which a batch is worth sketching


def landscape_of(objective: Objective) -> Landscape:
    """The quickest kind that suits it."""
    if isinstance(objective, Supervised) and not objective.penalty and (regression := objective.regression):
        can_group = objective.model.is_probability and objective.model.bias is not None
        if len(objective.names) == 2 and (can_group or regression.row_loss.is_quadratic):
            return SketchedLandscape(objective, regression)
    return Landscape(objective) if isinstance(objective, Supervised) else OpenLandscape(objective)


@dataclass(frozen=True, eq=False)
class Sketch:
    inputs: Array
    y: Array
    weights: Array  # of its rows in the mean loss


@dataclass(frozen=True, eq=False)
class Stack(Sketch):
    """The sketches of many batches, one after another. A small batch is its own sketch."""

    order: Indices  # of the batches
    sizes: Indices
    true_losses: dict[int, Array]  # of those but the last that were too large for that, if sketches are rough


class SketchedLandscape(Landscape):
    can_be_negative = False

    def __init__(self, objective: Supervised, regression: Regression) -> None:
        super().__init__(objective)
        self.select, self.regression, self.row_loss = objective.select, regression, regression.row_loss
        self.is_exact = self.row_loss.is_quadratic or objective.rows <= SKETCH_ROWS
        self.whole = self._sketch(None)
        self.side = int(np.clip(np.sqrt(150_000 / len(self.whole.y)), 64, 200))
        self._offset = 0.0  # what grouping loses: the spread of y within the groups
        if not self.is_exact:
            self._offset = float(objective.loss(np.zeros(2)) - self.loss(np.zeros(2)))

    def loss(self, points: Array) -> Array:
        return self._loss_of(self.whole, points.reshape(-1, 2)).reshape(points.shape[:-1]) + self._offset

    def _loss_of(self, sketch: Sketch, points: Array, kind: type = float) -> Array:
        chunks = np.array_split(points, 1 + len(points) * len(sketch.y) // 30_000)  # that stay in the processor's cache
        y: Array = sketch.y.astype(kind)
        order: Literal["C", "F"] = "F" if len(y) < 10 else "C"  # NumPy is slow along a short side
        scores = (np.matmul(chunk, sketch.inputs.T, order=order).astype(kind, copy=False) for chunk in chunks)
        return np.concatenate([self.row_loss.value(some, y) @ sketch.weights for some in scores])

    @np.errstate(over="ignore", invalid="ignore")
    def exact_loss(self, points: Array, budget: int) -> Array | None:
        """Single precision takes half the time, and gives five digits unless the loss is extreme."""
        rows = self.objective.rows
        if self.is_exact or len(points) * rows > budget:
            return super().exact_loss(points, budget)
        every_row = Sketch(self.regression.inputs, self.regression.y, np.full(rows, 1 / rows))
        losses = self._loss_of(every_row, points, np.float32)
        is_extreme = ~((losses > 1e-3) & (losses < 1e6))
        losses[is_extreme] = self._loss_of(every_row, points[is_extreme])
        return losses

    @np.errstate(over="ignore")  # a sigmoid's far tail is then exactly 0
    def slices(self, batches: Dealing, points: Array, moves: Array) -> tuple[Array, Array]:
        """All batches at once, from their sketches."""
        is_reusable = self.is_exact or batches.rows <= (LARGE - 1) * min(batches.counts)  # it needs no true losses
        most = batches.worth_keeping * is_reusable
        stack = self.remember("stack", batches, lambda: self._stack(batches, points), most)
        inputs, y, weights, starts = stack.inputs, stack.y, stack.weights, np.cumsum(stack.sizes) - stack.sizes
        scores = np.einsum("ij,ij->i", inputs, np.repeat(points[stack.order], stack.sizes, axis=0))

        losses = np.empty((len(points), 1 + len(moves)))
        losses[stack.order, 0] = np.add.reduceat(weights * self.row_loss.value(scores, y), starts)
        if not self.row_loss.is_quadratic and np.abs(scores).max() < 1e3:  # only drawn, so half the digits will do
            scores, inputs, y, weights, moves = (one.astype(np.float32) for one in (scores, inputs, y, weights, moves))
        losses[:, 1:] = losses[:, :1]
        for j in np.flatnonzero(moves.any(axis=1)):
            moved = self.row_loss.value(scores + inputs.dot(moves[j]), y)
            losses[stack.order, 1 + j] = np.add.reduceat(weights * moved, starts)

        if not self.is_exact:  # put the sketched ones at their true heights; the last is all rows
            for k, true_loss in (stack.true_losses | {len(points) - 1: self.objective.loss(points[-1])}).items():
                losses[k] += true_loss - losses[k, 0]
        return losses[:, 0], losses[:, 1:]

    def _stack(self, batches: Dealing, points: Array) -> Stack:
        small: dict[int, Indices] = {}
        large: dict[int, Sketch] = {}
        true_losses: dict[int, Array] = {}
        for k, batch in enumerate(batches):
            if batch is not None and len(batch) <= LARGE:
                small[k] = batch
            else:
                large[k] = self.whole if batch is None else self._sketch(batch)
                if not self.is_exact and k < len(points) - 1:  # now, as dealing many rows again would be slow
                    true_losses[k] = self.objective.loss(points[k], batch)
        sizes = [len(batch) for batch in small.values()]
        rows = np.concatenate([np.zeros(0, np.intp), *small.values()])
        sketches = [Sketch(*self.select(rows), weights=1 / np.repeat(sizes, sizes)), *large.values()]
        inputs, y, weights = (np.concatenate([getattr(one, name) for one in sketches]) for name in vars(self.whole))
        sizes += [len(sketch.y) for sketch in large.values()]
        return Stack(np.asfortranarray(inputs), y, weights, np.array([*small, *large]), np.array(sizes), true_losses)

    def _sketch(self, batch: Batch) -> Sketch:
        inputs, y = self.select(batch)
        if self.row_loss.is_quadratic:  # rotating the rows (QR) keeps every squared loss, and zeroes all but three
            reduced = triangle(np.column_stack([inputs, y]))
            return Sketch(reduced[:, :-1], reduced[:, -1], np.full(len(reduced), 1 / len(y)))
        if len(y) <= SKETCH_ROWS:
            return Sketch(inputs, y, np.full(len(y), 1 / len(y)))
        groups = self._groups if batch is None else self._groups[batch]
        counts = np.bincount(groups)
        used = counts > 0
        *columns, means = (np.bincount(groups, values)[used] / counts[used] for values in (*inputs.T, y))
        return Sketch(np.column_stack(columns), means, counts[used] / len(y))

    @cached_property
    def _groups(self) -> Indices:
        """Rows of one class with nearly the same x share a group."""
        x = self.regression.inputs.sum(axis=1)
        edges = np.union1d(np.quantile(x, np.linspace(0, 1, 32)), np.linspace(x.min(), x.max(), 16))
        return np.asarray(2 * np.searchsorted(edges, x) + (self.regression.y > 0.5))

    def _leverage(self) -> Array:
        some = self.regression.inputs[spread(self.objective.rows, 2000)]
        leverage: Array = np.sqrt(np.mean(some**2, axis=0)).clip(min=1e-300)
        return leverage

    def _newton_steps(self, points: Array, axis: int, span: float) -> Array:
        whole = self.whole
        scores, inputs = points @ whole.inputs.T, whole.inputs[:, axis]
        slopes = self.row_loss.slope(scores, whole.y) @ (whole.weights * inputs)
        curvatures = self.regression.curvature(scores) @ (whole.weights * inputs**2)
        return np.asarray(slopes / curvatures)
