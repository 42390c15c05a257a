"""An objective is anything with a loss and a gradient. That is all that the loop needs to know."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from gdcore.arrays import Array, slopes_by_nudging
from gdcore.descent.batches import Batch, deal
from gdcore.errors import InputError


@dataclass(frozen=True, eq=False)
class Theory:
    """What can be worked out about an objective without descent. Most objectives have none."""

    optimum: Array | None  # None when the loss keeps falling as the parameters grow without end
    lowest_loss: float  # or the value that it approaches
    good_enough: float  # the loss that counts as converged
    curvatures: Array  # the Hessian's eigenvalues where it is steepest, largest first
    steepest_row: float  # how many times more one row can curve the loss than the average row
    is_convex: bool  # one valley, and no plateau
    is_bowl: bool  # the same curvature everywhere

    @property
    def condition_number(self) -> float:
        """How many times more curved the valley is across than along."""
        across, along = self.curvatures[0], self.curvatures[-1]
        return float(across / max(along, across * 1e-60))

    def stable_rate(self, stability: float = 2) -> float:
        """Above this, full-batch descent on a bowl overshoots by more at each step."""
        return stability / float(self.curvatures[0])


class Objective(ABC):
    names: tuple[str, ...]  # of the parameters
    rows = 1
    noise = 0.0  # added to the gradient of each step
    held_out: Objective | None = None  # the same on rows that descent never sees

    @abstractmethod
    def loss(self, params: Array, batch: Batch = None) -> Array:
        """On the rows of a batch, or on all rows."""

    @abstractmethod
    def gradient(self, params: Array, batch: Batch = None) -> Array:
        """The slope of that loss along each parameter."""

    # The rest is optional.

    def hessian(self, params: Array) -> Array:
        """How fast the gradient changes."""
        matrix = slopes_by_nudging(self.gradient, params)
        return (matrix + matrix.T) / 2

    def curvatures(self, params: Array) -> Array:
        """Along each axis of the valley at this point, lowest first. On a ridge some are negative."""
        return np.linalg.eigvalsh(np.nan_to_num(self.hessian(params)))

    def start(self, seed: int) -> Array:
        """Where descent begins if no start is given."""
        return np.zeros(len(self.names))

    def batches(self, count: int, epochs: int, seed: int) -> Iterable[list[Batch]]:
        """So many for each epoch."""
        return deal(self.rows, repeat(count, epochs), seed)

    def in_data_units(self, params: Array) -> Array:
        """Descent may work in units of its own. Takes one point, or a row for each of many."""
        return params

    def separates(self, params: Array) -> bool:
        """Whether every row is on the side of its class."""
        return False

    def is_saturated(self, params: Array) -> bool:
        """Whether most of the loss comes from rows that no longer respond to the parameters."""
        return False

    @property
    def theory(self) -> Theory | None:
        return None

    @property
    def kinks(self) -> Array | None:
        """If the loss holds multiples of the parameters' sizes, those multiples."""
        return None

    @property
    def untrained_loss(self) -> float:
        """The size of a loss that is poor but not absurd."""
        return 1

    @property
    def typical_distance(self) -> float:
        """Roughly how far the parameters have to go."""
        return 1


class Noisy(Objective):
    """Gradients with random error, like those of mini-batches. A batch holds the number of its step."""

    def __init__(self, exact: Objective, noise: float, steps: int, seed: int) -> None:
        self.exact, self.names, self.noise = exact, exact.names, noise
        self.errors = np.random.RandomState(seed).normal(0, noise, (steps, len(exact.names)))

    def loss(self, params: Array, batch: Batch = None) -> Array:
        return self.exact.loss(params)

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        gradient = self.exact.gradient(params)
        return gradient if batch is None else (gradient.T + self.errors[batch[0]]).T


@np.errstate(all="ignore")
def check_slopes(objective: Objective, start: Array) -> None:
    for name, slope in zip(objective.names, objective.gradient(start), strict=True):
        if not np.isfinite(slope):
            raise InputError(f"The slope along {name} is not finite at the start ({slope}). Start somewhere else.")
