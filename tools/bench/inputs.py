"""Inputs made afresh for each run of the benchmark, so that nothing can be tuned to them."""

import io

import numpy as np
from PIL import Image

from gdcore.arrays import Array


def points(rows: int) -> tuple[Array, Array]:
    random = np.random.default_rng()
    x = random.uniform(-1, 1, rows)
    return x, random.normal(random.normal() + random.normal() * x, 0.25)


def table(rows: int) -> bytes:
    x, y = points(rows)
    np.savetxt(file := io.BytesIO(), np.c_[200 + 30 * x, 4000 + 800 * y], "%.4f", ",", header="x,y", comments="")
    return file.getvalue()


def photo(width: int, height: int) -> bytes:
    """A JPEG with detail at several scales; at 12 megapixels it is about as large as a phone's."""
    random, pixels = np.random.default_rng(), np.zeros((height, width, 3), np.float32)
    for cells, share in ((6, 0.6), (60, 0.25), (width // 3, 0.15)):
        noise = Image.fromarray(random.integers(0, 256, (cells, cells, 3), np.uint8))
        pixels += share * np.asarray(noise.resize((width, height), Image.Resampling.BILINEAR), np.float32)
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()
