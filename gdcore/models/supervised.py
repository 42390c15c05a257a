"""A model and a loss on some rows: the objective of every fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gdcore.arrays import Array
from gdcore.data.scaling import Scaling
from gdcore.descent.batches import Batch
from gdcore.descent.objective import Objective, Theory
from gdcore.models.catalogue import Model
from gdcore.models.exact import Regression, SoftmaxRegression
from gdcore.models.losses import Loss
from gdcore.models.network import connections, neuron_names
from gdcore.models.penalty import Penalty
from gdcore.models.softmax import weigh_each_class
from gdcore.models.terms import Terms

VALUES_AT_ONCE = 12_000
MOST_BATCHES_KEPT, MOST_ROWS_KEPT = 5000, 100_000  # about a megabyte


def as_targets(y: Array, columns: int) -> Array:
    """For a model with a score for each class, a 0/1 column for each."""
    return y if columns == 1 else (y[:, None] == np.arange(columns)).astype(float)


@dataclass(eq=False, repr=False)
class Supervised(Objective):
    model: Model
    row_loss: Loss
    inputs: Array
    y: Array  # a vector; or with columns, for classes or to meet parameters that have columns
    penalty: Penalty | None = None
    held_out: Supervised | None = None

    # How the inputs and y were made from the data.
    terms: Terms | None = None
    scaling: Scaling | None = None
    y_mean: float = 0
    y_unit: float = 1

    def __post_init__(self) -> None:
        self.rows = len(self.y)
        self._dealt: tuple[object, list[list[Batch]]] = None, []

    def loss(self, params: Array, batch: Batch = None) -> Array:
        inputs, y = self.select(batch)
        mean: Array = np.add.reduce(self.row_loss.value(self.scores(params, inputs), y)) / len(y)
        return mean + self.penalty.value(params) if self.penalty else mean

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        inputs, y = self.select(batch)
        scores, kept = self.model.forward(params, inputs)
        slopes = self.row_loss.slope(scores, y)  # d loss / d score, for each row
        mean = self.model.backward(params, kept, slopes) / float(len(y))
        return mean + self.penalty.gradient(params) if self.penalty else mean

    def scores(self, params: Array, inputs: Array) -> Array:
        """A network takes a few rows at a time, so that its layers stay in the processor's cache."""
        network = self.model.network
        if not network or len(inputs) <= (most := max(200, VALUES_AT_ONCE // max(network.sizes))):
            return self.model.forward(params, inputs)[0]
        return np.concatenate([self.scores(params, inputs[k : k + most]) for k in range(0, len(inputs), most)])

    def select(self, batch: Batch) -> tuple[Array, Array]:
        if batch is None:
            return self.inputs, self.y
        return self.inputs.take(batch, 0), self.y.take(batch, 0)

    def batches(self, count: int, epochs: int, seed: int) -> Iterable[list[Batch]]:
        """The last small deal is remembered, as most changes of settings leave it as it was."""
        if count * epochs > MOST_BATCHES_KEPT or self.rows * epochs > MOST_ROWS_KEPT:
            return super().batches(count, epochs, seed)
        key, dealt = self._dealt
        if key != (count, epochs, seed):
            self._dealt = (count, epochs, seed), (dealt := list(super().batches(count, epochs, seed)))
        return dealt

    # What follows is not needed to descend.

    def on(self, x: Array, y: Array | None = None) -> Supervised:
        """The same model on other rows, with no penalty. To predict, they need no y."""
        inputs = self.model.inputs(x if self.terms is None else self.terms(x))
        scaled = self.scaling.apply(inputs) if self.scaling else inputs
        targets = np.zeros(len(x)) if y is None else as_targets((y - self.y_mean) / self.y_unit, self.y[0].size)
        return replace(self, inputs=scaled, y=targets, penalty=None, held_out=None)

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
        return self.prediction(self.scores(params, self.inputs))

    def prediction(self, scores: Array) -> Array:
        return self.y_mean + self.y_unit * self.model.activate(scores)

    @cached_property
    def is_weight(self) -> NDArray[np.bool_]:
        """For each parameter. The rest are biases."""
        if self.model.network:
            return np.array([source is not None for _, source, _ in connections(self.model.network.sizes)])
        is_weight = np.ones(len(self.names), bool)
        if self.model.bias is not None:
            is_weight.reshape(self.inputs.shape[1], -1)[self.model.bias] = False
        return is_weight

    def neurons(self, typeset: bool = False) -> list[list[str]]:
        """The names in each layer of a network, from its inputs to its scores."""
        if not (self.model.network and self.terms):
            return []
        _, *hidden, count = self.model.network.sizes
        scores = ["out"] if count == 1 else [f"out{k + 1}" for k in range(count)]
        return neuron_names(self.terms.names(typeset), hidden, scores)

    def weight_names(self, typeset: bool = False) -> list[str]:
        names = self.neurons(typeset)
        return [
            f"{'bias' if source is None else names[layer][source]} {'→' if typeset else '->'} {names[layer + 1][to]}"
            for layer, source, to in connections(list(map(len, names)))
        ]

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        """With more inputs than the model has names for, the weights are numbered: w1, w2, ..."""
        if self.model.network:
            return tuple(self.weight_names())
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
        """A network's weights stay as they are, for standardised inputs."""
        return params @ self.to_data_units.T if self.scaling and not self.model.network else params

    @cached_property
    def to_data_units(self) -> Array:
        """The same, as a matrix. Each class's weights change alike."""
        change = self.scaling.to_data_units if self.scaling else np.eye(self.inputs.shape[1])
        if self.scaling and self.terms and (bias := self.scaling.bias) is not None:
            plain = self.terms.multiplied_out()
            plain = np.insert(plain[1:], bias, plain[0] / self.scaling.constant, axis=0)
            change = np.insert(plain, bias, np.eye(len(change))[bias], axis=1) @ change
        return np.asarray(np.kron(change, np.eye(len(self.names) // len(change))))

    @cached_property
    def regression(self) -> Regression | None:
        """This objective in the form that has a theory, if it is of that form."""
        is_softmax = self.model.forward is weigh_each_class
        if not (is_softmax or (self.model.is_weighted_sum and self.row_loss.curvature)):
            return None
        columns = self.inputs.shape[1]
        strengths = self.penalty.l2 * self.penalty.is_weight[:: self.y[0].size] if self.penalty else np.zeros(columns)
        ridge = np.diag(np.sqrt(strengths))[strengths > 0]
        return (SoftmaxRegression if is_softmax else Regression)(self.row_loss, self.inputs, self.y, ridge)

    @cached_property
    def theory(self) -> Theory | None:
        return self.regression.theory() if self.regression and self.kinks is None else None

    @property
    def kinks(self) -> Array | None:
        return self.penalty.l1 * self.penalty.is_weight if self.penalty and self.penalty.l1 else None

    def hessian(self, params: Array) -> Array:
        return self.regression.hessian(params) if self.regression else super().hessian(params)

    @cached_property
    def untrained_loss(self) -> float:
        return abs(float(self.row_loss.value(np.zeros_like(self.y[:1]), self.y).mean()))

    @property
    def typical_distance(self) -> float:
        return float(np.sqrt(np.mean(self.y**2))) or 1
