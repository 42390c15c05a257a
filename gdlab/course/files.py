"""The course that ships, and a teacher's own additions to it."""

import os
import tomllib
from dataclasses import MISSING, dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, get_origin

from gdcore.errors import InputError
from gdlab import ASSETS
from gdlab.course.challenges import Challenge
from gdlab.course.experiments import Experiment
from gdlab.state.address import simplified

KINDS: dict[Any, str] = {str: "text in quotes", bool: "true or false", list: "a list in [ ]", dict: "a table in { }"}
VARIABLE = "GDLAB_COURSE"  # names a teacher's file
FIRST_OWN_NUMBER = 101  # so that a teacher's links outlast new experiments of ours


@dataclass(frozen=True, eq=False)
class Course:
    experiments: dict[int, Experiment]  # by the numbers that links know them by
    challenges: dict[str, Challenge]


def course(own_file: Path | None = None) -> Course:
    """Raises InputError if the teacher's file has a mistake."""
    built_in = _built_in()
    if not (path := own_file or os.environ.get(VARIABLE)):
        return built_in
    try:
        own = _checked(Path(path), Path(path).stat().st_mtime_ns)
    except OSError as error:
        raise InputError(f"The course file {Path(path).name} cannot be read: {error.strerror}.") from error
    return Course(built_in.experiments | own.experiments, built_in.challenges | own.challenges)


def _read(path: Path, first_number: int) -> Course:
    tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if unknown := tables.keys() - {"experiment", "challenge"}:
        raise InputError(f"{min(unknown)!r} must be in an [[experiment]] or a [[challenge]].")
    experiments, challenges = (
        _entries(Experiment, tables.get("experiment", [])),
        _entries(Challenge, tables.get("challenge", [])),
    )
    _check_names(challenges)
    return Course(dict(enumerate(experiments, first_number)), {one.name: one for one in challenges})


def _entries(kind: type[Any], tables: Any) -> list[Any]:
    word, known = kind.__name__.lower(), {one.name: get_origin(one.type) or one.type for one in fields(kind)}
    if not isinstance(tables, list):
        raise InputError(f"Write [[{word}]], with two brackets.")
    needed = {one.name for one in fields(kind) if one.default is one.default_factory is MISSING}
    for table in tables:
        if wrong := sorted(table.keys() - known.keys()) or sorted(needed - table.keys()):
            raise InputError(f"A [[{word}]] {'lacks' if wrong[0] in known else 'has no key'} {wrong[0]!r}.")
        for key, value in table.items():
            if type(value) is not known[key]:
                raise InputError(f"The {key} of a [[{word}]] must be {KINDS[known[key]]}.")
    return [kind(**table) for table in tables]


def _check_names(challenges: list[Challenge]) -> None:
    """Links ignore letter case and punctuation."""
    names = [simplified(one.name) for one in challenges]
    if repeated := [one.name for one in challenges if names.count(simplified(one.name)) > 1]:
        raise InputError(f"The name {repeated[-1]!r} is taken by another challenge.")


@lru_cache(maxsize=4)
def _checked(path: Path, changed: int) -> Course:
    """Everything is run once, so that a mistake shows before a student meets it; and again if the file `changed`."""
    where = path.name
    try:
        own = _read(path, FIRST_OWN_NUMBER)
        _check_names([*_built_in().challenges.values(), *own.challenges.values()])
        entries: list[Experiment | Challenge] = [*own.experiments.values(), *own.challenges.values()]
        for entry in entries:
            where = f"{path.name}, {entry.title!r}"
            entry.check()
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        cause = f"there is nothing for the slot {error}" if isinstance(error, KeyError) else error
        raise InputError(f"In the course file {where}: {cause}") from error
    return own


@cache
def _built_in() -> Course:
    return _read(ASSETS / "experiments.toml", first_number=0)
