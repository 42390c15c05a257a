"""Working out a table's separator and header from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from gdcore.errors import InputError
from gdcore.tables.cells import is_number, is_text

SEPARATORS = "\t;,| "
MAX_COLUMNS = 2000
UNIT = re.compile(r"[(\[].*[)\]]|[kcmµn]?(m|g|s|l|L|N|V|A|W|J|Hz|Pa)(/\w+)?|°[CF]|%|min|h|years|[$€£]|")
Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    first_row: int  # of the data, counting from 0


def split_rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    lines = (line.replace("\t", " ").strip() for line in io.StringIO(text)) if separator == " " else io.StringIO(text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(head: str) -> str:
    """The one that leaves the most text in cells that are numbers. In 1,5;2,5 that is the semicolon."""

    def numeric_text(separator: str) -> tuple[int, int]:
        rows = [row[:40] for row in islice(filter(any, split_rows(head, separator)), 60) if len(row) > 1]
        return sum(len(cell.strip()) for row in rows for cell in row if is_number(cell)), len(rows)

    return max(SEPARATORS, key=numeric_text)


def find_layout(head: list[Row]) -> Layout:
    rows = {place: [cell.strip() for cell in row] for place, row in enumerate(head) if "".join(row).strip()}
    numeric = [row for row in rows.values() if any(map(is_number, row))]
    if not numeric:
        raise InputError("No numbers were found in the first rows. A table needs rows of data below its header.")
    width = max(Counter(map(len, numeric)).items(), key=lambda pair: (pair[1], pair[0]))[0]
    if width > MAX_COLUMNS:
        raise InputError(f"The table has {width:,} columns; the limit is {MAX_COLUMNS:,}. Keep the ones you need.")

    columns = [[row[k] for row in numeric if k < len(row)] for k in range(width)]
    measures = [k for k, cells in enumerate(columns) if sum(map(is_number, cells)) > sum(map(is_text, cells))]
    filled = {place: sum(is_number(row[k]) for k in measures if k < len(row)) for place, row in rows.items()}
    first_data = max(filled, key=lambda place: filled[place])  # the first of the fullest rows
    header = _header_above({place: row for place, row in rows.items() if place < first_data}, measures, width)
    if header is None and _is_header_of_years(first_data, rows, measures):
        header = first_data
    if header is None:
        return Layout(_unique([""] * width), min(place for place in rows if filled[place] or place == first_data))

    names = rows[header]
    if names[0].startswith("#") and (names[0] != "#" or len(names) > width):  # a header written as a comment
        names = [names[0].lstrip("# "), *names[1:]][names[0] == "#" :]
    used = max(k + 1 for k, cells in enumerate(columns) if any(cells))
    if len(names) < used:
        raise InputError(
            f"The header in row {header + 1} has {len(names)} names, but the rows below have {used} cells. If numbers "
            "contain commas, or names contain spaces, save the table with semicolons or tabs between its columns."
        )
    return Layout(_unique(names + [""] * (width - len(names))), header + 1)


def _header_above(rows: dict[int, Row], measures: list[int], width: int) -> int | None:
    """Of the rows above the data, the last of those with the most names. Titles have fewer."""
    candidates = [
        (sum(map(is_text, row[:width])), not all(map(UNIT.fullmatch, row)), place)
        for place, row in rows.items()
        if any(is_text(row[k]) for k in measures if k < len(row)) and (sum(map(bool, row)) > 1 or not row[0])
    ]
    return max(candidates)[-1] if candidates else None


def _is_header_of_years(place: int, rows: dict[int, Row], measures: list[int]) -> bool:
    def is_year(row: Row, k: int) -> bool:
        return k < len(row) and bool(re.fullmatch(r"(19|20)\d\d", row[k]))

    years = [k for k in measures if is_year(rows[place], k)]
    below = [row for other, row in rows.items() if other > place]
    consecutive = len(years) == len(measures) > 1 and len({rows[place][k] for k in years}) == len(years)
    return consecutive and bool(below) and not any(is_year(row, k) for row in below for k in years)


def _unique(names: list[str]) -> list[str]:
    """A column without a name gets its number; so does a second column of the same name, after that name."""
    unique: dict[str, None] = {}
    for number, raw in enumerate(names, 1):
        name = " ".join(raw.split())[:200] or str(number)
        while name in unique:
            name = f"{name} ({number})"
        unique[name] = None
    return list(unique)
