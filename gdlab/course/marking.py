"""Marking a form's export: each row's link is replayed for the student in that row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from gdcore.data.tables import Grid
from gdcore.errors import InputError
from gdlab.course.challenges import Challenge, normal_id
from gdlab.state.address import Reader, one_of

MAX_ROWS = 20_000
HEADER_WITHIN = 20  # rows


@dataclass(frozen=True)
class Mark:
    student: str
    challenge: str
    passed: bool
    note: str
    facts: dict[str, str] = field(default_factory=dict)


def hand_ins(grid: Grid, student: str | None = None, link: str | None = None) -> list[tuple[str, str]]:
    """Each row's student and link. Their columns are given by name or position, or found by those two words."""
    if len(grid) > MAX_ROWS:
        raise InputError(f"The table has {len(grid):,} rows, and the limit for marking is {MAX_ROWS:,}.")
    lines = [grid.line(k) for k in range(len(grid))]
    for k, header in enumerate(lines[:HEADER_WITHIN]):
        found = _columns(header, student, "student"), _columns(header, link, "link")
        if all(found) and found[0] != found[1]:
            for word, columns in zip(("student", "link"), found, strict=True):
                if len(columns) > 1:
                    names = " and ".join(repr(header[column]) for column in columns)
                    raise InputError(f"The {word} could be in {names}. Choose with --{word}.")
            rows = (line + [""] * len(header) for line in lines[k + 1 :] if any(line))
            return [(row[found[0][0]], row[found[1][0]]) for row in rows]
    raise InputError(
        "The table needs a header with the columns student and link. Name others with --student and --link."
    )


def _columns(header: list[str], given: str | None, word: str) -> list[int]:
    names, wanted = [name.casefold() for name in header], (given or word).casefold().strip()
    if exact := [k for k, name in enumerate(names) if name == wanted]:
        return exact
    if given:
        return [int(given) - 1] if given.isdecimal() and 1 <= int(given) <= len(header) else []
    named = [k for k, name in enumerate(names) if re.search(rf"\b{word}", name.replace("_", " ")) and "=" not in name]
    return [k for k in named if re.search(r"(\b|_)(id|number|no)\b", names[k])] or named


def mark(student: str, link: str, challenges: Mapping[str, Challenge]) -> Mark:
    query = link.strip("<> ").replace("&amp;", "&").partition("#")[0].rpartition("?")[2]
    address, name = Reader(dict(parse_qsl(query, keep_blank_values=True))).address, ""
    try:
        if "challenge" not in address:
            raise InputError("This is not the link of a challenge." if link else "There is no link.")
        name = address["challenge"][:100]
        name = _known(name, challenges)
        attempt = challenges[name].attempt(student, address)
    except InputError as error:
        return Mark(student, name, False, str(error))

    note = f"Not met: {'; '.join(attempt.failures)}." if attempt.failures else "The goal is met."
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
