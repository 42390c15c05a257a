"""A grid with a header: which lines are rows of data, why the others are not, and each column's values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gdcore.arrays import Indices, spread
from gdcore.data.columns import Column, Kind
from gdcore.data.dates import days_of, is_date
from gdcore.data.tables import arrow, cells
from gdcore.data.tables.grid import MAX_ROWS, TOO_LONG, Grid
from gdcore.data.tables.layout import begins_a_table, find_layout
from gdcore.data.tables.numbers import Habits, column_numbers, missing_codes
from gdcore.data.tables.summaries import TOTAL, summary_rows
from gdcore.errors import InputError

SAMPLE = 200  # cells that decide a column's kind
SUMMED_COLUMNS = 12


@dataclass(frozen=True)
class Choices:
    """What a user can say about a reading. Rows go by their numbers in the file."""

    header_row: int | None = None  # 0: there is none
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    leave_out: frozenset[int] = frozenset()
    put_back: frozenset[int] = frozenset()


class Reasons:
    """For each line of a grid, the first reason that was given for leaving it out."""

    def __init__(self, lines: int) -> None:
        self.codes, self.texts = np.zeros(lines, np.int32), [""]

    def give(self, lines: Indices | list[int], text: str) -> None:
        chosen = np.asarray(lines, np.intp)
        self.codes[chosen[self.codes[chosen] == 0]] = len(self.texts)
        self.texts.append(text)

    @property
    def remaining(self) -> Indices:
        return np.flatnonzero(self.codes == 0)


class Table:
    def __init__(self, grid: Grid, choices: Choices | None = None, wanted: Sequence[str] = ()) -> None:
        self.grid, self.choices = grid, choices or Choices()
        self.layout = find_layout(grid, self.choices.header_row, wanted)
        self.names = self.layout.names
        if len(self.names) < 2:
            raise InputError("Only one column was found. Separate the columns with commas, semicolons or tabs.")
        self.is_put_back = np.isin(grid.numbers, list(self.choices.put_back))
        self._columns: dict[int, Column] = {}

        self.reasons = Reasons(len(grid))
        self._leave_out_what_is_no_row()
        self.lines = self.reasons.remaining  # those that `column` reads
        if len(self.lines) > MAX_ROWS:
            raise InputError(TOO_LONG)
        if not len(self.lines):
            raise InputError("No rows of data are left below the header.")
        self._leave_out(self._summaries(), "it is a summary of other rows, not data")

    def position(self, name: str) -> int:
        """Find a column by its exact name, or whatever its letter case and spacing, or by its position from 1."""
        if name in self.names:
            return self.names.index(name)
        alike = [k for k, own in enumerate(self.names) if cells.same_name(own) == cells.same_name(name)]
        if len(alike) == 1:
            return alike[0]
        if name.isascii() and name.isdigit() and 1 <= int(name[:9]) <= len(self.names):
            return int(name) - 1
        message = f"There is no column named {name!r}. The columns are: {', '.join(self.names)}."
        if (misfit := self.layout.misfit) is not None:
            message += f" Row {self.grid.numbers[misfit]} is not the header, as it does not have one name for each."
        raise InputError(message)

    def kind(self, position: int) -> Kind:
        """What most of a column's cells are."""
        sample = self.sample(position)
        numbers, dates = sum(map(cells.is_number, sample)), sum(map(is_date, sample))
        if max(numbers, dates) * 2 < numbers + dates + sum(map(cells.is_text, sample)):
            return "labels"
        return "dates" if dates > numbers else "numbers"

    def column(self, position: int) -> Column:
        """Its value in each of `lines`."""
        if position not in self._columns:
            name, kind, texts = self.names[position], self.kind(position), self.grid.column(position, self.lines)
            if kind == "numbers":
                values = column_numbers(texts, name, self.grid.numbers[self.lines], self._habits)
                values[missing_codes(values) & ~self.is_put_back[self.lines]] = np.nan
                self._columns[position] = Column(name, kind, values)
            else:
                self._columns[position] = self._spelled_out(name, kind, texts)
        return self._columns[position]

    def _spelled_out(self, name: str, kind: Kind, texts: pa.Array) -> Column:
        """Each different text is read once."""
        encoded = pc.dictionary_encode(pc.utf8_trim(texts, cells.SPACES))
        different, codes = encoded.dictionary.to_pylist(), arrow.values(encoded.indices)
        if kind == "dates":
            return Column(name, kind, days_of(different, name, self.choices.day_first)[codes])
        spellings: dict[str, int] = {}
        meaning = [
            np.nan if cells.is_missing(text) else spellings.setdefault(cells.same_name(text), k)
            for k, text in enumerate(different)
        ]
        return Column(name, kind, np.array(meaning, float)[codes], tuple(different))

    def sample(self, position: int) -> list[str]:
        lines = self.lines
        return [
            cell.strip(cells.SPACES)
            for cell in self.grid.column(position, lines[spread(len(lines), SAMPLE)]).to_pylist()
        ]

    @cached_property
    def _habits(self) -> Habits:
        head = [cell for k in self.lines[:120] for cell in self.grid.line(k)[:40]]
        return replace(Habits.of(head, self.grid.separator), chosen=self.choices.decimal)

    def _leave_out(self, lines: Indices, reason: str) -> None:
        self.reasons.give(lines[~self.is_put_back[lines]], reason)

    def _leave_out_what_is_no_row(self) -> None:
        grid, layout, width = self.grid, self.layout, len(self.names)
        if layout.header is not None:
            self.reasons.give([layout.header], "it is the header")
        self._leave_out(np.arange(layout.first), "it is above the table")
        self.reasons.give(np.flatnonzero(np.isin(grid.numbers, list(self.choices.leave_out))), "you left it out")
        below = np.arange(layout.first, len(grid))
        comments = grid.without_digit_first(0, below)
        comments = comments[arrow.matches(grid.column(0, comments), cells.COMMENT)]
        if len(comments) < len(below) / 2:  # or else that is how its rows begin
            self._leave_out(comments, "it is a comment")

        self.lines = self.reasons.remaining[:2000]  # for now, to tell the kinds of column
        measures = [k for k in range(min(width, 60)) if self.kind(k) != "labels" and any(self.sample(k))]
        self._leave_out_other_tables(measures)
        if grid.separator is not None:
            lines = self.reasons.remaining
            least = width if grid.separator == " " else 1 + max(measures, default=0)  # closing notes may be left off
            self.reasons.give(lines[grid.widths[lines] < least], f"it has fewer cells than the {width} columns")
            long = lines[grid.widths[lines] > width]
            for position in range(width, int(grid.widths[long].max(initial=0))):
                surplus = arrow.mask(pc.binary_length(pc.utf8_trim(grid.column(position, long), cells.SPACES)))
                self.reasons.give(long[surplus], f"it has more cells than the {width} columns")

    def _leave_out_other_tables(self, measures: list[int]) -> None:
        """A line of names among the rows is the header again, or that of another table."""
        grid, wordy = self.grid, self.reasons.remaining
        if not measures or not len(wordy):
            return
        for position in measures[:3]:
            wordy = grid.without_digit_first(position, wordy)
            wordy = wordy[~arrow.matches(grid.column(position, wordy), r"^[^\pL]*\d")]
        first_row = next(iter(np.setdiff1d(self.reasons.remaining[:1000], wordy[:1000])), len(grid))
        header = [] if self.layout.header is None else grid.line(self.layout.header)
        for k in wordy[wordy > first_row][:5000].tolist():
            if grid.line(k) == header:
                self.reasons.give([k], "it repeats the header")
            elif begins_a_table(grid, k, grid.line(first_row)) and _has_values_below(grid, k):
                self._leave_out(np.arange(k, len(grid)), f"it is part of another table, from row {grid.numbers[k]}")
                return

    def _summaries(self) -> Indices:
        kinds = [self.kind(k) for k in range(min(len(self.names), 60))]
        numeric = [k for k, kind in enumerate(kinds) if kind == "numbers" and any(self.sample(k))][:SUMMED_COLUMNS]
        columns = []
        for position in numeric:
            try:
                columns.append(self.column(position).values)
            except InputError:  # its decimal mark is unclear, which matters only if it is chosen
                continue
        if not columns:
            return self.lines[:0]
        values = np.array(columns).T  # a column at a time in memory, which is how they are summed
        has_numbers = ~np.isnan(values).all(axis=1)
        lines = self.lines[has_numbers]
        values = values if has_numbers.all() else values[has_numbers]
        usual = {
            text
            for k, kind in enumerate(kinds)
            if kind == "labels"
            for text, count in Counter(self.sample(k)).items()
            if count > 1
        }

        def label(row: int) -> str | None:
            line = self.grid.line(lines[row])
            words = list(filter(cells.is_text, line))
            is_ordinary = usual.intersection(words) - {*filter(TOTAL.fullmatch, words)} or any(map(is_date, line))
            return None if is_ordinary else next(iter(words), "")

        starts = np.flatnonzero(np.diff(np.cumsum(self.grid.follows_gap)[lines])) + 1
        return lines[summary_rows(values, starts, label)]


def _has_values_below(grid: Grid, k: int) -> bool:
    """Below a line of words that is no mere note."""
    return any(any(map(cells.is_value, grid.line(j))) for j in range(k + 1, min(len(grid), k + 5)))
