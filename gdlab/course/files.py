"""The course that ships, and a teacher's own additions to it."""

import os
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from gdcore.errors import InputError
from gdlab import ASSETS
from gdlab.course.challenges import Challenge
from gdlab.course.experiments import Experiment

VARIABLE = "GDLAB_COURSE"  # names a teacher's file
FIRST_OWN_NUMBER = 101  # so that a teacher's links outlast new experiments of ours


@dataclass(frozen=True, eq=False)
class Course:
    experiments: dict[int, Experiment]  # by the numbers that links know them by
    challenges: dict[str, Challenge]


def course(own_file: Path | None = None) -> Course:
    """Raises InputError if the teacher's file has a mistake."""
    built_in = _read(ASSETS / "experiments.toml", first_number=0)
    if not (path := own_file or os.environ.get(VARIABLE)):
        return built_in
    try:
        own = _checked(Path(path), Path(path).stat().st_mtime_ns)
    except OSError as error:
        raise InputError(f"The course file {Path(path).name} cannot be read: {error.strerror}.") from error
    return Course(built_in.experiments | own.experiments, built_in.challenges | own.challenges)


@lru_cache(maxsize=4)
def _read(path: Path, first_number: int, changed: int = 0) -> Course:
    tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if unknown := tables.keys() - {"experiment", "challenge"}:
        raise InputError(f"{min(unknown)!r} must be in an [[experiment]] or a [[challenge]].")
    experiments = (Experiment(**fields) for fields in tables.get("experiment", []))
    challenges = [Challenge(**fields) for fields in tables.get("challenge", [])]
    if len(by_name := {challenge.name: challenge for challenge in challenges}) < len(challenges):
        raise InputError("Two challenges have the same name.")
    return Course(dict(enumerate(experiments, first_number)), by_name)


@lru_cache(maxsize=4)
def _checked(path: Path, changed: int) -> Course:
    """Everything is run once, so that a mistake shows before a student meets it."""
    where = path.name
    try:
        own = _read(path, FIRST_OWN_NUMBER, changed)
        for experiment in own.experiments.values():
            where = f"{path.name}, {experiment.title!r}"
            experiment.explain()
            if len(right := experiment.right_answers()) != 1:
                raise InputError(f"{len(right)} of its choices are right, and one must be.")
            if untrue := [claim for claim in experiment.claims if not experiment.holds(claim)]:
                raise InputError(f"The claim {untrue[0]!r} is not true.")
        for challenge in own.challenges.values():
            where = f"{path.name}, {challenge.title!r}"
            address = challenge.attempt("anyone", {}).linked.place[1]
            if unknown := set(challenge.free) - {*address, "momentum", "schedule", "off", "sines"}:
                raise InputError(f"{min(unknown)!r} is not a setting of its run.")
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        cause = f"there is nothing for the slot {error}" if isinstance(error, KeyError) else error
        raise InputError(f"In the course file {where}: {str(cause).replace('.__init__()', '')}") from error
    return own
