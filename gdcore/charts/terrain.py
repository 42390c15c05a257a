"""The scene of a loss surface: its picture, how its two parameters are scaled, and a lens on a short path."""

import io

import numpy as np
from PIL import Image

from gdcore.analysis.landscape import Landscape, View, as_view
from gdcore.analysis.wording import number, rounded
from gdcore.arrays import Array, Indices, extent, spread
from gdcore.charts.colours import SURFACE, UNDEFINED
from gdcore.charts.scene import Scene, data_url, padded

# A chart's width over its height. It shows more than the view along one side, to keep its scales.
NARROWEST, USUAL, WIDEST = 0.6, 1.25, 2.6
CURVE_POINTS = 241
PATCHES = 26  # along each side of the surface in three dimensions
# A shift, and the lowest and highest loss above it. Colours are equal ratios apart.
type Bands = tuple[float, float, float]


def terrain_scene(landscape: Landscape, view: View, path: Array, solid: bool = False) -> tuple[Scene, Array]:
    """Also returns a coarse grid of the losses under the picture. With one parameter, the loss is the second axis."""
    theory = landscape.objective.theory
    best = np.zeros((0, 2)) if theory is None or theory.optimum is None else landscape.places(theory.optimum[None])
    scene: Scene = {"domain0": list(view[0]), "best0": best[:, 0], "best1": best[:, 1]}
    scene["has_no_rows"] = landscape.is_open
    if len(view) == 1:
        return _curve(landscape, view, path, scene)

    if landscape.is_open:  # only there may a path leave the view
        path = path[((path >= np.array(view)[:, 0]) & (path <= np.array(view)[:, 1])).all(axis=1)]
    path = np.array(extent(path))  # its box is all that matters here
    stretch, names = _stretch(view, path), landscape.objective.names
    spans, middle = np.ptp(view, axis=1), np.mean(view, axis=1)
    half = np.maximum(spans, spans[::-1] * [stretch * WIDEST, 1 / stretch / NARROWEST]) / 2
    cover = as_view(middle - half, middle + half)
    url, bands, grid = landscape.remember("picture", (view, cover), lambda: _picture(landscape, view, cover))
    shift, low, high = bands
    scene |= {"domain1": list(view[1]), "cover0": list(cover[0]), "cover1": list(cover[1]), "surface": [url]}
    scene |= {"surface_shift": shift, "surface_domain": [low, high], "surface_ticks": [low, low**0.5 * high**0.5, high]}
    notes = [f"{names[stretch > 1]} is stretched {number(max(stretch, 1 / stretch), 2)}×"] * (stretch != 1)
    scene |= {"stretch": stretch, "note": ["; ".join(notes + ["stripes: undefined"] * bool(np.isnan(grid).any()))]}

    if solid:
        return scene | landscape.remember("mesh", (view, stretch), lambda: _mesh(landscape, view, stretch)), grid
    journey = np.vstack([path, best])
    side, centre = 1.45 * np.ptp(journey, axis=0).max(), (journey.min(axis=0) + journey.max(axis=0)) / 2
    if stretch == 1 and 0.02 < side / max(spans[0] / USUAL, spans[1]) < 0.27:
        close = as_view(centre - side / 2, centre + side / 2)
        scene["lens"] = [_bands(landscape.surface(close, (40, 40)), bands, (200, 200))]
        scene |= {"lens0": list(close[0]), "lens1": list(close[1]), "lens_corner": np.where(centre < middle, 1, -1)}
    return scene, grid


def _stretch(view: View, path: Array) -> float:
    """How many times longer a unit of the second parameter is drawn than one of the first: 1, if that shows enough."""
    (across, up), moved = np.ptp(view, axis=1), np.ptp(path, axis=0)
    filling = float(across / up / USUAL)

    def share_of_view(stretch: float) -> float:
        return float(max(moved[0], moved[1] * stretch) / max(across / USUAL, up * stretch))

    shows_the_run = share_of_view(1) >= min(0.2, 0.4 * share_of_view(filling))
    if shows_the_run and 0.02 < filling < 50:
        return 1
    return rounded(filling, 1) if filling > 1 else 1 / rounded(1 / filling, 1)


@np.errstate(all="ignore")
def _picture(landscape: Landscape, view: View, cover: View) -> tuple[str, Bands, Array]:
    """The colours are spread over the losses within the view."""
    shape = round(1.6 * landscape.side), landscape.side
    grid = landscape.surface(cover, shape).clip(-1e300, 1e300)
    across, up = (np.linspace(*ends, count) for ends, count in zip(cover, shape, strict=True))
    inside = grid[np.ix_(_within(up, view[1]), _within(across, view[0]))]
    known = inside[~np.isnan(inside)] if not np.isnan(inside).all() else np.ones(1)
    lowest, highest = float(known.min()), float(known.max())
    shift = lowest - (highest - lowest) / 30 if lowest < 0 and landscape.can_be_negative else 0
    high = max(highest - shift, 1e-300)
    bands = shift, min(max(lowest - shift, high / 300), high / 1.001), high
    coarse = grid[np.ix_(spread(shape[1], 40), spread(shape[0], 64))].clip(-1e38, 1e38).astype(np.float32)
    return _bands(grid, bands, (600, 375)), bands, coarse


def _within(values: Array, ends: tuple[float, float]) -> Indices:
    margin = values[1] - values[0]
    return np.flatnonzero((values >= ends[0] - margin) & (values <= ends[1] + margin))


@np.errstate(all="ignore")
def _bands(grid: Array, bands: Bands, size: tuple[int, int]) -> str:
    shift, low, high = bands
    height = np.log((grid[::-1] - shift).clip(min=1e-300) / low) / np.log(high / low) * len(SURFACE)
    smooth = np.asarray(Image.fromarray(height.clip(-1, 99).astype(np.float32)).resize(size, Image.Resampling.BILINEAR))
    levels = smooth.clip(0, len(SURFACE) - 1).astype(np.uint8)
    if (is_undefined := np.isnan(smooth)).any():
        stripes = len(SURFACE) + np.add.outer(range(size[1]), range(size[0])) // 6 % 2
        levels[is_undefined] = stripes[is_undefined]
    image = Image.fromarray(levels)
    image.putpalette(bytes.fromhex("".join(SURFACE + UNDEFINED).replace("#", "")))
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return data_url(file.getvalue())


@np.errstate(all="ignore")
def _mesh(landscape: Landscape, view: View, stretch: float) -> Scene:
    """Heights over a square floor. Where steep walls would flatten the rest, they are squeezed by a logarithm."""
    spans, middle = np.ptp(view, axis=1), np.mean(view, axis=1)
    half = np.maximum(spans, spans[::-1] * [stretch, 1 / stretch]) / 2
    floor = as_view(middle - half, middle + half)
    losses = landscape.surface(floor, (PATCHES + 1, PATCHES + 1)).clip(-1e300, 1e300)
    known = losses[~np.isnan(losses)] if not np.isnan(losses).all() else np.zeros(1)
    low, high = float(known.min()), max(float(known.max()), float(known.min()) + 1e-300)
    shares = np.nan_to_num((losses - low) / (high - low))
    squeeze = 60 if np.median(shares) < 0.2 else 1e-6
    heights = np.log1p(squeeze * shares) / np.log1p(squeeze)

    def over_corners(values: Array) -> Array:
        return np.asarray(values[1:, 1:] + values[1:, :-1] + values[:-1, 1:] + values[:-1, :-1]).ravel() / 4

    fills = np.array(SURFACE)[(over_corners(heights) * len(SURFACE)).astype(int).clip(0, len(SURFACE) - 1)]
    names, marks = landscape.objective.names, middle[:, None] + np.outer(half, [-0.84, 0.84])
    note = f"Height is the loss, from {number(low, 2)} to {number(high, 2)}{', on a log scale' * (squeeze > 1)}."
    return {
        "floor0": list(floor[0]),
        "floor1": list(floor[1]),
        "floor_labels": [
            text
            for name, ends in zip(names, marks, strict=True)
            for text in (number(ends[0], 2), name, number(ends[1], 2))
        ],
        "heights": [low, high],
        "squeeze": squeeze,
        "mesh": (1000 * heights).round().astype(int).ravel(),
        "patches": np.arange(heights.size).reshape(heights.shape)[:-1, :-1].ravel(),
        "patch_fill": np.where(np.isnan(over_corners(losses)), UNDEFINED[1], fills),
        "solid_note": [note],
        "usual_turn": [25, 40],
    }


def _curve(landscape: Landscape, view: View, path: Array, scene: Scene) -> tuple[Scene, Array]:
    """Its picture is blank: the pointer measures the chart by it."""
    values = np.linspace(*view[0], CURVE_POINTS)
    losses = landscape.loss(values[:, None]).clip(-1e300, 1e300)
    is_known = ~np.isnan(losses)
    known = losses[is_known] if is_known.any() else np.zeros(1)
    if landscape.is_open:  # steep walls at the sides would flatten its valleys
        on_path = np.nanmax(landscape.loss(path[:, :1]))
        known = known.clip(max=max(on_path + (on_path - known.min()) / 2, np.median(known)))
    ends = padded(known)
    losses = losses.clip(max=ends[1] + 50 * np.ptp(ends))
    Image.new("LA", (1, 1)).save(blank := io.BytesIO(), "PNG")
    scene |= {"domain1": ends, "cover0": list(view[0]), "cover1": ends, "surface": [data_url(blank.getvalue())]}
    scene |= {"ground0": values, "ground1": np.where(is_known, losses, None), "undefined": values[~is_known]}  # type: ignore[call-overload]
    scene["note"] = ["stripes: undefined" * (not is_known.all())]
    return scene, losses[None].clip(-1e38, 1e38).astype(np.float32)
