"""Everything that the charts need to play a run: one scene, and a table of frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcore.analysis.landscape import Landscape, View
from gdcore.arrays import Array, Indices, early_and_spread, for_drawing
from gdcore.charts.arithmetic import step_numbers
from gdcore.charts.look import Look
from gdcore.charts.scene import Scene, data_scene, loss_scene, path_scene, plain
from gdcore.charts.sheet import Frames
from gdcore.charts.terrain import terrain_scene
from gdcore.descent.batches import Dealing
from gdcore.descent.landing import NEWTON
from gdcore.run import Fit, Run

MAX_FRAMES = 1200
SLICE = np.sign(np.linspace(-1, 1, 15)) * np.linspace(-1, 1, 15) ** 2  # shares of the view, finest near the ball
PARABOLA = np.linspace(-1, 1, 33)  # the same for a bowl, whose slices need no numbers of their own
SLICE_UNITS = 4000  # in the height of a slope chart


@dataclass(frozen=True, eq=False)
class Animation:
    scene: Scene
    frames: Frames
    loss_grid: Array | None = None  # a coarse copy of the surface, to look the loss up while the ball is dragged
    exact_loss: bool = True

    def __len__(self) -> int:
        return len(self.frames["taken"])

    def frame(self, index: int) -> dict[str, Any]:
        return {name: column[index].tolist() for name, column in self.frames.items()} | {"index": index % len(self)}


def shown_in(run: Run) -> Indices:
    """The positions in its path that get a frame."""
    return early_and_spread(len(run.points), MAX_FRAMES)


def animate(run: Run, landscape: Landscape, home: View | None = None, solid: bool = False) -> Animation:
    """Each frame shows a point of the path and the step about to be taken. The last has all rows as its batch."""
    shown = shown_in(run)
    points, view = run.points[shown], landscape.view([run.points], home)
    exact = landscape.exact_loss(points, budget=3_000_000)
    loss = landscape.loss(points) if exact is None else exact
    loss[[0, -1]] = run.start_loss, run.loss

    frames = counters(run, shown) | step_numbers(run, shown, range(len(run.names))) | {"loss": loss, "batch_loss": loss}
    frames.setdefault("p1", loss)  # with one parameter, the ball's height
    scene, loss_grid = terrain_scene(landscape, view, run.points, solid)
    if isinstance(run, Fit):
        scene |= _add_batches(frames, run, shown, landscape, view)
    scene |= path_scene(run, landscape, scene) | loss_scene(run, frames)
    return Animation(scene, frames, loss_grid, exact_loss=exact is not None)


def animate_loss(run: Run) -> Animation:
    """For a run of which nothing else can be drawn. A frame is the end of an epoch."""
    epochs = early_and_spread(len(run.losses), MAX_FRAMES)
    taken, loss = run.boundaries[epochs].astype(np.uint32), run.losses[epochs]
    frames: Frames = {"taken": taken, "epoch": epochs.astype(np.uint32), "progress": epochs.astype(float), "loss": loss}
    frames |= {"batches": np.ones_like(taken), "batch_loss": loss, "gradient0": np.zeros_like(loss)}
    return Animation(loss_scene(run, frames), frames)


def together(parts: Sequence[Animation]) -> Animation:
    """Runs that play side by side, and end together. A column "0.loss" is the loss of the first."""
    longest = max(parts, key=len)
    frames = {name: longest.frames[name] for name in ("taken", "epoch")}
    for k, part in enumerate(parts):
        own = np.arange(len(longest)) * (len(part) - 1) // max(1, len(longest) - 1)
        frames |= {f"{k}.{name}": column[own] for name, column in part.frames.items()}
        frames[f"{k}.index"] = own.astype(np.uint16)
    return Animation({"parts": [plain(part.scene) for part in parts]}, frames)


def batches_at(run: Run, shown: Indices) -> Dealing:
    """That of the step after each of `shown` but the last, and then all rows."""
    return run.dealing(run.steps[shown[:-1]].tolist())


def counters(run: Run, shown: Indices) -> Frames:
    taken = run.steps[shown]
    epoch = run.epoch_after(taken)
    batches, done = run.epoch_batches[epoch], taken - run.boundaries[epoch]
    counts = {"taken": taken, "next": taken + 1, "epoch": epoch + 1, "batch": np.minimum(done + 1, batches)}
    is_newton = np.array([one.title == NEWTON for one in run.epoch_optimizer], np.intp)
    counts |= {"batches": batches, "newton": is_newton[epoch]}
    frames: Frames = {name: values.astype(np.uint32) for name, values in counts.items()}
    return frames | {"progress": for_drawing(np.asarray(epoch + done / batches, float))}


def _add_batches(frames: Frames, run: Fit, shown: Indices, landscape: Landscape, view: View) -> Scene:
    """Each batch's rows, its loss, and how that changes along each of two parameters."""
    batches = batches_at(run, shown)
    sliced = (0, 1) if len(view) == 2 else ()
    is_bowl = Look.of(run).is_bowl
    offsets = np.outer(np.ptp(view, axis=1), PARABOLA if is_bowl else SLICE)
    tried = offsets[:, [0, -1]] if is_bowl else offsets
    moves = np.vstack([np.zeros((0, len(view))), *(np.outer(tried[axis], np.eye(2)[axis]) for axis in sliced)])
    batch_loss, slices = landscape.slices(batches, run.points[shown], moves)
    kept, rows = landscape.remember("rows", batches, lambda: data_scene(run, batches), batches.worth_keeping)
    scene = dict(kept)  # other runs share that one
    frames |= rows | {"batch_loss": for_drawing(batch_loss)}

    profiles = landscape.remember("profiles", view, lambda: [landscape.profile(axis, view) for axis in sliced])
    top = 1.25 * max(frames["loss"].max(), batch_loss.max(), *(np.median(lowest) for _, lowest in profiles), 1e-300)
    for axis, ((values, lowest), losses) in enumerate(zip(profiles, np.hsplit(slices, 2), strict=False)):
        if is_bowl:
            frames[f"bend{axis}"] = for_drawing((losses.mean(axis=1) - batch_loss) / offsets[axis, 0] ** 2)
        else:
            frames[f"slice{axis}"] = (SLICE_UNITS * losses.clip(0, 16 * top) / top).round().astype(np.uint16)
        scene |= {f"offsets{axis}": offsets[axis], f"profile_at{axis}": values}
        scene[f"profile{axis}"] = lowest.clip(max=1000 * top)
    return scene | {"panel_domain": [0, top]}
