"""A finished run, and what can be asked of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array, Indices
from gdcore.batches import Batch, deal
from gdcore.dataset import Dataset, numbers
from gdcore.errors import InputError
from gdcore.history import History
from gdcore.problem import Problem
from gdcore.settings import Settings
from gdcore.status import Status, judge


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    data: Dataset
    settings: Settings
    problem: Problem
    history: History  # in the units that descent worked in
    given_batches: list[list[Batch]] | None = None  # when another program's were replayed

    def __repr__(self) -> str:
        return f"Run(model={self.settings.model!r}, params={self.params}, loss={self.loss:g}, status={self.status!r})"

    @cached_property
    def path(self) -> Array:
        """The parameters, in the data's own units, before the first step and after each of `steps`."""
        return self.in_data_units(self.history.path)

    @property
    def steps(self) -> Indices:
        """How many steps led to each row of `path`: 0, 1, 2, ... unless the path was thinned."""
        return self.history.steps

    @property
    def params(self) -> tuple[float, ...]:
        return tuple(self.path[-1].tolist())

    @property
    def epoch_loss(self) -> Array:
        """The loss on all rows after each epoch."""
        return self.history.epoch_loss

    @property
    def loss(self) -> float:
        return float(self.epoch_loss[-1])

    @cached_property
    def status(self) -> Status:
        return judge(self.problem, self.settings, self.history)

    @property
    def arrival(self) -> int | None:
        """The steps taken when an epoch first ended as good as converged."""
        ends = self.history.epoch_end[self.epoch_loss <= self.problem.good_enough]
        return int(ends[0]) if len(ends) and self.problem.optimum.params is not None else None

    @property
    def exact_params(self) -> tuple[float, ...] | None:
        """The best parameters, found without descent; None if there are no best ones."""
        best = self.problem.optimum.params
        return None if best is None else tuple(self.in_data_units(best).tolist())

    def predict(self, x: ArrayLike) -> Array:
        """One prediction for each row of x."""
        inputs, columns = numbers(x, "x"), self.data.x.shape[1]
        if inputs.shape[-1] != columns and (inputs.ndim, columns) != (1, 1):
            raise InputError(f"x must have {columns} column(s), like the training data, not the shape {inputs.shape}.")
        predictions = self.problem.model.activate(self.design(inputs.reshape(-1, columns)) @ self.history.path[-1])
        return predictions.reshape(()) if np.ndim(x) == 0 else predictions

    def loss_on(self, data: Dataset) -> float:
        return float(self.problem.cost.value(self.design(data.x) @ self.history.path[-1], data.y).mean())

    def accuracy(self, data: Dataset) -> float:
        """The share of rows that are on the right side of 0.5."""
        return float(np.mean((self.predict(data.x) > 0.5) == (data.y > 0.5)))

    def r_squared(self, data: Dataset) -> float | None:
        """The share of y's variation that the fit explains; None if y does not vary."""
        return float(1 - np.mean((self.predict(data.x) - data.y) ** 2) / data.y.var()) if np.ptp(data.y) else None

    def design(self, x: Array) -> Array:
        """New rows, prepared as the training rows were."""
        return self.problem.model.design(self.problem.scaling.apply(x) if self.problem.scaling else x)

    def in_data_units(self, params: Array) -> Array:
        scaling = self.problem.scaling
        return params @ scaling.to_data_units(self.problem.model).T if scaling else params

    def batches(self) -> Iterator[Batch]:
        """The rows of each step, dealt again from the seed."""
        counts = self.history.epoch_batches.tolist()
        return chain.from_iterable(self.given_batches or deal(len(self.data), counts, self.settings.seed))
