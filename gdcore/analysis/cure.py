"""A change of settings that is seen to cure a run."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.wording import rounded
from gdcore.descent.objective import Objective
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit, Run


def stable_rate(objective: Objective) -> float:
    """The largest for plain steps on all rows: anywhere if there is a theory, and otherwise at the usual start."""
    if objective.theory:
        return objective.theory.stable_rate()
    return 2 / (float(np.abs(objective.curvatures(objective.start(seed=0))).max()) or 1)


def usual_rate(objective: Objective, settings: Settings, sgd_rate: float) -> float:
    """A rate that suits the settings' optimizer about as well as `sgd_rate` suits plain SGD."""
    optimizer, best = settings.chosen_optimizer(), objective.theory.optimum if objective.theory else None
    distance = 10 if best is None else float(np.abs(best - (settings.start or 0)).max()) or 1
    return rounded(optimizer.typical_rate * (distance if optimizer.rescales else sgd_rate), 1)


def find_cure(run: Run, runner: Callable[[Any], Run]) -> Run | None:
    """Try changes, the smallest first, and return the first run that is healthy."""
    for change in _changes(run) if isinstance(run, Fit) else _changes_without_rows(run):
        try:
            cured = runner(replace(run.settings, **change))
        except InputError:  # the change does not suit this data
            continue
        if _may_be_healthy(cured) and diagnose(cured).is_healthy:
            return cured
    return None


def _may_be_healthy(run: Run) -> bool:
    """Saves finding out what ails a cure that has failed."""
    theory = run.objective.theory
    return theory is None or run.loss <= theory.good_enough or run.objective.separates(run.end)


def _changes_without_rows(run: Run) -> Iterator[dict[str, Any]]:
    now, cause = run.settings, run.judgement.cause
    rate, longer = now.rate or 1, dict(epochs=max(1000, 3 * now.epochs))
    if cause == "saddle":
        yield dict(start=tuple((run.points[0] + 0.01).round(10).tolist()))
    if now.noise:
        yield dict(noise=0)
        yield dict(noise=rounded(now.noise / 1000))
    if cause == "valley":
        yield dict(optimizer="momentum", momentum=None)
    for factor in (3, 30, 1000) if cause in ("slow", "plateau", "valley") else (0.5, 0.1, 0.01, 1e-4):
        yield dict(rate=rounded(rate * factor), noise=0)
    yield longer | dict(noise=0)
    for adams_rate in (0.1, 0.01):
        yield longer | dict(optimizer="adam", rate=adams_rate, schedule="cosine", noise=0)


def _changes(run: Fit) -> Iterator[dict[str, Any]]:
    now, cause, rows = run.settings, run.judgement.cause, len(run.data)
    usual = usual_rate(run.objective, now, stable_rate(run.objective) / 10)
    rate, larger_batch = now.rate or usual, min(rows, 10 * now.batch_size)

    if cause in ("plateau", "saddle", "local"):
        yield dict(loss=None)
        yield dict(start=None)
    elif cause == "noise":
        yield dict(batch_size=larger_batch)
        yield dict(rate=rounded(rate / 10))
        yield dict(rate=rounded(rate / 10), batch_size=larger_batch)
    elif cause == "slow":
        yield dict(rate=max(usual, rounded(rate * 3)))
        yield dict(rate=max(usual, rate), epochs=max(100, now.epochs * 3))
    elif cause != "valley":
        yield dict(rate=min(usual, rounded(rate / 2)))
        yield dict(rate=rounded(rate / 10))
        yield dict(rate=rounded(min(usual, rate) / 10))
    if cause == "valley":
        yield dict(standardise=True, start=None, rate=0.1)
    else:
        yield dict(rate=usual, batch_size=rows, epochs=max(now.epochs, 200))
    for loss in (now.loss, None):
        yield vars(FitSettings.automatic(rows, now.model, loss=loss, seed=now.seed))
