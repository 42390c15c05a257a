"""The parts of a scene: what the charts show that stays fixed while a run plays."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdcore.analysis.landscape import Landscape, View
from gdcore.arrays import Array, Indices, early_and_spread, spread
from gdcore.charts.colours import SURFACE
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import Batch
from gdcore.run import Fit

MAX_POINTS = 500  # rows drawn in a chart
MAX_HIGHLIGHTED = 20  # of a batch, when the rows are too many to draw
MAX_PATH = 240
NO_ROW = 2**16 - 1
Scene = dict[str, Any]


def plain(scene: Scene) -> Scene:
    """With lists in place of arrays."""
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in scene.items()}


def data_url(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def surface_scene(landscape: Landscape, view: View) -> tuple[Scene, Array]:
    """The surface as a picture in bands of equal ratio, and a coarse grid of its losses."""
    grid = landscape.surface(view).clip(1e-300, 1e300)
    high = float(grid.max())
    low = min(max(float(grid.min()), high / 300), high / 1.001)
    height = np.log(grid[::-1] / low) / np.log(high / low) * len(SURFACE)
    smooth = Image.fromarray(height.clip(-1).astype(np.float32)).resize((400, 400), Image.Resampling.BILINEAR)
    image = Image.fromarray(np.asarray(smooth).clip(0, len(SURFACE) - 1).astype(np.uint8))
    image.putpalette(bytes.fromhex("".join(SURFACE).replace("#", "")))
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    best = theory.optimum if (theory := landscape.objective.theory) else None
    scene = {
        "surface": [data_url(file.getvalue())],
        "surface_ticks": [low, float(np.sqrt(low) * np.sqrt(high)), high],
        "surface_domain": [low, high],
        "domain0": list(view[0]),
        "domain1": list(view[1]),
        "best0": [] if best is None else [float(best[0])],
        "best1": [] if best is None else [float(best[1])],
    }
    coarse = spread(len(grid), 72)
    return scene, grid[np.ix_(coarse, coarse)].clip(max=1e38).astype(np.float32)


def log_domain(losses: Sequence[Array]) -> list[float]:
    """Limits for a logarithmic axis, which cannot reach zero."""
    values = np.concatenate(losses)
    high = max(float(values.max()), 1e-300)
    return [max(float(values.min()), high * 1e-12) / 1.3, high * 1.3]


def path_scene(run: Fit) -> Scene:
    shown = early_and_spread(len(run.points), MAX_PATH)
    return {"path0": run.points[shown, 0], "path1": run.points[shown, 1], "path_step": run.steps[shown]}


def loss_scene(run: Fit, frames: Mapping[str, NDArray[Any]], test: Dataset | None) -> Scene:
    progress, batch_loss = frames["progress"], frames["batch_loss"]
    shown = early_and_spread(len(run.losses), MAX_PATH)
    epochs = np.minimum(shown, progress[-1])
    by_epoch = run.losses[shown]
    noisy = np.flatnonzero(frames["batches"][:-1] > 1)
    held_out = np.zeros(0)
    if test:
        ends = run.points[np.searchsorted(run.steps, run.boundaries[shown])]
        held_out = np.array(list(map(run.objective.on(test.x, test.y).loss, ends)))
    domain = log_domain([by_epoch, frames["loss"], held_out, batch_loss[noisy].clip(min=by_epoch.min() / 30)])
    return {
        "epochs": epochs,
        "epoch_loss": by_epoch.clip(min=domain[0]),
        "test_epochs": epochs[: len(held_out)],
        "test_loss": held_out.clip(min=domain[0]),
        "batch_epochs": progress[noisy].round(4),
        "batch_loss": batch_loss[noisy].clip(min=domain[0]),
        "epoch_domain": [0, max(float(progress[-1]), 1e-3)],
        "loss_domain": domain,
    }


def drawn_rows(data: Dataset) -> Indices:
    """Rows to draw: a fixed random sample, plus the extremes."""
    if len(data) <= MAX_POINTS:
        return np.arange(len(data))
    extremes = [data.x[:, 0].argmin(), data.x[:, 0].argmax(), data.y.argmin(), data.y.argmax()]
    return np.union1d(np.random.default_rng(0).choice(len(data), MAX_POINTS - 4, replace=False), extremes)


def data_scene(run: Fit, dealt: list[Batch]) -> tuple[Scene, NDArray[np.uint16]]:
    """The rows behind the curve, and for each frame the ones to highlight, as positions in a pool of rows."""
    data, scaling, drawn = run.data, run.objective.scaling, drawn_rows(run.data)
    x, most = data.x[:, 0], 100 if len(data) <= MAX_POINTS else MAX_HIGHLIGHTED
    everything = drawn[spread(len(drawn), most)]
    batches = [everything if rows is None else rows[:most] for rows in dealt]
    batches.append(everything if run.epoch_batches[-1] == 1 else everything[:0])
    pool, places = np.unique(np.concatenate(batches), return_inverse=True)
    lengths = np.array([len(batch) for batch in batches])
    highlighted = np.full((len(batches), max(1, lengths.max())), NO_ROW, np.uint16)
    highlighted[np.arange(highlighted.shape[1]) < lengths[:, None]] = places

    x_domain = list(data.x_range or padded(x[drawn]))
    model = run.objective.model
    return {
        "x": x[drawn],
        "y": data.y[drawn],
        "pool_x": x[pool],
        "pool_y": data.y[pool],
        "x_domain": x_domain,
        "first_day": data.features[0].first_day if data.features[0].kind == "dates" else None,
        "y_domain": [-0.1, 1.25] if model.is_probability or data.classes else padded(data.y[drawn]),
        "curve_x": np.linspace(x_domain[0], x_domain[1], 2 if model.is_straight else 81),
        "to_data_units": scaling.to_data_units if scaling else np.eye(2),
    }, highlighted


def padded(values: Array) -> list[float]:
    margin = 0.08 * float(np.ptp(values)) or 1
    return [float(values.min()) - margin, float(values.max()) + margin]
