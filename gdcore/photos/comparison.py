"""One sigmoid neuron on richer and richer features, tested on photos that it was not trained on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array
from gdcore.photos.neurons import Recipe, balanced, train_neurons, unit

FEATURE_SETS = {"green": "Green", "colours": "Red, green and blue", "features": "Learned features"}


@dataclass(frozen=True, eq=False)
class Exam:
    scores: Array  # above zero means banana
    labels: Array
    neuron: Array  # (w, ..., b)

    def mistakes(self, label: int) -> tuple[int, int]:
        """How many photos of one fruit were given the other's name, and out of how many."""
        own = self.scores[self.labels == label]
        return int(((own > 0) != label).sum()), len(own)

    @property
    def accuracy(self) -> float:
        """Balanced: the mean over the two fruits, so that always saying "apple" scores one half."""
        return 1 - float(np.mean([wrong / count for wrong, count in map(self.mistakes, (0, 1))]))


def inputs(measured: Mapping[str, Array], photos: str, kind: str) -> Array:
    if kind == "features":
        return unit(measured[f"{photos}_features"].astype(float))
    return measured[f"{photos}_colours"][:, [1] if kind == "green" else [0, 1, 2]].astype(float)


def examine(measured: Mapping[str, Array], kind: str, places: tuple[str, ...], epochs: int) -> dict[str, Exam]:
    """Train on the training photos of some places ("white", "shop"), and test on the test photos of both."""
    x = np.vstack([inputs(measured, f"{place}_train", kind) for place in places])
    labels = np.concatenate([measured[f"{place}_train_labels"] for place in places]).astype(np.intp)
    rows = balanced(labels)
    params, _ = train_neurons(x[rows], labels[rows, None].astype(float), Recipe(epochs))
    neuron = params[:, 0]
    scores = {place: inputs(measured, f"{place}_test", kind) @ neuron[:-1] - neuron[-1] for place in ("white", "shop")}
    return {place: Exam(scores[place], measured[f"{place}_test_labels"], neuron) for place in scores}
