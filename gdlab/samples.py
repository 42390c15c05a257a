"""All that decides a run on the Network page: the data, and the network's settings."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdcore.data.dataset import Dataset
from gdcore.descent.record import MAX_NUMBERS_KEPT
from gdcore.models.fitting import FitSettings, objective_of
from gdcore.run import Fit
from gdlab.lessons import Lesson
from gdlab.patterns import PATTERNS
from gdlab.server.budget import MAX_STEPS, affordable

MAX_ROWS = 5000  # of a visitor's table
BUDGET_SHARE = 0.5  # of a lesson's, as a network's steps cost more


@dataclass(frozen=True)
class Sample:
    """Rows drawn from a pattern or from the visitor's table, and split."""

    name: str
    points: int
    noise: float
    holdout: int  # percent
    seed: int
    table: Lesson | None = None

    @property
    def is_built_in(self) -> bool:
        return self.table is None

    @cached_property
    def whole(self) -> Dataset:
        if self.table is None:
            return PATTERNS[self.name].data(self.points, self.noise, self.seed)
        data = self.table.whole or self.table.data
        rows = np.sort(np.random.RandomState(0).permutation(len(data))[:MAX_ROWS])
        classes = data.classes or (("0", "1") if self.table.defaults.model == "sigmoid" else None)
        return replace(data, x=data.x[rows], y=data.y[rows], classes=classes)

    @cached_property
    def parts(self) -> tuple[Dataset, Dataset | None]:
        return self.whole.split(self.holdout / 100, self.seed) if self.holdout else (self.whole, None)

    def train(self, settings: FitSettings) -> Fit:
        """Within the page's limits, so that every step stays in the record."""
        data, test = self.parts
        objective = objective_of(data, settings, test)
        return Fit.trained(data, self.affordable(settings, len(objective.names))[0], objective, test)

    def affordable(self, settings: FitSettings, parameters: int) -> tuple[FitSettings, str]:
        return affordable(settings, len(self.parts[0]), min(BUDGET_SHARE, MAX_NUMBERS_KEPT // parameters / MAX_STEPS))
