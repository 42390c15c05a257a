"""Several runs on one surface and one loss chart, drawn as they happen."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.race import AXES, effort
from gdcore.analysis.status import has_diverged
from gdcore.arrays import early_and_spread
from gdcore.charts.animation import Animation
from gdcore.charts.colours import INK, RACERS
from gdcore.charts.lesson import loss_axes
from gdcore.charts.look import Look
from gdcore.charts.marks import TALL, figure, rows, so_far
from gdcore.charts.scene import loss_domain, plain
from gdcore.charts.surface import ground, on_surface
from gdcore.charts.terrain import terrain_scene
from gdcore.run import Run

LETTERS = "ABCDEF"
DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3])
MAX_TICKS, MAX_PATH = 1200, 200


def animate_race(runs: Mapping[str, Run], landscape: Landscape, axis: str, home: View | None = None) -> Animation:
    """`runs` are named by letter. A run that diverged leaves the view, so that the others can still be seen."""
    paths = [run.points[: 2 if has_diverged(run) else None] for run in runs.values()]
    scene, grid = terrain_scene(landscape, landscape.view(paths, home), np.vstack(paths))
    efforts = [effort(run, axis) for run in runs.values()]
    ticks = np.unique(np.concatenate(efforts))
    ticks = ticks[early_and_spread(len(ticks), MAX_TICKS)]

    moving, lines, in_view = [], [], []
    for letter, run, spent, path in zip(runs, runs.values(), efforts, paths, strict=True):
        reached = np.searchsorted(spent, ticks, side="right") - 1
        shown = early_and_spread(len(spent), MAX_PATH)
        now, line = (
            np.column_stack([landscape.places(run.points[k]), spent[k], landscape.loss(run.points[k])])
            for k in (reached, shown)
        )
        moving.append(now)
        lines.append(np.column_stack([line, np.full(len(shown), LETTERS.index(letter))]))
        in_view.append(line[shown < len(path), 3])
    domain = loss_domain(in_view, is_signed=any(run.losses.min() < 0 for run in runs.values()))
    balls, line, last = np.stack(moving, axis=1), np.vstack(lines), max(1, float(ticks[-1]))
    scene |= {"path0": line[:, 0], "path1": line[:, 1], "spent": line[:, 2], "loss": line[:, 3].clip(min=domain[0])}
    scene |= {"racer": [LETTERS[int(k)] for k in line[:, 4]], "racers": list(runs)}
    scene |= {"loss_domain": domain, "spent_domain": [-0.01 * last, 1.15 * last]}
    frames = {"p0": balls[..., 0], "p1": balls[..., 1], "spent": balls[..., 2], "tick": ticks}
    frames["losses"] = balls[..., 3].clip(min=domain[0])
    epoch = ticks / last * max(len(run.epoch_loss) for run in runs.values())
    counters = {"taken": ticks.round().astype(np.uint32), "epoch": epoch.astype(np.uint32)}
    return Animation(plain(scene), {**frames, **counters}, grid)


def race_charts(look: Look, axis: str) -> dict[str, alt.LayerChart]:
    def racers(line_x: str, line_y: str, ball_x: str, ball_y: str, on: dict[str, Any]) -> list[alt.Chart]:
        colour = alt.Color("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(RACERS)), legend=None)
        dash = alt.StrokeDash("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(DASHES)), legend=None)
        lines = so_far(rows(x=line_x, y=line_y, spent="fixed.spent", racer="fixed.racer"), "datum.spent <= now.tick")
        balls = rows(
            x=f"isArray({ball_x}) && {ball_x}",
            y=f"isArray({ball_y}) && {ball_y}",
            racer="isArray(now.p0) && fixed.racers",
        )
        # Each letter keeps to its own side of its ball, so that they can be read where the balls meet.
        turn = f"indexof('{LETTERS}', datum.racer) * PI / 3"
        aside: dict[str, Any] = {
            "xOffset": alt.ExprRef(f"17 * sin({turn})"),
            "yOffset": alt.ExprRef(f"-17 * cos({turn})"),
        }
        each: dict[str, Any] = {"key": "racer:N", **on}
        return [
            lines.mark_line(strokeWidth=2.5, clip=True).encode(color=colour, strokeDash=dash, order="spent:Q", **on),
            balls.mark_circle(size=130, opacity=1, stroke=INK, strokeWidth=1.5, clip=True).encode(color=colour, **each),
            balls.mark_circle(size=260, opacity=0.9, clip=True, **aside).encode(color=colour, **each),
            balls.mark_text(color=INK, fontWeight="bold", clip=True, **aside).encode(text="racer:N", **each),
        ]

    on_loss = loss_axes(look, f"{AXES[axis]} (stretched near zero)", "fixed.spent_domain", "sqrt")
    return {
        "race_surface": on_surface(
            look,
            "Each run's path over the loss surface, with a lettered ball for where it is now.",
            [],
            *racers("fixed.path0", "fixed.path1", "now.p0", "now.p1", ground(look)),
            below=46,
        ),
        "race_loss": figure(
            "The loss over time",
            f"Each run's loss on all rows against {AXES[axis]}.",
            TALL,
            *racers("fixed.spent", "fixed.loss", "now.spent", "now.losses", on_loss),
            below=46,
        ),
    }
