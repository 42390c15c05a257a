"""Guided experiments: data in assets/experiments.toml, and answers that come from running it."""

import operator
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl

import numpy as np

from gdcore.errors import InputError
from gdcore.run import Run
from gdcore.settings import Settings
from gdcore.study.diagnosis import diagnose
from gdcore.training import train
from gdlab import ASSETS
from gdlab.lessons import FRUITS, Lesson, built_in
from gdlab.server.budget import affordable
from gdlab.state.address import Reader, one_of, read_settings

COMPARISONS = {"<": operator.lt, ">": operator.gt, "==": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Experiment:
    title: str
    intro: str
    question: str
    choices: dict[str, str]  # each answer, and the condition under which it is the right one
    runs: dict[str, str]  # a title and an address; they are called a, b, ... in that order
    explanation: str  # with slots such as {a.loss:.3g}
    claims: list[str]  # what the explanation takes to be true, for the tests to check

    def setup(self, title: str) -> tuple[Lesson, Settings]:
        read = Reader(dict(parse_qsl(self.runs[title])))
        lesson = built_in()[read.get("data", one_of(built_in()), FRUITS)]
        settings = read_settings(read, lesson)
        if read.notes:
            raise InputError(f"In the experiment {self.title!r}: {read.notes[0]}")
        return lesson, affordable(settings, len(lesson.data))[0]

    @cached_property
    def facts(self) -> dict[str, SimpleNamespace]:
        runs = (train(lesson.data, settings) for lesson, settings in map(self.setup, self.runs))
        return dict(zip("abcdef", map(facts_of, runs), strict=False))

    def holds(self, condition: str) -> bool:
        """A condition is comparisons joined by "and", such as: a.loss < b.loss and b.status == diverged."""

        def term(text: str) -> Any:
            run, _, fact = text.partition(".")
            if run in self.facts:
                return getattr(self.facts[run], fact)
            return text if text.isalpha() else float(text)

        comparisons = (part.split() for part in condition.split(" and "))
        return all(COMPARISONS[sign](term(left), term(right)) for left, sign, right in comparisons)

    def right_answers(self) -> list[str]:
        return [answer for answer, condition in self.choices.items() if self.holds(condition)]

    def explain(self) -> str:
        return self.explanation.format(**self.facts)


def facts_of(run: Run) -> SimpleNamespace:
    """What conditions and explanations can refer to. docs/teaching.md lists these."""
    problem, history = run.problem, run.history
    gradient, after_one = problem.gradient(history.path[0]), history.path[1]
    return SimpleNamespace(
        status=run.status,
        diagnosis=diagnose(run).kind,
        start_loss=history.start_loss,
        loss=run.loss,
        best_loss=problem.optimum.loss,
        accuracy=run.accuracy(run.data),
        steps=int(run.steps[-1]),
        steps_to_arrive=run.arrival or np.inf,
        jitter=float(run.epoch_loss[len(run.epoch_loss) // 2 :].std()),
        gradient0=gradient[0],
        gradient1=gradient[1],
        steepness=float(np.linalg.norm(gradient)),
        first_move0=after_one[0] - history.path[0, 0],
        first_move1=after_one[1] - history.path[0, 1],
        stable_rate=problem.largest_stable_rate(),
        condition_number=problem.condition_number,
    )


@cache
def experiments() -> list[Experiment]:
    with (ASSETS / "experiments.toml").open("rb") as file:
        return [Experiment(**fields) for fields in tomllib.load(file)["experiment"]]
