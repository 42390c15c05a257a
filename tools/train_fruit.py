"""Train the shipped neurons (apple, banana, and the spotter of small fruit), on the three `train` folders only."""

import json
from collections.abc import Iterator
from itertools import chain

import numpy as np
from PIL import Image, ImageStat

from gdcore.arrays import Array, Indices
from gdcore.photos import fruit
from gdcore.photos.neurons import Recipe, balanced, train_neurons, unit
from gdcore.photos.pictures import read_picture
from gdcore.photos.transformer import PATCH, SIDE, Transformer
from gdlab import ASSETS
from gdlab.server.networks import FOR_FRUIT
from tools import augment
from tools.public import BANANA, OTHER, cartons, labelled

RECIPE = Recipe(epochs=30)  # stopping early keeps the neurons from leaning on the shops' and the studio's look
CLUTTERED_SCENES = 600


def on_white() -> list[tuple[Image.Image, int]]:
    """Neighbouring Fruits-360 photos are frames of one video, so every second loses little."""
    photos = labelled("fruits360/train")[::2] + labelled("lookalikes/train")
    return [(read_picture(path).image, label) for path, label in photos]


def whole_pictures(random: augment.Random) -> Iterator[tuple[Image.Image, int]]:
    clutter = cartons("shop/train")
    for path, label in labelled("shop/train"):
        photo = read_picture(path).image
        yield photo, label
        for _ in range(3 if label == BANANA else 1):
            yield augment.relight(augment.crop(photo, random), random), label
    for photo, label in on_white():
        yield photo, label
        for _ in range(2 if label == OTHER else 1):
            behind = augment.desk(clutter, random) if random.random() < 0.5 else augment.backdrop(random)
            yield augment.scene(augment.cut_out(photo), behind, random), label
    for _ in range(100):
        yield augment.backdrop(random), OTHER
        yield augment.desk(clutter, random), OTHER


def reshaped(random: augment.Random) -> Iterator[tuple[Image.Image, int]]:
    """Without these, anything long on white would be a banana, whatever its colour."""
    for photo, label in on_white():
        is_yellow = min(ImageStat.Stat(photo.crop((30, 30, 70, 70))).mean[:2]) > 140
        if label == OTHER and not is_yellow:
            yield (long := augment.stretched(photo, random)), OTHER
            yield augment.cartoon(long, random), OTHER
        elif label == BANANA and is_yellow:
            yield augment.cartoon(photo, random), label


def train_spotter(patches: Array, covers: Array) -> Array:
    """`covers` is how much of each patch is fruit, of any kind. Patches on a fruit's edge are left out."""
    clear = (covers == 0) | (covers > 0.3)
    params, _ = train_neurons(unit(patches[clear]), (covers[clear, None] > 0).astype(float), Recipe(epochs=3))
    return params[:, 0]


def closer_looks(network: Transformer, random: augment.Random) -> tuple[Array, list[tuple[Array, int]]]:
    """The spotter, trained on small fruit in clutter, and the features of the parts that it picks out."""
    photos, clutter, scenes = on_white(), cartons("shop/train"), []
    for k in random.choice(len(photos), CLUTTERED_SCENES):
        photo, label = photos[k]
        desk = augment.desk(clutter, random).resize((2 * SIDE, 2 * SIDE))
        image, mask = augment.small_fruit(photo, desk, random.uniform(0.15, 0.45), random)
        scenes.append((image, label, network.forward(image)[1:], np.asarray(mask.reduce(2 * PATCH)).ravel() / 255))
    spotter = train_spotter(np.vstack([scene[2] for scene in scenes]), np.concatenate([scene[3] for scene in scenes]))
    parts = ((fruit.spot(patches, spotter, image), label) for image, label, patches, _ in scenes)
    return spotter, [(network.forward(part, fruit.CLOSE_SIDE)[0].copy(), label) for part, label in parts if part]


def train_fruits(inputs: Array, labels: Indices, recipe: Recipe = RECIPE) -> Array:
    """Apples and bananas together count as much as everything else."""
    fruits, others = np.flatnonzero(labels != OTHER), np.flatnonzero(labels == OTHER)
    rows = fruits[balanced(labels[fruits])]
    rows = np.append(rows, np.resize(others, len(rows)))
    return train_neurons(inputs[rows], np.eye(3)[labels[rows], :OTHER], recipe)[0]


if __name__ == "__main__":
    network, random = Transformer(FOR_FRUIT.weights.load()), np.random.default_rng(0)
    spotter, examples = closer_looks(network, random)
    pictures = chain(whole_pictures(random), reshaped(np.random.default_rng(1)))
    examples += [(network.forward(image)[0].copy(), label) for image, label in pictures]
    features, labels = map(np.array, zip(*examples, strict=True))
    neurons = train_fruits(fruit.inputs(features, network.imagenet(features)), labels)
    saved = {"fruits": neurons.T.round(4).tolist(), "spotter": spotter.round(3).tolist()}
    (ASSETS / "fruit_neurons.json").write_text(json.dumps(saved, separators=(",", ":")) + "\n")
