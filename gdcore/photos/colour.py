"""Converting a picture's colours to sRGB, from an ICC profile or from a HEIC file's colour codes (nclx)."""

import contextlib
import io
from collections.abc import Callable, Mapping

import numpy as np
from PIL import Image, ImageCms

from gdcore.arrays import Array

# By their codes in ITU-T H.273: the x and y of red, green and blue. All have the same white.
PRIMARIES = {
    1: ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),  # sRGB
    5: ((0.64, 0.33), (0.29, 0.6), (0.15, 0.06)),  # PAL
    6: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07)),  # NTSC
    9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),  # Display P3
}
WHITE = np.array([0.3127, 0.329, 0.3583]) / 0.329


def _from_srgb(level: Array) -> Array:
    return np.where(level < 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def _from_pq(level: Array) -> Array:
    root = level ** (1 / 78.84375)
    share: Array = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return share * 10_000 / 203  # paper white is 203 nits


def _from_hlg(level: Array) -> Array:
    light: Array = np.where(level < 0.5, level**2 / 3, (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return light / 0.265  # paper white


# From a stored level to light, by transfer code. Screens show the other codes as sRGB.
TO_LIGHT: dict[int, Callable[[Array], Array]] = {
    4: lambda level: level**2.2,
    5: lambda level: level**2.8,
    8: lambda level: level,
    16: _from_pq,
    18: _from_hlg,
}


def in_srgb(image: Image.Image, profile: bytes | None, codes: Mapping[str, int] | None) -> Image.Image:
    opaque = image.convert(image.mode.removesuffix("A"))
    if profile:
        with contextlib.suppress(ImageCms.PyCMSError):  # viewers ignore a broken profile too
            srgb = ImageCms.createProfile("sRGB")
            opaque = ImageCms.profileToProfile(opaque, io.BytesIO(profile), srgb, outputMode="RGB") or opaque
    elif codes:
        return _from_codes(opaque.convert("RGB"), codes["color_primaries"], codes["transfer_characteristics"])
    return opaque.convert("RGB")


def _from_codes(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    primaries = primaries if primaries in PRIMARIES else 1
    if primaries == 1 and transfer not in TO_LIGHT:
        return image
    light = TO_LIGHT.get(transfer, _from_srgb)(np.arange(256) / 255).astype(np.float32)[np.asarray(image)]
    light = (light @ np.linalg.solve(_to_xyz(1), _to_xyz(primaries)).T.astype(np.float32)).clip(0, 1)
    level = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((level * 255).round().astype(np.uint8))


def _to_xyz(primaries: int) -> Array:
    columns = np.array([(x, y, 1 - x - y) for x, y in PRIMARIES[primaries]]).T
    matrix: Array = columns * np.linalg.solve(columns, WHITE)
    return matrix
