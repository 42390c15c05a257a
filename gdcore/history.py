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
    gradients: Array  # of the step that led to each point after the start
    memories: Array  # the optimizer's memory after that step: steps x names x parameters
    start_loss: float
    epoch_loss: Array  # this and the next three have one entry an epoch
    epoch_end: Indices  # steps taken when it ended
    epoch_rate: Array
    epoch_batches: Indices
    blew_up: bool


@np.errstate(all="ignore")
def histories(problem: Problem, trace: Trace) -> list[History]:
    """One history for each run in the trace."""
    kept, steps = trace.steps, np.arange(len(trace.steps) + 1) * trace.stride
    if steps[-1] < trace.step_count:
        kept, steps = [*kept, trace.latest], np.append(steps, trace.step_count)
    points, gradients, memories = zip(*kept, strict=True)
    shape = (len(trace.start), trace.start.size // len(trace.start))  # parameters x runs
    paths = np.concatenate([trace.start, *points]).reshape(-1, *shape)
    slopes = np.concatenate(gradients).reshape(-1, *shape)
    remembered = [memory for memory in memories if memory]  # landing steps keep none
    memory = np.array(remembered).reshape(len(remembered), len(memories[0]), *shape)
    ends, rates, counts, losses = (np.array(column) for column in zip(*trace.epochs, strict=True))
    rates, losses = rates.reshape(len(ends), -1), losses.reshape(len(ends), -1)
    start_loss = float(problem.loss(paths[0, :, 0]))

    def history(run: int) -> History:
        path, loss, end = paths[..., run], losses[:, run], ends
        last, blown = len(path) - 1, np.flatnonzero(~(loss <= trace.loss_limit))
        if len(blown):
            epoch = blown[0]
            first, last = np.searchsorted(steps, [ends[epoch] - counts[epoch], ends[epoch]]).tolist()
            last = bisect_left(range(last), True, first, key=lambda k: not problem.loss(path[k]) <= trace.loss_limit)
            while last and not problem.loss(path[last]) < 1e300:  # keep only what can still be drawn
                last -= 1
            loss, end = np.append(loss[:epoch], problem.loss(path[last])), np.append(ends[:epoch], steps[last])
        return History(
            path=path[: last + 1],
            steps=steps[: last + 1],
            gradients=slopes[:last, :, run],
            memories=memory[:last, :, :, run],
            start_loss=start_loss,
            epoch_loss=loss,
            epoch_end=end,
            epoch_rate=rates[: len(end), run],
            epoch_batches=counts[: len(end)],
            blew_up=bool(len(blown)),
        )

    return [history(run) for run in range(shape[1])]
