"""Guided experiments: data in assets/experiments.toml, and answers that come from running it."""

import operator
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any, NoReturn, get_args
from urllib.parse import parse_qsl

import numpy as np

from gdcore.analysis.checkup import Ailment, check, score
from gdcore.analysis.cure import stable_rate
from gdcore.analysis.status import Cause, Status
from gdcore.errors import InputError
from gdcore.run import Fit, Run
from gdlab import ASSETS
from gdlab.patterns import PATTERNS
from gdlab.setups import Sample
from gdlab.state.address import Reader, one_of
from gdlab.state.network_address import read_network, read_sample
from gdlab.subjects import Subject, read_settings, read_subject, within_budget

COMPARISONS = {"<": operator.lt, ">": operator.gt, "==": operator.eq, "!=": operator.ne}
WORDS = {"status": get_args(Status), "diagnosis": get_args(Cause) + get_args(Ailment)}  # the facts that are not numbers


@dataclass(frozen=True, eq=False)
class Experiment:
    title: str
    intro: str
    question: str
    choices: dict[str, str]  # each answer, and the condition under which it is the right one
    runs: dict[str, str]  # a title and an address; they are called a, b, ... in that order
    explanation: str  # with slots such as {a.loss:.3g}
    claims: list[str]  # what the explanation takes to be true, for the tests to check
    charts: list[str] = field(default_factory=lambda: ["surface", "loss"])  # of each run, unless it is a network's
    plays: bool = True  # false if the question is about the start

    def setup(self, title: str) -> tuple[Subject | Sample, Any]:
        page, _, query = self.runs[title].rpartition("?")
        read = Reader(dict(parse_qsl(query)))
        source: Subject | Sample
        if page.strip("/") == "network":
            source = read_sample(read, read.get("data", one_of(PATTERNS), next(iter(PATTERNS))))
            settings = read_network(read, source)
        else:
            source = read_subject(read)
            settings = within_budget(source, read_settings(read, source))[0]
        if read.notes:
            self._refuse(read.notes[0])
        return source, settings

    def run(self, title: str) -> tuple[Subject | Sample, Run]:
        source, settings = self.setup(title)
        return source, source.train(settings)[0] if isinstance(source, Sample) else source.train(settings)

    @cached_property
    def facts(self) -> dict[str, SimpleNamespace]:
        return {letter: facts_of(*self.run(title)) for letter, title in zip("abcdef", self.runs, strict=False)}

    def holds(self, condition: str) -> bool:
        """A condition is comparisons joined by "and", such as: a.loss < b.loss and b.status == diverged."""
        results = [self._compare(part.split()) for part in condition.split(" and ")]  # all, so that each is checked
        return all(results)

    def _compare(self, words: list[str]) -> bool:
        if len(words) != 3 or words[1] not in COMPARISONS:
            self._refuse(f"{' '.join(words)!r} must be two terms with <, >, == or != between them, and spaces.")
        left, sign, right = words
        kinds = {WORDS.get(term.partition(".")[2]) for term in (left, right) if term.partition(".")[0] in self.facts}
        known = kinds.pop() if len(kinds) == 1 else None
        values = [self._term(term, known) for term in (left, right)]
        if any(isinstance(value, str) for value in values) and (known is None or sign not in ("==", "!=")):
            self._refuse(f"{' '.join(words)!r} compares things that cannot be compared.")
        return bool(COMPARISONS[sign](*values))

    def _term(self, text: str, words: tuple[str, ...] | None) -> Any:
        """A run's fact; or else one of `words` or, if there are none, a number."""
        run, _, fact = text.partition(".")
        if run in self.facts:
            if not hasattr(self.facts[run], fact):
                self._refuse(f"{fact!r} is not one of the facts: {', '.join(vars(self.facts[run]))}.")
            return getattr(self.facts[run], fact)
        if words:
            return text if text in words else self._refuse(f"{text!r} is not one of {', '.join(words)}.")
        try:
            return float(text)
        except ValueError:
            self._refuse(f"{text!r} is not a number, or a fact of one of the runs {', '.join(self.facts)}.")

    def _refuse(self, why: str) -> NoReturn:
        raise InputError(f"In the experiment {self.title!r}: {why}")

    def right_answers(self) -> list[str]:
        return [answer for answer, condition in self.choices.items() if self.holds(condition)]

    def explain(self) -> str:
        return self.explanation.format(**self.facts)


def facts_of(source: Subject | Sample, run: Run) -> SimpleNamespace:
    """What conditions and explanations can refer to. docs/teaching.md lists these."""
    if not (isinstance(source, Sample) and isinstance(run, Fit)):
        return _facts_of_descent(run)
    test = run.test or run.data
    weights = run.end[run.objective.is_weight]
    return SimpleNamespace(
        status=run.status,
        diagnosis=check(run, lambda changed: source.train(changed)[0]).kind,
        start_loss=run.start_loss,
        loss=run.loss_on(run.data),
        held_out_loss=run.loss_on(test),
        score=score(run, run.data),
        held_out_score=score(run, test),
        steps=int(run.steps[-1]),
        weights=len(weights),
        largest_weight=float(np.abs(weights).max()),
    )


def _facts_of_descent(run: Run) -> SimpleNamespace:
    theory, gradient = run.objective.theory, run.objective.gradient(run.points[0])
    first_move = run.points[:2][-1] - run.points[0]
    return SimpleNamespace(
        status=run.status,
        diagnosis=run.judgement.cause,
        start_loss=run.start_loss,
        loss=run.loss,
        best_loss=theory.lowest_loss if theory else np.nan,
        accuracy=run.accuracy(run.data) if isinstance(run, Fit) and run.data.has_labels else np.nan,
        steps=int(run.steps[-1]),
        steps_to_arrive=np.inf if run.arrival is None else run.arrival,
        jitter=float(run.epoch_loss[len(run.epoch_loss) // 2 :].std()),
        **{f"gradient{axis}": slope for axis, slope in enumerate(gradient)},
        **{f"first_move{axis}": move for axis, move in enumerate(first_move)},
        **{f"last_move{axis}": move for axis, move in enumerate(run.end - run.points[-2:][0])},
        steepness=float(np.linalg.norm(gradient)),
        **{f"end{axis}": value for axis, value in enumerate(run.params)},
        stable_rate=stable_rate(run.objective),
        condition_number=theory.condition_number if theory else np.nan,
    )


@cache
def experiments() -> dict[int, Experiment]:
    """By the numbers that links know them by."""
    with (ASSETS / "experiments.toml").open("rb") as file:
        return dict(enumerate(Experiment(**fields) for fields in tomllib.load(file)["experiment"]))
