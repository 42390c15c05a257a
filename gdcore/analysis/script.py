"""A NumPy script that makes a fit again. Its model, loss and optimizer are the engine's own source code."""

from itertools import groupby

import numpy as np

from gdcore.analysis.quoting import Quoted, literal
from gdcore.arrays import slopes_by_nudging
from gdcore.descent.landing import NEWTON
from gdcore.descent.newton import newton_direction
from gdcore.models.exact import SoftmaxRegression
from gdcore.models.softmax import softmax_hessian
from gdcore.run import Fit

SCRIPT = '''\
"""Mini-batch gradient descent: {model} model, {optimizer}. Needs only NumPy."""

import numpy as np

x = np.array({x})
y = np.array({y})


{definitions}


def gradient_at(params, rows=slice(None)):
    scores, kept = {forward}(params, inputs[rows])
    return {backward}(params, kept, {slope}(scores, y[rows])) / len(y[rows])


inputs = {inputs}(x.reshape(len(y), -1))
{standardise}params = np.array({start})
memory = {{}}
{deal}
for epoch, (rate, count, steps) in enumerate({epochs}):
    for rows in batches(epoch, count)[:steps]:  # all of them, unless the run blew up
        direction, memory = {rule}
        params = params - rate * np.asarray(direction)

{landing}{restore}for name, value in zip({names}, params):
    print(name, "=", value)
'''
SHUFFLED = """random = np.random.RandomState({seed})


def batches(epoch, count):
    n = len(y)
    order = random.permutation(n) if count > 1 else np.arange(n)
    return [order[k * n // count : (k + 1) * n // count] for k in range(count)]

"""
GIVEN = """given = {batches}


def batches(epoch, count):
    return given[epoch]

"""
STANDARDISE = """columns = np.delete(inputs, {bias}, axis=1)  # standardise all but the constant one
inputs = np.insert((columns - {mean}).dot({matrix}), {bias}, {constant}, axis=1)
"""
PLAIN_LANDING = """for rate in {rates}:  # land, with plain steps on all rows
    params = params - rate * gradient_at(params)

"""
NEWTON_LANDING = """for rate in {rates}:  # finish with Newton's method
    hessian = {hessian}
    params = params - rate * newton_direction(gradient_at(params), hessian)

"""


def script(run: Fit) -> str:
    objective, settings, scaling = run.objective, run.settings, run.objective.scaling
    model, optimizer, quoted = objective.model, run.epoch_optimizer[0], Quoted()

    lengths = np.diff(run.boundaries).tolist()
    epochs = list(zip(run.epoch_rate.tolist(), run.epoch_batches.tolist(), lengths, strict=True))[: settings.epochs]
    given = [[np.asarray(batch).tolist() for batch in epoch] for epoch in (settings.batches or [])[: len(epochs)]]
    standardise = restore = ""
    if scaling:
        standardise = STANDARDISE.format(**{name: np.asarray(value).tolist() for name, value in vars(scaling).items()})
        restore = f"params = np.dot({objective.to_data_units.tolist()}, params)  # in the data's units\n"
    parts = {
        "inputs": quoted.name(model.inputs),
        "forward": quoted.name(model.forward),
        "backward": quoted.name(model.backward),
        "slope": quoted.name(objective.row_loss.slope),
        "rule": quoted.rule(optimizer).format("gradient_at(params, rows)"),
        "landing": _landing(run, quoted),
    }
    return SCRIPT.format(
        model=settings.model,
        optimizer=optimizer.title,
        x=literal(run.data.x[:, 0] if run.data.x.shape[1] == 1 else run.data.x),
        y=literal(objective.y),
        definitions=quoted,
        standardise=standardise,
        start=run.points[0].tolist(),
        deal=GIVEN.format(batches=given) if given else SHUFFLED.format(seed=settings.seed),
        epochs=f"{epochs[:1]} * {len(epochs)}" if len(set(epochs)) == 1 else epochs,
        restore=restore,
        names=run.names,
        **parts,
    )


def _landing(run: Fit, quoted: Quoted) -> str:
    text, first = "", run.settings.epochs
    steps = zip(run.epoch_optimizer[first:], run.epoch_rate[first:].tolist(), strict=True)
    for title, group in groupby(steps, key=lambda step: step[0].title):
        rates = [rate for _, rate in group]
        if title != NEWTON:
            text += PLAIN_LANDING.format(rates=rates)
            continue
        quoted.name(newton_direction)
        if isinstance(run.objective.regression, SoftmaxRegression):
            hessian = f"{quoted.name(softmax_hessian)}(params, inputs)"
        elif run.objective.regression and (curvature := run.objective.row_loss.curvature):
            hessian = f"inputs.T * {quoted.name(curvature)}(inputs.dot(params)) @ inputs / len(y)"
        else:
            hessian = f"{quoted.name(slopes_by_nudging)}(gradient_at, params)"
        text += NEWTON_LANDING.format(rates=rates, hessian=hessian)
    return text
