"""Between NumPy and Arrow, whose own ways would spend a third of a second importing pandas."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdcore.arrays import Indices

type Mask = NDArray[np.bool_]


def one_text(text: str) -> pa.Array:
    data = text.encode(errors="replace")
    return pa.Array.from_buffers(
        pa.string(), 1, [None, pa.py_buffer(np.array([0, len(data)], "i4")), pa.py_buffer(data)]
    )


def take(texts: pa.Array, places: Indices) -> pa.Array:
    return texts.take(
        pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(np.ascontiguousarray(places, np.int64))])
    )


def values(array: pa.Array) -> NDArray[Any]:
    return np.from_dlpack(array) if len(array) else np.zeros(0, np.intp)


def mask(array: pa.Array) -> Mask:
    nonzero: Mask = values(pc.cast(array, pa.int32())) != 0
    return nonzero


def first_bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """Of each text; 0 if it is empty."""
    _, offsets, letters = texts.buffers()
    ends = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    first: NDArray[np.uint8] = np.frombuffer(letters or b"\0", np.uint8).take(ends[:-1], mode="clip") * (
        ends[:-1] < ends[1:]
    )
    return first


def matches(texts: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern))
