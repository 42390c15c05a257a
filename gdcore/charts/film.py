"""Everything that the charts need to play a run: one scene, and a table of frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdcore.arrays import Array, early_and_spread
from gdcore.charts.scene import Scene, data_scene, loss_scene, path_scene, plain, surface_scene
from gdcore.dataset import Dataset
from gdcore.optimizers import OPTIMIZERS
from gdcore.run import Run
from gdcore.study.landscape import Landscape, View, view_of
from gdcore.study.steps import Steps, batch_losses, steps_of

MAX_FRAMES = 1200
SLICE = np.sign(np.linspace(-1, 1, 21)) * np.linspace(-1, 1, 21) ** 2  # shares of the view, finest near the ball
Frames = dict[str, NDArray[Any]]  # each has one row a frame


@dataclass(frozen=True, eq=False)
class Film:
    scene: Scene
    frames: Frames
    loss_grid: Array  # a coarse copy of the surface, to look the loss up while the ball is dragged
    exact_loss: bool = True

    def __len__(self) -> int:
        return len(self.frames["p0"])

    def frame(self, index: int) -> dict[str, Any]:
        return {name: column[index].tolist() for name, column in self.frames.items()}


def film_of(run: Run, landscape: Landscape, home: View | None = None, test: Dataset | None = None) -> Film:
    history = run.history
    steps = steps_of(run, landscape, early_and_spread(len(history.path), MAX_FRAMES))
    view = view_of([history.path], run.problem, home)
    exact = landscape.exact_loss(steps.params, budget=3_000_000)
    loss = landscape.loss(steps.params) if exact is None else exact
    loss[[0, -1]] = history.start_loss, run.loss

    surface, loss_grid = surface_scene(landscape, view)
    data, highlighted = data_scene(run, steps)
    panels, slices = _panels(landscape, view, steps, loss)
    scene = surface | data | panels | path_scene(run) | loss_scene(run, steps, loss, test)
    frames: Frames = {"loss": loss, "total_loss": loss * len(run.data), "rows": highlighted}
    return Film(plain(scene), frames | _numbers(steps) | _memory(run, steps) | slices, loss_grid, exact is not None)


def _numbers(steps: Steps) -> Frames:
    counters = {name: getattr(steps, name) for name in ("taken", "epoch", "batch", "batches", "size")}
    frames = {name: values.astype(np.uint32) for name, values in (counters | {"next": steps.taken + 1}).items()}
    for name, pairs in (("p", steps.params), ("gradient", steps.gradient), ("new", steps.new_params)):
        frames |= {f"{name}{axis}": pairs[:, axis] for axis in (0, 1)}
    return frames | {"batch_loss": steps.batch_loss, "rate": steps.rate, "progress": steps.progress}


def _panels(landscape: Landscape, view: View, steps: Steps, loss: Array) -> tuple[Scene, Frames]:
    """For each parameter, its profile and each batch's slice. Slices are shares of the panel's height."""
    profiles = [landscape.profile(axis, view) for axis in (0, 1)]
    top = 1.25 * max(loss.max(), steps.batch_loss.max(), *(np.median(lowest) for _, lowest in profiles), 1e-300)
    scene: Scene = {"panel_domain": [0, top]}
    frames: Frames = {}
    for axis, (values, lowest) in enumerate(profiles):
        offsets = np.ptp(view[axis]) * SLICE
        slices = batch_losses(landscape, steps.sketches, steps.starts, steps.params, axis, offsets)
        slices += steps.batch_loss[:, None] - slices[:, SLICE == 0]  # a sketch can be a little off; the point is exact
        frames[f"slice{axis}"] = (slices / top).clip(max=1000).astype(np.float32)
        scene |= {f"offsets{axis}": offsets, f"profile_at{axis}": values, f"profile{axis}": lowest.clip(max=1000 * top)}
    return scene, frames


def _memory(run: Run, steps: Steps) -> Frames:
    """The optimizer's memory before and after each step."""
    names, kept = OPTIMIZERS[run.settings.optimizer].memory, run.history.memories
    padded = np.concatenate([np.zeros((1, len(names), 2)), kept.reshape(len(kept), len(names), 2)])
    return {
        f"{age}{name}{axis}": padded[np.minimum(steps.taken + later, len(kept)), k, axis]
        for k, (name, _) in enumerate(names)
        for age, later in (("old_", 0), ("", 1))
        for axis in (0, 1)
    }
