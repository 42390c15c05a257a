"""How the learning rate changes during a run. Each schedule gives the rate of one epoch, counted from 0."""

import math
from collections.abc import Callable
from typing import Any

SCHEDULES: dict[str, Callable[[Any, int, int], Any]] = {
    "constant": lambda rate, epoch, epochs: rate,
    "step": lambda rate, epoch, epochs: rate / 2 ** (4 * epoch // epochs),  # halves after each quarter
    "inverse": lambda rate, epoch, epochs: rate / (1 + 4 * epoch / epochs),  # falls towards a fifth
    "cosine": lambda rate, epoch, epochs: rate * (1 + math.cos(math.pi * epoch / epochs)) / 2,  # falls towards zero
}
