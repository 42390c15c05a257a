"""Finding the header. A table is a run of lines with values in them, and its header is a line above that fits it."""

import re
from collections import Counter
from dataclasses import dataclass

from gdcore.data.columns import unique
from gdcore.data.tables.cells import Row, is_comment, is_text, is_value, uncommented
from gdcore.data.tables.grid import Grid
from gdcore.errors import InputError

HEAD = 400  # lines that are looked at
MISFIT = (
    "The header in row {} has {} names, but the rows below have {} cells, so it is not clear which column is which. "
    "Give every column a name; if numbers contain commas, put semicolons or tabs between the columns. "
    "Or set the header row to 0, and choose columns by position."
)


@dataclass(frozen=True)
class Layout:
    header: int | None  # a line of the grid
    first: int  # the first line below it
    names: list[str]


def find_layout(grid: Grid, header_row: int | None = None) -> Layout:
    """`header_row` is a row's number, or 0 for none."""
    given = [grid.line_at(header_row)] if header_row else []
    data = _first_table(grid, start=given[0] + 1 if given else 0)
    width = max(Counter(map(len, data.values())).items(), key=lambda pair: (pair[1], pair[0]))[0]
    rows = [row for row in data.values() if len(row) == width]
    candidates = _candidates(grid, data, rows) if header_row is None else given
    for k in candidates:
        if names := _fitted(grid.line(k), rows, grid.separator):
            return Layout(k, k + 1, unique(names))
    if given or (candidates and grid.separator != " " and not is_comment(grid.line(candidates[0])[0])):
        raise InputError(MISFIT.format(grid.numbers[candidates[0]], len(uncommented(grid.line(candidates[0]))), width))
    return Layout(None, min(data), unique([""] * width))


def begins_a_table(grid: Grid, k: int, row_above: Row) -> bool:
    """Whether a line is names that are set apart by an empty line, or that could not be a row like the one above."""
    names = list(filter(None, line := grid.line(k)))
    is_set_apart = grid.follows_gap[k] or (grid.follows_gap[k - 1] and not any(map(is_value, grid.line(k - 1))))
    is_unlike = len(line) != len(row_above) or not any(map(is_text, row_above))
    return len(set(names)) > 1 and all(map(is_text, names)) and bool(is_set_apart or is_unlike)


def _first_table(grid: Grid, start: int) -> dict[int, Row]:
    """Its lines of values. At the top of a file, a mere preface to a much larger table is passed over."""
    lines = {k: grid.line(k) for k in range(start, min(len(grid), start + HEAD))}
    plain = {k: row for k, row in lines.items() if not is_comment(row[0])}
    lines = plain if len(plain) > 1 else lines  # or else that is how its rows begin
    tables: list[dict[int, Row]] = [{}]
    seen = [grid.line(start - 1)] if start else []  # lines of words
    for k, row in lines.items():
        if any(map(is_value, row[:60])):
            tables[-1][k] = row
            continue
        if tables[-1] and row not in seen and begins_a_table(grid, k, tables[-1][max(tables[-1])]):
            tables.append({})
        seen.append(row)
    sizes = [sum(sum(map(is_value, row[:60])) for row in table.values()) for table in tables]
    large = (table for table, size in zip(tables, sizes, strict=True) if size > (0 if start else 0.4 * max(sizes)))
    if table := next(large, dict(list(lines.items())[0 if start else 1 :])):  # with no values, all below the first line
        return table
    raise InputError("No rows of data were found. A table needs some below its header.")


def _candidates(grid: Grid, data: dict[int, Row], rows: list[Row]) -> list[int]:
    """Lines with words above the columns of values: the most names first, then the top of the nearest such group."""
    columns = list(zip(*rows, strict=True))
    measures = [j for j, cells in enumerate(columns) if sum(map(is_value, cells)) > sum(map(is_text, cells))]
    fullest = max(data, key=lambda k: sum(is_value(data[k][j]) for j in measures if j < len(data[k])))
    counts = {}
    for k in range(fullest):
        row = uncommented(grid.line(k))
        is_form = any(cell.endswith(":") for cell in row[:-1])  # "Name:", "Ann"
        is_title = sum(map(bool, row)) < 2 and any(row[:1])
        if not (is_form or is_title) and (not measures or any(is_text(row[j]) for j in measures if j < len(row))):
            counts[k] = min(len(set(filter(is_text, row))), len(columns))

    def rank(k: int) -> tuple[bool, int, int, int]:
        is_plain, bottom = not is_comment(grid.line(k)[0]), k
        while is_plain and bottom + 1 in counts and not grid.follows_gap[bottom + 1]:
            bottom += 1
        return is_plain, counts[k], bottom, -k

    numbered = [k for k in (min(data), fullest) if _is_header_of_numbers(data[k], [data[j] for j in data if j > k])]
    return sorted(counts, key=rank, reverse=True) + numbered


def _is_header_of_numbers(row: Row, below: list[Row]) -> bool:
    """Years above other numbers, or the ",0,1" that pandas writes for unnamed columns."""
    years, *others = ({j for j, cell in enumerate(one) if re.fullmatch(r"(19|20)\d\d", cell)} for one in (row, *below))
    is_years = len(years) == sum(map(is_value, row)) > 1 and not any(years & other for other in others)
    return bool(below) and (is_years or (len(row) > 2 and row == ["", *map(str, range(len(row) - 1))]))


def _fitted(line: Row, rows: list[Row], separator: str | None) -> Row | None:
    """A name for each column, or None if the line does not fit the rows."""
    names, width, firsts = uncommented(line), len(rows[0]), [row[0] for row in rows]
    if line[0] == "#" and len(line) == width and separator != " ":  # the name of a column that counts the rows
        return line
    if len(names) == width or separator is None or (len(names) > width and separator != " "):
        return names + [""] * (width - len(names))
    is_padding = not any(cell for row in rows for cell in row[len(names) :])
    counts = [int(first) for first in firsts if first.isdecimal()]
    are_row_names = all(map(is_text, firsts)) or (len(set(counts)) == len(rows) and min(counts) < 100)
    if len(names) == width - 1 and separator in "\t " and are_row_names and not is_comment(line[0]):
        return None if is_padding else ["", *names]  # as R writes it
    return names if is_padding and len(names) < width else None
