"""Several runs on one surface and one loss chart."""

from typing import Any

import altair as alt
import numpy as np

from gdcore.analysis.landscape import Landscape
from gdcore.analysis.race import AXES, effort
from gdcore.analysis.status import has_diverged
from gdcore.arrays import early_and_spread
from gdcore.charts.animation import Animation
from gdcore.charts.colours import INK, RACERS
from gdcore.charts.lesson import SCALE_ROOM, terrain
from gdcore.charts.marks import axes, figure, rows
from gdcore.charts.scene import log_domain, plain, surface_scene
from gdcore.run import Fit

LETTERS = "ABCDEF"
DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3])
MAX_TICKS, MAX_PATH = 1200, 200


def animate_race(runs: dict[str, Fit], landscape: Landscape, axis: str) -> Animation:
    """`runs` are named by letter. A run that diverged leaves the view, so that the others can still be seen."""
    paths = [run.points[: 2 if has_diverged(run) else None] for run in runs.values()]
    scene, grid = surface_scene(landscape, landscape.view(paths))
    efforts = [effort(run, axis) for run in runs.values()]
    ticks = np.unique(np.concatenate(efforts))
    ticks = ticks[early_and_spread(len(ticks), MAX_TICKS)]

    moving, lines, in_view = [], [], []
    for letter, run, spent, path in zip(runs, runs.values(), efforts, paths, strict=True):
        reached = np.searchsorted(spent, ticks, side="right") - 1
        shown = early_and_spread(len(spent), MAX_PATH)
        now, line = (
            np.column_stack([run.points[k], spent[k], landscape.loss(run.points[k])]) for k in (reached, shown)
        )
        moving.append(now)
        lines.append(np.column_stack([line, np.full(len(shown), LETTERS.index(letter))]))
        in_view.append(line[shown < len(path), 3])
    domain = log_domain(in_view)
    balls, line = np.stack(moving, axis=1), np.vstack(lines)
    scene |= {"path0": line[:, 0], "path1": line[:, 1], "spent": line[:, 2], "loss": line[:, 3].clip(min=domain[0])}
    scene |= {"racer": [LETTERS[int(k)] for k in line[:, 4]], "racers": list(runs)}
    scene |= {
        "loss_domain": domain,
        "spent_domain": [-0.002 * max(1, float(ticks[-1])), 1.08 * max(1, float(ticks[-1]))],
    }
    frames = {"p0": balls[..., 0], "p1": balls[..., 1], "spent": balls[..., 2], "loss": balls[..., 3]}
    epoch = ticks / max(1, ticks[-1]) * max(len(run.epoch_loss) for run in runs.values())
    counters = {"taken": ticks.round().astype(np.uint32), "epoch": epoch.astype(np.uint32)}
    return Animation(plain(scene), {**frames, **counters}, grid)


def race_charts(names: list[str], axis: str) -> dict[str, alt.LayerChart]:
    def racers(line_x: str, line_y: str, ball_x: str, ball_y: str, on: dict[str, Any]) -> list[alt.Chart]:
        colour = alt.Color("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(RACERS)), legend=None)
        dash = alt.StrokeDash("racer:N", scale=alt.Scale(domain=list(LETTERS), range=list(DASHES)), legend=None)
        lines = rows(x=line_x, y=line_y, spent="fixed.spent", racer="fixed.racer")
        balls = rows(x=ball_x, y=ball_y, racer="now.p0 && fixed.racers")
        return [
            lines.mark_line(strokeWidth=2, clip=True).encode(color=colour, strokeDash=dash, order="spent:Q", **on),
            balls.mark_circle(size=330, opacity=1, stroke=INK, strokeWidth=1, clip=True).encode(
                color=colour, key="racer:N", **on
            ),
            balls.mark_text(color=INK, fontWeight="bold", clip=True).encode(text="racer:N", key="racer:N", **on),
        ]

    on_surface = axes(names[0], "domain0", names[1], "domain1")
    on_loss = axes(
        f"{AXES[axis]} (stretched near zero)",
        "spent_domain",
        "loss on all rows (log scale)",
        "loss_domain",
        "sqrt",
        "log",
    )
    return {
        "race_surface": figure(
            "The loss surface",
            "Each run's path over the loss surface, with a lettered ball for where it is now.",
            420,
            *terrain(names),
            *racers("fixed.path0", "fixed.path1", "now.p0", "now.p1", on_surface),
            right=SCALE_ROOM,
            below=48,
        ),
        "race_loss": figure(
            "The loss over time",
            f"Each run's loss on all rows against {AXES[axis]}.",
            420,
            *racers("fixed.spent", "fixed.loss", "now.spent", "now.loss", on_loss),
            below=48,
        ),
    }
