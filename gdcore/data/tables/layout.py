"""Working out a table's separator and header from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from gdcore.data.tables.cells import is_number, is_text
from gdcore.errors import InputError

SEPARATORS = "\t;,| "
MAX_COLUMNS = 2000
UNIT = re.compile(
    r"[(\[].*[)\]]|[kcmµun]?(m|g|s|l|L|N|K|V|A|W|J|Hz|Pa|mol)[²³23]?(/\w+)?|(°|deg) ?[CF]?|[-%$€£]|USD|EUR|GBP|"
    r"(sec|second|min|minute|h|hr|hour|day|year|yr|gram|metre|meter|lb|ft|in|volt|ohm)s?|"
)
Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    first_row: int  # of the data, counting from 0


def split_rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    lines = (line.replace("\t", " ").strip() for line in io.StringIO(text)) if separator == " " else io.StringIO(text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(head: str) -> str:
    """The one that gives the most rows of numbers of one width, counting a header of that width."""

    def steadiness(separator: str) -> tuple[int, bool]:
        rows = list(islice(filter(any, split_rows(head, separator)), 60))
        numeric = [k for k, row in enumerate(rows) if len(row) > 1 and any(map(is_number, row[:40]))]
        if not numeric:
            return 0, False
        width = Counter(len(rows[k]) for k in numeric).most_common(1)[0][0]
        body = [k for k in numeric if len(rows[k]) == width]
        has_header = body[0] > 0 and len(rows[body[0] - 1]) == width
        return len(body) + has_header, all(is_number(cell) for k in body for cell in rows[k][:40])

    return max(SEPARATORS, key=steadiness)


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
    top = min(place for place in rows if filled[place] or place == first_data)
    if header is None:
        header = next((place for place in (top, first_data) if _is_header_of_numbers(place, rows, measures)), None)
    if header is None:
        return Layout(_unique([""] * width), top)

    names = rows[header]
    if names[0] == "#" and len(names) > width:  # a header written as a comment
        names = names[1:]
    elif names[0] != "#":
        names = [names[0].lstrip("# "), *names[1:]]
    used = max(k + 1 for k, cells in enumerate(columns) if any(cells))
    if len(names) < used:
        raise InputError(
            f"The header in row {header + 1} has {len(names)} names, but the rows below have {used} cells. If numbers "
            "contain commas, or names contain spaces, save the table with semicolons or tabs between its columns."
        )
    return Layout(_unique(names + [""] * (width - len(names))), header + 1)


def _header_above(rows: dict[int, Row], measures: list[int], width: int) -> int | None:
    """Of the rows above the data, the last of those with the most names, passing over titles and units."""

    def rank(place: int) -> tuple[bool, int, bool, int]:
        row = rows[place]
        is_form = any(cell.endswith(":") for cell in row) and not row[-1].endswith(":")  # "Name:", "Ann"
        return not is_form, len(set(filter(is_text, row[:width]))), not all(map(UNIT.fullmatch, row)), place

    candidates = [
        place
        for place, row in rows.items()
        if any(is_text(row[k]) for k in measures if k < len(row)) and (sum(map(bool, row)) > 1 or not row[0])
    ]
    return max(candidates, key=rank, default=None)


def _is_header_of_numbers(place: int, rows: dict[int, Row], measures: list[int]) -> bool:
    """Years above other numbers, or the ",0,1" that pandas writes for unnamed columns."""
    if len(rows[place]) > 2 and rows[place] == ["", *map(str, range(len(rows[place]) - 1))]:
        return True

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
        while name in unique or (not raw and name in names):
            name = f"{name} ({number})"
        unique[name] = None
    return list(unique)
