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
from gdcore.data.tables import arrow, cells, rows
from gdcore.data.tables.grid import MAX_ROWS, TOO_LONG, Grid
from gdcore.data.tables.layout import HEAD, find_layout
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


class Table:
    def __init__(self, grid: Grid, choices: Choices | None = None, wanted: Sequence[str] = ()) -> None:
        """If the header lacks the `wanted` names, a line that has them is taken instead."""
        self.grid, self.choices = grid, choices or Choices()
        self.layout = find_layout(grid, self.choices.header_row)
        if self.choices.header_row is None and not _holds(self.layout.names, wanted):
            holders = (k for k in range(min(len(grid), HEAD)) if _holds(cells.uncommented(grid.line(k)), wanted))
            self.layout = find_layout(grid, next((int(grid.numbers[k]) for k in holders), None))
        self.names = self.layout.names
        if len(self.names) < 2:
            raise InputError("Only one column was found. Separate the columns with commas, semicolons or tabs.")

        self.reasons = reasons = rows.Reasons(np.isin(grid.numbers, list(self.choices.put_back)))
        rows.leave_out_titles_and_comments(reasons, grid, self.layout)
        reasons.give(np.flatnonzero(np.isin(grid.numbers, list(self.choices.leave_out))), "you left it out")
        self.lines = reasons.remaining[:HEAD]  # for now, to tell the kinds of column
        measures = [k for k in range(min(len(self.names), 60)) if self.kind(k) != "labels" and any(self.sample(k))]
        rows.leave_out_other_tables(reasons, grid, self.layout, measures)
        if grid.separator is not None:
            rows.leave_out_other_widths(reasons, grid, len(self.names), measures)

        self.lines = reasons.remaining  # those that `column` reads
        if not 0 < len(self.lines) <= MAX_ROWS:
            raise InputError(TOO_LONG if len(self.lines) else "No rows of data are left below the header.")
        self._columns: dict[int, Column] = {}
        reasons.suggest(self._summaries(), "it is a summary of other rows, not data")

    def position(self, name: str) -> int:
        """Find a column by its exact name, or whatever its letter case and spacing, or by its position from 1."""
        if name in self.names:
            return self.names.index(name)
        alike = [k for k, own in enumerate(self.names) if cells.same_name(own) == cells.same_name(name)]
        if len(alike) == 1:
            return alike[0]
        if name.isascii() and name.isdigit() and 1 <= int(name[:9]) <= len(self.names):
            return int(name) - 1
        hint = " No line has one name for each, so they go by position." * (self.layout.header is None)
        raise InputError(f"There is no column named {name!r}. The columns are: {', '.join(self.names)}.{hint}")

    def kind(self, position: int) -> Kind:
        """What most of a column's cells are. A word or two among many different values only mark gaps."""
        sample = self.sample(position)
        numbers, dates, words = (list(filter(test, sample)) for test in (cells.is_number, is_date, cells.is_text))
        values = max(numbers, dates, key=len)
        if 2 * len(values) < len(numbers + dates + words) and len(set(values)) < 5 * len(set(words)):
            return "labels"
        return "dates" if len(dates) > len(numbers) else "numbers"

    def column(self, position: int) -> Column:
        """Its value in each of `lines`."""
        if position not in self._columns:
            name, kind, texts = self.names[position], self.kind(position), self.grid.column(position, self.lines)
            if kind == "numbers":
                values = column_numbers(texts, name, self.grid.numbers[self.lines], self._habits)
                values[missing_codes(values) & ~self.reasons.is_put_back[self.lines]] = np.nan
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
            np.nan if cells.is_missing(text) else spellings.setdefault(cells.same_name(text).rstrip("."), k)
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

        starts = np.setdiff1d(lines.searchsorted(np.flatnonzero(self.grid.follows_gap)), [0, len(lines)])
        found: Indices = lines[summary_rows(values, starts, label)]
        return found


def _holds(row: cells.Row, names: Sequence[str]) -> bool:
    """Names that are numbers may be positions."""
    return {cells.same_name(name) for name in names if not name.isdigit()} <= set(map(cells.same_name, row))
