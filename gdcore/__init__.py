"""The engine of Gradient Descent Lab. Start reading at `descent.py`."""

from gdcore.errors import InputError
from gdcore.files import Source
from gdcore.run import Run
from gdcore.training import fit

__all__ = ["InputError", "Run", "fit", "green_fraction"]


def green_fraction(picture: Source) -> float:
    """The mean of a picture's green channel, from 0 to 1. Takes a path, bytes or a binary file."""
    from gdcore.photos.pictures import read_picture  # Pillow loads only for those who need it

    return read_picture(picture).colour[1]
