"""What ails a network, and a cure. It has no known optimum, so a cause is named when changing it is seen to help."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from gdcore.analysis.wording import number, rounded
from gdcore.arrays import Array
from gdcore.data.dataset import Dataset
from gdcore.errors import InputError
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit

Ailment = Literal[
    "learned", "limit", "diverged", "overfitting", "zeros", "linear", "dead", "rate", "inputs", "penalty",
    "vanishing", "local", "slow", "underfitting", "several",
]  # fmt: skip
type Change = dict[str, Any]
type Trainer = Callable[[FitSettings], Fit]

GOOD_SCORE = 0.95
ROOMY = (8, 8)  # hidden layers that can learn most patterns
MANY_VALLEYS = " A network has many valleys, so other weights may do better yet."
UNTESTED = " No {row}s are held out, so it may only have memorised these."
SENTENCES: dict[Ailment, str] = {
    "learned": "By the end it has learned the pattern: {scores}.{untested}{valleys}",
    "limit": "Perhaps as good as this data allows: at the end {scores}. A fresh network of 8 and 8 neurons did "
    "not do clearly better, so the rest may be noise, or the {row}s too few to show it.",
    "diverged": "Diverged: the learning rate is too large, so the steps overshot and the loss blew up.",
    "overfitting": "Overfitting: it has learned the quirks of the training {row}s. Their loss is {training}, but that "
    "of the held-out {row}s is {held_out}.",
    "zeros": "It started with all zeros: the neurons of a layer get the same gradient, so they stay copies of each "
    "other, and {scores}.",
    "linear": "No activation: sums of sums are still one sum, so the hidden layers add nothing, and {scores}.",
    "dead": "Dead ReLUs: {dead} hidden neurons give 0 for every training {row}, so no gradient reaches them, and "
    "{scores}.",
    "rate": "The learning rate is too large: {scores}, and the same run at a smaller rate does much better.",
    "penalty": "Underfitting, from too strong a penalty: {scores}, and a weaker one fits much better.",
    "vanishing": "Vanishing gradients: each sigmoid passes back at most a quarter of a slope, and {scores}. With tanh "
    "it does much better.",
    "local": "Stuck in a local minimum, or on level ground: {scores}, and the same network does much better from "
    "another random start.",
    "inputs": "It lacks an input that it needs: {scores}, and with all of them on it does much better.",
    "slow": "Too slow: {scores}, and more or longer steps do much better.",
    "underfitting": "Underfitting: {scores}. A larger network does much better, where more steps do not.",
    "several": "It could do better: {scores}. None of the single changes tried was enough, but a fresh network of 8 "
    "and 8 neurons does clearly better.",
}


@dataclass(frozen=True)
class Checkup:
    kind: Ailment
    sentence: str
    changes: list[Change]  # that may cure it

    @property
    def is_healthy(self) -> bool:
        return self.kind in ("learned", "limit")


def score(run: Fit, data: Dataset) -> float:
    """The accuracy for classes, and otherwise R²."""
    return run.accuracy(data) if run.objective.model.classes else run.r_squared(data) or 0


def dead_neurons(run: Fit) -> list[int]:
    """In each hidden layer, the ReLUs that end up silent on every training row."""
    network = run.objective.model.network
    if network is None or run.settings.activation != "relu":
        return [0] * len(run.settings.hidden or ())
    _, *layers = network.outputs(network.forward(run.end, run.objective.inputs)[1])
    return [int((~values.any(axis=0)).sum()) for values in layers]


@np.errstate(all="ignore")
def check(run: Fit, train: Trainer) -> Checkup:
    kind, changes = _ailment(run, train)
    hidden, row = run.settings.hidden or (), run.data.row_name.removeprefix("training ")
    facts = {"row": row, "scores": _scores(run, row), "valleys": MANY_VALLEYS * bool(hidden)}
    facts["untested"] = UNTESTED.format(row=row) * (run.test is None)
    if kind == "dead":
        facts["dead"] = f"{sum(dead_neurons(run))} of the {sum(hidden)}"
    if kind == "overfitting" and run.test:
        facts |= {"training": number(run.loss_on(run.data), 3), "held_out": number(run.loss_on(run.test), 3)}
    return Checkup(kind, SENTENCES[kind].format(**facts), changes)


@np.errstate(all="ignore")
def find_cure(run: Fit, checkup: Checkup, train: Trainer) -> Fit | None:
    """The first change that learns the pattern or, failing that, the one that does best, if it is clearly better."""
    tried = []
    for change in checkup.changes + [_afresh(run)] * (checkup.kind != "overfitting"):
        cured = train(replace(run.settings, **change))
        if _has_learned(cured) and not _overfits(cured):
            return cured
        tried.append(cured)
    best = min(tried, key=_fair_loss)
    return best if _fair_loss(best) < 0.8 * min(_fair_loss(run), _guessing_loss(run)) else None


def _ailment(run: Fit, train: Trainer) -> tuple[Ailment, list[Change]]:
    now = run.settings
    if run.blew_up:
        return "diverged", _smaller_rates(now)
    if _overfits(run):
        simpler = [dict(degree=degree, without=()) for degree in (3, 1) if degree < now.degree]
        epochs = int(run.held_out_loss.argmin()) + 1
        return "overfitting", [*(dict(l2=l2) for l2 in (1e-3, 1e-2, 0.1) if l2 > now.l2), *simpler, dict(epochs=epochs)]
    if _has_learned(run):
        return "learned", []
    if now.hidden and not now.draw:
        return "zeros", [dict(draw=1)]

    reference = train(replace(now, **_afresh(run)))
    here, there = run.loss_on(run.data), reference.loss_on(run.data)
    if not there < 0.8 * here or (here < 0.8 * _guessing_loss(run) and not _predicts_better(reference, run)):
        return "limit", []
    if now.hidden and now.activation == "none":
        return "linear", [dict(activation="tanh")]
    enough = there + 0.4 * (here - there)  # most of the way to what can be had
    for kind, change in _suspects(run):
        if train(replace(now, **change)).loss_on(run.data) < enough:
            return kind, [change]
    return "several", []


def _predicts_better(reference: Fit, run: Fit) -> bool:
    """On unseen rows, so that memorising does not count. With none held out, both are made again, on several splits."""
    if run.test:
        return bool(reference.held_out_loss.min() < 0.8 * run.loss_on(run.test))
    try:
        splits = [run.data.split(0.3, seed) for seed in range(min(6, 1 + 150 // len(run.data)))]
        theirs = [_held_out_losses(reference.settings, *split) for split in splits]
        ours = sum(_held_out_losses(run.settings, *split)[-1] for split in splits)
    except InputError:  # the rest are too few to fit
        return False
    return bool(min(map(sum, zip(*theirs, strict=False))) < 0.8 * ours)


def _held_out_losses(settings: FitSettings, data: Dataset, test: Dataset) -> Array:
    run = Fit.trained(data, settings, test=test)
    return np.array([np.inf]) if run.blew_up else run.held_out_loss


def _suspects(run: Fit) -> Iterator[tuple[Ailment, Change]]:
    now, hidden = run.settings, run.settings.hidden or ()
    rate, usual = now.rate or 0, now.network_rate
    if any(2 * dead >= size for dead, size in zip(dead_neurons(run), hidden, strict=True)):
        yield "dead", dict(rate=usual) if rate > usual else dict(activation="tanh")
        yield "dead", dict(activation="tanh", rate=min(rate, usual))
    if rate >= usual:
        yield "rate", _smaller_rates(now)[0]
    if now.without:
        yield "inputs", dict(without=())
    if now.l1 or now.l2:
        yield "penalty", dict(l1=0, l2=0)
    if now.activation == "sigmoid" and len(hidden) > 1:
        yield "vanishing", dict(activation="tanh")
    if rate < usual:
        yield "slow", dict(rate=usual)
    is_level = run.loss > 0.9 * np.median(run.losses[len(run.losses) // 2 :])
    if hidden and is_level and len(run.epoch_loss) >= 20:
        yield from (("local", dict(draw=now.draw + k)) for k in (1, 2, 3))
    longer = max(3 * now.epochs, _afresh(run)["epochs"])
    yield "slow", dict(rate=max(rate, usual), epochs=longer)
    if hidden != ROOMY and sum(hidden) < 24:
        yield "underfitting", dict(hidden=(8,), draw=1) if sum(hidden) < 4 else dict(hidden=ROOMY)
        yield "underfitting", dict(hidden=ROOMY, draw=1, epochs=longer)


def _smaller_rates(now: FitSettings) -> list[Change]:
    gentler = min(now.network_rate, rounded((now.rate or 0) / 3, 1))
    return [dict(rate=gentler), dict(rate=rounded(gentler / 10, 1))]


def _afresh(run: Fit) -> Change:
    """A roomy network, with the usual settings."""
    usual = FitSettings.for_network(len(run.data), run.settings.model, hidden=ROOMY, seed=run.settings.seed)
    return vars(usual) | dict(epochs=min(usual.epochs, 200))


def _guessing_loss(run: Fit) -> float:
    """That of always giving the average answer."""
    if not run.objective.model.classes:
        return float(run.data.y.var())
    shares = np.unique(run.data.y, return_counts=True)[1] / len(run.data)
    return float(-shares @ np.log(shares))


def _has_learned(run: Fit) -> bool:
    scores_well = score(run, run.data) >= GOOD_SCORE and score(run, run.test or run.data) >= GOOD_SCORE - 0.05
    return scores_well and run.loss_on(run.data) < _guessing_loss(run) / 2


def _overfits(run: Fit) -> bool:
    if run.test is None or score(run, run.test) >= GOOD_SCORE:
        return False
    training, held_out, guessing = run.loss_on(run.data), run.loss_on(run.test), _guessing_loss(run)
    return training < guessing and held_out > max(2 * training, training + 0.15 * guessing)


def _fair_loss(run: Fit) -> float:
    return float(np.nan_to_num(run.loss_on(run.test or run.data), nan=np.inf))


def _scores(run: Fit, row: str) -> str:
    parts = {"training": run.data} | ({"held-out": run.test} if run.test else {})
    if run.objective.model.classes:
        return (
            " and ".join(f"{score(run, data):.1%} of the {name}" for name, data in parts.items()) + f" {row}s are right"
        )
    return (
        "R² is "
        + " and ".join(f"{number(score(run, data), 3)} on the {name}" for name, data in parts.items())
        + f" {row}s"
    )
