"""Finding the header. A table is a run of lines with values in them, and its header is a line above that fits it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gdcore.data.columns import unique
from gdcore.data.tables.cells import Row, is_comment, is_text, is_value, same_name
from gdcore.data.tables.grid import Grid
from gdcore.errors import InputError

HEAD = 400  # lines that are looked at
MAX_COLUMNS = 2000


@dataclass(frozen=True)
class Layout:
    header: int | None  # a line of the grid
    first: int  # the first line below it
    names: list[str]
    misfit: int | None = None  # a line that would be the header if it fitted


def find_layout(grid: Grid, header_row: int | None = None, wanted: Sequence[str] = ()) -> Layout:
    """`header_row` is a row's number, or 0 for none. Otherwise a line that holds the `wanted` names is preferred."""
    start = int(grid.numbers.searchsorted(header_row or 0))
    if header_row and (start == len(grid) or grid.numbers[start] != header_row):
        raise InputError(f"Row {header_row} is empty or past the end, so it cannot be the header.")
    if grid.widths.max() > MAX_COLUMNS:
        raise InputError(
            f"The table has {grid.widths.max():,} columns; the limit is {MAX_COLUMNS:,}. Keep those you need."
        )
    lines = {k: grid.line(k) for k in range(start, min(len(grid), start + HEAD))}
    if header_row is None and wanted:
        start = next((k for k, row in lines.items() if _holds(_uncommented(row), wanted)), 0)
    has_header = bool(header_row) or (
        header_row is None and bool(wanted) and _holds(_uncommented(lines[start]), wanted)
    )

    data = _data_lines({k: row for k, row in lines.items() if k >= start + has_header}, grid, has_header)
    rows = [lines[k] for k in data]
    width = max(Counter(map(len, rows)).items(), key=lambda pair: (pair[1], pair[0]))[0]
    rows = [row for row in rows if len(row) == width]
    if has_header and (header_row or _names(lines[start], rows, grid.separator)):
        candidates = [start]
    else:
        candidates = [] if header_row == 0 else _candidates(lines, data, rows, grid)
    for k in candidates:
        if names := _names(lines[k], rows, grid.separator):
            return Layout(k, k + 1, unique(names))
    misfit = candidates[0] if candidates else None
    if misfit is not None and (header_row or (grid.separator != " " and not is_comment(lines[misfit][0]))):
        raise InputError(
            f"The header in row {grid.numbers[misfit]} has {len(_uncommented(lines[misfit]))} names, but the rows "
            f"below have {width} cells, so it is not clear which column is which. Give every column a name; if numbers "
            "contain commas, put semicolons or tabs between the columns. Or set the header row to 0, and choose "
            "columns by position."
        )
    return Layout(None, data[0], unique([""] * width), misfit)


def _data_lines(lines: dict[int, Row], grid: Grid, is_first: bool) -> list[int]:
    """A new header begins a new table. The first counts, unless it is a mere preface to a much larger one."""
    plain = {k: row for k, row in lines.items() if not is_comment(row[0])}
    plain = plain if any(any(map(is_value, row)) for row in plain.values()) or not lines else lines
    tables: list[dict[int, int]] = [{}]  # how many values each line has
    seen = [grid.line(min(lines) - 1)] if is_first and lines else []  # lines of words
    for k, row in plain.items():
        if count := sum(map(is_value, row[:60])):
            tables[-1][k] = count
            continue
        if tables[-1] and row not in seen and begins_a_table(grid, k, lines[max(tables[-1])]):
            tables.append({})
        seen.append(row)
    if not (tables := [table for table in tables if table]):  # nothing but words
        if len(plain) < 2:
            raise InputError("No rows of data were found. A table needs some below its header.")
        return list(plain)[not is_first :]
    largest = max(sum(table.values()) for table in tables)
    return list(next(table for table in tables if is_first or sum(table.values()) > 0.4 * largest))


def begins_a_table(grid: Grid, k: int, row_above: Row) -> bool:
    """Whether a line is names that are set apart by an empty line, or that could not be a row like the one above."""
    names = list(filter(None, line := grid.line(k)))
    is_set_apart = grid.follows_gap[k] or (grid.follows_gap[k - 1] and not any(map(is_value, grid.line(k - 1))))
    is_unlike = len(line) != len(row_above) or not any(map(is_text, row_above))
    return len(set(names)) > 1 and all(map(is_text, names)) and bool(is_set_apart or is_unlike)


def _candidates(lines: dict[int, Row], data: list[int], rows: list[Row], grid: Grid) -> list[int]:
    """Lines with words above the columns of values: the most names first, then the top of the nearest such group."""
    measures = [
        j for j, cells in enumerate(zip(*rows, strict=True)) if sum(map(is_value, cells)) > sum(map(is_text, cells))
    ]
    fullest = max(data, key=lambda k: sum(is_value(lines[k][j]) for j in measures if j < len(lines[k])))
    above = {k: _uncommented(row) for k, row in lines.items() if k < fullest}
    scores = {
        k: len(set(filter(is_text, row)))
        for k, row in above.items()
        if (sum(map(bool, row)) > 1 or (row and not row[0]))
        and not any(cell.endswith(":") for cell in row[:-1])  # a form: "Name:", "Ann"
        and (not measures or any(is_text(row[j]) for j in measures if j < len(row)))
    }

    def rank(k: int) -> tuple[bool, int, int, int]:
        bottom = k
        while bottom + 1 in scores and not grid.follows_gap[bottom + 1]:
            bottom += 1
        return not is_comment(lines[k][0]), min(scores[k], len(rows[0])), bottom, k if is_comment(lines[k][0]) else -k

    numbered = [k for k in (data[0], fullest) if _is_header_of_numbers(lines[k], [lines[j] for j in data if j > k])]
    return sorted(scores, key=rank, reverse=True) + numbered


def _is_header_of_numbers(row: Row, below: list[Row]) -> bool:
    """Years above other numbers, or the ",0,1" that pandas writes for unnamed columns."""

    def years(row: Row) -> set[int]:
        return {j for j, cell in enumerate(row) if re.fullmatch(r"(19|20)\d\d", cell)}

    is_years = len(years(row)) == sum(map(is_value, row)) > 1 and not any(years(row) & years(other) for other in below)
    return bool(below) and (is_years or (len(row) > 2 and row == ["", *map(str, range(len(row) - 1))]))


def _names(line: Row, rows: list[Row], separator: str | None) -> Row | None:
    """A name for each column, or None if the line does not fit the rows."""
    names, width = _uncommented(line), len(rows[0])
    if len(names) == width or separator is None or (len(names) > width and separator != " "):
        return names + [""] * (width - len(names))
    is_padding = not any(cell for row in rows for cell in row[len(names) :])
    firsts = [row[0] for row in rows]
    are_row_names = all(map(is_text, firsts)) or firsts == [str(k) for k in range(1, len(rows) + 1)]
    if len(names) == width - 1 and separator in "\t " and are_row_names and not is_comment(line[0]):
        return None if is_padding else ["", *names]  # as R writes it
    return names if is_padding and len(names) < width else None


def _uncommented(row: Row) -> Row:
    first = row[0].lstrip("#/ ") if is_comment(row[0]) else row[0]
    return [first, *row[1:]] if first or not row[0] else row[1:]


def _holds(row: Row, names: Sequence[str]) -> bool:
    return not any(map(is_value, names)) and set(map(same_name, names)) <= set(map(same_name, row))
