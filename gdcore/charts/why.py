"""Where a step's gradient comes from: the loss's formula, the chain rule, and what each row of the batch adds."""

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.charts.animation import batches_at, shown_in
from gdcore.charts.sheet import Frames, Sheet, in_words
from gdcore.run import Fit

MOST_ROWS = 10


@np.errstate(all="ignore")
def why_sheet(run: Fit, frames: Frames) -> tuple[str, Sheet]:
    objective, sheet, shown = run.objective, Sheet(frames), shown_in(run)
    sizes, put, show = frames["size"], sheet.put, sheet.show
    listed = int(min(MOST_ROWS, sizes.min()))
    rows = np.array([np.arange(listed) if batch is None else batch[:listed] for batch in batches_at(run, shown)])
    predictions, shares = _of_rows(run, run.points[shown], rows)
    shares = shares / sizes[:, None, None]
    x, y = run.data.x[rows, 0], run.data.y[rows]
    if scaling := objective.scaling:
        x = (x - scaling.mean[0]) * scaling.matrix[0, 0]

    facts = (x, y, predictions, predictions - y)
    cells = [[show(put(values[:, k].clip(-1e38, 1e38).astype(np.float32))) for values in facts] for k in range(listed)]
    if has_rest := bool((sizes[:-1] > listed).any()):
        cells.append([f"the other {sheet.counted(put(sizes - listed), run.data.row_name.split()[-1])}"])
    totals = []
    for axis in range(len(run.names)):
        parts = list(shares[..., axis].T)
        if has_rest:
            parts.append(np.where(sizes > listed, frames[f"gradient{axis}"] - np.sum(parts, axis=0), 0))
        slots, total = sheet.column(list(map(put, parts)), f"[gradient{axis}]")
        totals.append(total)
        for line, cell in zip(cells, slots, strict=True):
            line.append(cell)

    header = ["x" + " (standardised)" * bool(scaling), "y", "prediction p", "error p − y"]
    header += [f"its share along {name}" for name in run.names]
    lines = ["".join(f"<th>{title}</th>" for title in header)]
    for first, *rest in [*cells, ["their sum: the <b>gradient</b>", *totals]]:
        lines.append(f"<td colspan='{len(header) - len(rest)}'>{first}</td>" + "".join(f"<td>{c}</td>" for c in rest))
    table = "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
    ended = "<p class='ended'><b>The run has ended.</b> Go back a step to see its batch.</p>"
    return f"<div class='sums why'>{_formulas(run)}{ended}<div class='stepping'>{table}</div></div>", sheet


def _of_rows(run: Fit, points: Array, rows: Indices) -> tuple[Array, Array]:
    """Each listed row's prediction and own gradient, at its frame's parameters."""
    objective, model = run.objective, run.objective.model
    inputs, y = objective.inputs[rows], objective.y[rows]
    if model.is_weighted_sum:
        scores = np.vecdot(inputs, points[:, None])
        return model.activate(scores), objective.row_loss.slope(scores, y)[..., None] * inputs
    scores = np.array([model.forward(point, own)[0] for point, own in zip(points, inputs, strict=True)])
    gradients = [
        [objective.gradient(point, row) for row in own[:, None]] for point, own in zip(points, rows, strict=True)
    ]
    return model.activate(scores), np.array(gradients)


def _formulas(run: Fit) -> str:
    model, loss = run.objective.model, run.objective.row_loss
    lines = [f"A row's <b>prediction</b> is p = {model.formula.format(*run.names, x='x')}."]
    if loss.formula:
        lines.append(f"Its <b>loss</b> is {in_words(loss.formula)}, and the batch's loss is the mean over its n rows.")
    if loss.slope_formula and model.score_slopes:
        score = f"the sum inside, {model.score}," if model.score else "p"
        slope = in_words(loss.slope_formula)
        factor = f"({slope})" if "×" not in slope else slope
        lines.append(
            f"By the <b>chain rule</b>, a parameter moves the loss through {score} in two factors: how fast the loss "
            f"changes with that, which is {slope}, times how fast that changes with the parameter."
        )
        lines += [
            f"Along {name} the second is {own}, so a row's share is <span class='pair'>{factor} × {own} / n</span>."
            for name, own in zip(run.names, model.score_slopes, strict=True)
        ]
    return "<div>" + "".join(f"<p>{line}</p>" for line in lines) + "</div>"
