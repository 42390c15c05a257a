"""Checked numbers, with their names."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array
from gdcore.data.labels import in_label_order
from gdcore.errors import InputError

LARGEST = 1e30  # leaves room for the squares of a run that blows up
TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` as an array of finite floats."""
    try:
        given = np.asarray(values)
        has_times = given.dtype.kind == "O" and any(isinstance(value, TIMES) for value in given.flat)
        if has_times or given.dtype.kind in "Mm":
            raise TypeError("it holds dates or times; count them in days first")
        if given.dtype.kind == "c":
            raise TypeError(f"it holds {given.dtype}")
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
    x_range: tuple[float, float] | None = None  # if x has natural limits
    columns: tuple[Any, ...] = ()  # the names of x's columns, if it came as a DataFrame

    @classmethod
    def of(cls, x: ArrayLike, y: ArrayLike, allow_labels: bool = False) -> "Dataset":
        classes = _two_labels(y) if allow_labels else None
        inputs, targets = _paired(numbers(x, "x"), _targets(y, classes))
        return cls(inputs.reshape(len(inputs), -1), targets, classes=classes, columns=tuple(getattr(x, "columns", ())))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_labels(self) -> bool:
        """Whether every y is 0 or 1."""
        return bool(((self.y == 0) | (self.y == 1)).all())

    def is_within(self, low: float, high: float) -> bool:
        return bool(low <= self.y.min() and self.y.max() <= high)

    def column_name(self, k: int) -> str:
        if k < len(self.columns):
            return f"x column {self.columns[k]!r}"
        return self.x_name if (k, self.x.shape[1]) == (0, 1) else f"x column {k + 1}"

    def like_x(self, x: Any) -> Array:
        """New rows, with the columns of this data's x, in its order."""
        count = self.x.shape[1]
        named = list(x.columns) if hasattr(x, "columns") else list(x.keys()) if hasattr(x, "keys") and count > 1 else []
        if self.columns and named and named != list(self.columns):
            for name in self.columns:
                if named.count(name) != 1 or self.columns.count(name) != 1:
                    raise InputError(f"x must have one column named {name!r}, like the training data. It has {named}.")
            x = np.column_stack([np.asarray(x[name]) for name in self.columns])
        rows = numbers(x, "x")
        if rows.shape[-1] != count and (rows.ndim, count) != (1, 1):
            raise InputError(f"x must have as many columns as the training data ({count}), not the shape {rows.shape}.")
        return rows.reshape(-1, count)

    def like(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """New rows, read as this data's were."""
        return _paired(self.like_x(x), _targets(y, self.classes))

    def split(self, test_share: float, seed: int) -> tuple["Dataset", "Dataset"]:
        """Random training rows and held-out rows."""
        held_out = np.random.RandomState(seed).permutation(len(self)) < max(1, round(test_share * len(self)))
        training = replace(self, x=self.x[~held_out], y=self.y[~held_out], row_name=f"training {self.row_name}")
        return training, replace(self, x=self.x[held_out], y=self.y[held_out])


def _paired(x: Array, y: Array) -> tuple[Array, Array]:
    if y.size != len(y):
        raise InputError(f"y must be one column, not {y.shape[1]}.")
    if len(x) != len(y):
        raise InputError(f"x has {len(x)} rows and y has {len(y)}. They must have the same number.")
    return x, y.ravel()


def _two_labels(y: ArrayLike) -> tuple[str, str] | None:
    """None if y can be taken as it is: numbers from 0 to 1, or numbers that the model will refuse."""
    try:
        values = numbers(y, "y")
    except InputError:
        texts = np.array(y, object).ravel().tolist()
        if not texts or not all(isinstance(text, str) for text in texts):
            raise
        if len(labels := sorted(set(texts))) != 2:
            raise InputError(f"y must hold two labels, not {len(labels)} ({', '.join(labels[:5])}).") from None
        return in_label_order(*labels)
    low, high = float(values.min()), float(values.max())
    is_two = low < high and (low < 0 or high > 1) and np.isin(values, (low, high)).all()
    return (f"{low:.15g}", f"{high:.15g}") if is_two else None


def _targets(y: ArrayLike, classes: tuple[str, str] | None) -> Array:
    """Labels become 0 and 1. Where the labels are words, numbers are taken to be 0 and 1 already."""
    given = np.asarray(y) if classes else np.zeros(0)
    if classes is None or (given.dtype.kind in "biuf" and not _are_numbers(classes)):
        return numbers(y, "y")
    labels = numbers(y, "y") if _are_numbers(classes) else given
    zero, one = (labels == (float(label) if _are_numbers(classes) else label) for label in classes)
    if not (zero | one).all():
        raise InputError(f"y has {labels[~(zero | one)].tolist()[0]!r}, which is not {classes[0]} or {classes[1]}.")
    return np.array(one, float, ndmin=1)


def _are_numbers(labels: tuple[str, str]) -> bool:
    try:
        numbers(labels, "y")
    except InputError:
        return False
    return True
