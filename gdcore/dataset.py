"""Checked numbers, with their names."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array
from gdcore.errors import InputError
from gdcore.losses import LOSSES, loss_name
from gdcore.models import MODELS, Model
from gdcore.problem import Problem
from gdcore.scaling import Scaling, rows_that_shape_a_sigmoid

LARGEST = 1e30  # leaves room for the squares of a run that blows up


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` as an array of finite floats."""
    try:
        if (kind := np.asarray(values).dtype).kind in "cMm":
            raise TypeError(f"it holds {kind}")
        array = np.array(values, dtype=float, ndmin=1)
        if hasattr(values, "filled"):  # a masked array's gaps
            array[np.ma.getmaskarray(np.asanyarray(values))] = np.nan
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold numbers, in rows of equal length ({error}).") from error
    if not array.size:
        raise InputError(f"{name} is empty. Give it at least one row.")
    if array.ndim > 2:
        raise InputError(f"{name} must be a column or a table, not an array of the shape {array.shape}.")
    if not (array.min() >= -LARGEST and array.max() <= LARGEST):
        place = np.argwhere(~(np.abs(array) <= LARGEST))[0]
        raise InputError(
            f"{name} has {array[tuple(place)]} in row {place[0] + 1}. "
            f"Every value must be a finite number from {-LARGEST:g} to {LARGEST:g}."
        )
    return array


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array  # rows x columns
    y: Array
    x_name: str = "x"
    y_name: str = "y"
    classes: tuple[str, str] | None = None  # what y = 0 and y = 1 stand for
    row_name: str = "row"
    _problems: dict[tuple[str, str, bool], Problem] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls, x: ArrayLike, y: ArrayLike, x_name: str = "x", y_name: str = "y", classes: tuple[str, str] | None = None
    ) -> "Dataset":
        inputs, targets = numbers(x, "x"), numbers(y, "y")
        if targets.size != len(targets):
            raise InputError(f"y must be one column, not {targets.shape[1]}.")
        if len(inputs) != len(targets):
            raise InputError(f"x has {len(inputs)} rows and y has {len(targets)}. They must have the same number.")
        return cls(inputs.reshape(len(inputs), -1), targets.ravel(), x_name, y_name, classes)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_labels(self) -> bool:
        """Whether every y is 0 or 1."""
        return bool(((self.y == 0) | (self.y == 1)).all())

    def suits(self, model: Model) -> bool:
        return bool(model.y_range[0] <= self.y.min() and self.y.max() <= model.y_range[1])

    def problem(self, model_name: str, loss: str | None = None, standardise: bool = False) -> Problem:
        """These rows under a model and a loss. Each is built once, so that its optimum is found once."""
        loss = loss_name(model_name, loss)
        model, cost, key = MODELS[model_name], LOSSES[model_name][loss], (model_name, loss, standardise)
        if key not in self._problems:
            self._check_targets(model)
            scaling = None
            if standardise:
                self.check_learnable(model)
                scaling = Scaling.of(self.x if cost.quadratic else rows_that_shape_a_sigmoid(self.x, self.y))
            design = model.design(scaling.apply(self.x) if scaling else self.x)
            self._problems[key] = Problem(model, cost, design, self.y, scaling)
        return self._problems[key]

    def split(self, test_share: float, seed: int) -> tuple["Dataset", "Dataset"]:
        """Random training rows and held-out rows."""
        held_out = np.random.RandomState(seed).permutation(len(self)) < max(1, round(test_share * len(self)))
        training = replace(self, x=self.x[~held_out], y=self.y[~held_out], row_name=f"training {self.row_name}")
        return training, replace(self, x=self.x[held_out], y=self.y[held_out])

    def check_learnable(self, model: Model) -> None:
        """Explain data that no one curve fits best."""
        if len(self) < 2:
            raise InputError("There is a single row, and countless curves pass through one point. Add rows.")
        if (constant := np.ptp(self.x, axis=0) < 1e-100).any():
            column = constant.argmax()
            name = self.x_name if self.x.shape[1] == 1 else f"x column {column + 1}"
            raise InputError(
                f"{name} is constant ({self.x[0, column]:g} in every row), so it has no slope. Choose another column."
            )
        if self.y[0] in model.y_range and np.ptp(self.y) == 0:
            only = self.classes[int(self.y[0])] if self.classes else f"{self.y[0]:g}"
            raise InputError(f"{self.y_name} has only one class ({only}). The sigmoid needs rows of both classes.")

    def _check_targets(self, model: Model) -> None:
        if not self.suits(model):
            low, high = model.y_range
            outside = self.y[(self.y < low) | (self.y > high)][0]
            raise InputError(
                f"The {model.name} needs {self.y_name} from {low:g} to {high:g}, but it has {outside:g}. "
                "Fit the linear model, or recode the labels."
            )
