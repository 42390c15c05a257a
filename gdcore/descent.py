"""Mini-batch gradient descent: the one loop that trains everything in this project.

`params` is a vector for one run. Give it columns and the same lines advance many runs, or many neurons, at once.
"""

from collections.abc import Iterable

import numpy as np

from gdcore.batches import Epoch
from gdcore.optimizers import Optimizer
from gdcore.problem import Problem
from gdcore.trace import Trace


@np.errstate(all="ignore")  # a run may blow up: that is a result, not an error
def descend(problem: Problem, optimizer: Optimizer, epochs: Iterable[Epoch], trace: Trace) -> Trace:
    """Carry on from where `trace` ends, and record each step in it."""
    params = trace.params
    memory = tuple(np.zeros_like(params) for _ in optimizer.memory)

    for rate, batches in epochs:
        for rows in batches:
            gradient = problem.gradient(params, rows)
            direction, memory = optimizer.rule(gradient, memory)
            params = params - rate * direction
            trace.add_step(params, gradient, memory)

        trace.end_epoch(rate, len(batches), problem.loss(params))
        if trace.blown_up:
            break
    return trace
