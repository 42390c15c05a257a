"""Charts that do not move: gradient noise, residuals, and results on photos."""

from collections import Counter
from textwrap import wrap
from typing import Any

import altair as alt
import numpy as np

from gdcore.arrays import Array
from gdcore.charts.colours import BALL, BATCH, BEST, INK, MODEL, MUTED
from gdcore.charts.marks import date_label, number_label
from gdcore.charts.scene import drawn_rows
from gdcore.data.dataset import Dataset
from gdcore.photos.classes import OTHER_THINGS
from gdcore.run import Fit

PLAIN = alt.Axis(labelExpr=f"datum.label ? {number_label('datum.value', 10)} : ''", tickCount=5)
BELOW = alt.Legend(title=None, orient="bottom", offset=4)


def _table(records: list[dict[str, Any]], title: str, description: str, height: int) -> alt.Chart:
    return alt.Chart({"values": records}, title=title, description=description, height=height)


def noise_chart(noise: dict[int, tuple[float, float]]) -> alt.LayerChart:
    """`noise` maps a batch size to its measured and its expected gradient noise."""
    records = [
        {"size": size, "noise": value, "kind": kind}
        for size, pair in noise.items()
        for kind, value in zip(("measured (dots)", "theory (line)"), pair, strict=True)
    ]
    table = _table(records, "Noise in the gradient", "Larger batches give less noisy gradients.", 380).encode(
        x=alt.X("size:Q", title="batch size (log scale)", scale=alt.Scale(type="log"), axis=alt.Axis(values=[*noise])),
        y=alt.Y("noise:Q", title="distance from the true gradient", axis=PLAIN),
        color=alt.Color("kind:N", scale=alt.Scale(range=[BATCH, MODEL]), legend=BELOW),
    )
    return alt.LayerChart(
        layer=[
            table.transform_filter("datum.kind[0] == 't'").mark_line(),
            table.transform_filter("datum.kind[0] == 'm'").mark_circle(size=90, opacity=1),
        ]
    )


def residual_chart(fit: Fit, data: Dataset) -> alt.LayerChart:
    """Along x or, if there are several columns, along the prediction."""
    rows, feature, is_single = drawn_rows(data), data.features[0], data.x.shape[1] == 1
    predicted = fit.predict_rows(data.x[rows])
    x, errors = data.x[rows, 0] if is_single else predicted, data.y[rows] - predicted
    records = [{"x": a, "error": b} for a, b in zip(x.tolist(), errors.tolist(), strict=True)]
    axis = PLAIN
    if is_single and feature.kind == "dates":
        axis = alt.Axis(labelExpr=date_label(feature.first_day, np.ptp(x)), tickCount=4)
    dots = _table(records, "Leftover errors (residuals)", "What the fit leaves unexplained in each row.", 340).encode(
        x=alt.X("x:Q", title=data.x_name if is_single else "predicted", scale=alt.Scale(zero=False), axis=axis),
        y=alt.Y("error:Q", title="actual − predicted", axis=PLAIN),
    )
    zero = alt.Chart(alt.sequence(0, 1)).mark_rule(color=MODEL).encode(y=alt.datum(0))
    return alt.LayerChart(layer=[dots.mark_circle(color=MUTED, aria=False), zero])


def predictions_chart(fit: Fit, data: Dataset) -> alt.LayerChart:
    rows = drawn_rows(data)
    actual, predicted = data.y[rows].tolist(), fit.predict_rows(data.x[rows]).tolist()
    ends = [min(actual + predicted), max(actual + predicted)]
    on: dict[str, Any] = {
        "x": alt.X("actual:Q", title=f"actual {data.y_name}", scale=alt.Scale(domain=ends), axis=PLAIN),
        "y": alt.Y("predicted:Q", title="predicted", scale=alt.Scale(domain=ends), axis=PLAIN),
    }
    records = [{"actual": a, "predicted": b} for a, b in zip(actual, predicted, strict=True)]
    dots = _table(records, "Predicted against actual", "Each row's prediction against its true value.", 340)
    line = alt.Chart({"values": [{"actual": end, "predicted": end} for end in ends]}).mark_line(color=MODEL)
    return alt.LayerChart(layer=[dots.mark_circle(color=MUTED, aria=False).encode(**on), line.encode(**on)])


def answers_chart(fit: Fit, data: Dataset) -> alt.LayerChart:
    classes = list(data.classes or ("0", "1"))
    answers = fit.chosen(fit.predict_rows(data.x))
    counts = np.bincount(data.y.astype(np.intp) * len(classes) + answers, minlength=len(classes) ** 2)
    return _confusion(counts.reshape(len(classes), -1).tolist(), classes, classes)


def overlap_chart(values: Array, labels: Array, cut: float, title: str, axis_title: str) -> alt.LayerChart:
    """Histograms of apples (upwards) and bananas (downwards) along one number, and where the neuron cuts it."""
    edges = np.histogram_bin_edges(values, 28)
    records = [
        {"left": left, "right": right, "count": sign * int(count), "fruit": fruit}
        for label, (fruit, sign) in enumerate((("apples (above)", 1), ("bananas (below)", -1)))
        for left, right, count in zip(edges, edges[1:], np.histogram(values[labels == label], edges)[0], strict=False)
    ]
    low, high = min(cut, float(edges[0])), max(cut, float(edges[-1]))
    across = alt.Scale(domain=[low - 0.03 * (high - low), high + 0.03 * (high - low)], nice=False)
    bars = (
        _table(records, title, f"How many apples and bananas there are along {axis_title}.", 350)
        .mark_rect()
        .encode(
            x=alt.X("left:Q", title=axis_title, scale=across, axis=alt.Axis(tickCount=5)),
            x2="right:Q",
            y=alt.Y("count:Q", title="photos", axis=alt.Axis(labelExpr="abs(datum.value)")),
            y2=alt.datum(0),
            color=alt.Color("fruit:N", scale=alt.Scale(range=[MODEL, BATCH]), legend=BELOW),
        )
    )
    line = alt.Chart({"values": [{"left": cut, "text": f"learned cut {cut:.2f}"}]}).encode(x="left:Q")
    is_right = cut > (low + high) / 2
    label = line.mark_text(color=BALL, y=-8, fontWeight="bold", align="right" if is_right else "left")
    rule = line.mark_rule(color=BALL, strokeWidth=2, strokeDash=[6, 3])
    return alt.LayerChart(layer=[bars, rule, label.encode(text="text:N")])


def training_chart(losses: Array, first_epoch: int = 1) -> alt.Chart:
    records = [
        {"epoch": epoch, "loss": loss} for epoch, loss in enumerate(losses.clip(min=1e-30).tolist(), first_epoch)
    ]
    chart: alt.Chart = (
        _table(records, "The loss while training", "The loss on the training data after each epoch.", 280)
        .mark_line(color=MODEL, point={"color": MODEL} if len(records) < 10 else False)
        .encode(
            x=alt.X("epoch:Q", scale=alt.Scale(zero=True), axis=alt.Axis(tickMinStep=1, format=",d")),
            y=alt.Y("loss:Q", title="loss (log scale)", scale=alt.Scale(type="log"), axis=PLAIN),
        )
    )
    return chart


def confusion_chart(classes: list[str], pairs: list[tuple[str | None, str | None]]) -> alt.LayerChart:
    """`pairs` are each picture's true class and the answer given, with None for other things and for not sure."""
    counts, answers = Counter(pairs), [*classes, None]
    truths = answers if any(truth is None for truth, _ in pairs) else classes
    rows = [[counts[truth, answer] for answer in answers] for truth in truths]
    return _confusion(rows, [*classes, OTHER_THINGS], [*classes, "not sure"])


def _shortened(name: str) -> str:
    """It keeps both its ends, as similar names often differ only in the last word."""
    return name if len(name) <= 17 else f"{name[:8]}…{name[-8:]}"


def _in_two_lines(name: str) -> list[str]:
    lines = wrap(name, 16)
    return lines if len(lines) <= 2 else [lines[0], f"…{lines[-1]}"]


def _confusion(counts: list[list[int]], truths: list[str], answers: list[str]) -> alt.LayerChart:
    """Axes hold positions, so names are only labels."""
    records = [
        {"truth": row, "answer": column, "count": count, "right": row == column}
        for row, own in enumerate(counts)
        for column, count in enumerate(own)
    ]
    angle = 0 if len(answers) < 5 and max(map(len, answers)) <= 9 else -40 if len(answers) < 8 else -90
    shared: dict[str, Any] = {"labelLimit": 110, "labelOverlap": False}
    axis = alt.Axis(labelExpr="names[datum.value]", labelAngle=angle, labelFlush=False, **shared)
    lifted = alt.ExprRef("6 - 6 * length(truths[datum.value])")  # so that two lines straddle their row
    side = alt.Axis(labelExpr="truths[datum.value]", labelOffset=lifted, **shared)
    table = _table(
        records,
        "Who got which answer (confusion matrix)",
        "How many of each class got each answer.",
        (240 if angle else 190) + 30 * len(counts),
    ).encode(
        x=alt.X("answer:O", title="the model's answer", axis=axis),
        y=alt.Y("truth:O", title="true class", axis=side),
    )
    fill = alt.when("!datum.count").then(alt.value("#e4e6ea")).when("datum.right").then(alt.value(BEST))
    layers = [
        table.mark_rect(stroke="white").encode(color=fill.otherwise(alt.value(BATCH))),
        table.mark_text(color=INK, fontSize=14).encode(text="count:Q"),
    ]
    labels = {"names": list(map(_shortened, answers)), "truths": list(map(_in_two_lines, truths))}
    return alt.LayerChart(layer=layers).add_params(*(alt.param(name, value) for name, value in labels.items()))
