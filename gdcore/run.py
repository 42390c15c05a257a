"""A run is its record, and the questions that can be asked of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from gdcore.analysis.arrival import arrival
from gdcore.analysis.status import Judgement, Status, judge
from gdcore.arrays import Array
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import Batch, deal
from gdcore.descent.record import Record
from gdcore.descent.settings import Settings
from gdcore.models.fitting import FitSettings
from gdcore.models.supervised import Supervised


@dataclass(frozen=True, eq=False, repr=False)
class Run(Record):
    settings: Settings

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value:g}" for name, value in zip(self.names[:8], self.params, strict=False))
        return f"Run({params}{', ...' * (len(self.names) > 8)}, loss={self.loss:g}, status={self.status!r})"

    @property
    def names(self) -> tuple[str, ...]:
        return self.objective.names

    @cached_property
    def path(self) -> Array:
        """The parameters, in the data's own units, before the first step and after each of `steps`."""
        return self.objective.in_data_units(self.points)

    @property
    def params(self) -> tuple[float, ...]:
        return tuple(self.path[-1].tolist())

    @property
    def exact_params(self) -> tuple[float, ...] | None:
        """The best parameters, found without descent; None if there are none, or no way to find them."""
        theory = self.objective.theory
        if theory is None or theory.optimum is None:
            return None
        return tuple(self.objective.in_data_units(theory.optimum).tolist())

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self)

    @property
    def status(self) -> Status:
        return self.judgement.status

    @cached_property
    def arrival(self) -> int | None:
        """The first step whose loss on all rows counts as converged."""
        theory = self.objective.theory
        if theory:
            return None if theory.optimum is None else arrival(self, theory.good_enough)
        good_enough = self.judgement.good_enough
        return None if good_enough is None else arrival(self, good_enough)

    def batches(self) -> Iterator[Batch]:
        """The rows of each step, dealt again from the seed."""
        dealt = deal(self.objective.rows, self.epoch_batches.tolist(), self.settings.seed)
        return chain.from_iterable(self.settings.batches or dealt)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Run):
    """A run of a model on data."""

    objective: Supervised
    settings: FitSettings
    data: Dataset

    @property
    def classes(self) -> tuple[str, str] | None:
        """The labels that 0 and 1 stand for, if y held labels."""
        return self.data.classes

    def predict(self, x: ArrayLike) -> Array:
        """One prediction for each row of x. A DataFrame's columns are matched by name."""
        rows = self.data.like_x(x)
        predictions = self.objective.on(rows, np.zeros(len(rows))).predict(self.end)
        return predictions.reshape(()) if np.ndim(x) == 0 else predictions

    def loss_on(self, x: ArrayLike, y: ArrayLike) -> float:
        return float(self.objective.on(*self.data.like(x, y)).loss(self.end))

    def accuracy(self, x: ArrayLike, y: ArrayLike) -> float:
        """The share of rows that are on the right side of 0.5."""
        x, y = self.data.like(x, y)
        return float(np.mean((self.predict(x) > 0.5) == (y > 0.5)))

    def r_squared(self, x: ArrayLike, y: ArrayLike) -> float | None:
        """The share of y's variation that the fit explains; None if y does not vary."""
        x, y = self.data.like(x, y)
        return float(1 - np.mean((self.predict(x) - y) ** 2) / y.var()) if np.ptp(y) else None
