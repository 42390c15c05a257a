"""What happened to a run and why, and a change of settings that is seen to cure it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gdcore.errors import InputError
from gdcore.optimizers import OPTIMIZERS
from gdcore.problem import Problem
from gdcore.run import Run
from gdcore.settings import Settings
from gdcore.study.wording import number, rounded

NARROW = 100  # the condition number from which a valley counts as narrow


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    sentence: str

    @property
    def is_healthy(self) -> bool:
        return self.kind in ("converged", "separated", "endless")


def usual_rate(problem: Problem, optimizer_name: str, start: tuple[float, ...] | None, sgd_rate: float) -> float:
    """A rate that suits an optimizer about as well as `sgd_rate` suits plain SGD."""
    optimizer, best = OPTIMIZERS[optimizer_name], problem.optimum.params
    distance = 10 if best is None else float(np.abs(best - (start or 0)).max()) or 1
    return rounded(optimizer.typical_rate * (sgd_rate if optimizer.stability else distance), 1)


def diagnose(run: Run) -> Diagnosis:
    problem, status, rate = run.problem, run.status, run.settings.rate
    limit = problem.stable_rate_for(run.settings.optimizer)
    best, mini_batches = problem.optimum, run.history.epoch_batches[-1] > 1
    if status == "converged":
        return Diagnosis(
            status, "Converged: the ball reached the bottom, with a loss within 1% of the lowest possible."
        )
    if status == "diverged":
        why = "the learning rate is too large"
        if limit and rate and problem.cost.quadratic:
            why = f"the largest stable rate with all rows in a batch is {limit:.5g}, and " + (
                f"{rate:g} is above it" if rate > limit else "small batches need less than that"
            )
        return Diagnosis(
            status, f"Diverged: the steps overshoot by more and more and the loss will grow without end, because {why}."
        )
    if best.params is None and best.loss < 1e-9 and run.accuracy(run.data) == 1:
        return Diagnosis(
            "separated",
            f"Every {run.data.row_name} is on the right side of the curve: "
            "the classes separate perfectly, so more steps only make it steeper and surer (the best w is infinite).",
        )
    if best.params is None and (run.loss <= problem.good_enough or (rate is None and best.loss < 1e-9)):
        return Diagnosis("endless", "There is no bottom: the best curve is a sheer step, so the best w is infinite.")
    if status == "oscillating":
        if mini_batches and not (limit and rate and rate > limit * 0.9 and problem.cost.quadratic) and _is_near(run):
            return Diagnosis(
                "noise",
                f"At the noise floor: each batch of {run.settings.batch_size} pulls its own way, so at this rate the "
                "ball jitters around the bottom and cannot settle.",
            )
        return Diagnosis(status, "Oscillating: the steps are so long that the ball keeps crossing the valley.")
    if status == "stalled" and _is_saturated(run):
        return Diagnosis(
            "plateau",
            "Stalled on a plateau: the curve is flat where the data lies, so the gradient is almost zero although "
            "the loss is high.",
        )
    if problem.condition_number > NARROW and limit and rate and rate > limit / 20:
        return Diagnosis(
            "valley",
            f"Crawling along a narrow valley: it is {number(problem.condition_number, 2)} times more curved across "
            "than along, so a rate that is safe across it barely moves along it.",
        )
    return Diagnosis("slow", "Too slow: the ball was still on its way down when the epochs ran out.")


def find_cure(run: Run, runner: Callable[[Settings], Run]) -> Run | None:
    """Try changes, the smallest first, and return the first run that is healthy."""
    for change in _changes(run):
        try:
            cured = runner(replace(run.settings, **change))
        except InputError:  # the change does not suit this data
            continue
        if diagnose(cured).is_healthy:
            return cured
    return None


def _changes(run: Run) -> Iterator[dict[str, Any]]:
    now, kind, rows = run.settings, diagnose(run).kind, len(run.data)
    safe = run.problem.largest_stable_rate() / 10
    usual = usual_rate(run.problem, now.optimizer, now.start, safe)
    rate = now.rate or usual

    if kind == "plateau":
        yield dict(loss=None)
        yield dict(start=None)
    elif kind == "noise":
        yield dict(batch_size=min(rows, 10 * now.batch_size))
        yield dict(rate=rounded(rate / 10))
        yield dict(rate=rounded(rate / 10), batch_size=min(rows, 10 * now.batch_size))
    elif kind == "slow":
        yield dict(rate=max(usual, rounded(rate * 3)))
        yield dict(rate=max(usual, rate), epochs=max(100, now.epochs * 3))
    elif kind != "valley":
        yield dict(rate=min(usual, rounded(rate / 2)))
        yield dict(rate=rounded(min(usual, rate) / 10))
    if kind != "valley":
        yield dict(rate=usual, batch_size=rows, epochs=max(now.epochs, 200))
    for loss in (now.loss, None):
        yield asdict(Settings.automatic(rows, now.model, loss=loss, seed=now.seed))


def _is_near(run: Run) -> bool:
    """Close to the bottom, compared with predicting the mean of y for every row."""
    return run.loss < run.problem.optimum.loss + 2 * float(run.data.y.var())


def _is_saturated(run: Run) -> bool:
    """Most of the loss comes from rows where the curve no longer responds to the parameters."""
    cost, z = run.problem.cost, run.problem.design @ run.history.path[-1]
    losses, flat = cost.value(z, run.problem.y), cost.curvature(z) < 0.01 * cost.curvature(np.zeros(1))
    return bool(not cost.convex and losses[flat].sum() > 0.5 * losses.sum())
