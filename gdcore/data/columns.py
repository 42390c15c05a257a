"""A column of numbers, dates or labels, and how it becomes a model's inputs."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array
from gdcore.data.dates import days_of, is_date
from gdcore.errors import InputError

LARGEST = 1e30  # leaves room for the squares of a run that blows up
TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
type Kind = Literal["numbers", "dates", "labels"]


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` as an array of finite floats."""
    try:
        given = np.asarray(values)
        has_times = given.dtype.kind == "O" and any(isinstance(value, TIMES) for value in given.flat)
        if has_times or given.dtype.kind in "Mmc":
            raise TypeError("it holds complex numbers" if given.dtype.kind == "c" else "it holds dates or times")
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


def is_categorical(values: Any) -> bool:
    return str(getattr(values, "dtype", "")) == "category"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Array  # numbers, days since 1970, or positions in `labels`; NaN where a table has none
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, values: Any, kind: Kind | None = None, day_first: bool | None = None) -> Column:
        """From a list, an array or a pandas column, with nothing missing. Without a kind, it is found out."""
        given = np.atleast_1d(np.asarray(values))
        items = given.tolist() if given.dtype.kind in "OU" else []
        is_text = any(isinstance(item, str) for item in items)
        is_time = given.dtype.kind == "M" or any(isinstance(item, datetime.date | np.datetime64) for item in items)
        if kind == "labels" or (kind is None and is_categorical(values)):
            return cls._of_labels(name, [_label(item) for item in given.tolist()])
        if is_time or (is_text and kind != "numbers" and is_date(next(i for i in items if isinstance(i, str)))):
            days = _days(given, items, name, day_first)
            if np.isnan(days).any():
                row = int(np.isnan(days).argmax())
                raise InputError(
                    f"{name} has {given[row]} in row {row + 1}, where it needs a date. Leave that row out."
                )
            return cls(name, "dates", days)
        if is_text and kind is None and not any(map(_is_number, items[:1] + items[-1:])):
            return cls._of_labels(name, items)
        return cls(name, "numbers", numbers(values, name))

    @classmethod
    def _of_labels(cls, name: str, items: list[Any]) -> Column:
        for row, item in enumerate(items, 1):
            if not isinstance(item, str):
                raise InputError(f"{name} has {item} in row {row}, where it needs a label. Leave that row out.")
        positions = {label: k for k, label in enumerate(dict.fromkeys(items))}
        return cls(name, "labels", np.array([positions[item] for item in items], float), tuple(positions))

    @property
    def is_two_numbers(self) -> bool:
        low, high = self.values.min(), self.values.max()
        return self.kind == "numbers" and bool(low < high and ((self.values == low) | (self.values == high)).all())

    def rows(self, chosen: Any) -> Column:
        return replace(self, values=self.values[chosen])

    def as_labels(self) -> Column:
        """Each different number as a label, in rising order."""
        if self.kind == "labels":
            return self
        known = np.unique(self.values[~np.isnan(self.values)])
        positions = np.where(np.isnan(self.values), np.nan, np.searchsorted(known, self.values))
        return Column(self.name, "labels", positions, tuple(map(_label, known.tolist())))

    def counts(self) -> dict[str, int]:
        """Of the labels that are in use."""
        counts = np.bincount(self.values[~np.isnan(self.values)].astype(np.intp), minlength=len(self.labels))
        return {label: count for label, count in zip(self.labels, counts.tolist(), strict=True) if count}

    def positions_in(self, labels: tuple[str, ...]) -> Array:
        """Each row's label, as a position in another list of labels. Letter case matters only if it must."""
        places = {label.strip().casefold(): k for k, label in enumerate(labels)}
        places |= {label: k for k, label in enumerate(labels)}
        meaning = np.array([places.get(label, places.get(label.strip().casefold(), np.nan)) for label in self.labels])
        positions: Array = np.append(meaning, np.nan)[np.nan_to_num(self.values, nan=-1).astype(np.intp)]
        return positions


@dataclass(frozen=True)
class Feature:
    """What was learned of a column in training, so that new rows are encoded alike."""

    name: str
    kind: Kind = "numbers"
    first_day: float = 0  # dates count days from the earliest
    labels: tuple[str, ...] = ()  # in the alphabet's order; the first gets no column of its own

    @classmethod
    def of(cls, column: Column) -> Feature:
        labels = sorted(column.counts(), key=lambda label: (label.casefold(), label)) if column.labels else []
        return cls(column.name, column.kind, float(column.values.min()) if column.kind == "dates" else 0, tuple(labels))

    @property
    def names(self) -> list[str]:
        return [f"{self.name}={label}" for label in self.labels[1:]] if self.kind == "labels" else [self.name]

    def encode(self, column: Column) -> Array:
        """Rows x names. NaN in a row whose value is missing, or is a label that training did not have."""
        if column.kind != self.kind and (column.kind, self.kind) != ("numbers", "dates"):
            raise InputError(f"{self.name} must hold {self.kind}, like the training data, not {column.kind}.")
        if self.kind != "labels":
            return column.values[:, None] - (self.first_day if column.kind == "dates" else 0)
        positions = column.positions_in(self.labels)[:, None]
        return np.where(np.isnan(positions), np.nan, positions == np.arange(1, len(self.labels)))


def unique(names: list[str]) -> list[str]:
    """A column without a name gets its number; so does a second column of the same name, after that name."""
    taken: dict[str, None] = {}
    for number, raw in enumerate(names, 1):
        name = " ".join(raw.split())[:200] or str(number)
        while name in taken or (not raw and name in names):
            name = f"{name} ({number})"
        taken[name] = None
    return list(taken)


def _label(item: Any) -> Any:
    """As text, unless it is missing."""
    if item is None or type(item).__name__ in ("NAType", "NaTType") or item != item:
        return item
    return f"{item:.15g}" if isinstance(item, int | float) else str(item)


def _is_number(item: Any) -> bool:
    try:
        return bool(np.isfinite(float(item)))
    except TypeError, ValueError:
        return False


def _days(given: Any, items: list[Any], name: str, day_first: bool | None) -> Array:
    if given.dtype.kind == "M":
        return np.asarray((given - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
    return days_of([str(item) for item in items], name, day_first)  # any date's own text is an ISO date
