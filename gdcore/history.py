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
    blew_up: bool = False

    @property
    def losses(self) -> Array:
        """At the start, and after each epoch."""
        return np.append(self.start_loss, self.epoch_loss)

    @property
    def boundaries(self) -> Indices:
        """The steps taken at those moments."""
        return np.append(0, self.epoch_end)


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

    whole = [
        History(
            paths[..., k], steps, slopes[..., k], memory[..., k], start_loss, losses[:, k], ends, rates[:, k], counts
        )
        for k in range(shape[1])
    ]
    return [_cut_at_blow_up(history, problem, trace.loss_limit) for history in whole]


def _cut_at_blow_up(history: History, problem: Problem, limit: float) -> History:
    """The loop looks at the loss once an epoch. Find the step within that epoch where it passed the limit."""
    blown = np.flatnonzero(~(history.epoch_loss <= limit))
    if not len(blown):
        return history
    epoch, path, end = blown[0], history.path, history.epoch_end[blown[0]]
    first, last = np.searchsorted(history.steps, [end - history.epoch_batches[epoch], end]).tolist()
    last = bisect_left(range(last), True, first, key=lambda k: not problem.loss(path[k]) <= limit)
    while last and not problem.loss(path[last]) < 1e300:  # keep only what can still be drawn
        last -= 1
    return History(
        path=path[: last + 1],
        steps=history.steps[: last + 1],
        gradients=history.gradients[:last],
        memories=history.memories[:last],
        start_loss=history.start_loss,
        epoch_loss=np.append(history.epoch_loss[:epoch], problem.loss(path[last])),
        epoch_end=np.append(history.epoch_end[:epoch], history.steps[last]),
        epoch_rate=history.epoch_rate[: epoch + 1],
        epoch_batches=history.epoch_batches[: epoch + 1],
        blew_up=True,
    )
