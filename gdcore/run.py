"""A run is its record, and the questions that can be asked of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gdcore.analysis.arrival import arrival
from gdcore.analysis.status import Judgement, Status, judge, judge_network
from gdcore.arrays import Array, Indices
from gdcore.data.columns import unique
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import Batch, Dealing
from gdcore.descent.driver import drive
from gdcore.descent.record import Record
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.models.catalogue import one_then_x, x_then_minus_one
from gdcore.models.fitting import FitSettings, objective_of
from gdcore.models.supervised import Supervised

LOSSES = ("start_loss", "epoch_loss", "held_out_loss")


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
        return self.dealing(steps=()).of_every_step()

    def dealing(self, steps: Iterable[int]) -> Dealing:
        counts, settings = tuple(self.epoch_batches.tolist()), self.settings
        return Dealing(self.objective.rows, counts, settings.seed, frozenset(steps), settings.batches)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Run):
    """A run of a model on data."""

    objective: Supervised
    settings: FitSettings
    data: Dataset  # the rows that it was trained on
    test: Dataset | None = None  # and those that were held out

    @classmethod
    def trained(
        cls, data: Dataset, settings: FitSettings, objective: Supervised | None = None, test: Dataset | None = None
    ) -> Self:
        """Pass the objective if it has been made already, so that its theory is worked out once."""
        objective = objective or objective_of(data, settings, test)
        record = drive(objective, settings)
        losses = {name: getattr(record, name) * objective.y_unit**2 for name in LOSSES}  # back in y's own units
        return cls(**vars(record) | losses, settings=settings, data=data, test=test)

    @cached_property
    def judgement(self) -> Judgement:
        return judge_network(self) if self.objective.model.network else judge(self)

    @property
    def classes(self) -> tuple[str, ...] | None:
        """The labels that 0, 1, ... stand for, if y held labels."""
        return self.data.classes

    @property
    def coefficients(self) -> dict[str, Any]:
        """As a statistics package gives them: the sigmoid's b is minus its intercept. For softmax, a set a class."""
        model, terms = self.objective.model, self.objective.terms
        names = terms.names() if terms else self.data.x_names
        if model.bias is None:
            return dict(zip(self.names, self.params, strict=True))
        if model.inputs not in (one_then_x, x_then_minus_one):
            names = [name for k, name in enumerate(self.names) if k != model.bias % len(self.names)]
        weights = self.path[-1].reshape(len(names) + 1, -1)
        if model.classes > 2 and not self.settings.l1:  # only their differences matter, and L1's zeros must stay zeros
            weights = weights - weights.mean(axis=1, keepdims=True)
        intercepts = weights[model.bias] * self.objective.inputs[0, model.bias]
        columns = np.vstack([intercepts, np.delete(weights, model.bias, axis=0)]).T.tolist()
        sets = [dict(zip(unique(["intercept", *names]), column, strict=True)) for column in columns]
        return dict(zip(self.classes or (), sets, strict=True)) if model.classes > 2 else sets[0]

    def predict(self, x: ArrayLike) -> Array:
        """One prediction for each row of x; for softmax, one for each class. Named columns are matched by name."""
        predictions = self.predict_rows(self.data.like_x(x))
        return predictions[0, ...] if np.isscalar(x) or getattr(x, "ndim", 1) == 0 else predictions

    @np.errstate(all="ignore")
    def predict_rows(self, rows: Array) -> Array:
        """For rows that are numbers already, like those of `data.x`."""
        return self.objective.on(rows).predict(self.end)

    @staticmethod
    def chosen(predictions: Array) -> Indices:
        """The likeliest class of each row."""
        return np.asarray(predictions.argmax(axis=1) if predictions.ndim > 1 else predictions > 0.5, np.intp)

    def accuracy(self, x: ArrayLike | Dataset, y: ArrayLike | None = None) -> float:
        """The share of rows whose likeliest class is their own."""
        predictions, targets = self._tried_on(x, y)
        if predictions.ndim == 1 and not ((targets >= 0) & (targets <= 1)).all():
            raise InputError("Accuracy is for classes, and this y holds amounts. Use r_squared.")
        return float(np.mean(self.chosen(predictions) == (targets if predictions.ndim > 1 else targets > 0.5)))

    def r_squared(self, x: ArrayLike | Dataset, y: ArrayLike | None = None) -> float | None:
        """The share of y's variation that the fit explains; None if y does not vary, or holds many classes."""
        predictions, targets = self._tried_on(x, y)
        if predictions.ndim > 1 or not np.ptp(targets):
            return None
        return float(1 - np.mean((predictions - targets) ** 2) / targets.var())

    @np.errstate(all="ignore")
    def loss_on(self, data: Dataset) -> float:
        """With no penalty."""
        return float(self.objective.on(data.x, data.y).loss(self.end)) * self.objective.y_unit**2

    def _tried_on(self, x: ArrayLike | Dataset, y: ArrayLike | None) -> tuple[Array, Array]:
        """Predictions and targets, of new x and y or of a part of the data set."""
        if isinstance(x, Dataset):
            return self.objective.predict(self.end) if x is self.data else self.predict_rows(x.x), x.y
        if y is None:
            raise InputError("A score needs y as well as x.")
        rows = self.data.like_x(x)
        return self.predict_rows(rows), self.data.like_y(y, rows)
