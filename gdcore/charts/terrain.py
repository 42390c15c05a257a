"""The scene of a loss surface: its picture, how its two parameters are scaled, and a lens on a short path."""

import io

import numpy as np
from PIL import Image

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.wording import number, rounded
from gdcore.arrays import Array, Indices, spread
from gdcore.charts.colours import SURFACE, UNDEFINED
from gdcore.charts.scene import Scene, data_url, padded

# A chart's width over its height. It shows more than the view along one side, to keep its scales.
NARROWEST, USUAL, WIDEST = 0.75, 1.25, 2.6
CURVE_POINTS = 241
Bands = tuple[float, float, float]  # a shift, and the lowest and highest loss above it; colours are equal ratios apart


def terrain_scene(landscape: Landscape, view: View, path: Array) -> tuple[Scene, Array]:
    """Also returns a coarse grid of the losses under the picture. With one parameter, the loss is the second axis."""
    theory = landscape.objective.theory
    best = np.zeros((0, 2)) if theory is None or theory.optimum is None else landscape.places(theory.optimum[None])
    scene: Scene = {"domain0": list(view[0]), "best0": best[:, 0], "best1": best[:, 1]}
    if len(view) == 1:
        return _curve(landscape, view, scene)

    stretch, names = _stretch(view, path), landscape.objective.names
    spans, middle = np.ptp(view, axis=1), np.mean(view, axis=1)
    half = np.maximum(spans, spans[::-1] * [stretch * WIDEST, 1 / stretch / NARROWEST]) / 2
    cover = as_view(middle - half, middle + half)
    url, (shift, low, high), grid = landscape.remember((view, cover), lambda: _picture(landscape, view, cover))
    scene |= {"domain1": list(view[1]), "cover0": list(cover[0]), "cover1": list(cover[1]), "surface": [url]}
    scene |= {"surface_shift": shift, "surface_domain": [low, high], "surface_ticks": [low, low**0.5 * high**0.5, high]}
    notes = [f"{names[stretch > 1]} is stretched {number(max(stretch, 1 / stretch), 2)}×"] * (stretch != 1)
    scene |= {"stretch": stretch, "note": ["; ".join(notes + ["stripes: undefined"] * bool(np.isnan(grid).any()))]}

    journey = np.vstack([path, best])
    side, centre = 1.45 * np.ptp(journey, axis=0).max(), (journey.min(axis=0) + journey.max(axis=0)) / 2
    if stretch == 1 and 0.02 < side / max(spans[0] / USUAL, spans[1]) < 0.27:
        close = as_view(centre - side / 2, centre + side / 2)
        scene["lens"] = [_bands(landscape.surface(close, (40, 40)), (shift, low, high), (200, 200))]
        scene |= {"lens0": list(close[0]), "lens1": list(close[1]), "lens_corner": np.where(centre < middle, 1, -1)}
    return scene, grid


def as_view(low: Array, high: Array) -> View:
    return tuple(zip(low.tolist(), high.tolist(), strict=True))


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
    coarse = grid[np.ix_(spread(shape[1], 56), spread(shape[0], 90))].clip(-1e38, 1e38).astype(np.float32)
    return _bands(grid, bands, (720, 450)), bands, coarse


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


def _curve(landscape: Landscape, view: View, scene: Scene) -> tuple[Scene, Array]:
    """Its picture is blank: the pointer measures the chart by it."""
    values = np.linspace(*view[0], CURVE_POINTS)
    losses = landscape.loss(values[:, None]).clip(-1e300, 1e300)
    is_known = ~np.isnan(losses)
    ends = padded(np.append(losses[is_known], [] if is_known.any() else 0))
    Image.new("LA", (1, 1)).save(blank := io.BytesIO(), "PNG")
    scene |= {"domain1": ends, "cover0": list(view[0]), "cover1": ends, "surface": [data_url(blank.getvalue())]}
    scene |= {"ground0": values, "ground1": np.where(is_known, losses, None), "undefined": values[~is_known]}  # type: ignore[call-overload]
    scene["note"] = ["stripes: undefined" * (not is_known.all())]
    return scene, losses[None].clip(-1e38, 1e38).astype(np.float32)
