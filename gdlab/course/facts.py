"""What conditions and explanations can say of a run, and the conditions themselves. docs/teaching.md lists both."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, get_args

import numpy as np

from gdcore.analysis.checkup import Ailment, check, score
from gdcore.analysis.cure import stable_rate
from gdcore.analysis.status import Cause, Status
from gdcore.analysis.wording import number
from gdcore.errors import InputError
from gdcore.run import Fit, Run
from gdlab.course.links import Linked
from gdlab.samples import Sample

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
WORDS = {"status": get_args(Status), "diagnosis": get_args(Cause) + get_args(Ailment)}  # facts that are not numbers
type Recipes = dict[str, Callable[[], Any]]


class Facts:
    """Each is an attribute, worked out when it is first asked for."""

    def __init__(self, linked: Linked) -> None:
        source, run = linked.source, linked.run
        self.recipes: Recipes = {"status": lambda: run.status, "start_loss": lambda: run.start_loss}
        self.recipes["steps"] = lambda: int(run.steps[-1])
        self.recipes |= (
            _of_network(run, source) if isinstance(source, Sample) and isinstance(run, Fit) else _of_descent(run)
        )

    def __getattr__(self, name: str) -> Any:
        if name not in self.recipes:
            raise InputError(f"{name!r} is not one of the facts: {', '.join(self.recipes)}.")
        setattr(self, name, value := self.recipes[name]())
        return value


def _of_network(run: Fit, sample: Sample) -> Recipes:
    test, weights = run.test or run.data, run.end[run.objective.is_weight]
    return {
        "diagnosis": lambda: check(run, sample.train).kind,
        "loss": lambda: run.loss_on(run.data),
        "held_out_loss": lambda: run.loss_on(test),
        "score": lambda: score(run, run.data),
        "held_out_score": lambda: score(run, test),
        "weights": lambda: len(weights),
        "largest_weight": lambda: float(np.abs(weights).max()),
    }


def _of_descent(run: Run) -> Recipes:
    theory, points, gradient = run.objective.theory, run.points, run.objective.gradient(run.points[0])
    recipes: Recipes = {
        "diagnosis": lambda: run.judgement.cause,
        "loss": lambda: run.loss,
        "best_loss": lambda: theory.lowest_loss if theory else np.nan,
        "accuracy": lambda: run.accuracy(run.data) if isinstance(run, Fit) and run.data.has_labels else np.nan,
        "steps_to_arrive": lambda: np.inf if run.arrival is None else run.arrival,
        "jitter": lambda: float(run.epoch_loss[len(run.epoch_loss) // 2 :].std()),
        "steepness": lambda: float(np.linalg.norm(gradient)),
        "rate": lambda: float(run.epoch_rate[0]),
        "stable_rate": lambda: stable_rate(run.objective),
        "share_of_stable_rate": lambda: (
            float(run.epoch_rate[0]) / stable_rate(run.objective) * 2 / (run.epoch_optimizer[0].stability or np.nan)
        ),
        "condition_number": lambda: theory.condition_number if theory else np.nan,
    }
    vectors = {"gradient": gradient, "first_move": points[:2][-1] - points[0], "last_move": run.end - points[-2:][0]}
    for name, vector in (vectors | {"end": run.path[-1]}).items():
        recipes |= {f"{name}{axis}": value.item for axis, value in enumerate(vector)}
    return recipes


def failures(condition: str, runs: Mapping[str, Facts]) -> list[str]:
    """A condition is comparisons joined by "and", such as: a.loss < b.loss and b.status == diverged."""
    return [reason for part in condition.split(" and ") if (reason := _failure(part.split(), runs))]


def named_in(condition: str, runs: Mapping[str, Facts]) -> dict[str, str]:
    """The facts that it names, as text."""
    terms = (word.partition(".") for word in condition.split())
    return {fact: _as_text(getattr(runs[run], fact)) for run, _, fact in terms if run in runs}


def _failure(words: list[str], runs: Mapping[str, Facts]) -> str:
    if len(words) != 3 or words[1] not in COMPARISONS:
        raise InputError(
            f"{' '.join(words)!r} must be two terms with one of {' '.join(COMPARISONS)} between them, and spaces."
        )
    left, sign, right = words
    kinds = {WORDS.get(term.partition(".")[2]) for term in (left, right) if term.partition(".")[0] in runs}
    known = kinds.pop() if len(kinds) == 1 else None
    values = [_term(term, known, runs) for term in (left, right)]
    if any(isinstance(value, str) for value in values) and (known is None or sign not in ("==", "!=")):
        raise InputError(f"{' '.join(words)!r} compares things that cannot be compared.")
    if COMPARISONS[sign](*values):
        return ""
    must = {"==": "be", "!=": "not be"}.get(sign, f"be {sign}")
    return f"{left.removeprefix('a.')} is {_as_text(values[0])}, and must {must} {_as_text(values[1])}"


def _term(text: str, words: tuple[str, ...] | None, runs: Mapping[str, Facts]) -> Any:
    """A run's fact; or else one of `words` or, if there are none, a number."""
    run, _, fact = text.partition(".")
    if run in runs:
        return getattr(runs[run], fact)
    if words and text not in words:
        raise InputError(f"{text!r} is not one of {', '.join(words)}.")
    try:
        return text if words else float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number, or a fact of one of the runs {', '.join(runs)}.") from None


def _as_text(value: Any) -> str:
    """With a minus that a spreadsheet knows."""
    return value if isinstance(value, str) else "never" if value == np.inf else number(value).replace("−", "-")
