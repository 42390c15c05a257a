"""Measure the tables in assets/: colours for the fruit lessons, features for the comparison, and the strangers."""

import csv

import numpy as np
from numpy.typing import NDArray

from gdcore.photos.photo import Photo
from gdlab import ASSETS
from gdlab.server.networks import FOR_TEACHING
from tools.public import OTHER, labelled


def measure_fruits() -> None:
    drawings = [(f"Drawn {name}", ASSETS / f"{name}.png") for name in ("apple", "banana")]
    photos = [
        (path.parent.name, path)
        for path, label in labelled("fruits360/train")
        if label != OTHER and path.parent.name != "Banana Red"
    ]
    with (ASSETS / "fruits.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["kind", "green", "white_share", "fruit_red", "fruit_green", "fruit_blue"])
        for kind, path in drawings + photos:
            photo = Photo.of(kind, path, None)
            table.writerow(
                [kind, photo.green if (kind, path) in drawings else round(photo.green, 4), *photo.palette.round(3)]
            )


def as_bytes(photos: list[Photo]) -> NDArray[np.int8]:
    """The direction of each photo's features, in a byte a feature."""
    features = np.array([photo.features for photo in photos])
    scaled: NDArray[np.int8] = (features * 127 / np.abs(features).max(axis=1)[:, None]).round().astype(np.int8)
    return scaled


def measure_strangers() -> None:
    paths = [path for path, _ in labelled("shop/train") + labelled("lookalikes/train")[::4]]
    photos = [Photo.of("", path, FOR_TEACHING.load()) for path in paths]
    np.savez_compressed(ASSETS / "strangers.npz", allow_pickle=False, features=as_bytes(photos))


def measure_comparison() -> None:
    network, arrays = FOR_TEACHING.load(), dict[str, NDArray[np.generic]]()
    # Neighbouring Fruits-360 photos are frames of one video, so every third loses little.
    for name, folder, every in (
        ("white_train", "fruits360/train", 3),
        ("white_test", "fruits360/test", 1),
        ("shop_train", "shop/train", 1),
        ("shop_test", "shop/test", 1),
    ):
        fruit = [(path, label) for path, label in labelled(folder) if label != OTHER][::every]
        photos = [Photo.of("", path, network) for path, _ in fruit]
        arrays[f"{name}_labels"] = np.array([label for _, label in fruit], np.uint8)
        arrays[f"{name}_colours"] = np.array([photo.colour for photo in photos], np.float32)
        arrays[f"{name}_features"] = as_bytes(photos)
    np.savez_compressed(ASSETS / "comparison.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    measure_fruits()
    measure_comparison()
    measure_strangers()
