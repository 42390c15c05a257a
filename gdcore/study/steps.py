"""Chosen moments of a run, each with the step that is about to be taken."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.batches import Batch
from gdcore.run import Run
from gdcore.study.landscape import SKETCH_ROWS, Landscape, Sketch


@dataclass(frozen=True, eq=False)
class Steps:
    """One entry for each moment. At the end of the run no step is left, and the batch is all rows."""

    taken: Indices  # steps so far
    epoch: Indices  # from 1
    batch: Indices  # from 1, within the epoch
    batches: Indices  # in that epoch
    progress: Array  # in epochs
    size: Indices
    rate: Array
    params: Array
    gradient: Array
    new_params: Array
    rows: list[Batch]  # of a large batch, only the first few
    batch_loss: Array
    sketches: Sketch  # of all the batches, end to end
    starts: Indices  # where each batch's sketch begins


class _Batches(NamedTuple):
    rows: list[Batch]
    sizes: list[int]
    losses: Array
    sketches: list[Sketch]
    sketch_sizes: list[int]


def steps_of(run: Run, landscape: Landscape, moments: Indices) -> Steps:
    """`moments` are rising positions in the path, and end with its last."""
    history, problem = run.history, run.problem
    taken, params = history.steps[moments], history.path[moments]
    epoch = np.searchsorted(history.epoch_end, taken, side="right").clip(max=len(history.epoch_end) - 1)
    counts, within_epoch = history.epoch_batches[epoch], taken - history.boundaries[epoch]

    wanted = set(taken[:-1].tolist())
    dealt = (rows for step, rows in enumerate(islice(run.batches(), taken[-1])) if step in wanted)
    if wanted and counts.min() > 1 and len(problem.y) // counts.min() < SKETCH_ROWS:
        batches = _small_batches(landscape, list(dealt), params[:-1])
    else:
        batches = _large_batches(landscape, dealt, params[:-1], history.losses[epoch[:-1]])
    parts = [*batches.sketches, landscape.whole]
    return Steps(
        taken=taken,
        epoch=epoch + 1,
        batch=np.minimum(within_epoch + 1, counts),
        batches=counts,
        progress=epoch + within_epoch / counts,
        size=np.array([*batches.sizes, len(problem.y)]),
        rate=history.epoch_rate[epoch],
        params=params,
        gradient=np.vstack([history.gradients[moments[:-1]], problem.gradient(params[-1])]),
        new_params=history.path[np.append(moments[:-1] + 1, moments[-1])],
        rows=[*batches.rows, None],
        batch_loss=np.append(batches.losses, run.loss),
        sketches=Sketch(*(np.concatenate([getattr(p, name) for p in parts]) for name in ("design", "y", "weights"))),
        starts=np.cumsum([0, *batches.sketch_sizes]),
    )


def _small_batches(landscape: Landscape, dealt: list[Batch], params: Array) -> _Batches:
    """They are their own sketches, and are all handled at once."""
    rows = [batch for batch in dealt if batch is not None]
    sizes = [len(batch) for batch in rows]
    sketch = Sketch(*landscape.problem.select(np.concatenate(rows)), weights=1 / np.repeat(sizes, sizes))
    losses = batch_losses(landscape, sketch, np.cumsum([0, *sizes[:-1]]), params, axis=0, offsets=np.zeros(1))
    return _Batches(dealt, sizes, losses[:, 0], [sketch], sizes)


def _large_batches(landscape: Landscape, dealt: Iterator[Batch], params: Array, whole_losses: Array) -> _Batches:
    """One at a time, keeping only a sketch of each."""
    problem, losses = landscape.problem, whole_losses.copy()
    batches = _Batches([], [], losses, [], [])
    for k, rows in enumerate(dealt):
        if rows is not None:
            losses[k] = problem.loss(params[k], rows)
        batches.rows.append(None if rows is None else rows[:SKETCH_ROWS].copy())
        batches.sizes.append(len(problem.y if rows is None else rows))
        batches.sketches.append(landscape.whole if rows is None else landscape.sketch(rows))
        batches.sketch_sizes.append(len(batches.sketches[-1].y))
    return batches


def batch_losses(
    landscape: Landscape, sketches: Sketch, starts: Indices, params: Array, axis: int, offsets: Array
) -> Array:
    """Each batch's loss as one parameter moves by each offset while the other is held: moments x offsets."""
    own = np.repeat(params, np.diff(starts, append=len(sketches.y)), axis=0)
    z, inputs = np.einsum("ij,ij->i", sketches.design, own), sketches.design[:, axis].copy()
    value = landscape.problem.cost.value
    return np.column_stack(
        [np.add.reduceat(sketches.weights * value(z + offset * inputs, sketches.y), starts) for offset in offsets]
    )
