"""How the learning rate changes during a run. Each schedule gives the rate of one epoch, counted from 0."""

from typing import Any

import numpy as np


def constant(rate: Any, epoch: int, epochs: int) -> Any:
    return rate


def step(rate: Any, epoch: int, epochs: int) -> Any:
    """Halves after each quarter."""
    return rate / 2 ** (4 * epoch // epochs)


def inverse(rate: Any, epoch: int, epochs: int) -> Any:
    """Falls towards a fifth."""
    return rate / (1 + 4 * epoch / epochs)


def cosine(rate: Any, epoch: int, epochs: int) -> Any:
    """Falls towards zero."""
    return rate * (1 + float(np.cos(np.pi * epoch / epochs))) / 2


SCHEDULES = {schedule.__name__: schedule for schedule in (constant, step, inverse, cosine)}
