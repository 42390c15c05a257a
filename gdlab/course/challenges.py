"""Homework. A student's ID makes their own problem, and their link holds their settings, so nothing is stored."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np

from gdcore.errors import InputError
from gdlab.course.facts import Facts, failures, named_in
from gdlab.course.links import Linked
from gdlab.state.address import Address

MAX_ID = 100


def normal_id(text: str) -> str:
    """The same however it is typed, and after a spreadsheet has taken it for a number."""
    text = "".join(unicodedata.normalize("NFKC", text).casefold().split())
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
    progress: str = "The run ends with a loss of {a.loss:.4g}."  # for the student
    vary: dict[str, list[float]] = field(default_factory=dict)  # the ends of each number's range, on a log scale

    def link_for(self, student: str) -> str:
        if not (student := normal_id(student)) or len(student) > MAX_ID:
            raise InputError(f"A student's ID must have 1 to {MAX_ID} characters.")
        seed = int.from_bytes(hashlib.sha256(f"{self.name} {student}".encode(errors="replace")).digest()[:4])
        random = np.random.RandomState(seed)
        numbers = {name: float(f"{np.exp(random.uniform(*np.log(ends))):.3g}") for name, ends in self.vary.items()}
        return self.run.format(
            seed=seed, **{name: np.format_float_positional(value) for name, value in numbers.items()}
        )

    def attempt(self, student: str, address: Address) -> Attempt:
        """Of the address, only the free keys count."""
        linked = Linked.of(self.link_for(student), {key: address[key] for key in self.free if key in address})
        runs = {"a": Facts(linked)}
        return Attempt(linked, named_in(self.goal, runs), failures(self.goal, runs), self.progress.format(**runs))
