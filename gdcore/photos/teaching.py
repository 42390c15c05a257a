"""Training a classifier on someone's own classes, and testing it honestly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.errors import InputError
from gdcore.photos.classifier import Classifier, Neuron, Verdict, is_readable
from gdcore.photos.network import Network
from gdcore.photos.neurons import BATCH_SIZE, Progress, balanced, train_neurons, unit
from gdcore.photos.photo import Photo

MAX_CLASSES = 50
HELD_OUT_SHARE = 0.25
ENOUGH_TO_TELL = 5  # held-out pictures a class
STEPS = 1500
LIKENESS_MARGIN = 0.12  # below the least typical training picture
MOST_LIKENESS_ASKED = 0.5


@dataclass(frozen=True)
class Trial:
    photo: Photo
    truth: str
    verdict: Verdict

    @property
    def is_right(self) -> bool:
        return self.verdict.label == self.truth


@dataclass(frozen=True, eq=False)
class Teaching:
    classifier: Classifier  # trained on every picture
    losses: Array  # by epoch
    trials: list[Trial]  # held-out pictures, judged by a classifier that saw neither them nor their copies
    pictures: int
    copies: int

    @property
    def summary(self) -> str:
        right, count = sum(trial.is_right for trial in self.trials), len(self.trials)
        fewest = min(sum(trial.truth == name for trial in self.trials) for name in self.classifier.classes)
        text = f"{right} of {count} held-out pictures were named rightly ({right / count:.0%})." if count else ""
        if fewest < ENOUGH_TO_TELL:
            wanted = round(ENOUGH_TO_TELL / HELD_OUT_SHARE)
            text += f" There are too few to tell how good the model is: give each class {wanted} different pictures."
        if self.copies:
            text += f" Copies and near copies ({self.copies}) were kept out of the test."
        return text.strip()


def teach(classes: Mapping[str, Sequence[Photo]], network: Network, progress: Progress | None = None) -> Teaching:
    names = sorted(name for name in classes if classes[name])
    if not 2 <= len(names) <= MAX_CLASSES:
        raise InputError(f"Training needs from 2 to {MAX_CLASSES} classes with pictures, not {len(names)}.")
    for name in names:
        if not is_readable(name):
            raise InputError(f"The class name {name!r} has a character that cannot be shown. Rename it.")
    # In an order of their own, so that the model does not depend on the order in which they came.
    labelled = [(k, photo) for k, name in enumerate(names) for photo in sorted(classes[name], key=_fingerprint)]
    labels, photos = np.array([k for k, _ in labelled]), [photo for _, photo in labelled]
    features = np.stack([photo.learned_features() for photo in photos]).astype(float)
    report = progress or (lambda _: None)

    distinct = _distinct(photos, unit(features))
    held_out = _hold_out(distinct, labels)
    training = np.setdiff1d(distinct, held_out)
    trials = []
    if len(held_out) and len(set(labels[training])) == len(names):
        examinee, _ = _train(names, features[training], labels[training], lambda done: report(done / 2))
        trials = [Trial(photos[k], names[labels[k]], examinee.verdict(features[k], network)) for k in held_out]
    classifier, losses = _train(names, features, labels, lambda done: report((1 + done) / 2))
    return Teaching(classifier, losses, trials, len(photos), len(photos) - len(distinct))


def _fingerprint(photo: Photo) -> bytes:
    return photo.outline.tobytes()


def _distinct(photos: Sequence[Photo], directions: Array) -> Indices:
    """The pictures that are not a copy of an earlier one, by their outline or by their features."""
    outlines, directions = np.stack([photo.outline for photo in photos]), directions.astype(np.float32)
    squares = (outlines**2).sum(axis=1)
    kept = np.zeros(len(photos), bool)
    for first in range(0, len(photos), 500):
        block = slice(first, first + 500)
        difference = (squares[block, None] + squares - 2 * outlines[block] @ outlines.T) / outlines.shape[1]
        same = (difference < 0.008**2) | (directions[block] @ directions.T > 0.985)
        for k, twins in enumerate(same, first):
            kept[k] = not (twins & kept).any()
    return np.flatnonzero(kept)


def _hold_out(rows: Indices, labels: Indices) -> Indices:
    random = np.random.RandomState(0)
    groups = [random.permutation(rows[labels[rows] == label]) for label in np.unique(labels)]
    return np.concatenate([group[: int(HELD_OUT_SHARE * len(group))] for group in groups])


def _train(names: list[str], features: Array, labels: Indices, progress: Progress) -> tuple[Classifier, Array]:
    directions = unit(features)
    rows = balanced(labels) if len(names) * np.bincount(labels).max() <= 10_000 else np.arange(len(labels))
    epochs = int(np.clip(STEPS * len(names) // 2 * BATCH_SIZE // len(rows), 30, STEPS))
    params, losses = train_neurons(directions[rows], np.eye(len(names))[labels[rows]], epochs, progress=progress)

    def neuron(k: int) -> Neuron:
        own = directions[labels == k]
        others = own.sum(axis=0) - own if len(own) > 1 else own  # each picture against the rest of its class
        least = min(MOST_LIKENESS_ASKED, float((own * unit(others)).sum(axis=1).min()) - LIKENESS_MARGIN)
        weights, bias = params[:-1, k].round(4), round(float(params[-1, k]), 4)
        return Neuron(names[k], weights, bias, unit(own.sum(axis=0)).round(4), round(least, 4))

    return Classifier(tuple(map(neuron, range(len(names))))), losses
