"""One run's trace as arrays, cut where the run blew up."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.problem import Problem
from gdcore.trace import Trace


@dataclass(frozen=True, eq=False)
class History:
    path: Array  # the start, then the parameters after each kept step
    steps: Indices  # the step numbers of `path`
    start_loss: float
    epoch_loss: Array  # this and the next three have one entry an epoch
    epoch_end: Indices  # steps taken when it ended
    epoch_rate: Array
    epoch_batches: Indices
    blew_up: bool
    trace: Trace  # for the gradients and the optimizer's memory


@np.errstate(all="ignore")
def histories(problem: Problem, trace: Trace) -> list[History]:
    """One history for each run in the trace."""
    points = [trace.start, *(step[0] for step in trace.steps)]
    steps = np.arange(len(points)) * trace.stride
    if steps[-1] < trace.step_count:
        points, steps = [*points, trace.params], np.append(steps, trace.step_count)
    paths = np.concatenate(points).reshape(len(points), len(trace.start), -1)
    ends, rates, counts, losses = (np.array(column) for column in zip(*trace.epochs, strict=True))
    rates, losses = rates.reshape(len(ends), -1), losses.reshape(len(ends), -1)
    start_loss = float(problem.loss(paths[0, :, 0]))

    def history(run: int) -> History:
        path, loss = paths[:, :, run], losses[:, run]
        blown = np.flatnonzero(~(loss <= trace.loss_limit))
        if not len(blown):
            return History(path, steps, start_loss, loss, ends, rates[:, run], counts, False, trace)
        epoch = blown[0]
        first, last = np.searchsorted(steps, [ends[epoch] - counts[epoch], ends[epoch]]).tolist()
        last = bisect_left(range(last), True, first, key=lambda k: not problem.loss(path[k]) <= trace.loss_limit)
        while last and not problem.loss(path[last]) < 1e300:  # keep only what can still be drawn
            last -= 1
        return History(
            path[: last + 1],
            steps[: last + 1],
            start_loss,
            np.append(loss[:epoch], problem.loss(path[last])),
            np.append(ends[:epoch], steps[last]),
            rates[: epoch + 1, run],
            counts[: epoch + 1],
            True,
            trace,
        )

    return [history(run) for run in range(paths.shape[2])]
