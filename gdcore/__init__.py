"""The engine of Gradient Descent Lab. Start reading at `descent/loop.py`."""

from gdcore.errors import InputError
from gdcore.files import Source
from gdcore.fit import fit, minimize
from gdcore.models.function import check_gradient
from gdcore.playing import race
from gdcore.run import Run
lazy from gdcore.photos.pictures import read_picture  # Pillow loads only for those who need it

__all__ = ["InputError", "Run", "check_gradient", "fit", "green_fraction", "minimize", "race"]


def green_fraction(picture: Source) -> float:
    """The mean of a picture's green channel, from 0 to 1. Takes a path, bytes or a binary file."""
    return read_picture(picture).colour[1]
