"""A guided experiment: a question, and runs that answer it."""

from dataclasses import dataclass, field
from functools import cached_property

from gdcore.errors import InputError
from gdlab.course.facts import Facts, failures
from gdlab.course.links import Linked


@dataclass(frozen=True, eq=False)
class Experiment:
    title: str
    intro: str
    question: str
    choices: dict[str, str]  # each answer, and the condition under which it is the right one
    runs: dict[str, str]  # a title and a link; they are called a, b, ... in that order
    explanation: str  # with slots such as {a.loss:.3g}
    claims: list[str] = field(default_factory=list)  # what the explanation takes to be true
    charts: list[str] = field(default_factory=lambda: ["surface", "loss"])  # of each run, unless it is a network's
    plays: bool = True  # false if the question is about the start

    @cached_property
    def linked(self) -> dict[str, Linked]:
        return {title: Linked.of(link) for title, link in self.runs.items()}

    @cached_property
    def facts(self) -> dict[str, Facts]:
        return dict(zip("abcdef", map(Facts, self.linked.values()), strict=False))

    def check(self) -> None:
        """Raises InputError unless it has one right choice, and its claims hold."""
        if not self.charts or set(self.charts) - {"fit", "surface", "loss"}:
            raise InputError("charts must list some of fit, surface and loss.")
        self.explain()
        if len(right := self.right_answers()) != 1:
            raise InputError(f"{len(right)} of its choices are right, and one must be.")
        if untrue := [claim for claim in self.claims if not self.holds(claim)]:
            raise InputError(f"The claim {untrue[0]!r} is not true.")

    def holds(self, condition: str) -> bool:
        return not failures(condition, self.facts)

    def right_answers(self) -> list[str]:
        return [answer for answer, condition in self.choices.items() if self.holds(condition)]

    def explain(self) -> str:
        return self.explanation.format(**self.facts)
