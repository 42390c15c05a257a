"""The loss surface in three dimensions. Each small patch is a point whose shape is worked out from the angle."""

from typing import Any

import altair as alt

from gdcore.charts.colours import BALL, BEST, MUTED
from gdcore.charts.look import Look
from gdcore.charts.marks import TALL, ball, figure, moment, rows
from gdcore.charts.terrain import PATCHES

Expr = alt.ExprRef
SIGNALS: dict[str, Any] = {
    "angles": "turn || fixed.usual_turn || [0, 90]",
    "cosine": "cos(angles[0] * PI / 180)",
    "sine": "sin(angles[0] * PI / 180)",
    "reach": "min(width / 1.65, height / 1.4)",  # pixels along a side of the floor
    "depth": "reach * sin(angles[1] * PI / 180)",
    "rise": "0.5 * reach * cos(angles[1] * PI / 180)",
}
PIXELS: dict[str, Any] = {"x": alt.X("x:Q", scale=None), "y": alt.Y("y:Q", scale=None)}


def projected(u: str, v: str, z: str) -> dict[str, str]:
    """Pixels for a place on the floor, from -0.5 to 0.5 each way, and a height from 0 to 1."""
    return {
        "x": f"width / 2 + (({u}) * cosine - ({v}) * sine) * reach",
        "y": f"0.46 * height - (({u}) * sine + ({v}) * cosine) * depth - (({z}) - 0.5) * rise",
    }


def on_solid(table: alt.Chart, loss: str = "datum.loss") -> alt.Chart:
    """Gives the pixels x and y to a table of p0, p1 and their loss. What is off the floor is left out."""
    u, v = (f"(datum.p{k} - lerp(fixed.floor{k}, 0.5)) / span(fixed.floor{k})" for k in (0, 1))
    share = f"clamp(({loss} - fixed.heights[0]) / span(fixed.heights), 0, 1)"
    z = f"log(1 + fixed.squeeze * {share}) / log(1 + fixed.squeeze)"
    placed = table.transform_filter("fixed.heights && isValid(datum.p0)").transform_calculate(u=u, v=v, z=z)
    on_floor = placed.transform_filter("max(abs(datum.u), abs(datum.v)) < 0.52")
    return on_floor.transform_calculate(**projected("datum.u", "datum.v", "datum.z"))


def solid_figure(description: str, *layers: alt.Chart) -> alt.LayerChart:
    def corner(right: int, up: int) -> str:
        z = f"fixed.mesh[datum.k + {right + up * (PATCHES + 1)}] / 1000"
        place = projected(f"datum.u + {right / PATCHES}", f"datum.v + {up / PATCHES}", z)
        return f"round({place['x']}) + ',' + round({place['y']})"

    outline = " + 'L' + ".join(corner(*side) for side in ((0, 0), (1, 0), (1, 1), (0, 1)))
    patches = (
        rows(k="fixed.patches", fill="fixed.patch_fill")
        .transform_calculate(
            u=f"datum.k % {PATCHES + 1} / {PATCHES} - 0.5", v=f"floor(datum.k / {PATCHES + 1}) / {PATCHES} - 0.5"
        )
        .transform_calculate(nearness="-(datum.u * sine + datum.v * cosine)", outline=f"'M' + {outline} + 'Z'")
        .mark_point(
            x=0,
            y=0,
            size=4,
            opacity=1,
            shape=Expr("datum.outline"),
            fill=Expr("datum.fill"),
            stroke="#5a708c",
            strokeWidth=0.3,
        )
        .encode(order="nearness:Q")
    )
    floor = rows(u="[-0.5, 0.5, 0.5, -0.5, -0.5]", v="[-0.5, -0.5, 0.5, 0.5, -0.5]", k="sequence(5)")
    near_u, near_v = "(sine < 0 ? 0.6 : -0.6)", "(cosine < 0 ? 0.6 : -0.6)"  # labels keep to the edges in front
    labels = rows(
        u=f"[-0.42, 0, 0.42, {near_u}, {near_u}, {near_u}]",
        v=f"[{near_v}, {near_v}, {near_v}, -0.42, 0, 0.42]",
        text="fixed.floor_labels",
    )
    on_floor = projected("datum.u", "datum.v", "0")
    best = on_solid(rows(p0="fixed.best0", p1="fixed.best1"), loss="fixed.heights[0]")
    chart = figure(
        "The loss in 3D (drag to turn it)",
        description,
        TALL,
        floor.transform_calculate(**on_floor).mark_line(color=MUTED, strokeWidth=1).encode(order="k:Q", **PIXELS),
        labels.transform_calculate(**on_floor)
        .transform_filter("datum.text")
        .mark_text(color=MUTED, fontSize=12, fontWeight="bold")
        .encode(text="text:N", **PIXELS),
        patches,
        best.mark_point(shape="cross", filled=True, color=BEST, stroke="white", size=200, opacity=1).encode(**PIXELS),
        *layers,
        rows(text="fixed.solid_note")
        .mark_text(color=MUTED, x=0, y=Expr("height + 12"), align="left", fontSize=12)
        .encode(text="text:N"),
        left=8,
        below=24,
        **SIGNALS,
    )
    turn = alt.param(name="turn", bind=alt.BindDirect(element="html", event="gd-turn"))
    return chart.add_params(turn)


def solid_chart(look: Look) -> alt.LayerChart:
    path = on_solid(rows(p0="fixed.path0", p1="fixed.path1", loss="fixed.path_loss", step="fixed.path_step"))
    ahead = path.mark_line(color=BALL, strokeWidth=1.5, strokeDash=[3, 2]).encode(order="step:Q", **PIXELS)
    travelled = path.transform_filter("datum.step <= now.taken").mark_line(
        color=BALL, strokeWidth=2.5, strokeJoin="round"
    )
    return solid_figure(
        "The loss as a height over the two parameters, with the path of descent and the ball.",
        *[ahead] * (not look.as_it_happens),
        travelled.encode(order="step:Q", **PIXELS),
        ball(on_solid(moment(p0="now.p0", p1="now.p1", loss="now.loss")), size=220).encode(**PIXELS),
    )
