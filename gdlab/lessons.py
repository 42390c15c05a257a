"""The data sets, each with the settings that its lesson starts from."""

import csv
import math
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from gdcore.analysis.landscape import Landscape, View
from gdcore.analysis.sketch import landscape_of
from gdcore.arrays import Array
from gdcore.data.columns import Feature
from gdcore.data.dataset import Dataset
from gdcore.models.catalogue import MODELS
from gdcore.models.fitting import FitSettings, objective_of
from gdcore.models.supervised import Supervised
from gdcore.photos.classifier import Classifier
from gdcore.run import Fit
from gdlab import ASSETS

FRUITS, OWN_TABLE, OWN_PHOTOS = "Two fruits", "Your table", "Your photos"
RED_APPLES = ("Apple Braeburn", "Apple Red 1", "Apple Red 2", "Apple Red 3", "Apple Red Delicious")
FRUIT_VIEW, MANY_FRUITS_VIEW = ((0, 20), (0, 20)), ((10, 70), (10, 60))
GREEN = "White and yellow hold a lot of green light."


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    goal: str  # one sentence, in Markdown
    data: Dataset
    defaults: FitSettings
    home: View | None = None  # the least that the surface shows, under the lesson's own model
    palettes: Array = field(default_factory=lambda: np.zeros((0, 4)))  # of the pictures it can be trusted on
    pictures: tuple[bytes, ...] = ()  # one for each row, if they are few enough to draw
    classifier: Classifier | None = None  # for these classes, if they are not apple and banana
    test: Dataset | None = None
    whole: Dataset | None = None  # the data and the test rows, in their first order
    source: dict[str, str] = field(default_factory=dict)  # for the address: where uploaded data came from
    hint: str = ""  # for reading its charts
    sum_name: str = ""  # if it speaks of the sum of the rows' losses, beside their mean
    _objectives: dict[object, Supervised] = field(default_factory=dict, init=False, repr=False)
    _landscapes: dict[Supervised, Landscape] = field(default_factory=dict, init=False, repr=False)
    share = 1.0  # of the page's limits on a run

    @property
    def rows(self) -> int:
        return len(self.data)

    @property
    def is_built_in(self) -> bool:
        return built_in().get(self.name) is self

    @property
    def is_playable(self) -> bool:
        """Whether its parameters are few enough to draw."""
        return self.data.x.shape[1] == 1 and len(self.objective(self.defaults).names) <= 2

    @property
    def models(self) -> list[str]:
        """Those that suit its y, and have as many parameters as its own."""
        (low, high), count = self._y_range, len(MODELS[self.defaults.model].parameters)
        return [
            name
            for name, model in MODELS.items()
            if len(model.parameters) == count
            and model.y_range[0] <= low <= high <= model.y_range[1]
            and not (low in model.y_range and math.isclose(low, high))
        ]

    @cached_property
    def _y_range(self) -> tuple[float, float]:
        return float(self.data.y.min()), float(self.data.y.max())

    def is_native(self, settings: FitSettings) -> bool:
        return (settings.model, settings.standardise) == (self.defaults.model, self.defaults.standardise)

    def home_for(self, settings: FitSettings) -> View | None:
        return self.home if self.is_native(settings) else None

    def objective(self, settings: FitSettings) -> Supervised:
        """Each is made once, so that its theory is worked out once."""
        key = settings.model, settings.loss, settings.standardise
        if key not in self._objectives:
            self._objectives[key] = objective_of(self.data, settings, self.test)
        return self._objectives[key]

    def landscape(self, settings: FitSettings) -> Landscape:
        objective = self.objective(settings)
        if objective not in self._landscapes:
            self._landscapes[objective] = landscape_of(objective)
        return self._landscapes[objective]

    def forget_drawings(self) -> None:
        self._landscapes.clear()

    def train(self, settings: FitSettings) -> Fit:
        return Fit.trained(self.data, settings, self.objective(settings), self.test)


def picture_data(greens: Array, labels: Array, classes: tuple[str, str]) -> Dataset:
    y_name = f"{classes[0]} (0) or {classes[1]} (1)"
    return Dataset(greens[:, None], labels, (Feature("green fraction"),), y_name, classes, "picture", x_range=(0, 1))


@dataclass(frozen=True, eq=False)
class FruitTable:
    kinds: NDArray[np.str_]
    greens: Array
    palettes: Array  # the share of white, then the fruit's own red, green and blue

    @property
    def is_drawn(self) -> NDArray[np.bool_]:
        return np.char.startswith(self.kinds, "Drawn")

    @property
    def is_banana(self) -> NDArray[np.bool_]:
        return np.char.endswith(np.char.lower(self.kinds), "banana")


@cache
def fruit_table() -> FruitTable:
    with (ASSETS / "fruits.csv").open(newline="") as file:
        table = np.array(list(csv.reader(file))[1:])
    return FruitTable(table[:, 0], table[:, 1].astype(float), table[:, 2:].astype(float))


@cache
def built_in() -> dict[str, Lesson]:
    table = fruit_table()
    drawn, bananas, palettes = table.is_drawn, table.is_banana, table.palettes
    lesson_like = drawn | bananas | np.isin(table.kinds, RED_APPLES)

    def fruit(rows: NDArray[np.bool_]) -> Dataset:
        return picture_data(table.greens[rows], bananas[rows].astype(float), ("apple", "banana"))

    many = FitSettings("sigmoid", "cross_entropy", rate=5, batch_size=100, epochs=50, start=(30, 30))
    x, y = np.loadtxt(ASSETS / "line.csv", delimiter=",", skiprows=1).T
    lessons = (
        Lesson(
            FRUITS,
            "Teach a curve to tell an apple (0) from a banana (1) by how much green its picture holds.",
            fruit(drawn),
            FitSettings("sigmoid", "squared", rate=2, batch_size=2, epochs=100, start=(10, 10)),
            FRUIT_VIEW,
            palettes[lesson_like],
            tuple((ASSETS / f"{name}.png").read_bytes() for name in ("apple", "banana")),
            hint=GREEN,
            sum_name="L",
        ),
        Lesson(
            "One knob",
            "Fit a line through zero to five points. It has one knob, its slope w.",
            replace(Dataset.of([1, 2, 3, 4, 5], [2.5, 3.5, 6.5, 7.5, 10]), x_range=(0, 5.5)),
            FitSettings("proportional", rate=0.01, batch_size=5, epochs=20, start=(0.5,)),
            ((0, 4),),
        ),
        Lesson(
            "Line",
            "Fit a straight line to 100 points, looking at only a few of them (a *batch*) for each step.",
            Dataset.of(x, y),
            FitSettings("linear", "squared", rate=0.01, batch_size=10, epochs=100, start=(-0.5, 1.4)),
            ((-0.8, 0.8), (0.3, 1.8)),
        ),
        Lesson(
            "Red apples and bananas",
            "Tell red apples (0) from bananas (1) in hundreds of photos, by how much green each holds.",
            fruit(lesson_like & ~drawn),
            replace(many, start=(50, 45)),
            MANY_FRUITS_VIEW,
            palettes[lesson_like],
            hint=GREEN,
        ),
        Lesson(
            "All apples and bananas",
            "Yellow and green apples (0) hold as much green as some bananas (1), so no curve can get them all right.",
            fruit(~drawn),
            many,
            MANY_FRUITS_VIEW,
            palettes,
            hint=GREEN,
        ),
        Lesson(
            "Line in awkward units",
            "Fit the same 100 points with x from 25 to 75, which squeezes the bowl into a narrow valley.",
            Dataset.of(50 + 25 * x, y),
            FitSettings("linear", "squared", rate=0.0002, batch_size=100, epochs=200, start=(0, 0.05)),
            ((-4, 1), (-0.03, 0.09)),
        ),
    )
    return {lesson.name: lesson for lesson in lessons}
