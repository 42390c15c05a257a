"""What a network answers all over the plane, as pictures.

A new picture for each frame would load too late to be seen. So all frames are tiles of a few pictures, which the
charts slide about behind their edges.
"""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from gdcore.arrays import Array
from gdcore.charts.colours import CLASSES, NEUTRAL
from gdcore.charts.scene import data_url

SIDE = 40  # cells across the large map. Its tile has one more all round, as neighbouring tiles bleed into each other.
SMALL, PITCH = 20, 24  # a neuron's map, and the room that it takes in its layer
STRIP = 40  # frames in one picture of a layer, which a phone could not hold all at once
LEVELS = 12  # shades of each colour
CLEAR = 255
type Shades = NDArray[np.uint8]


def shades(colour: NDArray[Any], strength: Array) -> Shades:
    """Places in the palette, for positions in CLASSES and strengths from 0 up. Past 1, or undefined, is full."""
    level = (np.fmin(strength, 1) * (LEVELS - 1) + 0.5).astype(np.uint8)
    return np.asarray(level + np.uint8(LEVELS) * colour.astype(np.uint8))


def signed_shades(values: Array) -> Shades:
    """Orange at -1, and blue at 1."""
    return shades(values > 0, np.abs(values))


def class_shades(probabilities: Array) -> Shades:
    """The likeliest class's colour, as strong as its lead. The last axis has the classes."""
    ranked = np.sort(probabilities, axis=-1)
    return shades(probabilities.argmax(axis=-1), ranked[..., -1] - ranked[..., -2])


def curve_shades(values: Array) -> Shades:
    """For each row of values from -1 to 1, a square in which the area under their curve is filled."""
    heights, values = np.linspace(1, -1, SMALL)[:, None], values[..., None, :]
    return shades(values > 0, ((heights * values > 0) & (np.abs(heights) <= np.abs(values))).astype(np.float32))


def palette(strength: float) -> NDArray[np.uint8]:
    full, pale = np.array([ImageColor.getrgb(colour) for colour in CLASSES]), np.array(ImageColor.getrgb(NEUTRAL))
    mixes = pale + np.linspace(0, strength, LEVELS)[:, None] * (full[:, None] - pale)
    return np.asarray(mixes.reshape(-1, 3).round(), np.uint8)


def picture(pixels: Shades, strength: float = 1) -> str:
    used, colours = pixels.copy(), palette(strength)[: pixels.max(where=pixels != CLEAR, initial=0) + 1]
    used[pixels == CLEAR] = len(colours)
    image = Image.fromarray(used)
    image.putpalette(colours.tobytes() + colours[0].tobytes())
    image.save(file := io.BytesIO(), "PNG", compress_level=3, transparency=len(colours))
    return data_url(file.getvalue())


def sheet(tiles: Shades) -> tuple[str, int]:
    """The tiles in a square, row by row, and how many are in a row. It is pale, so that points stand out on it."""
    across, side = int(np.ceil(np.sqrt(len(tiles)))), tiles.shape[1]
    padded = np.pad(tiles, [(0, across**2 - len(tiles)), (0, 0), (0, 0)])
    return picture(padded.reshape(across, across, side, side).swapaxes(1, 2).reshape(across * side, -1), 0.55), across


def strips(maps: Shades, slots: int) -> list[str]:
    """A layer's maps (frames x neurons x side x side), one below another, centred in a height of `slots` neurons."""
    frames, neurons = maps.shape[:2]
    tiles = np.full((-(-frames // STRIP) * STRIP, slots * PITCH, SMALL), CLEAR, np.uint8)
    for neuron in range(neurons):
        top = ((slots - neurons + 2 * neuron) * PITCH + PITCH - SMALL) // 2
        tiles[:frames, top : top + SMALL] = maps[:, neuron]
    return [picture(strip) for strip in tiles.reshape(-1, STRIP * slots * PITCH, SMALL)]
