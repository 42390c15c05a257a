"""The parts of a scene: what the charts show that stays fixed while a run plays."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdcore.analysis.landscape import Landscape
from gdcore.arrays import Array, Indices, early_and_spread, spread
from gdcore.charts.sheet import Frames
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import HEAD, Dealing
from gdcore.run import Fit, Run

MAX_POINTS = 500  # rows drawn in a chart
MAX_HIGHLIGHTED = 20  # of a batch, when the rows are too many to draw
MAX_PATH = 240
NO_ROW = 0  # so the pool's first entry is not a row
type Scene = dict[str, Any]


def plain(scene: Scene) -> Scene:
    """With lists in place of arrays."""
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in scene.items()}


def data_url(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def loss_domain(losses: Sequence[Array], is_signed: bool = False, floor: float | None = None) -> list[float]:
    """Limits for its axis, which is logarithmic, and cannot reach zero, unless the loss can be negative."""
    values = np.concatenate(losses)
    high = max(float(values.max()), 1e-300)
    return padded(values) if is_signed else [max(float(values.min()), floor or high * 1e-12) / 1.3, high * 1.3]


def within_reach(places: Array, scene: Scene) -> Array:
    """A browser chokes on a dashed line that is millions of pixels long."""
    ends = np.array([scene["cover0"], scene["cover1"]])
    margin = 20 * np.ptp(ends, axis=1)
    return places.clip(ends[:, 0] - margin, ends[:, 1] + margin)


def path_scene(run: Run, landscape: Landscape, scene: Scene) -> Scene:
    shown = early_and_spread(len(run.points), MAX_PATH)
    across, up = within_reach(landscape.places(run.points[shown]), scene).T
    heights = {"path_loss": landscape.loss(run.points[shown])} if "mesh" in scene else {}
    return {"path0": across, "path1": up, "path_step": run.steps[shown]} | heights


def loss_scene(run: Run, frames: Mapping[str, NDArray[Any]]) -> Scene:
    progress, batch_loss = frames["progress"], frames["batch_loss"]
    shown = early_and_spread(len(run.losses), MAX_PATH)
    epochs, by_epoch = np.minimum(shown, progress[-1]), run.losses[shown]
    noisy = np.flatnonzero(frames["batches"][:-1] > 1)
    held_out: Array = np.zeros(0)
    if test := run.objective.held_out:
        held_out = np.append(test.loss(run.points[0]), run.held_out_loss)[shown]
    seen = [by_epoch, frames["loss"], held_out, batch_loss[noisy].clip(min=by_epoch.min() / 30)]
    domain = loss_domain(seen, is_signed=bool(run.losses.min() < 0))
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


def data_scene(run: Fit, dealing: Dealing) -> tuple[Scene, Frames]:
    """The rows behind the curve, and each frame's batch: its size, and the rows to highlight, as places in a pool."""
    data, scaling, drawn = run.data, run.objective.scaling, drawn_rows(run.data)
    x, most = data.x[:, 0], HEAD if len(data) <= MAX_POINTS else MAX_HIGHLIGHTED
    everything = drawn[spread(len(drawn), most)]
    dealt = [(size, everything if rows is None else rows[:most]) for size, rows in dealing.heads()]
    batches = [rows for _, rows in dealt[:-1]]
    batches.append(everything if run.epoch_batches[-1] == 1 else everything[:0])
    pool, places = np.unique(np.concatenate(batches), return_inverse=True)
    pool = np.append(0, pool)
    lengths = np.array([len(batch) for batch in batches])
    highlighted = np.full((len(batches), lengths.max(initial=1)), NO_ROW, np.uint16)
    highlighted[np.arange(highlighted.shape[1]) < lengths[:, None]] = places + 1

    x_domain = list(data.x_range or padded(x[drawn]))
    model = run.objective.model
    y = np.append(data.y[drawn], [0] * (model.is_straight and model.bias is None))  # such a line passes through zero
    return {
        "x": x[drawn],
        "y": data.y[drawn],
        "pool_x": x[pool],
        "pool_y": data.y[pool],
        "x_domain": x_domain,
        "first_day": data.features[0].first_day if data.features[0].kind == "dates" else None,
        "y_domain": [-0.1, 1.3] if model.is_probability or data.classes else padded(y),
        "curve_x": np.linspace(x_domain[0], x_domain[1], 2 if model.is_straight else 81),
        "to_data_units": scaling and scaling.to_data_units,
    }, {"size": np.array([size for size, _ in dealt], np.uint32), "rows": highlighted}


def padded(values: Array) -> list[float]:
    margin = 0.08 * float(np.ptp(values)) or 1
    return [float(values.min()) - margin, float(values.max()) + margin]
