"""Some columns of a table as a data set, with an account of every line that is left out."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from gdcore.arrays import Indices
from gdcore.data.columns import Column
from gdcore.data.dataset import Dataset
from gdcore.data.labels import MAX_CLASSES, strays
from gdcore.data.tables import cells
from gdcore.data.tables.rows import Reasons
from gdcore.data.tables.table import Table
from gdcore.errors import InputError

MAX_X_COLUMNS = 50
MAX_LISTED = 200
UNREADABLE = "a chosen cell cannot be used"  # `Selection.reason` says which


@dataclass(frozen=True, eq=False)
class Selection:
    table: Table
    x: list[int]  # positions
    y: int
    data: Dataset
    reasons: Reasons

    @property
    def used(self) -> Indices:
        """The line of the grid that each row of the data came from."""
        return self.reasons.remaining

    @property
    def skipped(self) -> int:
        """Lines below the header that were left out."""
        return int(np.count_nonzero(self.reasons.codes[self.table.layout.first :]))

    @property
    def unused(self) -> int:
        """Those, and the lines above it."""
        return int(np.count_nonzero(self.reasons.codes)) - (self.table.layout.header is not None)

    @cached_property
    def doubts(self) -> list[str]:
        """A number that lies alone, three ranges from eight or more others, may be a slip. It is still used."""
        doubts, rows = [], np.flatnonzero(self.reasons.codes[self.table.lines] == 0)
        for column in map(self.table.column, (*self.x, self.y) if len(rows) > 8 else ()):
            values = column.values[rows]
            for k in (values.argmin(), values.argmax()) if column.kind == "numbers" else ():
                rest = np.delete(values, k)
                low, high = rest.min(), rest.max()
                if 0 < 3 * (high - low) < max(low - values[k], values[k] - high):
                    doubts.append(
                        f"In row {self.table.grid.numbers[self.used[k]]}, {column.name} is {values[k]:g}, and all "
                        f"the others are from {low:g} to {high:g}. If that is a slip, correct it or leave the row out."
                    )
        return doubts[:5]

    def left_out(self) -> Iterator[tuple[int, str]]:
        """Each line's number in the file, and its reason. Lines above the table come last."""
        lines, layout = np.flatnonzero(self.reasons.codes), self.table.layout
        for k in np.append(lines[lines >= layout.first], lines[lines < layout.first]).tolist():
            if k != layout.header:
                yield int(self.table.grid.numbers[k]), self.reason(k)

    def listed(self) -> list[tuple[int, str]]:
        return sorted(islice(self.left_out(), MAX_LISTED))

    def reason(self, line: int) -> str:
        reason, table = self.reasons.texts[int(self.reasons.codes[line])], self.table
        if reason != UNREADABLE:
            return reason
        row = int(table.lines.searchsorted(line))
        position = next(k for k in (*self.x, self.y) if np.isnan(table.column(k).values[row]))
        text, column = [*table.grid.line(line), *[""] * len(table.names)][position], table.column(position)
        if cells.is_error(text):
            return f"{column.name} is the spreadsheet error {text}"
        if column.kind == "numbers" and cells.looks_like_code(text):
            return f"{column.name} is {text}, a code for a missing value"
        wanted = {"numbers": "a number", "dates": "a date", "labels": "a label"}[column.kind]
        return f"{column.name} is " + (f"{text[:40]!r}, not {wanted}" if text else "empty")


def select(table: Table, x_names: Sequence[str], y_name: str, classes: int | None = None) -> Selection:
    """`classes` says what y is: 0 for numbers, 2 for two labels, more for any labels; None to go by the column."""
    x, y = list(dict.fromkeys(map(table.position, x_names))), table.position(y_name)
    if not x:
        raise InputError("Choose one or more columns for x.")
    if len(x) > MAX_X_COLUMNS:
        raise InputError(f"Choose at most {MAX_X_COLUMNS} columns for x, not {len(x)}.")
    reasons, target = deepcopy(table.reasons), table.column(y)
    for column in (*map(table.column, x), target):
        reasons.give(table.lines[np.isnan(column.values)], UNREADABLE)

    def kept() -> Indices:
        return np.flatnonzero(reasons.codes[table.lines] == 0)

    if not len(kept()):
        empty = [table.names[k] for k in (*x, y) if np.isnan(table.column(k).values).all()]
        raise InputError(f"{empty[0]} holds no values." if empty else "No row has a value in every chosen column.")
    if target.kind == "numbers" and _are_classes(target.rows(kept()), classes):
        target = target.as_labels()
    if target.kind == "labels" and (classes or 2) == 2:
        for label in strays(target.rows(kept()).counts()):
            lines = table.lines[target.values == target.labels.index(label)]
            reasons.suggest(lines, f"{target.name} is {label[:40]!r}, too rare to be a class")
    rows = kept()
    return Selection(
        table, x, y, Dataset.of_columns([table.column(k).rows(rows) for k in x], target.rows(rows)), reasons
    )


def _are_classes(numbers: Column, classes: int | None) -> bool:
    if classes is None:
        return numbers.is_two_numbers and len(numbers.values) > 3
    return classes > 2 or (classes == 2 and numbers.is_two_numbers)


def usual_columns(table: Table) -> tuple[str, str]:
    """For x, the first column that suits and is not a row count. For y, the last that suits."""
    suited, counting = [], []
    for k, name in enumerate(table.names[:200]):
        sample = [text for text in table.sample(k) if not cells.is_missing(text)]
        different = len(set(map(cells.same_name, sample)))
        is_classes = 2 <= different <= min(MAX_CLASSES, max(2, len(sample) // 2)) and 2 * len(sample) > len(
            table.sample(k)
        )
        if different > 1 and (table.kind(k) != "labels" or is_classes):
            suited.append((name, table.kind(k)))
        if sample[:8] in (list("12345678"), list("01234567")):
            counting.append(name)
    y = next((name for name, kind in reversed(suited) if kind != "dates"), table.names[-1])
    others = sorted(
        (name for name, _ in suited if name != y), key=lambda name: (dict(suited)[name] == "labels", name in counting)
    )
    return next(iter(others), next(name for name in table.names if name != y)), y
