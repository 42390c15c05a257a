"""One word for how a run ended."""

from typing import Literal

import numpy as np

from gdcore.history import History
from gdcore.problem import Problem
from gdcore.settings import Settings

Status = Literal["converged", "descending", "stalled", "oscillating", "diverged"]


def judge(problem: Problem, settings: Settings, history: History) -> Status:
    if history.blew_up:
        return "diverged"
    loss, best = float(history.epoch_loss[-1]), problem.optimum
    if best.params is not None and loss <= problem.good_enough:
        return "converged"
    if _is_bound_to_blow_up(problem, settings, history):
        return "diverged"

    recent = history.losses[-max(4, len(history.epoch_loss) // 4) :]
    progress, travel, gap = recent[0] - loss, np.abs(np.diff(recent)).sum(), loss - best.loss
    wobbles = (progress < travel / 2 and recent.std() > (recent.mean() - best.loss) / 4) or _overshoots(history, gap)
    separated = best.params is None and loss < 0.2 / len(problem.y)  # no row is on the wrong side
    if wobbles and not separated:
        return "oscillating"

    gradient = problem.gradient(history.path[-1])
    best_gain = gradient @ gradient / problem.curvatures[0]  # what a step at a safe rate could win
    return "stalled" if progress <= 1e-2 * gap and best_gain <= 1e-4 * gap else "descending"


def _is_bound_to_blow_up(problem: Problem, settings: Settings, history: History) -> bool:
    """Above the largest stable rate the loss grows without end, however slowly it begins."""
    limit = problem.stable_rate_for(settings.optimizer)
    if not (problem.cost.quadratic and limit and settings.rate):
        return False
    too_fast = settings.rate > limit * (1 + 1e-12)
    return bool(too_fast and (history.epoch_batches[-1] == 1 or history.epoch_loss[-1] > history.start_loss))


def _overshoots(history: History, gap: float) -> bool:
    """Full batches have no noise, so a late rise in the loss, or steps that undo each other, are the rate's doing."""
    if history.epoch_batches[-1] > 1 or len(history.path) < 3:
        return False
    before, last = np.diff(history.path[-3:], axis=0)
    rise = np.diff(history.losses[len(history.epoch_loss) // 3 :]).max()
    return bool(rise > max(gap, 0) / 4 or np.linalg.norm(before + last) < 0.5 * np.linalg.norm(last))
