"""Data sets with no data: the loss is a formula of one or two letters."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.sketch import landscape_of
from gdcore.analysis.wording import rounded
from gdcore.descent.driver import drive
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.models.formula import Formula
from gdcore.run import Run

FORMULA, USUAL_FORMULA = "Formula", "sin(a)*cos(b) + 0.1*(a^2 + b^2)"
STARTS = ((1.5, 0.5), (0.5, 0.25), (-1.5, -0.5), (2.5, -1.5), (0.5, 2.5), (7.5, 12.5))  # tried in turn on a formula


@dataclass(frozen=True, eq=False)
class Terrain:
    name: str
    goal: str  # one sentence, in Markdown
    text: str
    start: tuple[float, ...]
    home: View
    rates: tuple[float, ...] = ()  # for each of the six optimizers; if there are none, they come from the slope
    steps: int = 200
    source: dict[str, str] = field(default_factory=dict)  # for the address
    rows = 1
    is_built_in = True

    @cached_property
    def formula(self) -> Formula:
        return Formula(self.text)

    @cached_property
    def surface(self) -> Landscape:
        return landscape_of(self.formula)

    @property
    def share(self) -> float:
        """Of the page's limit on steps, as a long formula's steps cost more."""
        return min(0.5, 10 / len(self.formula.nodes))

    def landscape(self, settings: Settings) -> Landscape:
        return self.surface

    def objective(self, settings: Settings) -> Formula:
        return self.formula

    def home_for(self, settings: Settings) -> View:
        return self.home

    def train(self, settings: Settings) -> Run:
        return Run(**vars(drive(self.formula, settings)), settings=settings)

    def usual_rate(self, settings: Settings) -> float:
        if rate := dict(zip(OPTIMIZERS, self.rates, strict=False)).get(str(settings.optimizer)):
            return rate
        optimizer, start = settings.chosen_optimizer(), np.array(self.start)
        with np.errstate(all="ignore"):
            bend = np.abs(np.nan_to_num(self.formula.hessian(start))).max() + np.abs(self.formula.gradient(start)).max()
        rate = optimizer.typical_rate * (3 if optimizer.rescales else 0.3 / max(float(bend), 0.3))
        return max(rounded(rate, 1), 1e-60)


@lru_cache(maxsize=32)
def typed(text: str) -> Terrain:
    """Raises InputError for a formula that cannot be drawn."""
    formula = Formula(text)
    if (count := len(formula.names)) > 2:
        raise InputError(
            f"The formula has {count} letters ({', '.join(formula.names)}), and a surface has room for two."
        )
    starts = [start[:count] for start in STARTS]
    start = next((one for one in starts if np.isfinite(formula.loss(np.array(one)))), starts[0])
    formula.check_start(np.array(start))
    home = tuple((min(-3.0, 2 * value), max(3.0, 2 * value)) for value in start)
    return Terrain(FORMULA, "Descend on any formula of one or two letters.", text, start, home, source={"f": text})


LANDSCAPES = {
    terrain.name: terrain
    for terrain in (
        Terrain(
            "Ravine",
            "Steep walls keep the rate small, so plain descent zigzags and then crawls along the floor.",
            "0.1*a^2 + 5*b^2",
            (-4.5, 1.5),
            ((-5, 2), (-2.5, 2.5)),
            (0.18, 0.05, 0.05, 0.5, 0.04, 0.2),
            steps=300,
        ),
        Terrain(
            "Two valleys",
            "A shallow valley and a deep one: where the ball ends depends on where it starts, and on its speed.",
            "(a^2 - 1)^2 + 0.4*a + b^2 + 0.5",
            (1.7, 1),
            ((-1.8, 1.8), (-1.3, 1.3)),
            (0.02, 0.03, 0.02, 0.2, 0.02, 0.1),
        ),
        Terrain(
            "Saddle",
            "The middle is level, like a mountain pass, but it is no bottom: the ground falls away to each side.",
            "0.5*a^2 + 0.25*(b^2 - 1)^2",
            (1.8, 0.001),
            ((-2, 2), (-1.7, 1.7)),
            (0.05, 0.05, 0.05, 0.2, 0.02, 0.05),
            steps=300,
        ),
        Terrain(
            "Plateau",
            "Far from the dip the ground is almost flat, so the gradient is tiny although the loss is high.",
            "1.01 - exp(-(a^2 + b^2))",
            (-2.4, 1.8),
            ((-3, 3), (-2.5, 2.5)),
            (0.3, 0.3, 0.3, 0.3, 0.03, 0.1),
        ),
        Terrain(
            "Rosenbrock",
            "The curved valley is easy to find, but its lowest point, at (1, 1), is hard to reach.",
            "(1 - a)^2 + 100*(b - a^2)^2",
            (-1.2, 1.6),
            ((-1.8, 1.8), (-0.8, 2.2)),
            (0.001, 0.001, 0.0005, 0.5, 0.005, 0.1),
            steps=1000,
        ),
        Terrain(
            "Himmelblau",
            "Four valleys are equally deep, and different optimizers find different ones.",
            "(a^2 + b - 11)^2 + (a + b^2 - 7)^2",
            (0.1, -3.8),
            ((-5, 5), (-4.5, 4.5)),
            (0.005, 0.005, 0.005, 0.5, 0.05, 0.3),
        ),
    )
}
