"""Train the shipped apple and banana neurons, on the `train/` folders only."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from gdcore.arrays import Array, Indices
from gdcore.photos import model_file
from gdcore.photos.classifier import Classifier, Neuron, second_opinion
from gdcore.photos.network import FEATURES, Network
from gdcore.photos.neurons import balanced, train_neurons, unit
from gdcore.photos.pictures import read_picture
from gdlab import ASSETS
from gdlab.weights import load_network
from tools import augment
from tools.public import BANANA, OTHER, labelled

# ImageNet has no red apple: the network calls one a pomegranate, a fig or a rose hip.
HINTS = {"apple": (948, 952, 957, 989), "banana": (954,)}
EPOCHS = 4  # stopping early keeps the neurons from leaning on the shops' and the studio's look
HINT_SCALE = 1e-4  # an input this small keeps its starting weight, so the neurons learn only what the hints miss


def examples() -> Iterator[tuple[Image.Image, int]]:
    random = np.random.default_rng(0)
    cartons = [read_picture(path).image for path, _ in labelled("shop/train") if path.name.startswith("Arla")]

    def desk() -> Image.Image:
        return augment.desk(cartons[random.integers(len(cartons))], random)

    for path, label in labelled("shop/train"):
        photo = read_picture(path).image
        yield photo, label
        for _ in range(8 if label == BANANA else 3):
            yield augment.relight(augment.crop(photo, random), random), label
            yield augment.scene(augment.rounded(photo, random), augment.backdrop(random), random), label
    for path, label in labelled("fruits360/train"):
        photo = read_picture(path).image
        yield photo, label
        for _ in range(4 if label == OTHER else 1):
            yield augment.scene(augment.cut_out(photo), augment.backdrop(random), random), label
            yield augment.scene(augment.cut_out(photo), desk(), random), label
    for _ in range(300):
        yield augment.backdrop(random), OTHER
        yield desk(), OTHER


def train(features: Array, labels: Indices, network: Network) -> Classifier:
    rows = balanced(labels)
    hints = np.column_stack([second_opinion(network.imagenet(features), classes) for classes in HINTS.values()])
    inputs = np.column_stack([unit(features), hints * HINT_SCALE])
    start = np.vstack([np.zeros((FEATURES, len(HINTS))), np.eye(len(HINTS)) / HINT_SCALE])
    params, _ = train_neurons(inputs[rows], np.eye(3)[labels[rows], :OTHER], EPOCHS, start)
    centres = [unit(unit(features[labels == k]).mean(axis=0)).astype(float).round(4) for k in range(OTHER)]
    return Classifier(
        tuple(
            Neuron(name, params[:FEATURES, k].round(4), round(params[-1, k], 4), centres[k], -1, classes)
            for k, (name, classes) in enumerate(HINTS.items())
        ),
        knows_others=True,
    )


if __name__ == "__main__":
    network = load_network(print)
    features, labels = zip(*((network.features(image), label) for image, label in examples()), strict=True)
    classifier = train(np.array(features), np.array(labels), network)
    (ASSETS / "apple_banana.json").write_text(model_file.dumps(classifier))
