"""Backpropagation in numbers: one weight's gradient, from one row's forward values to the step."""

from html import escape

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.charts.animation import batches_at
from gdcore.charts.arithmetic import step_lines, step_numbers
from gdcore.charts.sheet import Sheet, in_words
from gdcore.models.network import ACTIVATIONS, connections
from gdcore.run import Fit

MOST_WRITTEN = 3  # inputs of a neuron, for every neuron's sum to be written out
MOST_TERMS = 9  # of any sum that is written out
ROWS_LISTED = 4


def backprop_sheet(run: Fit, shown: Indices, weight: int, row: int) -> tuple[str, Sheet]:
    """For the step after each of `shown`. `weight` is a position in the parameters, and `row` in the batch."""
    with np.errstate(all="ignore"):
        work = _Work(run, shown, weight, row)
        parts = {
            "1. Forward, for one row": work.forward(),
            "2. Back, by the chain rule": work.chain(),
            "3. The mean over the batch, and the step": work.step(),
        }
    blocks = (
        f"<div><p><b>{title}</b></p>{''.join(f'<div>{line}</div>' for line in lines)}</div>"
        for title, lines in parts.items()
    )
    ended = "<p class='ended'><b>The run has ended.</b> Go back to see the arithmetic of a step.</p>"
    return f"<div class='sums'>{ended}<div class='working stepping'>{''.join(blocks)}</div></div>", work.sheet


class _Work:
    """Every array has a row for each frame."""

    def __init__(self, run: Fit, shown: Indices, weight: int, row: int) -> None:
        objective, network = run.objective, run.objective.model.network
        assert network
        self.run, self.shown, self.weight, self.sheet = run, shown, weight, Sheet()
        self.activation = ACTIVATIONS[run.settings.activation]
        self.names = [list(map(escape, layer)) for layer in objective.neurons(typeset=True)]
        self.layer, self.source, self.neuron = connections(network.sizes)[weight]

        batches = [*list(batches_at(run, shown))[:-1], np.arange(objective.rows)[: row + 1]]
        self.rows = [row if batch is None else batch[min(row, len(batch) - 1)] for batch in batches]
        frames = []
        for params, batch in zip(run.points[shown], batches, strict=True):
            inputs, y = objective.select(batch)
            scores, kept = network.forward(params, inputs)
            values, slopes = network.outputs(kept), objective.row_loss.slope(scores, y)
            sums = [layer.T for layer in network.carry_back(kept, slopes)[self.layer :]]  # d loss / d each sum
            own = sums[0][:, self.neuron] * (1 if self.source is None else values[self.layer][:, self.source])
            k = min(row, len(y) - 1)
            outputs = scores.reshape(len(y), -1)[k], np.ravel(objective.model.activate(scores)[k]), np.ravel(y[k])
            total = network.backward(params, kept, slopes)[weight]  # own.sum() would round unlike the run
            shares = np.array([len(y), total, *np.resize(own, ROWS_LISTED)])
            frames.append((*outputs, shares, *(layer[k] for layer in values + sums)))

        self.scores, self.predictions, self.y, self.shares, *rest = map(np.array, zip(*frames, strict=True))
        self.values, self.slopes = rest[: len(self.names) - 1], dict(enumerate(rest[len(self.names) - 1 :], self.layer))
        layers = map(np.array, zip(*map(network.layers, run.points[shown]), strict=True))
        self.layers = [(weights[:, :-1], weights[:, -1]) for weights in layers]
        self.local_slopes = [network.slope(values) for values in self.values]

    def forward(self) -> list[str]:
        put, show, worked = self.sheet.put, self.sheet.show, self.sheet.worked
        outputs, last = [*self.values, self.scores], len(self.names) - 1
        is_small = all(len(layer) <= MOST_WRITTEN for layer in self.names)
        given = zip(self.run.data.x_names[:MOST_WRITTEN], self.run.data.x[self.rows].T, strict=False)
        row = ", ".join(f"{escape(name)} {show(put(x))}" for name, x in given)
        row += ", …" * (self.run.data.x.shape[1] > MOST_WRITTEN)
        lines = [f"the row at {row} gives {'these standardised' if self.run.objective.scaling else 'the'} inputs"]
        for layer, (names, values) in enumerate(zip(self.names, outputs, strict=True)):
            is_short = layer > 0 and len(self.names[layer - 1]) <= MOST_TERMS
            written = [k for k in range(len(names)) if is_short and (is_small or self._is_chosen(layer, k))]
            for k in written:
                weights, biases = self.layers[layer - 1]
                total = f"{self._products(weights[:, :, k], outputs[layer - 1])} + {put(biases[:, k])}"
                equation = total if layer == last else self.activation.equation.format(total)
                lines.append(f"{names[k]} = {worked(equation, put(values[:, k]))}")
            if listed := [f"{name} = {show(put(values[:, k]))}" for k, name in enumerate(names) if k not in written]:
                lines.append(", ".join(f"<span class='pair'>{text}</span>" for text in listed))

        def each(values: Array) -> str:
            return ", ".join(show(put(column)) for column in values.T)

        if self.scores.shape[1] > 1:
            lines.append(f"predictions p = softmax of the outs = {each(self.predictions)}")
        elif self.run.objective.model.classes:
            lines.append(f"prediction p = {worked(f'sigmoid({put(self.scores[:, 0])})', put(self.predictions[:, 0]))}")
        else:
            lines.append("prediction p = out")
        return [*lines, f"right answer y = {each(self.y)}"]

    def chain(self) -> list[str]:
        put, show, worked = self.sheet.put, self.sheet.show, self.sheet.worked
        layer, neuron, last = self.layer, self.neuron, len(self.layers) - 1
        name, lines = self.names[layer + 1][neuron], []
        formula = self.run.objective.row_loss.slope_formula
        for k, out in enumerate(self.names[-1]):
            p, y, slope = put(self.predictions[:, k]), put(self.y[:, k]), put(self.slopes[last][:, k])
            if layer < last or k == neuron:
                how = formula.replace("[p]", p).replace("[y]", y)
                lines.append(f"∂loss/∂{out} = {in_words(formula)} = {worked(how, slope)}")
        for later in range(last - 1, layer, -1):
            pairs = zip(self.names[later + 1], self.slopes[later].T, strict=True)
            listed = ", ".join(f"<span class='pair'>{one}: {show(put(slope))}</span>" for one, slope in pairs)
            lines.append(f"∂loss/∂sum, carried back by the rule below, of {listed}")

        factors = [put(self.slopes[layer][:, neuron])]
        if layer < last:
            slopes, weights = self.slopes[layer + 1], self.layers[layer + 1][0][:, neuron]
            factors = [put(np.vecdot(slopes, weights)), put(self.local_slopes[layer + 1][:, neuron])]
            following = self.names[layer + 2]
            words = (
                "the sum of the slopes above × its weights" if following[1:] else f"that × its weight to {following[0]}"
            )
            lines.append(f"∂loss/∂{name} = {words} = {worked(self._products(slopes, weights), factors[0])}")
            if how := self.activation.slope_equation:
                local = f"{how.format(name)} = {worked(how.format(put(self.values[layer + 1][:, neuron])), factors[1])}"
            else:
                local = f"the slope of the activation = {show(factors[1])}"
            lines.append(f"∂{name}/∂sum = {local}")

        is_bias = self.source is None
        given = np.ones(len(self.shown)) if self.source is None else self.values[layer][:, self.source]
        factors.append(put(given))
        what = "1, as it is a bias" if self.source is None else f"its input {self.names[layer][self.source]}"
        lines.append(f"∂{'sum' if layer < last else name}/∂w = {what}" + f" = {show(factors[-1])}" * (not is_bias))
        product = worked(" × ".join(factors), put(self.slopes[layer][:, neuron] * given))
        return [*lines, f"<b>∂loss/∂w</b> = {product}"]

    def step(self) -> list[str]:
        put, show, worked = self.sheet.put, self.sheet.show, self.sheet.worked
        run, (size, total, *listed) = self.run, self.shares.T
        self.sheet.own |= step_numbers(run, self.shown, [self.weight])
        fewest, most = int(size[:-1].min(initial=ROWS_LISTED)), size[:-1].max(initial=0)
        terms = ", ".join(show(put(one)) for one in listed[:fewest]) + ", …" * bool(most > fewest)
        lines = [f"from the batch's {self.sheet.counted(put(size), 'row')}: {terms}"]
        words, how = "their sum / their number", f"{put(total)} / {put(size)}"
        if penalty := run.objective.penalty:
            pulls = np.array([penalty.gradient(params)[self.weight] for params in run.points[self.shown]])
            words, how = f"{words} + the penalty's slope", f"{how} + {put(pulls)}"
        lines.append(f"gradient = {words} = {worked(how, '[gradient0]')}")
        return lines + step_lines(self.sheet, run.epoch_optimizer[0], 0, "w", with_words=True)

    def _is_chosen(self, layer: int, neuron: int) -> bool:
        return (layer - 1, neuron) == (self.layer, self.neuron)

    def _products(self, first: Array, second: Array) -> str:
        return " + ".join(f"{self.sheet.put(a)} × {self.sheet.put(b)}" for a, b in zip(first.T, second.T, strict=True))
