"""Checked numbers, with their names and with how they were made from columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdcore.arrays import Array
from gdcore.data import frames
from gdcore.data.columns import Column, Feature, numbers
from gdcore.data.labels import in_class_order
from gdcore.errors import InputError

MAX_ENCODED_COLUMNS = 200
MAX_ENCODED_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array  # rows x columns
    y: Array  # numbers, or positions in `classes`
    features: tuple[Feature, ...]  # the columns that x was made from
    y_name: str = "y"
    classes: tuple[str, ...] | None = None
    row_name: str = "row"
    x_range: tuple[float, float] | None = None  # if x has natural limits
    has_names: bool = True  # whether the features' names came with the data

    @classmethod
    def of(cls, x: Any, y: ArrayLike, classes: int = 0, day_first: bool | None = None) -> Dataset:
        """From lists, arrays or pandas objects. `classes` is how many the model can tell apart."""
        is_matrix = frames.is_numeric_matrix(x)
        columns = [] if is_matrix else [Column.of(*named, day_first=day_first) for named in frames.named_columns(x)]
        target = Column.of("y", frames.one_column(y))
        are_probabilities = target.values.min() >= 0 and target.values.max() <= 1
        if classes > 2 or (classes == 2 and target.is_two_numbers and not are_probabilities):
            target = target.as_labels()
        if not is_matrix:
            return replace(cls.of_columns(columns, target), has_names=frames.has_names(x))
        matrix = numbers(x, "x")
        features = tuple(Feature(f"x{k}") for k in range(1, matrix.shape[1] + 1))
        return cls._with_y(matrix, features, target, has_names=False)

    @classmethod
    def of_columns(cls, x: Sequence[Column], y: Column) -> Dataset:
        features = tuple(map(Feature.of, x))
        for feature in features:
            if len(feature.labels) == 1:
                raise InputError(f"{feature.name} is constant ({feature.labels[0]} in every row). Leave it out.")
            if len(feature.labels) == len(y.values) > 2:
                raise InputError(
                    f"{feature.name} has another text in every row, such as {feature.labels[0][:40]!r}, and it is no "
                    "number or date. Nothing can be learned from it, so leave it out."
                )
        width = sum(len(feature.names) for feature in features)
        is_too_wide = width > MAX_ENCODED_COLUMNS or width * len(y.values) > MAX_ENCODED_CELLS
        if is_too_wide and (widest := max(features, key=lambda feature: len(feature.labels))).labels:
            raise InputError(
                f"{widest.name} holds {len(widest.labels):,} different texts, which makes {width:,} columns in all. "
                f"The limit is {MAX_ENCODED_COLUMNS} columns and {MAX_ENCODED_CELLS:,} cells. Leave it out."
            )
        if len({len(column.values) for column in x}) > 1:
            raise InputError("x must have columns of equal length.")
        return cls._with_y(encoded(features, x), features, y)

    @classmethod
    def _with_y(cls, x: Array, features: tuple[Feature, ...], y: Column, has_names: bool = True) -> Dataset:
        if y.kind == "dates":
            raise InputError(f"{y.name} holds dates. What is to be predicted must be numbers or labels.")
        _check_lengths(x, y.values)
        classes = in_class_order(list(y.counts()), y.name) if y.kind == "labels" else None
        return cls(x, y.positions_in(classes) if classes else y.values, features, y.name, classes, has_names=has_names)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def x_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.names]

    @property
    def x_name(self) -> str:
        return self.x_names[0]

    @property
    def has_labels(self) -> bool:
        """Whether y is classes, or every y is 0 or 1."""
        return bool(self.classes or ((self.y == 0) | (self.y == 1)).all())

    def is_within(self, low: float, high: float) -> bool:
        return bool(low <= self.y.min() and self.y.max() <= high)

    def column_name(self, k: int) -> str:
        """For a message."""
        is_named = k < self.x.shape[1] and (self.has_names or self.x.shape[1] == 1)
        return self.x_names[k] if is_named else f"x column {k + 1}"

    def swapped(self) -> Dataset:
        """With the other of its two labels as 1."""
        return replace(self, y=1 - self.y, classes=self.classes and self.classes[::-1])

    def like_x(self, x: Any) -> Array:
        """New rows, encoded as this data's were. Named columns are matched by name, and others by position."""
        given = frames.matching_columns(x, [feature.name for feature in self.features], by_name=self.has_names)
        columns = [Column.of(one.name, values, one.kind) for one, values in zip(self.features, given, strict=True)]
        for feature, column in zip(self.features, columns, strict=True):
            _check_known(column, feature.labels)
        return encoded(self.features, columns)

    def like_y(self, y: ArrayLike, rows: Array) -> Array:
        """The targets of those rows, as this data's were read."""
        column = Column.of("y", frames.one_column(y))
        _check_lengths(rows, column.values)
        if self.classes is None:
            return numbers(y, "y").ravel()
        column = column.as_labels()
        _check_known(column, self.classes)
        return column.positions_in(self.classes)

    def split(self, test_share: float, seed: int) -> tuple[Dataset, Dataset]:
        """Random training rows and held-out rows."""
        held_out = held_out_rows(len(self), test_share, seed)
        if held_out.all():
            raise InputError("No rows are left to train on. Hold fewer out, or add rows.")
        training = replace(self, x=self.x[~held_out], y=self.y[~held_out], row_name=f"training {self.row_name}")
        return training, replace(self, x=self.x[held_out], y=self.y[held_out])


def held_out_rows(rows: int, share: float, seed: int) -> NDArray[np.bool_]:
    return np.random.RandomState(seed).permutation(rows) < max(1, round(share * rows))


def encoded(features: Sequence[Feature], columns: Sequence[Column]) -> Array:
    return np.hstack([feature.encode(column) for feature, column in zip(features, columns, strict=True)])


def _check_lengths(x: Array, y: Array) -> None:
    if len(x) != len(y):
        raise InputError(f"x has {len(x)} rows and y has {len(y)}. They must have the same number.")


def _check_known(column: Column, labels: tuple[str, ...]) -> None:
    if labels and (unknown := np.flatnonzero(np.isnan(column.positions_in(labels)))).size:
        label = column.labels[int(column.values[unknown[0]])]
        raise InputError(f"{column.name} has {label!r}, which training did not. It had {', '.join(labels[:20])}.")
