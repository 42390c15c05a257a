"""A form's export: where its header, its IDs and its links are, whatever single students have typed."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from gdcore.data.tables import Grid
from gdcore.data.tables.cells import Row, is_value
from gdcore.errors import InputError
from gdlab.course.challenges import normal_id
from gdlab.course.links import address_in
from gdlab.state.address import Address

MAX_ROWS, MAX_LINKS = 20_000, 20  # the latter in one cell
QUERY = re.compile(r"(?:[\w!$%&(-/:;=@^~]|(?<=\w)['’](?=\w))+")  # an apostrophe may be part of a name
ASKS_FOR_LINK = re.compile(r"(?!.*(optional|\?)).*link", re.IGNORECASE | re.DOTALL)

type Links = list[list[Address]]  # those in each cell of a row


@dataclass(frozen=True)
class Form:
    names: Row
    rows: dict[int, Row]  # by their numbers in the file
    links: dict[int, Links]
    student: int  # the column of IDs
    link_columns: list[int]
    questions: list[int]  # those of them that every student should have filled


def links_in(cell: str) -> list[Address]:
    """Forms wrap a link in words or HTML, and mail programs in a link of their own.

    The link that the teacher gave out, which holds only the challenge, is nobody's answer.
    """

    def unwrapped(value: re.Match[str]) -> str:
        return f" {unquote(value[1])} " if "challenge%3d" in value[1].lower() else value[0]

    if "challenge" not in cell.lower():
        return []
    text = re.sub(r"=([^&\s<>\"]+)", unwrapped, cell.replace("&amp;", "&").replace("\n&", "&"))
    links = (address_in(query.rstrip(".,;:!)*_/")) for query in QUERY.findall(re.sub(r"https?://|__;", " ", text)))
    return [link for link in links if "challenge" in link and link.keys() - {"challenge", "present"}][:MAX_LINKS]


def read_form(grid: Grid, student: str | None, link: str | None) -> Form:
    """`student` and `link` name columns, or give their positions."""
    lines = _lines(grid)
    width = len(next(iter(lines.values()), []))
    links = {number: list(map(links_in, line)) for number, line in lines.items()}

    given = {name.casefold().strip() for name in (student, link) if name and not name.isdecimal()}
    top = _header(lines, links, {"student", "link", *given})
    header, rows = lines.get(top, [""] * width), {number: line for number, line in lines.items() if number > top}
    with_links = {k for k in range(width) if any(cells[k] for cells in links.values())}
    found = set() if link else with_links | _unanswered(header, with_links)
    link_columns = sorted({*_named(header, link, "link"), *found})
    if not link_columns:
        raise InputError("No column is named link, or holds the link of a challenge. Name one with --link.")

    handed_in = [(row, one) for number, row in rows.items() for k in link_columns for one in links[number][k]]
    claims = [(row, normal_id(one["student"])) for row, one in handed_in if one.get("student")]
    ids = _student_column(header, student, claims)
    counts = {k: Counter(one["challenge"] for number in rows for one in links[number][k]) for k in link_columns}

    def is_question(k: int) -> bool:
        """Unlike a box for comments, where a link has strayed."""
        answered, filled = sum(bool(links[n][k]) for n in rows), sum(bool(row[k]) for row in rows.values())
        is_home = any(count == max(other[name] for other in counts.values()) for name, count in counts[k].items())
        return bool(ASKS_FOR_LINK.match(header[k])) or 2 * answered > len(rows) or (is_home and 3 * answered >= filled)

    names = [name or str(k + 1) for k, name in enumerate(header)]
    return Form(names, rows, links, ids, link_columns, [k for k in link_columns if k != ids and is_question(k)])


def _lines(grid: Grid) -> dict[int, Row]:
    """Those with something in them, by number, and all of one width."""
    if len(grid) > MAX_ROWS:
        raise InputError(f"The table has {len(grid):,} rows, and the limit for marking is {MAX_ROWS:,}.")
    lines = grid.numbered(grid.numbers)
    width = max(map(len, lines.values()))
    lines = {number: line + [""] * (width - len(line)) for number, line in lines.items() if any(line)}
    is_qualtrics = lines.get(3, [""])[0].startswith('{"ImportId"')  # it has codes above its header, and below
    return {number: line for number, line in lines.items() if not (is_qualtrics and number in (1, 3))}


def _header(lines: dict[int, Row], links: dict[int, Links], known: set[str]) -> int:
    """Its number, or 0. Of the lines that could be it, the first, so that no student's row is lost above it."""
    above = list(takewhile(lambda number: not any(links[number]), lines))[:20]
    column = next((k for cells in links.values() for k, cell in enumerate(cells) if cell), -1)
    named = [number for number in above if known & {cell.casefold() for cell in lines[number]}]
    worded = [number for number in above if lines[number][column] and not any(map(is_value, lines[number]))]
    return next(iter(named or [number for number in worded if sum(map(bool, lines[number])) > 1]), 0)


def _unanswered(header: Row, with_links: set[int]) -> set[int]:
    """Columns that ask for a link and got none; but not a quiz's "Points - Your link", beside "Your link"."""
    return {
        k
        for k, name in enumerate(header)
        if ASKS_FOR_LINK.match(name) and not any(header[j] in name for j in with_links)
    }


def _named(header: Row, given: str | None, usual: str) -> list[int]:
    named = [k for k, name in enumerate(header) if name.casefold() == (given or usual).casefold().strip()]
    if given and not named and given.isdecimal() and 1 <= int(given) <= len(header):
        return [int(given) - 1]
    if given and not named:
        raise InputError(f"There is no column {given!r}. The table has {', '.join(header[:20])}.")
    return named


def _student_column(header: Row, given: str | None, claims: list[tuple[Row, str]]) -> int:
    """Failing its name, or if "student" holds something else, it is the column that most links were made for."""
    named = _named(header, given, "student")
    agreeing = [sum(normal_id(row[k]) == claim for row, claim in claims) for k in range(len(header))]
    is_clear = 2 * max(agreeing) >= max(1, len(claims))
    if len(named) == 1 and (given or not is_clear or agreeing[named[0]]):
        return named[0]
    if not is_clear:
        raise InputError(
            "No column is named student, or holds the IDs that the links were made for. Name one with --student."
        )
    return agreeing.index(max(agreeing))
