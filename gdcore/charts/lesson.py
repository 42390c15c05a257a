"""The five linked charts of one run."""

import altair as alt

from gdcore.analysis.sketch import landscape_of
from gdcore.charts.animation import animate
from gdcore.charts.colours import BALL, BATCH, BEST, INK, MODEL, MUTED, SURFACE
from gdcore.charts.marks import Key, axes, ball, figure, legend, moment, rows, still
from gdcore.charts.scene import NO_ROW
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import Model
from gdcore.run import Fit

TALL, SHORT = 400, 300
SCALE_ROOM = 66  # for the surface's colour scale
ARROW = "M-.035,-.2V-.72H-.14L0,-1L.14,-.72H.035V-.2Z"  # points up, from just outside the ball
STEPPING = "isValid(now.gradient0) && fixed.panel_domain"  # false while the ball is being dragged


def charts_of(run: Fit, frame: int = -1) -> dict[str, alt.LayerChart]:
    """The five charts at one frame, for a notebook or a file."""
    if not isinstance(run, Fit):
        raise InputError("These charts show a model on data, so they need a run from `fit`.")
    if (shape := (run.data.x.shape[1], len(run.names))) != (1, 2):
        raise InputError(f"The charts need one x column and two parameters, not {shape[0]} and {shape[1]}.")
    animation = animate(run, landscape_of(run.objective))
    Range("frame", -len(animation), len(animation) - 1, whole=True).check(frame)
    has_best, standardised = run.exact_params is not None, run.objective.scaling is not None
    charts = lesson_charts(run.objective.model, run.data.x_name, run.data.y_name, has_best, standardised=standardised)
    return {name: still(chart, animation, frame) for name, chart in charts.items()}


def lesson_charts(
    model: Model,
    x_name: str,
    y_name: str,
    has_best: bool,
    held_out: bool = False,
    standardised: bool = False,
    draggable: bool = False,
) -> dict[str, alt.LayerChart]:
    names = parameter_titles(model, standardised)
    first, second = model.parameters
    return {
        "fit": fit_chart(model, x_name, y_name, has_best),
        "surface": surface_chart(names, has_best, draggable),
        "loss": loss_chart(held_out),
        "panel0": parameter_chart(0, first, names[0]),
        "panel1": parameter_chart(1, second, names[1]),
    }


def parameter_titles(model: Model, standardised: bool) -> list[str]:
    return [name + " (for standardised x)" * standardised for name in model.parameters]


def fit_chart(model: Model, x_name: str, y_name: str, has_best: bool) -> alt.LayerChart:
    def curve(first: str, second: str) -> str:
        row = "(fixed.to_data_units ? fixed.to_data_units[{k}][0] * {0} + fixed.to_data_units[{k}][1] * {1} : 0)"
        return model.curve.format(*(row.format(first, second, k=k) for k in (0, 1)), x="datum.x")

    on, current = axes(x_name, "x_domain", y_name, "y_domain", dated=True), curve("now.p0", "now.p1")
    batch = (
        rows(row="now.rows", slot="now.rows && sequence(length(now.rows))")
        .transform_filter(f"datum.row != {NO_ROW} && isValid(fixed.pool_x)")
        .transform_calculate(x="fixed.pool_x[datum.row]", y="fixed.pool_y[datum.row]")
        .transform_calculate(on_curve=current)
    )
    best = rows(x="length(fixed.best0 || []) && fixed.curve_x").transform_calculate(
        y=curve("fixed.best0[0]", "fixed.best1[0]")
    )
    marked = rows(x="fixed.marked_x", label="fixed.marked_label").transform_calculate(y=current)
    key: Key = [("data", MUTED, "dot"), ("this batch and its errors", BATCH, "dot"), ("the model now", MODEL, "line")]
    key += [(model.best_name, BEST, "dashes")] * has_best
    return figure(
        "The fit",
        "The data, the model's curve at this step, and the errors of the rows in this step's batch.",
        TALL,
        rows(x="fixed.picture_x", y="fixed.picture_y", url="fixed.pictures")
        .mark_image(width=44, height=44, yOffset=-29)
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


def terrain(names: list[str]) -> list[alt.Chart]:
    """The surface with its colour scale, and its lowest point."""
    on = axes(names[0], "domain0", names[1], "domain1")
    scale = alt.Scale(type="log", domain=alt.ExprRef("fixed.surface_domain || [1, 2]"), range=list(SURFACE), nice=False)
    guide = alt.Legend(
        title="loss",
        labelExpr="format(datum.value, datum.value >= 1e-3 && datum.value < 1e5 ? '.2~r' : '.0e')",
        values=alt.ExprRef("fixed.surface_ticks || []"),
        gradientOpacity=1,
        gradientThickness=10,
        offset=8,
    )
    return [
        rows(url="fixed.surface").mark_image(aspect=False, x=0, y=0, x2="width", y2="height").encode(url="url:N"),
        rows(loss="[]").mark_point().encode(color=alt.Color("loss:Q", scale=scale, legend=guide)),
        rows(x="fixed.best0", y="fixed.best1")
        .mark_point(shape="cross", filled=True, color=BEST, stroke="white", strokeWidth=1, size=220, opacity=1)
        .encode(**on),
    ]


def surface_chart(names: list[str], has_best: bool, draggable: bool) -> alt.LayerChart:
    on = axes(names[0], "domain0", names[1], "domain1")
    path = rows(x="fixed.path0", y="fixed.path1", step="fixed.path_step")
    travelled = path.transform_filter("datum.step <= now.taken")
    right, up = (f"-now.gradient{k} / span(fixed.domain{k}) * {side}" for k, side in enumerate(("width", "height")))
    key: Key = [
        ("the ball" + ": drag it" * draggable, BALL, "dot"),
        ("downhill", BATCH, "arrow"),
        ("its path", BALL, "line"),
    ]
    return figure(
        "The loss surface",
        "The loss for every pair of parameters, with the path of descent, the ball and the downhill direction.",
        TALL,
        *terrain(names),
        path.mark_line(color=BALL, strokeWidth=1.2, strokeDash=[3, 2], strokeOpacity=0.7).encode(order="step:Q", **on),
        travelled.mark_line(color=BALL, strokeWidth=2.5, strokeJoin="round").encode(order="step:Q", **on),
        moment(f"{STEPPING} && (now.gradient0 || now.gradient1)", x="now.p0", y="now.p1")
        .transform_calculate(angle=f"atan2({right}, {up}) * 180 / PI")
        .mark_point(shape=ARROW, filled=True, color=BATCH, stroke=INK, strokeWidth=0.7, size=8000, opacity=1)
        .encode(angle=alt.Angle("angle:Q", scale=None), **on),
        ball(moment("fixed.domain0 && isValid(now.p0)", x="now.p0", y="now.p1"), size=260).encode(**on),
        legend(key + [("lowest loss", BEST, "cross")] * has_best),
        right=SCALE_ROOM,
    )


def loss_chart(held_out: bool) -> alt.LayerChart:
    on = axes("epochs (passes through the data)", "epoch_domain", "loss (log scale)", "loss_domain", y_type="log")
    key: Key = [("training rows" if held_out else "all rows", MODEL, "line"), ("each batch", BATCH, "line")]
    return figure(
        "The loss over time",
        "The loss on all rows after each epoch, in front of the noisier loss of each batch.",
        SHORT,
        rows(x="fixed.batch_epochs", y="fixed.batch_loss")
        .mark_line(color=BATCH, strokeWidth=0.7, strokeOpacity=0.5)
        .encode(**on),
        rows(x="fixed.epochs", y="fixed.epoch_loss").mark_line(color=MODEL, strokeWidth=2.5).encode(**on),
        rows(x="fixed.test_epochs", y="fixed.test_loss").mark_line(color=BEST, strokeDash=[6, 4]).encode(**on),
        ball(moment(STEPPING, x="now.progress", y="max(now.loss, fixed.loss_domain[0])")).encode(**on),
        legend([*key, ("now", BALL, "dot")] + [("held-out rows", BEST, "dashes")] * held_out),
    )


def parameter_chart(axis: int, name: str, title: str) -> alt.LayerChart:
    on, at, slope = axes(title, f"domain{axis}", "loss", "panel_domain"), f"now.p{axis}", f"now.gradient{axis}"
    # Half the tangent's width, such that it is equally long on the screen at any slope.
    reach = f"0.2 / hypot(1 / span(fixed.domain{axis}), {slope} / fixed.panel_domain[1])"
    key: Key = [("all rows, at best", MODEL, "line"), ("this batch", BATCH, "dashes")]
    return figure(
        f"The slope along {name}",
        f"The loss as {name} alone changes: on this batch, and on all rows with the other parameter at its best.",
        SHORT,
        rows(x=f"fixed.profile_at{axis}", y=f"fixed.profile{axis}")
        .mark_line(color=MODEL, strokeWidth=2.5, clip=True, interpolate="monotone")
        .encode(**on),
        rows(offset=f"{STEPPING} && fixed.offsets{axis}", share=f"fixed.panel_domain && now.slice{axis}")
        .transform_calculate(x=f"{at} + datum.offset", y="datum.share * fixed.panel_domain[1]")
        .mark_line(color=BATCH, strokeDash=[5, 3], clip=True, interpolate="monotone")
        .encode(**on),
        moment(STEPPING, reach=reach)
        .transform_calculate(x=f"{at} - datum.reach", y=f"now.batch_loss - {slope} * datum.reach")
        .transform_calculate(x2=f"{at} + datum.reach", y2=f"now.batch_loss + {slope} * datum.reach")
        .mark_rule(color=BALL, strokeWidth=2, clip=True)
        .encode(x2="x2:Q", y2="y2:Q", **on),
        ball(moment(STEPPING, x=at, y="now.batch_loss")).encode(**on),
        legend([*key, ("now", BALL, "dot"), ("tangent: gradient", BALL, "line")]),
    )
