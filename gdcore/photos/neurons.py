"""Training sigmoid neurons on many features, side by side, through the same descent loop as the lessons."""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.batches import Epoch, batch_count, deal
from gdcore.descent import descend
from gdcore.losses import LOSSES
from gdcore.models import SIGMOID
from gdcore.optimizers import OPTIMIZERS
from gdcore.problem import Problem
from gdcore.trace import Trace

BATCH_SIZE = 32
Progress = Callable[[float], object]  # told the share that is done


def unit(features: Array) -> Array:
    """Each row scaled to length 1."""
    lengths: Array = np.linalg.norm(features, axis=-1, keepdims=True)
    return features / lengths


def train_neurons(
    inputs: Array, targets: Array, epochs: int, start: Array | None = None, progress: Progress | None = None
) -> tuple[Array, Array]:
    """Fit one neuron to each column of `targets`. Returns a column (w, ..., b) for each, and the loss by epoch.

    The inputs are centred and given a mean length of 1 while training, so that one rate suits them all.
    """
    centre = inputs.mean(axis=0)
    length = max(float(np.sqrt(inputs.var(axis=0).sum())), 1e-3)
    problem = Problem(SIGMOID, LOSSES["sigmoid"]["cross_entropy"], SIGMOID.design((inputs - centre) / length), targets)
    weights = np.zeros((inputs.shape[1], targets.shape[1])) if start is None else start
    trace = Trace(np.vstack([weights * length, -centre @ weights]), loss_limit=np.inf)

    def plan() -> Iterator[Epoch]:
        for done, batches in enumerate(deal(len(inputs), repeat(batch_count(len(inputs), BATCH_SIZE), epochs), 0)):
            if progress:
                progress(done / epochs)
            yield 2 / (1 + 2 * done / epochs), batches

    descend(problem, OPTIMIZERS["sgd"], plan(), trace)
    weights = trace.params[:-1] / length
    losses = np.array([epoch.loss.mean() for epoch in trace.epochs])
    return np.vstack([weights, trace.params[-1] + centre @ weights]), losses


def balanced(labels: Indices) -> Indices:
    """Row numbers in which every class is repeated up to the size of the largest."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return np.concatenate([np.resize(rows, max(map(len, groups))) for rows in groups])
