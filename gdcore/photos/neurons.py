"""Training sigmoid neurons on many features, side by side, through the same descent loop as the lessons."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.descent.batches import Batch, Epoch, batch_count
from gdcore.descent.loop import descend
from gdcore.descent.optimizers import SGD
from gdcore.errors import InputError
from gdcore.models.catalogue import MODELS
from gdcore.models.losses import CROSS_ENTROPY
from gdcore.models.supervised import Supervised

type Progress = Callable[[float], object]  # told the share that is done
MAX_STEPS, MAX_ROWS_SEEN = 100_000, 2_000_000
STRANGER_SHARE = 0.3  # strangers in an epoch, for each of its other rows


@dataclass(frozen=True)
class Recipe:
    epochs: int | None = None  # None: more for few rows and for many neurons
    rate: float = 2  # at first; it falls to a third of that
    batch_size: int = 32

    def epochs_for(self, rows: int, neurons: int) -> int:
        epochs = self.epochs or int(np.clip(24_000 * neurons // rows, 30, 1500))
        if epochs * batch_count(rows, self.batch_size) > MAX_STEPS or epochs * rows > MAX_ROWS_SEEN:
            raise InputError(
                f"{epochs:,} epochs would pass the limit of {MAX_STEPS:,} steps or {MAX_ROWS_SEEN:,} pictures seen. "
                "Lower the epochs, or raise the batch size."
            )
        return epochs


class _Neurons(Supervised):
    """Its loss leaves out the strangers, which come after the first `own` rows."""

    def __init__(self, x: Array, y: Array, own: int) -> None:
        super().__init__(MODELS["sigmoid"], CROSS_ENTROPY, MODELS["sigmoid"].inputs(x), y)
        self.own = Supervised(self.model, self.row_loss, self.inputs[:own], y[:own])

    def loss(self, params: Array, batch: Batch = None) -> Array:
        return self.own.loss(params) if batch is None else super().loss(params, batch)


def unit(features: Array) -> Array:
    """Each row scaled to length 1."""
    lengths: Array = np.linalg.norm(features, axis=-1, keepdims=True)
    return features / lengths


def train_neurons(
    inputs: Array, targets: Array, recipe: Recipe, strangers: Array | None = None, progress: Progress | None = None
) -> tuple[Array, Array]:
    """Fit one neuron to each column of `targets`. Returns a column (w, ..., b) for each, and the loss by epoch.

    `strangers` are inputs that no neuron should answer to. They get a weak vote: each epoch draws only a few.
    The inputs are centred and given a mean length of 1 while training, so that one rate suits them all.
    """
    strangers = inputs[:0] if strangers is None else strangers
    centre = inputs.mean(axis=0)
    length = max(float(np.sqrt(inputs.var(axis=0).sum())), 1e-3)
    x = (np.vstack([inputs, strangers]) - centre) / length
    wanted = np.vstack([targets, np.zeros((len(strangers), targets.shape[1]))])
    own, drawn = np.arange(len(inputs)), min(len(strangers), int(np.ceil(STRANGER_SHARE * len(inputs))))
    count = recipe.epochs_for(*targets.shape)

    def epochs() -> Iterator[Epoch]:
        random = np.random.RandomState(0)
        for done in np.arange(count) / count:
            if progress:
                progress(done)
            rows = random.permutation(np.append(own, len(own) + random.permutation(len(strangers))[:drawn]))
            yield recipe.rate / (1 + 2 * done), np.array_split(rows, batch_count(len(rows), recipe.batch_size))

    start = np.zeros((x.shape[1] + 1, targets.shape[1]))
    record = descend(_Neurons(x, wanted, len(own)), SGD, start, epochs())
    weights = record.end[:-1] / length
    return np.vstack([weights, record.end[-1] + centre @ weights]), record.epoch_loss.mean(axis=1)


def balanced(labels: Indices, most: int = 10_000) -> Indices:
    """Row numbers in which small classes are repeated up to the size of the largest, or to their share of `most`."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    size = min(max(map(len, groups)), most // len(groups))
    return np.concatenate([np.resize(rows, max(size, len(rows))) for rows in groups])
