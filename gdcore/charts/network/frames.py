"""The scene and the frames of a network's run."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gdcore.analysis.wording import x_title
from gdcore.arrays import Array, Indices, spread
from gdcore.charts.animation import Animation, counters
from gdcore.charts.arithmetic import gradients_at
from gdcore.charts.colours import CLASSES, INK, MUTED
from gdcore.charts.network import maps
from gdcore.charts.scene import MAX_POINTS, Scene, loss_domain, padded
from gdcore.charts.sheet import Frames
from gdcore.models.network import connections
from gdcore.run import Fit

FRAMES = 150
MAX_SCORED = 10_000  # rows, at each frame
CELLS = (np.arange(-1, maps.SIDE + 1) + 0.5) / maps.SIDE  # their middles, as shares of the map's side
GRADIENT_SIZES = (1e-300, 1e-4, 1e-3, 1e-2, 1e-1)  # where each colour of an edge begins


@dataclass(frozen=True)
class Picture:
    """What is drawn of the data: a map over two columns, a curve along one, or predicted against actual."""

    kind: Literal["map", "curve", "scatter"]
    across: int = 0
    up: int | None = None  # None: there is only one column

    @classmethod
    def usual(cls, run: Fit) -> Picture:
        columns, has_classes = run.data.x.shape[1], bool(run.objective.model.classes)
        if columns == 1:
            return cls("map" if has_classes else "curve")
        return cls("map" if has_classes or columns == 2 else "scatter", 0, 1)


def labels_of(run: Fit, picture: Picture) -> tuple[tuple[str, str], tuple[str, ...]]:
    """The titles of the data's axes, and what each colour of its map stands for."""
    data = run.data
    if picture.kind == "scatter":
        return (f"actual {data.y_name}", "predicted"), ()
    names = [x_title(data), *data.x_names[1:]]
    colours = data.classes or (("0", "1") if run.objective.model.classes else ("low", "high"))
    up = data.y_name if picture.up is None else names[picture.up]
    return (names[picture.across], up), colours if picture.kind == "map" else ()


def has_diagram(run: Fit) -> bool:
    """Whether it is a network, and small enough to draw."""
    sizes = network.sizes if (network := run.objective.model.network) else []
    return 0 < len(sizes) <= 8 and sizes[0] <= 30 and max(sizes[1:]) <= 16


def shown_steps(run: Fit) -> Indices:
    """Positions in the run: close together at first, where most happens, and with that of the lowest held-out loss."""
    last = len(run.steps) - 1
    count = min(FRAMES, last + 1)
    late = np.linspace(-0.2, 1, count).clip(min=0)  # the first frames skip nothing
    shown = np.arange(count) + ((last + 1 - count) * late**2).astype(np.intp)
    if run.test is None:
        return np.asarray(shown)
    return np.asarray(np.union1d(shown, np.searchsorted(run.steps, run.epoch_end[run.held_out_loss.argmin()])))


@np.errstate(all="ignore")
def animate_network(run: Fit, shown: Indices, picture: Picture) -> Animation:
    points, drawn = run.points[shown], _drawn(run)
    frames = counters(run, shown) | _scores(run, points)
    grid, scene = _plane(run, picture, drawn[0])
    is_scatter, is_drawn = picture.kind == "scatter", has_diagram(run)
    if is_drawn or not is_scatter:
        predictions, layers = _on_grid(run, points, grid)
    if is_scatter:
        rows = run.objective.on(drawn[0])
        predictions = np.array([rows.predict(params) for params in points])
    own, predicted = _data_scene(run, picture, drawn, predictions)
    scene |= own | _loss_scene(frames)
    if is_drawn:
        scene |= _diagram(layers, run)
        frames |= _edges(run, shown)
    return Animation(scene, frames | predicted, exact_loss=max(len(run.data), len(run.test or ())) <= MAX_SCORED)


def _on_grid(run: Fit, points: Array, grid: Array) -> tuple[Array, list[Array]]:
    """Each frame's predictions and, for a diagram, its layers' values in every other cell: frames x neurons x cells."""
    objective, cells = run.objective, grid.shape[:2]
    inputs = np.asfortranarray(objective.on(grid.reshape(-1, grid.shape[-1])).inputs, np.float32)  # it is only drawn
    network = objective.model.network if has_diagram(run) else None
    coarse = ..., slice(1, -1, 2) if len(grid) > 1 else 0, slice(1, -1, 2)
    answers, layers = [], []
    for params in points.astype(np.float32):
        scores, kept = objective.model.forward(params, inputs)
        answers.append(scores.reshape(*cells, *scores.shape[1:]))
        if network:
            layers.append([values.T.reshape(-1, *cells)[coarse].copy() for values in network.outputs(kept)])
    predictions = objective.prediction(np.array(answers, np.float32 if objective.model.classes else float))
    return predictions, [np.array(layer) for layer in zip(*layers, strict=True)]


def _edges(run: Fit, shown: Indices) -> Frames:
    is_edge = run.objective.is_weight
    weights, gradients = run.points[shown][:, is_edge], gradients_at(run, shown)[:, is_edge]
    return {
        "weights": (127 * np.tanh(weights / 3)).round().astype(np.int8),  # a sign, and a width that has a limit
        "gradients": np.searchsorted(GRADIENT_SIZES, np.abs(gradients)).astype(np.uint8),
    }


def _scores(run: Fit, points: Array) -> Frames:
    """The loss with no penalty, and the accuracy, on training and on held-out rows."""
    frames: Frames = {}
    for prefix, data in (("", run.data), ("test_", run.test)):
        if data:
            rows = spread(len(data), MAX_SCORED)
            part = run.objective.on(data.x[rows], data.y[rows])
            scores = np.array([part.scores(params, part.inputs) for params in points])
            losses = part.row_loss.value(scores, part.y).mean(axis=1) * part.y_unit**2
            frames[f"{prefix}loss"] = np.fmin(losses, 1e300)
            if part.model.classes:
                chosen = scores.argmax(axis=2) if scores.ndim > 2 else scores > 0
                frames[f"{prefix}right"] = 100 * (chosen == data.y[rows].round()).mean(axis=1)
    return frames


def _drawn(run: Fit) -> tuple[Array, Array, Array]:
    """The x and y of the rows to draw, and whether each is held out."""
    parts = [run.data, run.test] if run.test else [run.data]
    x, y = np.vstack([part.x for part in parts]), np.concatenate([part.y for part in parts])
    rows = np.sort(np.random.RandomState(0).permutation(len(y))[:MAX_POINTS])
    return x[rows], y[rows], (rows >= len(run.data)).astype(float)


def _plane(run: Fit, picture: Picture, x: Array) -> tuple[Array, Scene]:
    """Rows of x at the middle of each cell of the map, from the top left. Other columns stay at their medians."""
    grid = np.tile(np.median(run.data.x, axis=0), (1 if picture.up is None else len(CELLS), len(CELLS), 1))
    left, right = across = padded(x[:, picture.across])
    grid[..., picture.across] = middles = left + CELLS * (right - left)
    if picture.up is None:
        return grid, {"x_domain": across, "curve_x": middles}
    bottom, top = up = padded(x[:, picture.up])
    grid[..., picture.up] = (top - CELLS * (top - bottom))[:, None]
    return grid, {"x_domain": across, "y_domain": up}


def _data_scene(run: Fit, picture: Picture, drawn: tuple[Array, ...], predictions: Array) -> tuple[Scene, Frames]:
    (x, y, is_held_out), classes = drawn, run.objective.model.classes
    scene: Scene = {"x": x[:, picture.across], "y": y, "held_out": is_held_out.astype(int), "fill": [MUTED] * len(y)}
    if picture.kind != "map":
        low, high = ends = padded(y)
        scene |= {"x": y, "x_domain": ends} if picture.kind == "scatter" else {}
        shares = (np.nan_to_num(predictions).reshape(len(predictions), -1) - low) / (high - low)  # of the height
        return scene | {"y_domain": ends}, {"predicted": (1000 * shares.clip(-30, 30)).round().astype(np.int16)}

    if classes:
        tiles = maps.class_shades(predictions) if classes > 2 else maps.signed_shades(2 * predictions - 1)
        scene["fill"] = [CLASSES[int(label)] for label in y]
    else:
        middle, reach = (y.max() + y.min()) / 2, np.ptp(y) / 2 or 1
        tiles = maps.signed_shades((predictions - middle) / reach)
        scene["fill"] = ["#" + rgb.tobytes().hex() for rgb in maps.palette(1)[maps.signed_shades((y - middle) / reach)]]
    if picture.up is None:  # each class gets a row of its own
        scene["y_domain"], tiles = [-0.5, float(y.max()) + 0.5], tiles.repeat(maps.SIDE + 2, axis=1)
    else:
        scene["y"] = x[:, picture.up]
    url, across = maps.sheet(tiles)
    return scene | {"map": [url], "map_across": across}, {}


def _diagram(layers: list[Array], run: Fit) -> Scene:
    """Where each neuron and edge is, as shares of the chart's width and height, and the neurons' maps."""

    def shaded(values: Array) -> maps.Shades:
        values = values / np.abs(values).max(axis=tuple(range(2, values.ndim)), keepdims=True).clip(min=1)
        return maps.signed_shades(values) if values.ndim == 4 else maps.curve_shades(values)

    names = run.objective.neurons(typeset=True)
    sizes, last = list(map(len, names)), len(names) - 1
    slots = max(8 if last > 3 else 6, *sizes[1:])
    heights = [0.5 + (np.arange(size) - (size - 1) / 2) / max(slots, size) for size in sizes]
    sides = [maps.SMALL / maps.PITCH / max(slots, size) for size in sizes]
    edges = [(layer, source, to) for layer, source, to in connections(sizes) if source is not None]
    strips = [
        (url, k, layer) for layer in range(1, last) for k, url in enumerate(maps.strips(shaded(layers[layer]), slots))
    ]

    def column(rows: list[Any], k: int) -> list[Any]:
        return [row[k] for row in rows]

    return {
        "layers": last,
        "side": sides[-1],
        "node_name": [name for layer in names for name in layer],
        "node_fill": [INK] * sum(sizes[:-1]) + list(CLASSES[: sizes[-1]] if sizes[-1] > 1 else [INK]),
        "spare": max(-40 if last < 3 else 0, 54 - 8 * max(map(len, names[0]))),
        "node_layer": np.repeat(range(last + 1), sizes),
        "node_y": np.concatenate(heights).round(4),
        "node_side": np.repeat(sides, sizes).round(4),
        "input_map": [maps.picture(square) for square in shaded(layers[0][:1])[0]],
        "edge_layer": column(edges, 0),
        "edge_from": np.round([heights[layer][source] for layer, source, _ in edges], 4),
        "edge_to": np.round([heights[layer + 1][to] for layer, _, to in edges], 4),
    } | {f"strip_{name}": column(strips, k) for k, name in enumerate(("url", "number", "layer"))}


def _loss_scene(frames: Frames) -> Scene:
    steps, held_out = frames["taken"], frames.get("test_loss", np.zeros(0))
    domain = loss_domain([frames["loss"], held_out])
    lowest = [int(held_out.argmin())] if len(held_out) else []
    return {
        "loss_domain": domain,
        "step_domain": [0, max(1, int(steps[-1]))],
        "steps": steps,
        "training_loss": frames["loss"].clip(min=domain[0]),
        "test_steps": steps[: len(held_out)],
        "test_loss": held_out.clip(min=domain[0]),
        "lowest_step": steps[lowest],
        "lowest_loss": held_out[lowest].clip(min=domain[0]),
    }
