"""How a run ended, and why.

The batches are to blame if the same steps on all rows end lower, and the rate is if a smaller
one does.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdcore.analysis import evidence
from gdcore.analysis.scouting import Destination, scout
from gdcore.descent.record import Record

Status = Literal["converged", "descending", "stalled", "oscillating", "diverged"]
Cause = Literal[
    "converged", "separated", "endless", "diverged", "oscillating", "noise", "overshot", "plateau", "saddle", "local",
    "valley", "slow", "misled", "level",
]  # fmt: skip


@dataclass(frozen=True)
class Judgement:
    status: Status
    cause: Cause
    is_falling: bool = False  # it diverged downwards, with no end in sight
    good_enough: float | None = None  # with no theory: the loss that counts as converged in the valley that it found


@np.errstate(all="ignore")
def judge(record: Record) -> Judgement:
    theory = record.objective.theory
    if has_diverged(record):
        return Judgement("diverged", "misled" if evidence.is_misled(record) else "diverged")
    if evidence.is_misled(record):
        return Judgement("diverged" if record.loss > record.start_loss else "stalled", "misled")
    if theory is None:
        return _judge_by_scouting(record)
    if record.loss <= theory.good_enough and theory.optimum is not None:
        return Judgement("converged", "converged")
    if theory.optimum is None and (cause := _endless(record, theory.lowest_loss, theory.good_enough)):
        return Judgement("stalled" if evidence.has_stalled(record, theory.lowest_loss) else "descending", cause)
    return _why_not_there(record, theory.lowest_loss)


@np.errstate(all="ignore")
def judge_network(record: Record) -> Judgement:
    """From the loss over the last quarter of the run, as a network is too costly to scout or to run again unasked."""
    if record.blew_up:
        return Judgement("diverged", "diverged")
    late = record.losses[-max(2, len(record.losses) // 4) :]
    before, after = (float(np.median(half)) for half in np.array_split(late, 2))
    if after < 0.99 * before:
        return Judgement("descending", "slow")
    if np.ptp(late) > 0.1 * late.min() + 1e-12 * record.start_loss:
        return Judgement("oscillating", "oscillating")
    return Judgement("stalled", "level")


def has_diverged(record: Record) -> bool:
    """On a bowl, above the largest stable rate the loss grows without end, however slowly it begins."""
    theory, stability = record.objective.theory, record.epoch_optimizer[-1].stability
    if record.blew_up or not (theory and theory.is_bowl and stability):
        return record.blew_up
    is_too_fast = record.epoch_rate.min() > theory.stable_rate(stability) * (1 + 1e-12)
    return bool(
        is_too_fast and record.loss > theory.good_enough and (record.loss > record.start_loss or not record.is_noisy)
    )


def _endless(record: Record, lowest: float, good_enough: float) -> Cause | None:
    """With no bottom to reach, a run does well if it has done all that can be done."""
    if lowest < 1e-9:
        return "separated" if record.objective.separates(record.end) else None
    return "endless" if record.loss <= good_enough else None


def _judge_by_scouting(record: Record) -> Judgement:
    ahead = scout(record.objective, record.end)
    verdict = plain_verdict(record, ahead)
    if not verdict and record.objective.noise and ahead.kind == "minimum" and evidence.jitters(record, ahead.loss):
        return Judgement("oscillating", "noise")
    return verdict or _why_not_there(record, None if ahead.kind == "bottomless" else ahead.loss)


def plain_verdict(record: Record, ahead: Destination) -> Judgement | None:
    """What can be told from the ground ahead, without making the run again."""
    steepness = np.linalg.norm(record.objective.gradient(record.end))
    is_level = steepness <= 1e-2 * np.linalg.norm(record.gradients, axis=1).max()
    if ahead.kind == "minimum" and (good_enough := _close_enough(record, ahead, bool(is_level))) is not None:
        return Judgement("converged", "converged", good_enough=good_enough)
    if evidence.keeps_climbing(record):
        return Judgement("diverged", "diverged")
    if ahead.kind == "bottomless":
        return Judgement("diverged", "diverged", is_falling=True) if record.loss < record.losses[-2] else None
    if ahead.kind != "minimum" and is_level and record.loss - ahead.loss <= 1e-4 * (record.start_loss - ahead.loss):
        return Judgement("stalled", "saddle" if ahead.kind == "saddle" else "plateau")
    return None


def _close_enough(record: Record, bottom: Destination, is_level: bool) -> float | None:
    """The loss that counts as converged, if the run is at this bottom.

    A fit is there within 1% of its loss. A function may be shifted up or down at will, so there the place must be
    right: within 1% of the way that it came, and 0.1% of each parameter's size.
    """
    gap, size = record.loss - bottom.loss, np.maximum(1, np.abs(bottom.point))
    if record.objective.rows > 1:
        good_enough = bottom.loss + 0.01 * abs(bottom.loss) + 1e-12 * record.objective.untrained_loss
        return good_enough if record.loss <= good_enough else None
    allowed = np.minimum(1e-3 * size, 1e-2 * np.abs(record.points[0] - bottom.point).max()) + 1e-7 * size
    is_near = (np.abs(record.points - bottom.point) <= allowed).all(axis=1)
    if not (is_near[-1] and (is_level or is_near[0] or gap <= 1e-12 * (record.start_loss - bottom.loss))):
        return None
    return max(record.loss, float(record.objective.loss(record.points[is_near.argmax()])))


def _why_not_there(record: Record, lowest: float | None) -> Judgement:
    lowest = float(record.losses.min()) if lowest is None else lowest
    smooth = evidence.rerun(record) if record.is_noisy else record
    half_its_gap = evidence.gap(record, lowest) / 2
    is_lower_without_noise = evidence.gap(smooth, lowest) < half_its_gap
    if has_diverged(smooth) or (evidence.swings(smooth, lowest) and not is_lower_without_noise):
        return Judgement("oscillating", "oscillating")

    has_stalled = evidence.has_stalled(record, lowest)
    is_on_a_plateau = has_stalled and record.objective.is_saturated(record.end)
    if is_lower_without_noise and not evidence.is_held_back_by_noise(record):
        if is_on_a_plateau:  # one batch threw it there
            return Judgement("stalled", "overshot")
        return Judgement("oscillating", "noise" if evidence.is_near_the_bottom(record, lowest) else "oscillating")

    status: Status = "stalled" if has_stalled else "descending"
    if evidence.has_overshot(smooth) and evidence.does_better_gently(smooth, lowest, half_its_gap):
        return Judgement("oscillating", "oscillating") if evidence.zigzags(smooth) else Judgement(status, "overshot")
    if is_on_a_plateau:
        return Judgement(status, "plateau")
    if evidence.is_narrow(record):
        return Judgement(status, "valley")
    if has_stalled and evidence.is_in_another_valley(record):
        return Judgement(status, "local")
    return Judgement(status, "slow")
