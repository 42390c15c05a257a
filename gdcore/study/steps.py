"""Chosen moments of a run, each with the step that is about to be taken."""

from dataclasses import dataclass
from itertools import islice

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
    rows: list[Batch]
    batch_loss: Array
    sketches: Sketch  # of all the batches, end to end
    starts: Indices  # where each batch's sketch begins


def steps_of(run: Run, landscape: Landscape, moments: Indices, keep_rows: int = SKETCH_ROWS) -> Steps:
    """`moments` are rising positions in the path, and end with its last. Large batches keep `keep_rows` rows."""
    history, problem, last = run.history, run.problem, len(run.history.path) - 1
    taken, params = history.steps[moments], history.path[moments]
    epoch = np.searchsorted(history.epoch_end, taken, side="right").clip(max=len(history.epoch_end) - 1)
    counts, within_epoch = history.epoch_batches[epoch], taken - np.append(0, history.epoch_end)[epoch]
    gradient = np.vstack([history.gradients[moments[:-1]], problem.gradient(params[-1])])

    wanted, whole_loss = set(taken[:-1].tolist()), np.append(history.start_loss, history.epoch_loss)
    dealt = (rows for step, rows in enumerate(islice(run.batches(), taken[-1])) if step in wanted)
    kept: list[Batch] = []
    parts: list[Sketch] = []
    sizes, known_loss = np.full(len(moments), len(problem.y)), np.full(len(moments), np.nan)
    if len(problem.y) // counts.min() < SKETCH_ROWS and counts.min() > 1:  # small batches are their own sketches
        kept = list(dealt)
        sizes[:-1] = lengths = [len(problem.y if rows is None else rows) for rows in kept]
        design, y = problem.select(np.concatenate([np.zeros(0, np.intp), *kept]))
        parts.append(Sketch(design, y, 1 / np.repeat(sizes[:-1], lengths)))
    else:
        for k, rows in enumerate(dealt):
            parts.append(landscape.whole if rows is None else landscape.sketch(rows))
            kept.append(None if rows is None else rows[:keep_rows].copy())
            sizes[k] = len(problem.y if rows is None else rows)
            known_loss[k] = whole_loss[epoch[k]] if rows is None else problem.loss(params[k], rows)
        lengths = [len(part.y) for part in parts]
    parts.append(landscape.whole)
    known_loss[-1] = run.loss

    sketches = Sketch(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("design", "y", "weights")))
    starts = np.cumsum([0, *lengths])
    sketched_loss = batch_losses(landscape, sketches, starts, params, axis=0, offsets=np.zeros(1))[:, 0]
    return Steps(
        taken=taken,
        epoch=epoch + 1,
        batch=np.minimum(within_epoch + 1, counts),
        batches=counts,
        progress=epoch + within_epoch / counts,
        size=sizes,
        rate=history.epoch_rate[epoch],
        params=params,
        gradient=gradient,
        new_params=history.path[np.minimum(moments + 1, last)],
        rows=[*kept, None],
        batch_loss=np.where(np.isnan(known_loss), sketched_loss, known_loss),
        sketches=sketches,
        starts=starts,
    )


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
