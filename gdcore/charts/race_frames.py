"""The scene and the frames of several runs on one surface."""

from collections.abc import Mapping

import numpy as np

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.race import effort, loss_floor
from gdcore.analysis.status import has_diverged
from gdcore.arrays import early_and_spread
from gdcore.charts.animation import Animation
from gdcore.charts.colours import LETTERS
from gdcore.charts.scene import loss_domain, within_reach
from gdcore.charts.terrain import terrain_scene
from gdcore.run import Run

MAX_TICKS, MAX_PATH = 1200, 150


def animate_race(
    runs: Mapping[str, Run], landscape: Landscape, axis: str, home: View | None = None, solid: bool = False
) -> Animation:
    """`runs` are named by letter. A run that diverged leaves the view, so that the others can still be seen."""
    paths = [run.points[: 2 if has_diverged(run) and run.loss > run.start_loss else None] for run in runs.values()]
    scene, grid = terrain_scene(landscape, landscape.view(paths, home), np.vstack(paths), solid)
    efforts = [effort(run, axis) for run in runs.values()]
    ticks = np.unique(np.concatenate(efforts))
    ticks = ticks[early_and_spread(len(ticks), MAX_TICKS)]

    moving, lines, in_view = [], [], []
    for letter, run, spent, path in zip(runs, runs.values(), efforts, paths, strict=True):
        reached = np.searchsorted(spent, ticks, side="right") - 1
        shown = early_and_spread(len(spent), MAX_PATH)
        now, line = (
            np.column_stack(
                [
                    within_reach(landscape.places(run.points[k]), scene),
                    spent[k],
                    landscape.loss(run.points[k]).clip(-1e300, 1e300),
                ]
            )
            for k in (reached, shown)
        )
        moving.append(now)
        lines.append(np.column_stack([line, np.full(len(shown), LETTERS.index(letter))]))
        in_view.append(line[shown < len(path), 3])
    floor = loss_floor(runs)
    domain = loss_domain(in_view, is_signed=floor is None, floor=floor)
    balls, line, last = np.stack(moving, axis=1), np.vstack(lines), max(1, float(ticks[-1]))
    scene |= {
        "path0": line[:, 0],
        "path1": line[:, 1],
        "spent": line[:, 2],
        "loss": line[:, 3].clip(domain[0], 10 * abs(domain[1]) + np.ptp(domain)),
    }
    scene |= {"racer": [LETTERS[int(k)] for k in line[:, 4]], "racers": list(runs)}
    scene |= {"loss_domain": _with_room(domain), "spent_domain": [-0.01 * last, 1.2 * last]}
    frames = {"p0": balls[..., 0], "p1": balls[..., 1], "spent": balls[..., 2], "tick": ticks}
    frames["losses"] = balls[..., 3].clip(min=domain[0])
    longest = list(runs.values())[np.argmax([spent[-1] for spent in efforts])]
    epoch = ticks / last * len(longest.epoch_loss)
    counters = {"taken": ticks.round().astype(np.uint32), "epoch": epoch.astype(np.uint32)}
    return Animation(scene, {**frames, **counters}, grid)


def _with_room(domain: list[float]) -> list[float]:
    """For the letters around the balls."""
    low, high = domain
    if low <= 0:
        return [low - 0.15 * (high - low), high + 0.15 * (high - low)]
    return [low / (high / low) ** 0.17, high * (high / low) ** 0.17]
