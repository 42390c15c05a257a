"""What can be seen in a record, or by making its run again. `status.py` weighs it."""

from itertools import chain, islice, repeat

import numpy as np

from gdcore.analysis.scouting import scout
from gdcore.arrays import Array, slopes_by_nudging, spread
from gdcore.descent.batches import deal
from gdcore.descent.loop import descend
from gdcore.descent.optimizers import SGD
from gdcore.descent.record import Record

NARROW = 100  # the condition number from which a valley counts as narrow
MAX_CHECKED_PARAMETERS = 500
MAX_ROWS_SEEN = 20_000_000  # by a rerun, which takes large batches if it cannot afford all rows


def is_misled(record: Record) -> bool:
    """A learner's own rule may step up the gradient, and their own gradient may not be the loss's."""
    objective = record.objective
    moves = np.diff(record.points, axis=0)
    if len(moves) and record.loss > record.start_loss and (np.vecdot(moves, record.gradients) > 0).all():
        return True
    if objective.theory or objective.noise or len(record.end) > MAX_CHECKED_PARAMETERS:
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


def keeps_climbing(record: Record) -> bool:
    """It is above its start, and each of its last steps gained more height than the one before."""
    rises = np.diff(_recent(record))
    is_steady = not record.is_noisy and not record.epoch_optimizer[-1].rescales and len(rises) > 1
    return bool(is_steady and record.loss > record.start_loss and rises[0] > 0 and (np.diff(rises) > 0).all())


def rerun(record: Record, shrink: float = 1) -> Record:
    """The same steps from the same start, but on all rows, and at `shrink` times less than the rate."""
    objective, optimizer = record.objective, record.epoch_optimizer[0]
    is_first_phase = np.array([one is optimizer for one in record.epoch_optimizer])
    rates, lengths = record.epoch_rate[is_first_phase] / shrink, record.epoch_batches[is_first_phase]
    needed = int(np.ceil(lengths.sum() * objective.rows / MAX_ROWS_SEEN))
    count = min(needed, max(1, lengths[0] // 20))  # batches that the rows are dealt into
    batches = chain.from_iterable(deal(objective.rows, repeat(count), seed=0))
    epochs = ((rate, list(islice(batches, length))) for rate, length in zip(rates, lengths, strict=True))
    return descend(objective, optimizer, record.points[0], epochs)


def does_better_gently(smooth: Record, lowest: float, wanted_gap: float) -> bool:
    """Whether some smaller rate ends within that gap. In a bowl, once a smaller one does worse, all below it do."""
    theory, before = smooth.objective.theory, gap(smooth, lowest)
    if theory and theory.is_bowl and smooth.epoch_optimizer[0] is SGD and not smooth.is_noisy:
        gradient = smooth.objective.gradient(smooth.end)
        if before - gradient @ gradient * smooth.epoch_rate.max() / 2 >= wanted_gap:
            return False  # that much lies in directions where no step overshot, so shorter ones leave more of it
    for shrink in (2, 10, 100, 10_000):
        after = gap(rerun(smooth, shrink), lowest)
        if after < wanted_gap or (theory and theory.is_bowl and after > before):
            break
        before = after
    return after < wanted_gap


def _recent(record: Record) -> Array:
    return record.losses[-max(4, len(record.epoch_loss) // 4) :]


def gap(record: Record, lowest: float) -> float:
    """How far above the lowest loss it is left."""
    return np.inf if record.blew_up else max(record.loss - lowest, 0)


def is_near_the_bottom(record: Record, lowest: float) -> bool:
    """Within twice the lowest loss, or most of the way down from both its start and an untrained model."""
    top = min(record.start_loss, record.objective.untrained_loss)
    return record.loss - lowest <= max(abs(lowest), (top - lowest) / 2)


def is_held_back_by_noise(record: Record) -> bool:
    """Rules that rescale take shorter steps on noisy gradients. Such a run is still travelling, in a straight line."""
    if not record.epoch_optimizer[-1].rescales:
        return False
    late = record.points[3 * len(record.points) // 4 :]
    legs = np.diff(late[spread(len(late), 9)], axis=0)
    is_straight = np.linalg.norm(legs.sum(axis=0)) > 0.7 * np.linalg.norm(legs, axis=1).sum()
    return bool(is_straight and len(legs) > 3 and record.loss < record.objective.loss(late[0]))


def jitters(record: Record, lowest: float) -> bool:
    """Its loss goes up about as often as down, and one step without noise would lower it."""
    rises = np.diff(_recent(record)) > 0
    calm = record.end - record.epoch_rate[-1] * record.objective.gradient(record.end)
    return bool(
        0.3 < rises.mean() < 0.7 and record.objective.loss(calm) < record.loss and is_near_the_bottom(record, lowest)
    )


def swings(smooth: Record, lowest: float) -> bool:
    """With no noise, a late rise in the loss is the rate's doing, and so are steps that undo each other."""
    late = smooth.losses[len(smooth.epoch_loss) // 3 :]
    rise = (late - np.minimum.accumulate(late)).max()
    return bool(rise > gap(smooth, lowest) / 4 + 1e-12 * abs(smooth.loss) or zigzags(smooth))


def zigzags(smooth: Record) -> bool:
    if len(smooth.points) < 3:
        return False
    before, last = np.diff(smooth.points[-3:], axis=0)
    return bool(np.linalg.norm(before + last) < 0.5 * np.linalg.norm(last))


def has_overshot(smooth: Record) -> bool:
    """Whether some step went so far that it ended going uphill, or on quite level ground."""
    arriving = np.vstack([smooth.gradients[1:], smooth.objective.gradient(smooth.end)])
    moves = np.diff(smooth.points, axis=0)
    return bool((np.vecdot(moves, arriving) > 0.01 * np.vecdot(moves, smooth.gradients)).any())


def has_stalled(record: Record, lowest: float) -> bool:
    """It has stopped gaining, and a step at a safe rate would gain next to nothing."""
    objective, left = record.objective, gap(record, lowest)
    gradient, theory = objective.gradient(record.end), objective.theory
    if theory:
        is_level = gradient @ gradient / theory.curvatures[0] <= 1e-4 * left
    else:
        is_level = np.linalg.norm(gradient) <= 1e-3 * np.linalg.norm(record.gradients, axis=1).max()
    return bool(is_level and _recent(record)[0] - record.loss <= 1e-2 * left)


def is_narrow(record: Record) -> bool:
    """The rate is near the most that is safe across the valley, which is far too little along it."""
    stability = record.epoch_optimizer[-1].stability
    if not stability or len(record.end) > MAX_CHECKED_PARAMETERS:
        return False
    along, across = record.objective.curvatures(record.end)[[0, -1]]
    return bool(across > NARROW * abs(along) and record.epoch_rate[-1] * across > stability / 20)


def is_in_another_valley(record: Record) -> bool:
    theory = record.objective.theory
    if theory is None or theory.is_convex:
        return False
    ahead = scout(record.objective, record.end)
    return ahead.kind == "minimum" and record.loss <= 1.01 * ahead.loss
