"""Gradient descent: the one loop that trains everything in this project.

`params` is a vector for one run. Give it columns and the same lines advance many runs, or many neurons, at once.
"""

from collections.abc import Iterable

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.batches import Epoch
from gdcore.descent.objective import Objective
from gdcore.descent.optimizers import Memory, Optimizer
from gdcore.descent.record import Record, Recorder


@np.errstate(all="ignore")  # a run may blow up: that is a result, not an error
def descend(objective: Objective, optimizer: Optimizer, start: Array, epochs: Iterable[Epoch]) -> Record:
    recorder = Recorder(objective, optimizer, start)
    params = start
    memory: Memory = {}

    for rate, batches in epochs:
        for batch in batches:
            gradient = objective.gradient(params, batch)
            direction, memory = optimizer.rule(gradient, memory)
            params = params - rate * direction
            recorder.add_step(params, gradient, memory)

        recorder.end_epoch(rate, len(batches), objective.loss(params))
        if recorder.has_blown_up:
            break
    return recorder.finish()
