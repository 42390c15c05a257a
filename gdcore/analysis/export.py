"""Taking a run away as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain

import numpy as np

from gdcore.run import Fit, Run

FORMULA = re.compile(r"(?!\s*[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?%?\s*$)(?:\s*[=+\-@]|[\t\r])")  # not a mere number
MAX_ROWS_SEEN = 50_000_000  # to work out the loss on all rows at every step


def as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""
    writer = csv.writer(text := io.StringIO())
    for row in chain([header], rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row)
    return text.getvalue()


@np.errstate(all="ignore")
def steps_csv(run: Run) -> str:
    """A row for the start, then one for each step: its batch, its gradient, and where it led."""
    before = run.steps[1:] - 1  # steps taken before each one
    epoch, is_scaled = run.epoch_after(before), not np.array_equal(run.path, run.points)
    names = [f"standardised_{name}" if is_scaled else name for name in run.names]
    starts = dict(zip(run.steps[:-1].tolist(), run.points, strict=False))  # a thinned path has not kept them all
    batches = zip(range(run.steps[-1]), run.batches(), strict=False)
    unit = run.objective.y_unit**2 if isinstance(run, Fit) else 1
    batch_losses = {k: unit * float(run.objective.loss(starts[k], batch)) for k, batch in batches if k in starts}

    def of_step(values: Iterable[object]) -> list[object]:
        return [None, *values]

    columns = {"step": run.steps.tolist(), "epoch": of_step((epoch + 1).tolist())}
    columns["batch"] = of_step((before - run.boundaries[epoch] + 1).tolist())
    pairs = [*columns.items(), *zip(run.names, run.path.T.tolist(), strict=True)]
    if is_scaled:
        pairs += zip(names, run.points.T.tolist(), strict=True)
    pairs += [(f"gradient_{name}", of_step(run.gradients[:, k].tolist())) for k, name in enumerate(names)]
    pairs.append(("rate", of_step(run.epoch_rate[epoch].tolist())))
    pairs.append(("batch_loss_before", of_step(map(batch_losses.get, before.tolist()))))
    pairs.append(("loss", _losses(run, unit)))
    if held_out := run.objective.held_out:
        pairs.append(("held_out_loss", [unit * float(held_out.loss(point)) for point in run.points]))
    if len({optimizer.title for optimizer in run.epoch_optimizer}) > 1:
        pairs.append(("optimizer", of_step(run.epoch_optimizer[k].title for k in epoch)))
    header, values = zip(*pairs, strict=True)
    return as_csv(header, zip(*values, strict=True))


def _losses(run: Run, unit: float) -> list[float | None]:
    """On all rows: at every step if that can be afforded, and otherwise at the end of each epoch."""
    if len(run.points) * run.objective.rows <= MAX_ROWS_SEEN:
        return [unit * float(run.objective.loss(point)) for point in run.points]
    theory = run.objective.theory
    if theory and theory.is_bowl and theory.optimum is not None:  # a bowl's loss follows from its curvature
        offsets = run.points - theory.optimum
        rises = np.vecdot(offsets @ run.objective.hessian(run.end), offsets) / 2
        return list((theory.lowest_loss + rises).tolist())
    at_epoch_ends = dict(zip(run.boundaries.tolist(), run.losses.tolist(), strict=True))
    return [at_epoch_ends.get(step) for step in run.steps.tolist()]
