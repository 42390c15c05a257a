"""Taking a run away: every step as CSV, or a script that makes the run again."""

import csv
import inspect
import io
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.models import sigmoid
from gdcore.optimizers import OPTIMIZERS
from gdcore.run import Run
from gdcore.study.landscape import Landscape
from gdcore.study.steps import steps_of

SCRIPT = '''\
"""Mini-batch gradient descent: {model} model, {optimizer}. Needs only NumPy."""

import numpy as np

x = np.array({x})
y = np.array({y})


{functions}


{prepare}inputs = {inputs}  # the score of each row is z = inputs @ params
params = np.array({start})  # {names}
memory = [np.zeros(2)] * {memories}
random = np.random.RandomState({seed})
n = len(y)

for rate, batches, steps in {epochs}:  # one entry an epoch
    order = random.permutation(n) if batches > 1 else np.arange(n)
    for k in range(steps):  # one for each batch, unless the run blew up
        rows = order[k * n // batches : (k + 1) * n // batches]
        z = inputs[rows].dot(params)
        gradient = inputs[rows].T.dot({slope}(z, y[rows])) / len(rows)
        direction, memory = {rule}(gradient, memory)
        params = params - rate * direction

{restore}for name, value in zip({names}, params):
    print(name, "=", value)
'''


def as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""
    text = io.StringIO()
    for row in (header, *rows):
        csv.writer(text).writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell for cell in row
        )
    return text.getvalue()


def steps_csv(run: Run) -> str:
    """A row for the start, then one for each step: its batch, its gradient, and where it led."""
    landscape, history, names = Landscape(run.problem), run.history, run.problem.model.parameters
    steps = steps_of(run, landscape, np.arange(len(history.path)))
    losses = landscape.exact_loss(history.path, budget=50_000_000)
    at_epoch_ends = dict(zip(history.boundaries, history.losses.tolist(), strict=True))

    def of_step(values: Any) -> list[object]:
        return [None, *values[:-1].tolist()]

    columns = {"step": history.steps.tolist(), "epoch": of_step(steps.epoch), "batch": of_step(steps.batch)}
    columns |= {name: run.path[:, k].tolist() for k, name in enumerate(names)}
    if run.problem.scaling:
        names = (f"standardised_{names[0]}", f"standardised_{names[1]}")
        columns |= {name: history.path[:, k].tolist() for k, name in enumerate(names)}
    columns |= {f"gradient_{name}": of_step(steps.gradient[:, k]) for k, name in enumerate(names)}
    columns |= {"rate": of_step(steps.rate), "batch_loss_before": of_step(steps.batch_loss)}
    columns["loss"] = [at_epoch_ends.get(step) for step in history.steps] if losses is None else losses.tolist()
    return as_csv(columns, zip(*columns.values(), strict=True))


def script(run: Run) -> str:
    """The slope and the optimizer in the script are the engine's own source code."""
    problem, history, optimizer = run.problem, run.history, OPTIMIZERS[run.settings.optimizer]
    functions = [_source(problem.cost.slope), _source(optimizer.rule)]
    if "sigmoid(" in functions[0]:
        functions.insert(0, _source(sigmoid))
    epochs = list(
        zip(
            history.epoch_rate.tolist(),
            history.epoch_batches.tolist(),
            np.diff(history.boundaries).tolist(),
            strict=True,
        )
    )
    columns = [
        "x" if value == 0 else f"np.full(len(x), {value})" for value in problem.model.design(np.zeros((1, 1)))[0]
    ]
    prepare = restore = ""
    if scaling := problem.scaling:
        prepare = f"x = (x - {scaling.mean[0]}) * {scaling.matrix[0, 0]}  # standardise\n"
        restore = f"params = np.dot({scaling.to_data_units(problem.model).tolist()}, params)  # in the data's units\n"
    return SCRIPT.format(
        model=problem.model.name,
        optimizer=optimizer.title,
        x=_literal(run.data.x[:, 0]),
        y=_literal(run.data.y),
        functions="\n\n\n".join(functions),
        prepare=prepare,
        inputs=f"np.column_stack([{', '.join(columns)}])",
        start=history.path[0].tolist(),
        names=problem.model.parameters,
        memories=len(optimizer.memory),
        seed=run.settings.seed,
        epochs=f"{epochs[:1]} * {len(epochs)}" if len(set(epochs)) == 1 else epochs,
        slope=problem.cost.slope.__name__,
        rule=optimizer.rule.__name__,
        restore=restore,
    )


def _source(function: Callable[..., Any]) -> str:
    return re.sub(r": (Array|Memory)| -> .*(?=:\n)", "", inspect.getsource(function)).strip()


def _literal(values: Array) -> str:
    numbers = [repr(value) for value in values.tolist()]
    lines = (", ".join(numbers[first : first + 5]) for first in range(0, len(numbers), 5))
    return "[\n" + textwrap.indent(",\n".join(lines), "    ") + "\n]"
