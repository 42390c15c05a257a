"""Marking a form's export: each row's link is replayed for the student in that row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from urllib.parse import unquote

from gdcore.data.tables import Grid
from gdcore.data.tables.cells import Row
from gdcore.errors import InputError
from gdlab.course.challenges import Challenge, normal_id
from gdlab.course.links import address_in
from gdlab.state.address import Address, one_of

MAX_ROWS = 20_000
LINK = re.compile(r"[^\s<>\"'?]*\bchallenge=[^\s<>\"']*", re.IGNORECASE)  # from its question mark on


@dataclass(frozen=True)
class Mark:
    student: str
    challenge: str
    passed: bool
    note: str
    facts: dict[str, str] = field(default_factory=dict)
    row: int = 0  # in the form's export, from 1


def links_in(cell: str) -> list[Address]:
    """Forms wrap a link in words or HTML, and mail programs in a link of their own."""
    text = cell[:5000].replace("&amp;", "&")
    if wrapped := re.search(r"[?&]url=([^&\s]+)", text):
        text = unquote(wrapped[1])
    return [address_in(link) for link in dict.fromkeys(found.rstrip(".,;:!)]") for found in LINK.findall(text))]


def mark_all(
    grid: Grid, challenges: Mapping[str, Challenge], student: str | None, link: str | None
) -> tuple[list[Mark], str]:
    """A mark for each link, and for each one that is missing; and the column that the IDs were taken from.

    `student` and `link` name columns, or give their positions.
    """
    if len(grid) > MAX_ROWS:
        raise InputError(f"The table has {len(grid):,} rows, and the limit for marking is {MAX_ROWS:,}.")
    header, by_number = _split(grid.numbered(grid.numbers))
    rows, names = list(by_number.values()), [name or str(k + 1) for k, name in enumerate(header)]
    with_links = [k for k in range(len(header)) if any(links_in(row[k]) for row in rows)]
    link_columns = _named(header, link, "link") or with_links
    if not link_columns:
        raise InputError("No column is named link, or holds the link of a challenge. Name one with --link.")
    cells = [" ".join(row[k] for k in link_columns).strip() for row in rows]
    column = _student_column(header, rows, cells, student, link_columns)

    questions = [k for k in link_columns if "link" in names[k].casefold() or _is_mostly_links([row[k] for row in rows])]
    marks = []
    for (number, row), cell in zip(by_number.items(), cells, strict=True):
        found = [mark(row[column], one, challenges) for one in links_in(cell)]
        if len(questions) > max(1, len(found)):
            found += [Mark(row[column], "", False, f"Column {names[k]}: {why}") for k, why in _gaps(row, questions)]
        found = found or [Mark(row[column], "", False, _no_link(cell))]
        marks += [replace(one, row=number) for one in found]
    return _with_repeats_noted(marks), names[column]


def _is_mostly_links(cells: list[str]) -> bool:
    return 2 * sum(bool(links_in(cell)) for cell in cells) > len(cells)


def _gaps(row: Row, questions: list[int]) -> Iterator[tuple[int, str]]:
    """The columns that have no link of their own, and why."""
    earlier: list[Address] = []
    for k in questions:
        if not (links := links_in(row[k])):
            yield k, _no_link(row[k])
        elif all(link in earlier for link in links):
            yield k, "It repeats another column's link."
        earlier += links


def _no_link(cell: str) -> str:
    return "This is not the link of a challenge." if cell else "There is no link."


def _split(lines: dict[int, Row]) -> tuple[Row, dict[int, Row]]:
    """The header, which is the fullest line above the first link, and the lines below it."""
    width = max(map(len, lines.values()))
    lines = {number: line + [""] * (width - len(line)) for number, line in lines.items() if any(line)}
    above = list(takewhile(lambda number: not links_in(" ".join(lines[number])), lines))[:20]
    header = max(above, key=lambda number: sum(map(bool, lines[number])), default=0)
    return lines.get(header, [""] * width), {number: line for number, line in lines.items() if number > header}


def _with_repeats_noted(marks: list[Mark]) -> list[Mark]:
    """Which of a student's tries counts is for the teacher to say."""
    rows = defaultdict(list)
    for one in marks:
        rows[normal_id(one.student), one.challenge].append(one.row)

    def noted(one: Mark) -> Mark:
        tries = rows[key := (normal_id(one.student), one.challenge)]
        more = f" This student handed it in {len(tries)} times, last in row {tries[-1]}."
        return replace(one, note=one.note + more) if all(key) and len(tries) > 1 else one

    return list(map(noted, marks))


def _named(header: Row, given: str | None, usual: str) -> list[int]:
    named = [k for k, name in enumerate(header) if name.casefold() == (given or usual).casefold().strip()]
    if given and not named and given.isdecimal() and 1 <= int(given) <= len(header):
        return [int(given) - 1]
    if given and not named:
        raise InputError(f"There is no column {given!r}. The table has {', '.join(header[:20])}.")
    return named


def _student_column(header: Row, rows: list[Row], cells: list[str], given: str | None, link_columns: list[int]) -> int:
    """Failing its name, or if "student" holds something else, it is the column that most links were made for."""
    named = _named(header, given, "student")
    claims = [
        (row, normal_id(one["student"]))
        for row, cell in zip(rows, cells, strict=True)
        for one in links_in(cell)
        if one.get("student")
    ]
    agreeing = {
        k: sum(normal_id(row[k]) == claim for row, claim in claims) for k in range(len(header)) if k not in link_columns
    }
    best = max(agreeing, key=agreeing.__getitem__, default=None)
    if best is not None and 2 * agreeing[best] < max(1, len(claims)):
        best = None
    if len(named) == 1 and (given or best is None or agreeing.get(named[0])):
        return named[0]
    if best is None:
        raise InputError(
            "No column is named student, or holds the IDs that the links were made for. Name one with --student."
        )
    return best


def mark(student: str, address: Address, challenges: Mapping[str, Challenge]) -> Mark:
    name = address.get("challenge", "")[:100]
    try:
        name = _known(name, challenges)
        attempt = challenges[name].attempt(student, address)
    except InputError as error:
        return Mark(student, name, False, str(error))

    note = f"Not met: {'; '.join(attempt.failures)}." if attempt.failures else "The goal is met."
    if attempt.failures and challenges[name].progress:
        note += f" {attempt.progress}"
    if normal_id(made_for := address.get("student", student)) != normal_id(student):
        note += f" The link was made for {made_for[:100]}, and was replayed for {student}."
    if fixed := [key[:40] for key in address if key not in {"challenge", "student", "present", *challenges[name].free}]:
        note += f" The challenge ignores {', '.join(fixed[:5])}."
    return Mark(student, name, not attempt.failures, note, attempt.facts)


def _known(name: str, challenges: Mapping[str, Challenge]) -> str:
    try:
        return one_of(challenges)(name)
    except InputError as error:
        raise InputError(f"The challenge is unknown: {error} Your own need --course.") from error
