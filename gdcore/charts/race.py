"""Several runs on one surface and one loss chart, drawn as they happen."""

from typing import Any

import altair as alt

from gdcore.analysis.race import AXES
from gdcore.charts.colours import INK, LETTERS, RACERS
from gdcore.charts.lesson import loss_axes
from gdcore.charts.look import Look
from gdcore.charts.marks import TALL, figure, rows, so_far
from gdcore.charts.solid import PIXELS, on_solid, solid_figure
from gdcore.charts.surface import ground, on_surface

DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3])


def race_charts(look: Look, axis: str) -> dict[str, alt.LayerChart]:
    lines = rows(p0="fixed.path0", p1="fixed.path1", loss="fixed.loss", spent="fixed.spent", racer="fixed.racer")
    moving = {"p0": "now.p0", "p1": "now.p1", "loss": "now.losses", "spent": "now.spent", "racer": "fixed.racers"}
    balls = rows(**{name: f"isArray(now.p0) && {column}" for name, column in moving.items()})

    def at(x: str, y: str, on: dict[str, Any]) -> list[alt.Chart]:
        place = {"x": f"datum.{x}", "y": f"datum.{y}"}
        return _racers(lines.transform_calculate(**place), balls.transform_calculate(**place), on)

    about = "Each run's path over the loss surface, with a lettered ball for where it is now."
    if look.solid:
        charts = {"race_solid": solid_figure(about, *_racers(on_solid(lines), on_solid(balls), PIXELS))}
    else:
        charts = {"race_surface": on_surface(look, about, [], *at("p0", "p1", ground(look)), below=46)}
    on_loss = loss_axes(look, f"{AXES[axis]} (stretched near zero)", "fixed.spent_domain", "sqrt")
    about = f"Each run's loss on all rows against {AXES[axis]}."
    return charts | {
        "race_loss": figure("The loss over time", about, TALL, on_loss.layer, *at("spent", "loss", on_loss), below=46)
    }


def _racers(lines: alt.Chart, balls: alt.Chart, on: dict[str, Any]) -> list[alt.Chart]:
    colour = alt.Color("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(RACERS)), legend=None)
    dash = alt.StrokeDash("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(DASHES)), legend=None)
    # Each letter keeps to its own side of its ball, so that they can be read where the balls meet.
    turn = f"indexof('{LETTERS}', datum.racer) * PI / 3"
    aside: dict[str, Any] = {"xOffset": alt.ExprRef(f"17 * sin({turn})"), "yOffset": alt.ExprRef(f"-17 * cos({turn})")}
    each: dict[str, Any] = {"key": "racer:N", **on}
    paths = so_far(lines, "datum.spent <= now.tick").mark_line(strokeWidth=2.5, clip=True)
    return [
        paths.encode(color=colour, strokeDash=dash, order="spent:Q", **on),
        balls.mark_circle(size=130, opacity=1, stroke=INK, strokeWidth=1.5, clip=True).encode(color=colour, **each),
        balls.mark_circle(size=260, opacity=0.9, clip=True, **aside).encode(color=colour, **each),
        balls.mark_text(color=INK, fontWeight="bold", clip=True, **aside).encode(text="racer:N", **each),
    ]
