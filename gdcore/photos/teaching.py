"""Training a classifier on someone's own classes, and testing it honestly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.errors import InputError
from gdcore.photos.classes import OTHER_THINGS, check_count, same_class
from gdcore.photos.classifier import Classifier, Neuron, Verdict, is_readable
from gdcore.photos.mobilenet import MobileNet
from gdcore.photos.neurons import Progress, Recipe, balanced, train_neurons, unit
from gdcore.photos.photo import Photo

HELD_OUT_SHARE = 0.25
ENOUGH_TO_TELL = 5  # held-out pictures a class
LIKENESS_MARGIN = 0.12  # below the least typical training picture
MOST_LIKENESS_ASKED = 0.5
KINSHIP_MARGIN = 0.05  # a stranger this far above the least typical picture may be of the class, and has no vote
MOST_KINSHIP_ASKED = 0.75
BENEFIT_OF_DOUBT = 1.5  # added to each score, as new pictures of a class score lower than those it learned from


@dataclass(frozen=True)
class Trial:
    photo: Photo
    truth: str | None  # None for one of the other things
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
    unlearned: int  # training pictures that the classifier does not name rightly

    @property
    def summary(self) -> str:
        right, count = sum(trial.is_right for trial in self.trials), len(self.trials)
        fewest = min(sum(trial.truth == name for trial in self.trials) for name in self.classifier.classes)
        text = f"{right} of {count} held-out pictures were named rightly ({right / count:.0%})." if count else ""
        if fewest < ENOUGH_TO_TELL:
            wanted = round(ENOUGH_TO_TELL / HELD_OUT_SHARE)
            text += f" There are too few to tell how good the model is: give each class {wanted} different pictures."
        if self.copies and count:
            text += f" Copies and near copies ({self.copies}) were kept out of the test."
        if self.unlearned:
            text += f" It is wrong or not sure about {self.unlearned:,} of its own {self.pictures:,} training pictures."
        return text.strip()


def teach(
    classes: Mapping[str, Sequence[Photo]],
    network: MobileNet,
    strangers: Array,
    recipe: Recipe | None = None,
    progress: Progress = lambda _: None,
) -> Teaching:
    """`strangers` are the features, of length 1, of things that are mostly in none of the classes."""
    given = sorted(filter(classes.get, classes), key=lambda name: (_is_other(name), name))
    if len(given) < 2:
        raise InputError(f"Training needs two or more classes with pictures, not {len(given)}.")
    check_count(len(given))
    for name in given:
        if not is_readable(name):
            raise InputError(f"The class name {name!r} has a character that cannot be shown. Rename it.")
    names = [name for name in given if not _is_other(name)]
    # In an order of their own, so that the model does not depend on the order in which they came.
    labelled = [(k, photo) for k, name in enumerate(given) for photo in sorted(classes[name], key=_fingerprint)]
    labels, photos = np.array([k for k, _ in labelled]), [photo for _, photo in labelled]
    features = np.array([photo.features for photo in photos], float)

    def train(rows: Indices, begun: float) -> tuple[Classifier, Array]:
        own, chosen = unit(features[rows]), recipe or Recipe()
        return _train(names, own, labels[rows], strangers, chosen, lambda done: progress(begun + done / 2))

    def trials(classifier: Classifier, rows: Indices) -> list[Trial]:
        truths = [*names, None]
        return [Trial(photos[k], truths[labels[k]], classifier.verdict(features[k], network)) for k in rows]

    everything, distinct = np.arange(len(photos)), _distinct(photos, unit(features))
    classifier, losses = train(everything, begun=0)
    unlearned = sum(not trial.is_right for trial in trials(classifier, everything))
    held_out = _hold_out(distinct, labels)
    training = np.setdiff1d(distinct, held_out)
    can_test = len(held_out) and len(set(labels[training])) == len(given)
    tested = trials(train(training, begun=0.5)[0], held_out) if can_test else []
    return Teaching(classifier, losses, tested, len(photos), len(photos) - len(distinct), unlearned)


def _is_other(name: str) -> bool:
    return same_class(name) == same_class(OTHER_THINGS)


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


def _train(
    names: list[str], directions: Array, labels: Indices, strangers: Array, recipe: Recipe, progress: Progress
) -> tuple[Classifier, Array]:
    """A label past the last name marks one of the other things, which every neuron learns to be silent on."""
    groups = [directions[labels == k] for k in range(len(names))]
    centres = unit(np.array([group.sum(axis=0) for group in groups]))
    least_typical = np.array([_least_typical(group) for group in groups])
    kinship = np.minimum(least_typical + KINSHIP_MARGIN, MOST_KINSHIP_ASKED)
    unrelated = strangers[(strangers @ centres.T < kinship).all(axis=1)]

    rows = balanced(labels)
    targets = (labels[rows, None] == np.arange(len(names))).astype(float)
    params, losses = train_neurons(directions[rows], targets, recipe, unrelated, progress)
    params[-1] -= BENEFIT_OF_DOUBT
    least_likeness = np.minimum(least_typical - LIKENESS_MARGIN, MOST_LIKENESS_ASKED).round(4).tolist()
    neurons = (
        Neuron(name, column[:-1], float(column[-1]), centre, least)
        for name, column, centre, least in zip(names, params.T.round(4), centres.round(4), least_likeness, strict=True)
    )
    return Classifier(tuple(neurons), knows_others=True), losses


def _least_typical(group: Array) -> float:
    """The lowest cosine between a picture and the rest of its class."""
    rest = group.sum(axis=0) - group if len(group) > 1 else group
    return float((group * unit(rest)).sum(axis=1).min())
