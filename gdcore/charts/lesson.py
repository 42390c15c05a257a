"""The linked charts of one run: five for a model of two parameters on data, and fewer for others."""

import altair as alt

from gdcore.analysis.sketch import landscape_of
from gdcore.charts.animation import SLICE_UNITS, animate
from gdcore.charts.colours import BALL, BATCH, BEST, INK, MODEL, MUTED
from gdcore.charts.look import Look
from gdcore.charts.marks import (
    SHORT,
    STEPPING,
    TALL,
    Axes,
    Key,
    axes,
    ball,
    figure,
    legend,
    moment,
    rows,
    so_far,
    still,
)
from gdcore.charts.scene import NO_ROW
from gdcore.charts.solid import solid_chart
from gdcore.charts.surface import surface_chart, tangent
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import Model
from gdcore.run import Fit, Run


def charts_of(run: Run, frame: int = -1) -> dict[str, alt.LayerChart]:
    """The charts at one frame, for a notebook or a file."""
    columns, count = run.data.x.shape[1] if isinstance(run, Fit) else 1, len(run.names)
    if columns > 1 or count > 2 or (isinstance(run, Fit) and not run.objective.model.curve):
        raise InputError(f"The charts need one x column and one or two parameters, not {columns} and {count}.")
    animation = animate(run, landscape_of(run.objective))
    Range("frame", -len(animation), len(animation) - 1, whole=True).check(frame)
    titles = (run.data.x_name, run.data.y_name) if isinstance(run, Fit) else ("", "")
    return {name: still(chart, animation, frame) for name, chart in lesson_charts(Look.of(run), *titles).items()}


def lesson_charts(look: Look, x_name: str, y_name: str) -> dict[str, alt.LayerChart]:
    charts = {"fit": fit_chart(look, look.model, x_name, y_name)} if look.model else {}
    charts |= {"solid": solid_chart(look)} if look.solid else {"surface": surface_chart(look)}
    charts["loss"] = loss_chart(look)
    if look.model and len(look.names) == 2:
        charts |= {f"panel{axis}": parameter_chart(look, axis) for axis in (0, 1)}
    return charts


def fit_chart(look: Look, model: Model, x_name: str, y_name: str) -> alt.LayerChart:
    def curve(*params: str) -> str:
        if look.standardised:
            row = "(fixed.to_data_units ? fixed.to_data_units[{k}][0] * {0} + fixed.to_data_units[{k}][1] * {1} : 0)"
            params = tuple(row.format(*params, k=k) for k in (0, 1))
        return model.curve.format(*params, x="datum.x")

    on = axes(x_name, "fixed.x_domain", y_name, "fixed.y_domain", dated=True)
    current = curve("now.p0", "now.p1")
    batch = (
        rows(row="now.rows", slot="now.rows && sequence(length(now.rows))")
        .transform_filter(f"datum.row != {NO_ROW} && isValid(fixed.pool_x)")
        .transform_calculate(x="fixed.pool_x[datum.row]", y="fixed.pool_y[datum.row]")
        .transform_calculate(on_curve=current)
    )
    best = rows(x="length(fixed.best0 || []) && fixed.curve_x").transform_calculate(
        y=curve("fixed.best0[0]", "fixed.best1[0]")
    )
    # Pictures that would cover each other are stacked, towards the middle of the chart.
    marked = rows(x="fixed.marked_x", label="fixed.marked_label", level="fixed.marked_level").transform_calculate(
        y=f"{current} + ({current} > 0.5 ? -1 : 1) * datum.level * min(27 / height, 0.2) * span(fixed.y_domain)"
    )
    key: Key = [("data", MUTED, "dot"), ("batch errors", BATCH, "dot"), ("model", MODEL, "line")]
    key += [(model.best_name, BEST, "dashes")] * look.has_best
    return figure(
        "The fit",
        "The data, the model's curve at this step, and the errors of the rows in this step's batch.",
        TALL,
        on.layer,
        rows(x="fixed.picture_x", y="fixed.picture_y", url="fixed.pictures")
        .mark_image(**dict.fromkeys(("width", "height"), alt.ExprRef("height / 6.5")), baseline="bottom", yOffset=-6)  # type: ignore[arg-type]
        .encode(url="url:N", **on),
        rows(x="fixed.x", y="fixed.y").mark_circle(color=MUTED, size=28, opacity=1, fillOpacity=0.55).encode(**on),
        best.mark_line(color=BEST, strokeDash=[6, 4], clip=True).encode(**on),
        batch.mark_rule(color=BATCH, strokeWidth=2, clip=True).encode(y2="on_curve:Q", key="slot:N", **on),
        rows(x="fixed.curve_x")
        .transform_calculate(y=current)
        .mark_line(color=MODEL, strokeWidth=3, clip=True)
        .encode(**on),
        batch.mark_circle(color=BATCH, size=70, opacity=1, clip=True).encode(key="slot:N", **on),
        marked.mark_point(shape="diamond", filled=True, color=INK, stroke="white", size=620, opacity=1).encode(**on),
        marked.mark_text(color="white", fontSize=12, fontWeight="bold").encode(text="label:N", **on),
        legend(key),
    )


def loss_axes(look: Look, title: str, domain: str, x_type: str = "linear") -> Axes:
    y_title, y_type = ("loss", "linear") if look.is_signed else ("loss (log scale)", "log")
    return axes(title, domain, y_title, "fixed.loss_domain", x_type, y_type)


def loss_chart(look: Look) -> alt.LayerChart:
    def line(x: str, y: str) -> alt.Chart:
        return so_far(rows(x=f"fixed.{x}", y=f"fixed.{y}"), "datum.x <= now.progress", look.as_it_happens)

    on = loss_axes(look, "epochs (passes through the data)" if look.model else "steps", "fixed.epoch_domain")
    key: Key = [("training" if look.held_out else "all rows", MODEL, "line"), ("each batch", BATCH, "line")]
    key = key if look.model else [("loss", MODEL, "line")]
    return figure(
        "The loss over time",
        "The loss after each epoch, in front of the noisier loss of each batch if there are batches.",
        SHORT,
        on.layer,
        line("batch_epochs", "batch_loss").mark_line(color=BATCH, strokeWidth=0.7, strokeOpacity=0.5).encode(**on),
        line("epochs", "epoch_loss").mark_line(color=MODEL, strokeWidth=2.5).encode(**on),
        line("test_epochs", "test_loss").mark_line(color=BEST, strokeDash=[6, 4]).encode(**on),
        ball(moment(STEPPING, x="now.progress", y="max(now.loss, fixed.loss_domain[0])")).encode(**on),
        legend([*key, ("now", BALL, "dot")] + [("held out", BEST, "dashes")] * look.held_out),
    )


def parameter_chart(look: Look, axis: int) -> alt.LayerChart:
    name, at = look.names[axis], f"now.p{axis}"
    on = axes(look.titles[axis], f"fixed.domain{axis}", "loss", "fixed.panel_domain")
    # Such that the tangent is equally long on the screen at any slope.
    reach = f"0.2 / hypot(1 / span(fixed.domain{axis}), now.gradient{axis} / span(fixed.panel_domain))"
    offsets, top = f"{STEPPING} && fixed.offsets{axis}", "span(fixed.panel_domain)"
    batch = rows(offset=offsets, share=f"now.slice{axis}")
    height = f"datum.share / {SLICE_UNITS} * {top}"
    if look.is_bowl:  # a parabola, drawn from its height, slope and bend
        batch = rows(offset=offsets)
        height = f"now.batch_loss + now.gradient{axis} * datum.offset + now.bend{axis} * datum.offset * datum.offset"
    batch = batch.transform_calculate(x=f"{at} + datum.offset", y=f"min({height}, 1000 * {top})")
    return figure(
        f"The slope along {name}",
        f"The loss as {name} alone changes: on this batch, and on all rows with the other parameter at its best.",
        SHORT,
        on.layer,
        rows(x=f"fixed.profile_at{axis}", y=f"fixed.profile{axis}")
        .mark_line(color=MODEL, strokeWidth=2.5, clip=True, interpolate="monotone")
        .encode(**on),
        batch.mark_line(color=BATCH, strokeDash=[5, 3], clip=True, interpolate="monotone").encode(**on),
        tangent(axis, reach).mark_rule(color=BALL, strokeWidth=2, clip=True).encode(x2="x2:Q", y2="y2:Q", **on),
        ball(moment(STEPPING, x=at, y="now.batch_loss")).encode(**on),
        legend([("profile", MODEL, "line"), ("this batch", BATCH, "dashes"), ("its tangent", BALL, "line")]),
    )
