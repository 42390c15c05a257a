"""From a file's bytes to named columns of text."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import charset_normalizer
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gdcore.data.tables.cells import marks_that_fit
from gdcore.data.tables.layout import Layout, Row, find_layout, find_separator, split_rows
from gdcore.errors import InputError
from gdcore.files import Source, read_bytes

MAX_MB = 100
MAX_ROWS = 1_000_000
HEAD_ROWS, HEAD_CHARACTERS = 120, 120_000
TOO_LONG = f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample of it."


@dataclass(frozen=True, eq=False)
class Table:
    names: list[str]
    cells: pa.Table  # text; a column beyond the names holds the surplus of rows that are too long
    first_row: int  # the number, in the file, of the first row of cells
    decimal: str | None  # the decimal mark that the first rows point to, if any
    usual_decimal: str | None  # and the one that goes with the file's kind
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None

    def position(self, name: str) -> int:
        """Find a column by its exact name, or else whatever its letter case and spacing."""
        if name in self.names:
            return self.names.index(name)
        alike = [k for k, own in enumerate(self.names) if own.casefold() == " ".join(name.split()).casefold()]
        if len(alike) != 1:
            raise InputError(f"There is no column named {name!r}. The columns are: {', '.join(self.names)}.")
        return alike[0]

    def rows(self, first: int, count: int) -> list[Row]:
        return [list(row.values()) for row in self.cells.slice(first, count).to_pylist()]


def read_table(source: Source, sheet: str | None = None) -> Table:
    data = read_bytes(source, MAX_MB)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old xls workbook, or it has a password. Save it as xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        from gdcore.data.tables.workbook import sheet_rows

        sheets, sheet, rows = sheet_rows(data, sheet, MAX_ROWS)
        head = _head(rows)
        layout = find_layout(head)
        table = _table(layout, _evened(chain(head, rows), layout), head, usual_decimal=None)
        return replace(table, sheets=sheets, sheet=sheet)

    decoded = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("This is not a text table in UTF-8, UTF-16 or Windows-1252. Save it as CSV or xlsx.")
    try:
        return _read_text(io.StringIO(text, newline=None).read() if "\r" in text else text)
    except csv.Error as error:
        raise InputError(f'A quotation mark (") is opened and not closed properly: {error}. Mend it.') from error


def _read_text(text: str) -> Table:
    text = text.lstrip("\ufeff").rstrip("\n\x1a")
    lines = text.count("\n") + 1
    if lines > 3 * MAX_ROWS or (lines > MAX_ROWS + 1000 and "\n\n" not in text and '"' not in text):
        raise InputError(TOO_LONG)
    start = text if len(text) < HEAD_CHARACTERS else text[:HEAD_CHARACTERS].rpartition("\n")[0]
    separator = find_separator(start)
    head = _head(split_rows(start, separator))
    layout = find_layout(head)

    cells = None
    above = split_rows("\n".join(start.split("\n")[: layout.first_row]) + "\n", separator)
    if separator != " " and len(list(above)) == max(1, layout.first_row) and ' "' not in start:
        cells = _parse(text, separator, len(layout.names), layout.first_row)
    if cells is None or len(cells) != lines - layout.first_row:  # not one full row on each line
        cells = _evened(split_rows(text, separator, strict=True), layout)
    return _table(layout, cells, head, usual_decimal="." if separator in ", " else None)


def _head(rows: Iterator[Row]) -> list[Row]:
    head, filled = [], 0
    for row in rows:
        head.append(row)
        if (filled := filled + any(row)) == HEAD_ROWS:
            break
    return head


def _parse(text: str, separator: str, width: int, skip: int = 0) -> pa.Table | None:
    """Split even rows, quickly. None if they are not even."""
    names = [str(k) for k in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader((text + "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values='"' in text),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _evened(rows: Iterable[Row], layout: Layout) -> pa.Table:
    """Pad short rows, and gather the surplus of long ones in one more column."""
    width, text = len(layout.names), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in islice(rows, layout.first_row, None):
        writer.writerow([*row[:width], *[""] * (width - len(row)), "".join(row[width:]).strip()])
        if text.tell() > 3 * MAX_MB * 2**20:
            raise InputError(f"The table fills more than the limit of {MAX_MB} MB. Keep the columns you need.")
    cells = _parse(text.getvalue().removesuffix("\n"), ",", width + 1)
    if cells is None:
        raise InputError("A row is too long to read. Keep only the columns you need.")
    return cells


def _table(layout: Layout, cells: pa.Table, head: list[Row], usual_decimal: str | None) -> Table:
    if len(layout.names) < 2:
        raise InputError("Only one column was found. Separate the columns with commas, semicolons or tabs.")
    if len(cells) > MAX_ROWS and max(_filled(column) for column in cells.columns) > MAX_ROWS:
        raise InputError(TOO_LONG)
    body = [cell for row in head[layout.first_row :] for cell in row[:40]]
    evidence = {min(marks) for marks in map(marks_that_fit, body) if len(marks) == 1}
    if not evidence and usual_decimal and not any("," in cell and marks_that_fit(cell) for cell in body):
        evidence = {usual_decimal}
    decimal = evidence.pop() if len(evidence) == 1 else None
    return Table(layout.names, cells, layout.first_row + 1, decimal, usual_decimal)


def _filled(column: pa.ChunkedArray) -> int:
    return int(pc.sum(pc.cast(pc.binary_length(column), pa.bool_())).as_py())
