"""Homework. A student's ID makes their own problem, and their link holds their settings, so nothing is stored."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from gdcore.errors import InputError
from gdlab.course.facts import Facts, failures, named_in
from gdlab.course.links import Linked
from gdlab.state.address import Address

MAX_ID = 100
# Phones curl apostrophes and lengthen hyphens, and pasted text brings invisible marks.
PLAIN = str.maketrans("\u2018\u2019\u2010\u2013\u2014", "''---", "\u200b\u200e\u200f\u2060\ufeff")


def normal_id(text: str) -> str:
    """The same however it is typed, and after a spreadsheet has taken it for a number."""
    text = "".join(unicodedata.normalize("NFKC", text).translate(PLAIN).casefold().split())
    return (found[1] or "0") if (found := re.fullmatch(r"0*([0-9]*)(?:\.0)?", text)) and text else text


@dataclass(frozen=True, eq=False)
class Attempt:
    linked: Linked
    facts: dict[str, str]  # those that the goal names
    failures: list[str]
    progress: str


@dataclass(frozen=True, eq=False)
class Challenge:
    name: str  # in links
    title: str
    task: str
    run: str  # a link, with a slot for each of `vary`, and {seed}. It fixes all that is not `free`.
    free: list[str]  # the keys that a student may set
    goal: str  # a condition on the run, which is called a
    progress: str = ""  # for the student, in place of the facts that the goal names
    vary: dict[str, list[float]] = field(default_factory=dict)  # the ends of each number's range, on a log scale

    def check(self) -> None:
        """Raises InputError if it could not be set to every student."""
        for name, ends in self.vary.items():
            if len(ends) != 2 or not 0 < ends[0] <= ends[1] < 1e30:
                raise InputError(f"vary must give {name} two ends above zero, the lower first.")
        for numbers in product(*self.vary.values()):
            Linked.of(self.link_with(0, dict(zip(self.vary, numbers, strict=True))))
        usual = self.attempt("anyone", {}).linked
        self.progress.format(a=Facts(usual))
        address = usual.place[1]
        if unknown := set(self.free) - {*address, "momentum", "schedule", "off", "sines"}:
            raise InputError(f"{min(unknown)!r} is not a setting of its run.")

    def link_for(self, student: str) -> str:
        if not (student := normal_id(student)) or len(student) > MAX_ID:
            raise InputError(f"A student's ID must have 1 to {MAX_ID} characters.")
        seed = int.from_bytes(hashlib.sha256(f"{self.name} {student}".encode(errors="replace")).digest()[:4])
        random = np.random.RandomState(seed)
        return self.link_with(seed, {name: np.exp(random.uniform(*np.log(ends))) for name, ends in self.vary.items()})

    def link_with(self, seed: int, numbers: dict[str, float]) -> str:
        texts = {name: np.format_float_positional(float(f"{value:.3g}"), trim="-") for name, value in numbers.items()}
        return self.run.format(seed=seed, **texts)

    def attempt(self, student: str, address: Address) -> Attempt:
        """Of the address, only the free keys count."""
        if "rate" in self.free and address.get("rate", "").strip().lower() == "auto":
            raise InputError("The rate must be a number: choosing it is the challenge.")
        linked = Linked.of(self.link_for(student), {key: address[key] for key in self.free if key in address})
        runs = {"a": Facts(linked)}
        facts = named_in(self.goal, runs)
        progress = " ".join(f"{name.replace('_', ' ').capitalize()}: {value}." for name, value in facts.items())
        with suppress(ValueError):  # a slot such as {a.steps_to_arrive:d} does not suit every run
            progress = self.progress.format(**runs) or progress
        if linked.run.status == "diverged" and "diverged" not in progress:
            progress = f"The run diverged. {progress}"
        return Attempt(linked, facts, failures(self.goal, runs), progress)
