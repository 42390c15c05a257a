"""Apple, banana or not sure: three sigmoid neurons on what the transformer sees.

One neuron speaks for each fruit. The third spots fruit among the patches, so that a small one gets a closer look.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from gdcore.arrays import Array
from gdcore.models.layers import sigmoid
from gdcore.photos.classifier import Verdict, log_odds
from gdcore.photos.neurons import unit
from gdcore.photos.produce import FRUITS, OTHER_PRODUCE
from gdcore.photos.transformer import Transformer

FEATURE_LENGTH = 6  # beside the log-odds, which spread over about ten
CLOSE_SIDE = 160  # pixels: the closer look has half the patches, and takes half the time
SURE_UP_CLOSE = 0.75  # a second chance must clear a higher bar than the first one's half
LARGEST_SPOT = 0.5  # of the picture's area; anything larger has been seen well enough
CLEARLY_SEEN = 0.7  # one kind's share of the probability of all produce,
LEAST_SEEN = 0.2  # and its own probability


def inputs(features: Array, imagenet: Array) -> Array:
    """What the fruits' neurons are given: the features, and the network's own log-odds for each fruit."""
    hints = np.stack([log_odds(imagenet, classes) for classes in FRUITS.values()], axis=-1)
    return np.concatenate([FEATURE_LENGTH * unit(features), hints], axis=-1)


def spot(patches: Array, spotter: Array, image: Image.Image) -> Image.Image | None:
    """The part of the picture around its most fruit-like patch, if that is a small part."""
    grid = round(len(patches) ** 0.5)
    fruit = sigmoid(unit(patches) @ spotter[:-1] - spotter[-1]).reshape(grid, grid)
    if fruit.max() < 0.5:
        return None
    likely = np.argwhere(fruit > 0.3)
    low = high = likely[fruit[fruit > 0.3].argmax()]
    for _ in range(grid):  # grow a box over the likely patches that touch it
        near = likely[((likely >= low - 1) & (likely <= high + 1)).all(axis=1)]
        low, high = near.min(axis=0), near.max(axis=0)

    centre = (low + high + 1)[::-1] / 2 / grid * image.size
    reach = ((high - low + 1.5)[::-1] / 2 / grid * image.size).max()
    left, top = np.floor(np.maximum(centre - reach, 0)).tolist()
    right, bottom = np.ceil(np.minimum(centre + reach, image.size)).tolist()
    is_small = (right - left) * (bottom - top) < LARGEST_SPOT * image.width * image.height
    return image.crop((left, top, right, bottom)) if is_small else None


@dataclass(frozen=True, eq=False)
class FruitNetwork:
    transformer: Transformer
    neurons: Array  # a column (w, ..., b) for each fruit
    spotter: Array

    def features(self, image: Image.Image) -> Array:
        """The evidence that `fruit_verdict` needs, from the look that decides."""
        tokens = self.transformer.forward(image)
        whole = self._evidence(tokens[0])
        if _is_fruit(whole, 0.5) or _other_produce(whole):
            return whole
        if part := spot(tokens[1:], self.spotter, image):
            close = self._evidence(self.transformer.forward(part, CLOSE_SIDE)[0])
            if _is_fruit(close, SURE_UP_CLOSE):
                return close
        return whole

    def _evidence(self, features: Array) -> Array:
        """Each neuron's output, then the network's own probability for each kind of produce."""
        imagenet = self.transformer.imagenet(features)
        outputs = sigmoid(inputs(features, imagenet) @ self.neurons[:-1] - self.neurons[-1])
        return np.append(outputs, [imagenet[classes].sum() for classes in (FRUITS | OTHER_PRODUCE).values()])


def fruit_verdict(evidence: Array) -> Verdict:
    outputs = evidence[: len(FRUITS)]
    if outputs.min() > 0.5:
        return Verdict(reason="It looks like both an apple and a banana.")
    if _is_fruit(evidence, 0.5):
        return Verdict(list(FRUITS)[outputs.argmax()], float(outputs.max()))
    if other := _other_produce(evidence):
        return Verdict(reason=f"Not an apple or a banana. It looks like {other}.")
    return Verdict(reason="It does not look enough like an apple or a banana.")


def _is_fruit(evidence: Array, least: float) -> bool:
    return bool(evidence[: len(FRUITS)].max() > least)


def _other_produce(evidence: Array) -> str | None:
    seen = evidence[len(FRUITS) :]
    name = [*FRUITS, *OTHER_PRODUCE][seen.argmax()]
    is_clear = seen.max() > max(LEAST_SEEN, CLEARLY_SEEN * float(seen.sum()))
    return name if is_clear and name in OTHER_PRODUCE else None
