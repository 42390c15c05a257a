"""What is kept of a picture once it has been read: a few measurements and a thumbnail."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL import Image

from gdcore.arrays import Array
from gdcore.files import Source
from gdcore.photos.pictures import read_picture


class Network(Protocol):
    def features(self, image: Image.Image) -> Array: ...


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    colour: tuple[float, float, float]
    palette: Array  # the share of white backdrop, then the mean red, green and blue of the rest
    outline: Array  # the picture at 8 x 8, which survives resizing and saving again
    features: Array | None  # what a network made of it, if there was one
    thumbnail: bytes

    @classmethod
    def of(cls, name: str, source: Source, network: Network | None) -> Photo:
        picture = read_picture(source)
        small = picture.image.resize((64, 64), Image.Resampling.BOX)
        pixels = np.asarray(small).reshape(-1, 3) / 255
        white = pixels.min(axis=1) > 0.9
        palette = np.append(white.mean(), np.ones(3) if white.all() else pixels[~white].mean(axis=0))
        outline = np.asarray(small.reduce(8), np.float32).ravel() / 255
        features = network.features(picture.image) if network else None
        return cls(name, picture.colour, palette, outline, features, picture.thumbnail())

    @property
    def green(self) -> float:
        return self.colour[1]
