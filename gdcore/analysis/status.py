"""How a run ended, and why.

Each cause is tried out: the batches are to blame if the same steps on all rows end lower, and the rate is if a smaller
one does.
"""

from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Literal

import numpy as np

from gdcore.analysis.scouting import Destination, scout
from gdcore.arrays import Array, slopes_by_nudging, spread
from gdcore.descent.batches import deal
from gdcore.descent.loop import descend
from gdcore.descent.record import Record

Status = Literal["converged", "descending", "stalled", "oscillating", "diverged"]
Cause = Literal[
    "converged", "separated", "endless", "diverged", "oscillating", "noise", "overshot", "plateau", "saddle", "local",
    "valley", "slow", "misled",
]  # fmt: skip

NARROW = 100  # the condition number from which a valley counts as narrow
MAX_CHECKED_PARAMETERS = 500
MAX_ROWS_SEEN = 20_000_000  # by a rerun, which takes large batches if it cannot afford all rows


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
        return Judgement("diverged", "misled" if _is_misled(record) else "diverged")
    if _is_misled(record):
        return Judgement("diverged" if record.loss > record.start_loss else "stalled", "misled")
    if theory is None:
        return _judge_by_scouting(record)
    if record.loss <= theory.good_enough and theory.optimum is not None:
        return Judgement("converged", "converged")
    if theory.optimum is None and (cause := _endless(record, theory.lowest_loss, theory.good_enough)):
        return Judgement("stalled" if _has_stalled(record, theory.lowest_loss) else "descending", cause)
    return _why_not_there(record, theory.lowest_loss)


def has_diverged(record: Record) -> bool:
    """On a bowl, above the largest stable rate the loss grows without end, however slowly it begins."""
    theory, stability = record.objective.theory, record.epoch_optimizer[-1].stability
    if record.blew_up or not (theory and theory.is_bowl and stability):
        return record.blew_up
    is_too_fast = record.epoch_rate.min() > theory.stable_rate(stability) * (1 + 1e-12)
    is_noisy = record.epoch_batches[-1] > 1
    return bool(is_too_fast and record.loss > theory.good_enough and (record.loss > record.start_loss or not is_noisy))


def _is_misled(record: Record) -> bool:
    """A learner's own rule may step up the gradient, and their own gradient may not be the loss's."""
    objective = record.objective
    moves = np.diff(record.points, axis=0)
    if len(moves) and record.loss > record.start_loss and (np.vecdot(moves, record.gradients) > 0).all():
        return True
    if objective.theory or len(record.end) > MAX_CHECKED_PARAMETERS:
        return False
    given, measured = objective.gradient(record.points[0]), slopes_by_nudging(objective.loss, record.points[0])
    finer = slopes_by_nudging(objective.loss, record.points[0], nudge=1e-6)
    doubt = 10 * np.linalg.norm(measured - finer) + 1e-8 * abs(record.start_loss) + 1e-5
    cosine = given @ measured / (np.linalg.norm(given) * np.linalg.norm(measured))
    if np.linalg.norm(given - measured) < doubt:
        return False
    at_end = slopes_by_nudging(objective.loss, record.end)  # a gradient that is only too long still gets there
    has_stopped_short = np.linalg.norm(objective.gradient(record.end)) < 1e-3 * np.linalg.norm(at_end) - doubt * 1e-3
    return bool(cosine < 0 or has_stopped_short)


def _endless(record: Record, lowest: float, good_enough: float) -> Cause | None:
    """With no bottom to reach, a run does well if it has done all that can be done."""
    if lowest < 1e-9:
        return "separated" if record.objective.separates(record.end) else None
    return "endless" if record.loss <= good_enough else None


def _judge_by_scouting(record: Record) -> Judgement:
    ahead = scout(record.objective, record.end)
    steepness = np.linalg.norm(record.objective.gradient(record.end))
    is_level = steepness <= 1e-2 * np.linalg.norm(record.gradients, axis=1).max()
    if ahead.kind == "minimum" and (good_enough := _close_enough(record, ahead, bool(is_level))) is not None:
        return Judgement("converged", "converged", good_enough=good_enough)
    if _keeps_climbing(record):
        return Judgement("diverged", "diverged")
    if ahead.kind == "bottomless":
        is_falling = record.loss < record.losses[-2]
        return Judgement("diverged", "diverged", is_falling=True) if is_falling else _why_not_there(record, None)
    if ahead.kind != "minimum" and is_level and record.loss - ahead.loss <= 1e-4 * (record.start_loss - ahead.loss):
        return Judgement("stalled", "saddle" if ahead.kind == "saddle" else "plateau")
    return _why_not_there(record, ahead.loss)


def _keeps_climbing(record: Record) -> bool:
    """It is above its start, and each of its last steps gained more height than the one before."""
    rises = np.diff(_recent(record))
    is_steady = record.epoch_batches[-1] == 1 and not record.epoch_optimizer[-1].rescales and len(rises) > 1
    return bool(is_steady and record.loss > record.start_loss and rises[0] > 0 and (np.diff(rises) > 0).all())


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
    smooth = _again(record) if record.epoch_batches[-1] > 1 else record
    if has_diverged(smooth) or (_swings(smooth, lowest) and _gap(smooth, lowest) > _gap(record, lowest) / 2):
        return Judgement("oscillating", "oscillating")

    has_stalled = _has_stalled(record, lowest)
    if _gap(smooth, lowest) < _gap(record, lowest) / 2 and not _is_held_back_by_noise(record):
        if has_stalled and record.objective.is_saturated(record.end):
            return Judgement("stalled", "overshot")
        return Judgement("oscillating", "noise" if _is_near(record, lowest) else "oscillating")

    status: Status = "stalled" if has_stalled else "descending"
    if _has_overshot(smooth) and any(
        _gap(_again(smooth, shrink), lowest) < _gap(record, lowest) / 2 for shrink in (2, 10, 100, 10_000)
    ):
        return Judgement("oscillating", "oscillating") if _zigzags(smooth) else Judgement(status, "overshot")
    if has_stalled and record.objective.is_saturated(record.end):
        return Judgement(status, "plateau")
    if _is_narrow(record):
        return Judgement(status, "valley")
    if has_stalled and _is_in_another_valley(record):
        return Judgement(status, "local")
    return Judgement(status, "slow")


def _again(record: Record, shrink: float = 1) -> Record:
    """The same steps from the same start, but on all rows, and at `shrink` times less than the rate."""
    objective, optimizer = record.objective, record.epoch_optimizer[0]
    is_first_phase = np.array([one is optimizer for one in record.epoch_optimizer])
    rates, lengths = record.epoch_rate[is_first_phase] / shrink, record.epoch_batches[is_first_phase]
    needed = int(np.ceil(lengths.sum() * objective.rows / MAX_ROWS_SEEN))
    count = min(needed, max(1, lengths[0] // 20))  # batches that the rows are dealt into
    batches = chain.from_iterable(deal(objective.rows, repeat(count), seed=0))
    epochs = ((rate, list(islice(batches, length))) for rate, length in zip(rates, lengths, strict=True))
    return descend(objective, optimizer, record.points[0], epochs)


def _recent(record: Record) -> Array:
    return record.losses[-max(4, len(record.epoch_loss) // 4) :]


def _gap(record: Record, lowest: float) -> float:
    """How far above the lowest loss it is left."""
    return np.inf if record.blew_up else max(record.loss - lowest, 0)


def _is_near(record: Record, lowest: float) -> bool:
    """Within twice the lowest loss, or most of the way down from both its start and an untrained model."""
    top = min(record.start_loss, record.objective.untrained_loss)
    return record.loss - lowest <= max(abs(lowest), (top - lowest) / 2)


def _is_held_back_by_noise(record: Record) -> bool:
    """Rules that rescale take shorter steps on noisy gradients. Such a run is still travelling, in a straight line."""
    if not record.epoch_optimizer[-1].rescales:
        return False
    late = record.points[3 * len(record.points) // 4 :]
    legs = np.diff(late[spread(len(late), 9)], axis=0)
    is_straight = np.linalg.norm(legs.sum(axis=0)) > 0.7 * np.linalg.norm(legs, axis=1).sum()
    return bool(is_straight and len(legs) > 3 and record.loss < record.objective.loss(late[0]))


def _swings(smooth: Record, lowest: float) -> bool:
    """With no noise, a late rise in the loss is the rate's doing, and so are steps that undo each other."""
    late = smooth.losses[len(smooth.epoch_loss) // 3 :]
    rise = (late - np.minimum.accumulate(late)).max()
    return bool(rise > _gap(smooth, lowest) / 4 + 1e-12 * abs(smooth.loss) or _zigzags(smooth))


def _zigzags(smooth: Record) -> bool:
    if len(smooth.points) < 3:
        return False
    before, last = np.diff(smooth.points[-3:], axis=0)
    return bool(np.linalg.norm(before + last) < 0.5 * np.linalg.norm(last))


def _has_overshot(smooth: Record) -> bool:
    """Whether some step went so far that it ended going uphill, or on quite level ground."""
    arriving = np.vstack([smooth.gradients[1:], smooth.objective.gradient(smooth.end)])
    moves = np.diff(smooth.points, axis=0)
    return bool((np.vecdot(moves, arriving) > 0.01 * np.vecdot(moves, smooth.gradients)).any())


def _has_stalled(record: Record, lowest: float) -> bool:
    """It has stopped gaining, and a step at a safe rate would gain next to nothing."""
    objective, gap = record.objective, _gap(record, lowest)
    gradient, theory = objective.gradient(record.end), objective.theory
    if theory:
        is_level = gradient @ gradient / theory.curvatures[0] <= 1e-4 * gap
    else:
        is_level = np.linalg.norm(gradient) <= 1e-3 * np.linalg.norm(record.gradients, axis=1).max()
    return bool(is_level and _recent(record)[0] - record.loss <= 1e-2 * gap)


def _local_curvatures(record: Record) -> Array:
    return np.linalg.eigvalsh(np.nan_to_num(record.objective.hessian(record.end)))


def _is_narrow(record: Record) -> bool:
    """The rate is near the most that is safe across the valley, which is far too little along it."""
    stability = record.epoch_optimizer[-1].stability
    if not stability or len(record.end) > 500:
        return False
    along, across = _local_curvatures(record)[[0, -1]]
    return bool(across > NARROW * abs(along) and record.epoch_rate[-1] * across > stability / 20)


def _is_in_another_valley(record: Record) -> bool:
    theory = record.objective.theory
    if theory is None or theory.is_convex:
        return False
    ahead = scout(record.objective, record.end)
    return ahead.kind == "minimum" and record.loss <= 1.01 * ahead.loss
