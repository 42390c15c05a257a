"""Everything that the charts need to play a run: one scene, and a table of frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from gdcore.analysis.landscape import Landscape, View
from gdcore.arrays import Array, Indices, early_and_spread
from gdcore.charts.arithmetic import step_numbers
from gdcore.charts.scene import MAX_POINTS, Scene, data_scene, loss_scene, path_scene, plain, surface_scene
from gdcore.charts.sheet import Frames
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import Batch
from gdcore.descent.landing import NEWTON
from gdcore.run import Fit

MAX_FRAMES = 1200
SLICE = np.sign(np.linspace(-1, 1, 21)) * np.linspace(-1, 1, 21) ** 2  # shares of the view, finest near the ball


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


def animate(run: Fit, landscape: Landscape, home: View | None = None, test: Dataset | None = None) -> Animation:
    """Each frame shows a point of the path and the step about to be taken. The last has all rows as its batch."""
    shown = early_and_spread(len(run.points), MAX_FRAMES)
    points, view = run.points[shown], landscape.view([run.points], home)
    exact = landscape.exact_loss(points, budget=3_000_000)
    loss = landscape.loss(points) if exact is None else exact
    loss[[0, -1]] = run.start_loss, run.loss

    first_rows: list[Batch] = []
    sizes: list[int] = []

    def batches() -> Iterator[Batch]:
        """One at a time, as together they could be large."""
        wanted = set(run.steps[shown[:-1]].tolist())
        for step, batch in enumerate(islice(run.batches(), run.steps[-1])):
            if step in wanted:
                first_rows.append(None if batch is None else batch[:MAX_POINTS].copy())
                sizes.append(len(run.data if batch is None else batch))
                yield batch
        sizes.append(len(run.data))
        yield None

    offsets = np.outer(np.ptp(view, axis=1), SLICE)
    moves = np.vstack([np.outer(offsets[axis], np.eye(2)[axis]) for axis in (0, 1)])
    batch_loss, slices = landscape.slices(batches(), points, moves)
    frames = counters(run, shown) | step_numbers(run, shown, (0, 1)) | {"size": np.array(sizes, np.uint32)}
    frames |= {"loss": loss, "total_loss": loss * len(run.data), "batch_loss": batch_loss}

    profiles = [landscape.profile(axis, view) for axis in (0, 1)]
    top = 1.25 * max(loss.max(), batch_loss.max(), *(np.median(lowest) for _, lowest in profiles), 1e-300)
    scene, loss_grid = surface_scene(landscape, view)
    for axis, ((values, lowest), losses) in enumerate(zip(profiles, np.hsplit(slices, 2), strict=True)):
        frames[f"slice{axis}"] = (losses.clip(max=1000 * top) / top).astype(np.float32)  # shares of the panel's height
        scene |= {f"offsets{axis}": offsets[axis], f"profile_at{axis}": values}
        scene[f"profile{axis}"] = lowest.clip(max=1000 * top)

    data, frames["rows"] = data_scene(run, first_rows)
    scene |= data | path_scene(run) | loss_scene(run, frames, test) | {"panel_domain": [0, top]}
    return Animation(plain(scene), frames, loss_grid, exact_loss=exact is not None)


def counters(run: Fit, shown: Indices) -> Frames:
    taken = run.steps[shown]
    epoch = run.epoch_after(taken)
    batches, done = run.epoch_batches[epoch], taken - run.boundaries[epoch]
    counts = {"taken": taken, "next": taken + 1, "epoch": epoch + 1, "batch": np.minimum(done + 1, batches)}
    counts |= {"batches": batches, "newton": np.array([one.title == NEWTON for one in run.epoch_optimizer])[epoch]}
    frames: Frames = {name: values.astype(np.uint32) for name, values in counts.items()}
    return frames | {"progress": epoch + done / batches}
