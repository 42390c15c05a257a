"""Marking a form's export: each row's link is replayed for the student in that row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from gdcore.errors import InputError
from gdlab.course.challenges import Challenge, normal_id
from gdlab.course.forms import Form, links_in
from gdlab.state.address import Address, one_of


@dataclass(frozen=True)
class Mark:
    student: str
    challenge: str
    passed: bool
    note: str
    facts: dict[str, str] = field(default_factory=dict)
    row: int = 0  # in the form's export, from 1


def mark_all(form: Form, challenges: Mapping[str, Challenge]) -> list[Mark]:
    """A mark for each link, and for each one that is missing."""
    marks = []
    for number, row in form.rows.items():
        student, links = row[form.student], [one for k in form.link_columns for one in form.links[number][k]]
        found = [mark(student, one, challenges) for k, one in enumerate(links) if one not in links[:k]]
        if len(form.questions) > max(1, len({one.challenge for one in found})):
            found += [Mark(student, "", False, f"Column {name}: {why}") for name, why in _gaps(form, number)]
        found = found or [Mark(student, "", False, _no_link("".join(row[k] for k in form.questions)))]
        marks += [replace(one, row=number) for one in found]
    return _with_repeats_noted(marks)


def _gaps(form: Form, number: int) -> Iterator[tuple[str, str]]:
    """The questions that have no link of their own in this row, and why."""
    earlier: list[Address] = []
    for k in form.questions:
        if not (links := form.links[number][k]):
            yield form.names[k], _no_link(form.rows[number][k])
        elif all(link in earlier for link in links):
            yield form.names[k], "It repeats another column's link."
        earlier += links


def _no_link(cell: str) -> str:
    if "challenge=" in cell:
        return "This is the link that was given out, with no ID or settings."
    return "This is not the link of a challenge." if cell else "There is no link."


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


def mark(student: str, address: Address, challenges: Mapping[str, Challenge]) -> Mark:
    name = address.get("challenge", "")[:100]
    if links_in(student):
        return Mark(student, name, False, "There is a link where the student's ID should be.")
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
