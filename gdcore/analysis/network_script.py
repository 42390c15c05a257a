"""A NumPy script that trains a network again, with the engine's own source code."""

import numpy as np

from gdcore.analysis.quoting import Quoted, literal
from gdcore.descent.schedules import SCHEDULES
from gdcore.models.network import Network
from gdcore.models.terms import expand
from gdcore.run import Fit

SCRIPT = '''\
"""A network of {sizes} neurons, trained by {optimizer}. Needs only NumPy."""

import numpy as np


{definitions}


# The first {rows} rows are for training, and the rest are held out.
x = np.array({x})
y = np.array({y})
inputs = expand(x, {products}, {sines}, {centre}, {spread})
{standardise}
network = Network({sizes}, {activate}, {activation_slope})
params = np.array({start})
{penalty}
n, count, epochs = {rows}, {count}, {epochs}
random, memory, steps_left = np.random.RandomState({seed}), {{}}, {steps}
for epoch in range(epochs):
    rate = {schedule}({rate}, epoch, epochs)
    order = random.permutation(n) if count > 1 else np.arange(n)
    for k in range(min(count, steps_left)):  # all the batches, unless the run blew up
        rows = order[k * n // count : (k + 1) * n // count]
        scores, kept = network.forward(params, inputs[rows])
        gradient = network.backward(params, kept, {slope}(scores, y[rows])) / len(rows){pull}
        direction, memory = {rule}
        params = params - rate * direction
    steps_left -= count

for name, value in zip({names}, params):
    print(name, "=", value)
losses = {loss}(network.forward(params, inputs)[0], y){unit}
print("training loss =", losses[:n].mean())
{held_out}'''
PULL = "\n        gradient = gradient + ({l1} * np.sign(params * is_weight) + 2 * {l2} * (params * is_weight))"


def network_script(run: Fit) -> str:
    objective, settings, quoted = run.objective, run.settings, Quoted()
    network, terms, scaling, penalty = objective.model.network, objective.terms, objective.scaling, objective.penalty
    assert network and terms
    parts = [run.data, run.test] if run.test else [run.data]
    y = np.concatenate([part.y for part in parts])
    quoted.whole(Network)
    quoted.name(expand)
    functions = {
        "activate": quoted.name(network.activate),
        "activation_slope": quoted.name(network.slope),
        "loss": quoted.name(objective.row_loss.value),
        "slope": quoted.name(objective.row_loss.slope),
        "schedule": quoted.name(SCHEDULES[settings.schedule or "constant"]),
        "rule": quoted.rule(run.epoch_optimizer[0]).format("gradient"),
    }
    lines = (
        [f"inputs = (inputs - {scaling.mean.tolist()}).dot({scaling.matrix.tolist()})  # standardised"]
        if scaling
        else []
    )
    if objective.y.ndim > 1:
        lines.append(f"y = np.eye({objective.y.shape[1]})[y.astype(int)]  # a 0/1 column for each class")
    if is_rescaled := (objective.y_mean, objective.y_unit) != (0, 1):
        lines.append(f"y = (y - {objective.y_mean}) / {objective.y_unit}")
    return SCRIPT.format(
        sizes=list(network.sizes),
        optimizer=run.epoch_optimizer[0].title,
        definitions=quoted,
        rows=len(run.data),
        x=literal(np.vstack([part.x for part in parts])),
        y=literal(y),
        products=terms.products,
        sines=terms.sines,
        centre=terms.centre.tolist(),
        spread=terms.spread.tolist(),
        standardise="".join(f"{line}\n" for line in lines),
        start=literal(run.points[0]),
        penalty=f"is_weight = np.array({literal(penalty.is_weight.astype(int))})\n" if penalty else "",
        pull=PULL.format(l1=penalty.l1, l2=penalty.l2) if penalty else "",
        count=run.epoch_batches[0],
        epochs=settings.epochs,
        seed=settings.seed,
        steps=run.steps[-1],
        rate=settings.rate,
        names=list(run.names),
        unit=f" * {objective.y_unit}**2" * is_rescaled,
        held_out='print("held-out loss =", losses[n:].mean())\n' * bool(run.test),
        **functions,
    )
