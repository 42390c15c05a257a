"""A model and a loss on some rows: the objective of every fit."""

from functools import cached_property

import numpy as np

from gdcore.arrays import Array
from gdcore.data.scaling import Scaling
from gdcore.descent.batches import Batch
from gdcore.descent.objective import Objective, Theory
from gdcore.models.catalogue import Model
from gdcore.models.exact import Regression, SoftmaxRegression
from gdcore.models.losses import Loss
from gdcore.models.softmax import weigh_each_class


def as_targets(y: Array, columns: int) -> Array:
    """For a model with a score for each class, a 0/1 column for each."""
    return y if columns == 1 else (y[:, None] == np.arange(columns)).astype(float)


class Supervised(Objective):
    def __init__(self, model: Model, row_loss: Loss, inputs: Array, y: Array, scaling: Scaling | None = None) -> None:
        self.model = model
        self.row_loss = row_loss
        self.inputs = inputs  # already standardised, if there is a scaling
        self.y = y  # a vector; or with columns, to meet parameters that have columns
        self.scaling = scaling
        self.rows = len(y)

    def loss(self, params: Array, batch: Batch = None) -> Array:
        inputs, y = self.select(batch)
        scores, _ = self.model.forward(params, inputs)
        total: Array = np.add.reduce(self.row_loss.value(scores, y))
        return total / len(y)

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        inputs, y = self.select(batch)
        scores, kept = self.model.forward(params, inputs)
        slopes = self.row_loss.slope(scores, y)  # d loss / d score, for each row
        return self.model.backward(params, kept, slopes) / float(len(y))

    def select(self, batch: Batch) -> tuple[Array, Array]:
        if batch is None:
            return self.inputs, self.y
        return self.inputs.take(batch, 0), self.y.take(batch, 0)

    # What follows is not needed to descend.

    def on(self, x: Array, y: Array | None = None) -> "Supervised":
        """The same objective on other rows. To predict, they need no y."""
        inputs = self.model.inputs(x)
        scaled = self.scaling.apply(inputs) if self.scaling else inputs
        targets = np.zeros(len(x)) if y is None else as_targets(y, self.y[0].size)
        return Supervised(self.model, self.row_loss, scaled, targets, self.scaling)

    def for_columns(self) -> "Supervised":
        """The same objective for parameters with a column for each of many runs."""
        return Supervised(self.model, self.row_loss, self.inputs, self.y[:, None], self.scaling)

    def row_gradients(self, params: Array) -> Array:
        if self.model.is_weighted_sum:
            return self.inputs * self.row_loss.slope(self.inputs.dot(params), self.y)[:, None]
        return np.array([self.gradient(params, row) for row in np.arange(self.rows)[:, None]])

    def separates(self, params: Array) -> bool:
        if self.model.classes > 2:
            return bool((self.predict(params).argmax(axis=1) == self.y.argmax(axis=1)).all())
        return self.model.is_probability and bool(((self.predict(params) > 0.5) == self.y).all())

    def is_saturated(self, params: Array) -> bool:
        if not (self.regression and self.row_loss.convex_relative):
            return False
        scores = self.inputs.dot(params)
        is_flat = self.regression.curvature(scores) < 0.01 * self.regression.curvature(np.zeros(1))
        losses = self.row_loss.value(scores, self.y)
        return bool(losses[is_flat].sum() > 0.5 * losses.sum())

    def predict(self, params: Array) -> Array:
        return self.model.activate(self.model.forward(params, self.inputs)[0])

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        """With more inputs than the model has names for, the weights are numbered: w1, w2, ..."""
        names, count = list(self.model.parameters), self.inputs.shape[1]
        if self.model.classes > 2:
            return tuple(f"b{j}[{k}]" for j in range(count) for k in range(self.y.shape[1]))
        if self.model.bias is None or count == len(names):
            return tuple(names)
        bias = names.pop(self.model.bias)
        numbered = [f"{names[0].rstrip('0123456789')}{k}" for k in range(1, count)]
        numbered.insert(self.model.bias % count, bias)
        return tuple(numbered)

    def start(self, seed: int) -> Array:
        return np.array(self.model.start, float) if self.model.start else super().start(seed)

    def in_data_units(self, params: Array) -> Array:
        return params @ self.to_data_units.T if self.scaling else params

    @cached_property
    def to_data_units(self) -> Array:
        """The same, as a matrix. Each class's weights change alike."""
        change = self.scaling.to_data_units if self.scaling else np.eye(self.inputs.shape[1])
        return np.asarray(np.kron(change, np.eye(len(self.names) // len(change))))

    @cached_property
    def regression(self) -> Regression | None:
        """This objective in the form that has a theory, if it is of that form."""
        if self.model.forward is weigh_each_class:
            return SoftmaxRegression(self.row_loss, self.inputs, self.y)
        has_theory = self.model.is_weighted_sum and self.row_loss.curvature
        return Regression(self.row_loss, self.inputs, self.y) if has_theory else None

    @cached_property
    def theory(self) -> Theory | None:
        return self.regression.theory() if self.regression else None

    def hessian(self, params: Array) -> Array:
        return self.regression.hessian(params) if self.regression else super().hessian(params)

    @cached_property
    def untrained_loss(self) -> float:
        return abs(float(self.row_loss.value(np.zeros_like(self.y[:1]), self.y).mean()))

    @property
    def typical_distance(self) -> float:
        return float(np.sqrt(np.mean(self.y**2))) or 1
