"""Naming a photo, or saying "not sure" and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array
from gdcore.models.layers import sigmoid
from gdcore.models.softmax import softmax
from gdcore.photos.mobilenet import MobileNet
from gdcore.photos.neurons import unit
from gdcore.photos.photo import Photo
from gdcore.run import Fit

PALETTE_REACH = 0.07  # how far a photo's palette may be from the nearest training picture's


@dataclass(frozen=True)
class Verdict:
    label: str | None = None  # None: not sure
    probability: float | None = None
    reason: str = ""  # why it is not sure

    def __str__(self) -> str:
        if self.label is None or self.probability is None:
            return "not sure"
        return f"{self.label} ({'over 99%' if self.probability > 0.99 else format(self.probability, '.0%')})"


@dataclass(frozen=True, eq=False)
class Neuron:
    """One class: sigmoid(weights . features - bias), on learned features of length 1."""

    name: str
    weights: Array
    bias: float
    centre: Array  # the typical training picture, of length 1
    least_likeness: float  # pictures less like the centre than this are strangers
    imagenet_classes: tuple[int, ...] = ()  # the network's own classes that speak for this one

    def score(self, direction: Array, imagenet: Array) -> float:
        hint = log_odds(imagenet, self.imagenet_classes) if self.imagenet_classes else 0
        return float(self.weights @ direction - self.bias + hint)


def is_readable(name: object) -> bool:
    """Whether a class's name is text that can be shown, in any script or with emoji."""
    return isinstance(name, str) and bool(name.strip()) and not re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name)


def log_odds(imagenet: Array, classes: Sequence[int]) -> Array:
    """The log-odds that the network's own classifier gives to some of its classes."""
    probability = imagenet[..., classes].sum(axis=-1, dtype=float).clip(1e-6, 1 - 1e-4)
    odds: Array = probability / (1 - probability)
    return np.log(odds)


@dataclass(frozen=True, eq=False)
class Classifier:
    neurons: tuple[Neuron, ...]
    knows_others: bool = False  # trained on pictures of no class too, so that silent neurons mean "none of these"

    @property
    def classes(self) -> list[str]:
        return [neuron.name for neuron in self.neurons]

    def probabilities(self, features: Array, network: MobileNet) -> Array:
        """One for each class. If it knows of other things, what they leave of 1 is for those."""
        imagenet = network.imagenet(features) if any(neuron.imagenet_classes for neuron in self.neurons) else features
        scores = np.array([neuron.score(unit(features), imagenet) for neuron in self.neurons])
        if self.knows_others:
            return softmax(np.append(scores, 0))[:-1]
        outputs = sigmoid(scores)
        return outputs / float(outputs.sum())

    def verdict(self, features: Array, network: MobileNet) -> Verdict:
        probabilities = self.probabilities(features, network)
        first, *rivals = np.argsort(-probabilities)
        best, chance, any_class = self.neurons[first], float(probabilities[first]), probabilities.sum()
        if best.centre @ unit(features) < best.least_likeness or chance < 1 - any_class:
            known = " or ".join(self.classes) if len(self.neurons) < 4 else "any of the classes"
            return Verdict(reason=f"It does not look enough like {known}.")
        if rivals and chance < max(any_class / 2, 1.3 * probabilities[rivals[0]]):
            return Verdict(reason=f"It looks like both {best.name} and {self.neurons[rivals[0]].name}.")
        return Verdict(best.name, chance)


def green_verdict(photo: Photo, run: Fit, palettes: Array) -> Verdict:
    """The answer of a sigmoid on the green fraction, trusted only on colours like its training pictures'."""
    if np.linalg.norm(palettes - photo.palette, axis=1).min() > PALETTE_REACH:
        on_white = np.median(palettes[:, 0]) > 0.1
        lacks_white = on_white and photo.palette[0] < 0.02
        cause = "It lacks the white backdrop" if lacks_white else "Its colours are not those"
        return Verdict(reason=f"{cause} of the training pictures, so its green fraction says little.")
    probability = float(run.predict(photo.green))
    if abs(probability - 0.5) < 0.1:
        return Verdict(reason="It sits where the curve is close to one half.")
    classes = run.data.classes or ("0", "1")
    return Verdict(classes[probability > 0.5], max(probability, 1 - probability))
