"""Names for the two kinds of array in the engine, and the one way it thins them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]


def spread(count: int, most: int) -> Indices:
    """At most `most` evenly spaced positions out of `count`, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
