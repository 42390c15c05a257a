"""The three linked charts of a network's run."""

from typing import Any

import altair as alt

from gdcore.charts.colours import BALL, BEST, CLASSES, GRADIENTS, INK, MODEL, MUTED
from gdcore.charts.marks import SHORT, TALL, Key, axes, ball, figure, legend, moment, rows, so_far
from gdcore.charts.network.maps import SIDE, STRIP
from gdcore.charts.plots import PLAIN
from gdcore.charts.specs import blank

Expr = alt.ExprRef
SQUARE = "(fixed.side || 0) * height"  # the side of a hidden neuron's map
SPARE = "(fixed.spare || 0)"  # of the left margin, which the inputs' names do not need; long ones take more
PITCH = f"((width + {SPARE} - {SQUARE}) / (fixed.layers || 1))"
ROOM = f"clamp(({PITCH} - {SQUARE}) / 90, 0.35, 1)"  # between the layers; with less, edges are thinner
STRETCHED: dict[str, Any] = dict(aspect=False, align="left", baseline="top")  # an image, from its top left corner


def network_charts(
    kind: str, colours: int, has_short_names: bool, held_out: bool, by_gradient: bool, as_it_happens: bool
) -> dict[str, alt.LayerChart]:
    """The first chart has blanks for its axes' titles, and then for what each of its colours stands for."""
    return {
        "learned": learned_chart(kind, colours, has_short_names, held_out),
        "network": diagram(by_gradient),
        "losses": losses_chart(held_out, as_it_happens),
    }


def learned_chart(kind: str, colours: int, has_short_names: bool, held_out: bool) -> alt.LayerChart:
    on = axes(blank(0), "fixed.x_domain", blank(1), "fixed.y_domain")
    predicted = "(fixed.y_domain || [0])[0] + span(fixed.y_domain) * datum.share / 1000"
    points = rows(x="fixed.x", y="fixed.y", held_out="fixed.held_out", fill="fixed.fill")
    key: Key = [("training", MUTED, "dot")] + [("held out", MUTED, "triangle")] * held_out
    if kind == "map":
        tile, across = f"{(SIDE + 2) / SIDE}", "(fixed.map_across || 1)"
        behind = rows(url="fixed.map").mark_image(
            **STRETCHED,
            clip=True,
            width=Expr(f"{across} * {tile} * width"),
            height=Expr(f"{across} * {tile} * height"),
            x=Expr(f"-((now.index || 0) % {across} * {tile} + {1 / SIDE}) * width"),
            y=Expr(f"-(floor((now.index || 0) / {across}) * {tile} + {1 / SIDE}) * height"),
        )
        behind = behind.encode(url="url:N")
        key += [(blank(2 + k), colour, "square") for k, colour in enumerate(CLASSES[:colours])]
    elif kind == "curve":
        curve = rows(x="now.predicted && fixed.curve_x", share="fixed.curve_x && now.predicted")
        behind = curve.transform_calculate(y=predicted).mark_line(color=MODEL, strokeWidth=3, clip=True).encode(**on)
        key.append(("the network now", MODEL, "line"))
    else:
        behind = rows(x="fixed.x_domain", y="fixed.x_domain").mark_line(color=MODEL).encode(**on)
        points = rows(x="fixed.x", share="now.predicted", held_out="fixed.held_out", fill="fixed.fill")
        points = points.transform_filter("isValid(datum.share) && isValid(datum.x)").transform_calculate(y=predicted)
        key.append(("a perfect answer", MODEL, "line"))
    dots = points.mark_point(
        shape=Expr("datum.held_out ? 'triangle-up' : 'circle'"),
        size=Expr("datum.held_out ? 52 : 36"),
        stroke=Expr(f"datum.held_out ? '{INK}' : 'white'"),
        fill=Expr("datum.fill"),
        strokeWidth=0.7,
        opacity=1,
        clip=True,
    )
    return figure(
        "What it has learned",
        "The network's answers at this step, with the training and the held-out data.",
        TALL,
        on.layer,
        behind,
        dots.encode(**on),
        legend(key, columns=4 if len(key) < 5 and has_short_names else 3),
        below=50 + 16 * -(-len(key) // 3),
    )


def diagram(by_gradient: bool) -> alt.LayerChart:
    def middle(layer: str) -> str:
        return f"({SQUARE} / 2 - {SPARE} + ({layer}) * {PITCH})"

    places = {
        "x": f"{middle('datum.layer')} + {SQUARE} / 2",
        "x2": f"{middle('datum.layer + 1')} - {SQUARE} / 2",
        "y": "datum.from * height",
        "y2": "datum.to * height",
    }
    ends: dict[str, Any] = {channel: alt.value(Expr(place)) for channel, place in places.items()}
    edges = rows(
        layer="fixed.edge_layer",
        k="sequence(length(fixed.edge_layer || []))",
        **{"from": "fixed.edge_from", "to": "fixed.edge_to"},
    )
    key: Key = [("positive weight", CLASSES[1], "line"), ("negative weight", CLASSES[0], "line")]
    weight, level = "((now.weights || [])[datum.k] || 0)", "((now.gradients || [])[datum.k] || 0)"
    look: dict[str, Any] = {
        "stroke": Expr(f"{weight} < 0 ? '{CLASSES[0]}' : '{CLASSES[1]}'"),
        "strokeWidth": Expr(f"0.3 + {ROOM} * abs({weight}) / 28"),
    }
    if by_gradient:
        key = [(name, colour, "line" if k else "dashes") for k, (name, colour) in enumerate(GRADIENTS.items())][::-1]
        look = {
            "stroke": Expr(f"{list(GRADIENTS.values())}[{level}]"),
            "strokeWidth": Expr(f"max(1, 0.6 * {ROOM} * {level})"),
            "strokeDash": Expr(f"{level} ? [1, 0] : [3, 3]"),
        }

    nodes = rows(**{part: f"fixed.node_{part}" for part in ("name", "layer", "y", "side", "fill")})
    side, centre, top = "datum.side * height", middle("datum.layer"), "(datum.y - datum.side / 2) * height"
    left = f"{centre} + {SQUARE} / 2 - {side}"  # many inputs are drawn smaller
    is_score = "datum.layer == fixed.layers"
    square: dict[str, Any] = {"x": Expr(left), "y": Expr(top), "width": Expr(side), "height": Expr(side)}
    inputs = rows(url="fixed.input_map", layer="fixed.node_layer", y="fixed.node_y", side="fixed.node_side")
    passed = f"((now.index || 0) - {STRIP} * datum.number)"  # frames of this strip
    hidden = rows(url="fixed.strip_url", number="fixed.strip_number", layer="fixed.strip_layer").mark_image(
        **STRETCHED,
        clip=True,
        x=Expr(f"{centre} - {SQUARE} / 2"),
        y=Expr(f"-clamp({passed}, -1, {STRIP}) * height"),
        width=Expr(SQUARE),
        height=Expr(f"{STRIP} * height"),
    )
    return figure(
        "The network's gradients" if by_gradient else "The network",
        "Each neuron's own answer as a small map, and each weight as a line between neurons.",
        TALL,
        edges.transform_filter("datum.k === fixed.chosen")
        .mark_rule(color=BEST, strokeWidth=11, opacity=0.6)
        .encode(**ends),
        edges.mark_rule(strokeOpacity=0.85, **look).encode(**ends),
        inputs.transform_filter("datum.url").mark_image(**STRETCHED, **square).encode(url="url:N"),
        hidden.encode(url="url:N"),
        nodes.mark_rect(
            stroke=MUTED,
            fill=Expr("datum.fill"),
            fillOpacity=Expr(f"{is_score} ? 1 : 0"),
            cornerRadius=Expr(f"{is_score} ? 99 : 1"),
            x=Expr(left),
            x2=Expr(f"{left} + {side}"),
            y=Expr(top),
            y2=Expr(f"{top} + {side}"),
        ).encode(),
        nodes.mark_text(
            text=Expr(f"{ROOM} > 0.5 || !datum.layer || {is_score} || slice(datum.name, 1) == '1' ? datum.name : ''"),
            color=Expr(f"!({is_score}) ? '{MUTED}' : datum.fill == '{INK}' ? 'white' : '{INK}'"),
            align=Expr(f"{is_score} ? 'center' : datum.layer ? 'left' : 'right'"),
            x=Expr(f"{is_score} ? {centre} : datum.layer ? {left} + {side} + 2 : {left} - 5"),
            y=Expr(f"datum.layer && !({is_score}) ? {top} + 4 : datum.y * height"),
            fontWeight="bold",
            fontSize=Expr(f"datum.layer ? 10 : min(12, {side} + 2)"),
            limit=Expr(f"datum.layer ? 0 : 58 + {left}"),
        ).encode(),
        legend(key, columns=3, top=12),
        below=50,
    )


def losses_chart(held_out: bool, as_it_happens: bool) -> alt.LayerChart:
    def line(x: str, y: str) -> alt.Chart:
        return so_far(rows(x=f"fixed.{x}", y=f"fixed.steps && fixed.{y}"), "datum.x <= now.taken", as_it_happens)

    on = axes("steps", "fixed.step_domain", "loss (log scale)", "fixed.loss_domain", y_type="log")
    key: Key = [("training", MODEL, "line"), ("now", BALL, "dot")]
    key += [("held out", BEST, "dashes"), ("its lowest", BEST, "diamond")] * held_out
    return figure(
        "The loss over time",
        "The loss on the training data and on the held-out data, with no penalty.",
        SHORT,
        on.layer,
        line("steps", "training_loss").mark_line(color=MODEL, strokeWidth=2.5).encode(**on),
        line("test_steps", "test_loss").mark_line(color=BEST, strokeDash=[6, 4]).encode(**on),
        line("lowest_step", "lowest_loss")
        .mark_point(shape="diamond", filled=True, color=BEST, stroke="white", strokeWidth=1, size=260, opacity=1)
        .encode(**on),
        ball(moment("fixed.steps", x="now.taken", y="max(now.loss, fixed.loss_domain[0])")).encode(**on),
        legend(key),
    )


def trade_off_chart(title: str, losses: dict[str, tuple[float, float]]) -> alt.LayerChart:
    """`losses` maps each value of a setting to the final training and held-out loss."""
    records = [
        {"value": value, "loss": min(max(loss, 1e-12), 1e12), "rows": name}
        for value, pair in losses.items()
        for name, loss in zip(("training", "held out"), pair, strict=True)
    ]
    names, guide = ["training", "held out"], alt.Legend(title=None, orient="bottom", offset=4)
    lines = alt.Chart({"values": records}, description=f"The final losses against the {title}.", height=300).encode(
        x=alt.X("value:O", title=title, sort=list(losses), axis=alt.Axis(labelAngle=0, labelOverlap="greedy")),
        y=alt.Y("loss:Q", title="final loss (log scale)", scale=alt.Scale(type="log"), axis=PLAIN),
        color=alt.Color("rows:N", scale=alt.Scale(domain=names, range=[MODEL, BEST]), legend=guide),
    )
    dashes = alt.StrokeDash("rows:N", scale=alt.Scale(domain=names, range=[[1, 0], [6, 4]]), legend=guide)
    return alt.LayerChart(layer=[lines.mark_line().encode(strokeDash=dashes), lines.mark_circle(size=60, opacity=1)])
