"""Which lines of a grid are no rows of its table, whatever columns are chosen."""

import numpy as np
import pyarrow.compute as pc

from gdcore.arrays import Indices
from gdcore.data.tables import arrow, cells
from gdcore.data.tables.grid import Grid
from gdcore.data.tables.layout import Layout, begins_a_table

MOST_LINES_OF_WORDS = 5000  # that are looked at


class Reasons:
    """For each line of a grid, the first reason that was given for leaving it out."""

    def __init__(self, is_put_back: arrow.Mask) -> None:
        self.is_put_back = is_put_back
        self.codes, self.texts = np.zeros(len(is_put_back), np.int32), [""]

    def give(self, lines: Indices | list[int], text: str) -> None:
        chosen = np.asarray(lines, np.intp)
        self.codes[chosen[self.codes[chosen] == 0]] = len(self.texts)
        self.texts.append(text)

    def suggest(self, lines: Indices, text: str) -> None:
        """For a rule that the user may overrule."""
        self.give(lines[~self.is_put_back[lines]], text)

    @property
    def remaining(self) -> Indices:
        return np.flatnonzero(self.codes == 0)


def leave_out_titles_and_comments(reasons: Reasons, grid: Grid, layout: Layout) -> None:
    if layout.header is not None:
        reasons.give([layout.header], "it is the header")
    reasons.suggest(np.arange(layout.first), "it is above the table")
    comments = grid.without_digit_first(0, np.arange(layout.first, len(grid)))
    comments = comments[arrow.matches(grid.column(0, comments), cells.COMMENT)]
    if len(comments) < len(grid) - layout.first:  # or else that is how its rows begin
        reasons.suggest(comments, "it is a comment")


def leave_out_other_tables(reasons: Reasons, grid: Grid, layout: Layout, measures: list[int]) -> None:
    """A line of names among the rows is the header again, or that of another table. `measures` hold values."""
    wordy = lines = reasons.remaining
    for position in measures[:3]:
        wordy = grid.without_digit_first(position, wordy)
        wordy = wordy[~arrow.matches(grid.column(position, wordy), r"^[^\pL]*\d")]
    first_row = int(next(iter(np.setdiff1d(lines[:1000], wordy[:1000])), len(grid)))
    for k in wordy[wordy > first_row][:MOST_LINES_OF_WORDS].tolist():
        if layout.header is not None and grid.line(k) == grid.line(layout.header):
            reasons.give([k], "it repeats the header")
        elif begins_a_table(grid, k, grid.line(first_row)) and _has_values_below(grid, k):
            reasons.suggest(np.arange(k, len(grid)), f"it is part of another table, from row {grid.numbers[k]}")
            return


def leave_out_other_widths(reasons: Reasons, grid: Grid, width: int, measures: list[int]) -> None:
    """Nothing is shifted into place. Only closing notes, after the last column of values, may be left off."""
    lines = reasons.remaining
    least = width if grid.separator == " " else 1 + max(measures, default=0)
    reasons.suggest(lines[grid.widths[lines] < least], f"it has fewer cells than the {width} columns")
    long = lines[grid.widths[lines] > width]
    for position in range(width, int(grid.widths[long].max(initial=0))):
        surplus = arrow.mask(pc.binary_length(pc.utf8_trim(grid.column(position, long), cells.SPACES)))
        reasons.give(long[surplus], f"it has more cells than the {width} columns")


def _has_values_below(grid: Grid, k: int) -> bool:
    """Unlike a closing note."""
    return any(any(map(cells.is_value, grid.line(j))) for j in range(k + 1, min(len(grid), k + 5)))
