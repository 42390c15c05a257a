"""From a file's bytes to lines of text cells, with nothing interpreted and nothing dropped."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import ftfy

from gdcore.arrays import Indices
from gdcore.data.tables import arrow
from gdcore.data.tables.cells import SPACES, Row, is_comment, is_value
from gdcore.errors import InputError
from gdcore.files import Source, read_bytes
lazy from gdcore.data.tables.workbook import read_sheet

MAX_MB = 100
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 60_000_000
SEPARATORS = "\t;,| "
CELL_END, LINE_END = "\x1f", "\x1e"  # stand in for separators once quotation marks have been dealt with
TOO_LONG = f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample of it."


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pa.Array  # all lines' cells, end to end; the last is empty
    starts: Indices  # of each line that is not empty
    widths: Indices
    numbers: Indices  # its number in the file, from 1
    separator: str | None  # None for a workbook, where every cell has its place
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.starts)

    def line(self, k: int) -> Row:
        return [cell.strip(SPACES) for cell in self.cells.slice(self.starts[k], self.widths[k]).to_pylist()]

    def numbered(self, numbers: Iterable[int]) -> dict[int, Row]:
        """Those of these lines of the file that are not empty."""
        return {
            int(self.numbers[k]): self.line(k) for k in np.flatnonzero(np.isin(self.numbers, list(numbers))).tolist()
        }

    def line_at(self, number: int) -> int:
        if number not in self.numbers:
            raise InputError(f"Row {number} is empty or past the end, so it cannot be the header.")
        return int(self.numbers.searchsorted(number))

    def column(self, position: int, lines: Indices) -> pa.Array:
        """Empty where a line is too short."""
        places = self.starts[lines] + position
        places[self.widths[lines] <= position] = len(self.cells) - 1
        return arrow.take(self.cells, places)

    def without_digit_first(self, position: int, lines: Indices) -> Indices:
        """Those of the lines whose cell does not open with a digit: a quick way past most rows of numbers."""
        has_digit = self._opens_with_digit.take(self.starts + position, mode="clip")
        return lines[~(has_digit & (self.widths > position))[lines]]

    @cached_property
    def _opens_with_digit(self) -> arrow.Mask:
        first = arrow.first_bytes(self.cells)
        return (first >= ord("0")) & (first <= ord("9"))

    @cached_property
    def follows_gap(self) -> arrow.Mask:
        """Whether an empty line comes before each line. In a double-spaced file, it takes two."""
        steps = np.diff(self.numbers, prepend=self.numbers[0])
        gaps: arrow.Mask = steps > max(1, np.median(steps[1:1000])) if len(steps) > 3 else steps > 1
        return gaps


def read_grid(source: Source, sheet: str | None = None, encoding: str | None = None, strict: bool = True) -> Grid:
    """Unless `strict`, a quotation mark that is not closed, or a NUL below the first line, is part of its cell."""
    data = read_bytes(source, MAX_MB)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets, sheet, rows, notes = read_sheet(data, sheet, MAX_ROWS)
        return replace(_split(_joined(rows), LINE_END, CELL_END, None), sheets=sheets, sheet=sheet, notes=notes)

    try:
        text = _decoded(data, encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read as {encoding or 'text'} ({error}). Choose another encoding."
        ) from error
    if "\0" in (text if strict else text.partition("\n")[0]):
        raise InputError("This is not a text table or a workbook. Save it as CSV or xlsx, or choose its encoding.")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    text = io.StringIO(text, newline=None).read() if "\r" in text else text
    if text.count("\n") > 4 * MAX_ROWS:
        raise InputError(TOO_LONG)
    separator = _separator(text[:200_000].split("\n"))
    if '"' in text:
        return _split(_joined(_unquoted(text, separator, strict)), LINE_END, CELL_END, separator)
    return _split(text, "\n", separator, separator)


def _decoded(data: bytes, encoding: str | None) -> str:
    if encoding or data.isascii():  # there is nothing to guess, and guessing would add a third to a large file's time
        return data.decode(encoding or "ascii")
    return ftfy.guess_bytes(data)[0]


def _separator(lines: list[str]) -> str:
    """The one that gives the most lines of values of one width, counting a header of that width."""
    filled = [line for line in lines if line.strip()]
    head = list(islice(filterfalse(is_comment, filled), 100)) or filled[:100]

    is_spaced = any(" " in line or "\t\t" in line for line in head[-3:])  # or else its tabs are exact
    rows = {one: [_cells(line, one) for line in head] for one in (SEPARATORS if is_spaced else SEPARATORS.strip(" "))}
    steadiness = {one: _steadiness(rows[one]) for one in rows}
    best = max(steadiness, key=steadiness.__getitem__)
    if best == " ":  # in a table of words, that may only be a number in someone's sentence
        alike, other = max((_rows_like_the_last(rows[one]), one) for one in rows if one != " ")
        if alike > max(len(head) / 2, 2 * steadiness[" "][0]):
            return other
    return best


def _steadiness(rows: list[Row]) -> tuple[int, bool, int]:
    data = [k for k, row in enumerate(rows) if len(row) > 1 and any(map(is_value, row[:40]))]
    if not data:
        return 0, False, _rows_like_the_last(rows)
    width = Counter(len(rows[k]) for k in data).most_common(1)[0][0]
    body = [k for k in data if len(rows[k]) == width]
    has_header = body[0] > 0 and len(rows[body[0] - 1]) == width
    return len(body) + has_header, all(is_value(cell) for k in body for cell in rows[k][:40]), 0


def _rows_like_the_last(rows: list[Row]) -> int:
    """How many have as many cells as it has, if that is more than one."""
    return sum(len(row) == len(rows[-1]) > 1 for row in rows)


def _cells(line: str, separator: str) -> Row:
    line = line.replace("\t", " ").strip() if separator == " " else line
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _unquoted(text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text).readlines()
    if separator == " ":
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    lines = [line.replace('"', "”") if is_comment(line) else line for line in lines]

    def as_typed(numbers: range) -> list[Row]:
        return [lines[k].rstrip("\n").split(separator) for k in numbers]

    done = usual = 0
    while (first := done) < len(lines):
        rest = map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                own, done = range(done, first + reader.line_num), first + reader.line_num
                if len(own) > 1 and _are_rows(as_typed(own), usual):
                    yield from as_typed(own)
                else:
                    usual = len(row) or usual
                    yield row
        except csv.Error as error:
            if strict:
                raise InputError(f'In row {done + 1}, a quotation mark (") is not closed properly. Mend it.') from error
            yield from as_typed(range(done, done + 1))
            done += 1


def _are_rows(lines: list[Row], width: int) -> bool:
    """A quoted cell may span lines of prose, but it never swallows rows: such marks are dittos, or inches."""
    has_dittos = all('"' in map(str.strip, line) for line in (lines[0], lines[-1]))
    return all(len(line) == width and (has_dittos or any(is_value(cell.strip()) for cell in line)) for line in lines)


def _joined(rows: Iterable[Row]) -> str:
    return LINE_END.join(map(CELL_END.join, rows))


def _split(text: str, line_end: str, cell_end: str, separator: str | None) -> Grid:
    if len(text) > MAX_CELLS and cell_end != " " and text.count(cell_end) > MAX_CELLS:
        raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells. Keep the columns you need.")
    lines = pc.split_pattern(arrow.one_text(text if text.endswith(line_end) else text + line_end), line_end).values
    first = arrow.first_bytes(lines)
    doubtful = np.flatnonzero((first <= ord(" ")) | (first == ord(cell_end)) | (first > 127))
    is_filled = np.ones(len(lines), bool)
    is_filled[doubtful] = arrow.mask(pc.binary_length(pc.utf8_trim(arrow.take(lines, doubtful), SPACES + cell_end)))
    filled = np.flatnonzero(is_filled)
    if len(filled) > MAX_ROWS + 1000:
        raise InputError(TOO_LONG)
    if not len(filled):
        raise InputError("The table is empty." + " Choose another sheet." * (separator is None))
    if filled[-1] >= len(filled) or lines[len(filled)].as_py():  # keep the filled lines, and one empty one after them
        lines = arrow.take(lines, np.append(filled, len(lines) - 1))
    lines = lines[: len(filled) + 1]
    if cell_end == " ":
        cells = pc.ascii_split_whitespace(pc.utf8_trim(lines, SPACES))
    else:
        cells = pc.split_pattern(lines, cell_end)
    offsets = arrow.values(cells.offsets).astype(np.intp)
    widths = np.diff(offsets)
    if (widest := widths.max()) > MAX_COLUMNS:
        raise InputError(f"The table has {widest:,} columns; the limit is {MAX_COLUMNS:,}. Keep those you need.")
    return Grid(cells.values, offsets[:-2], widths[:-1], filled + 1, separator)
