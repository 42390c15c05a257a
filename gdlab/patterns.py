"""The Network page's data sets: points in patterns, drawn from a seed, each with a network that learns it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import RandomState

from gdcore.arrays import Array
from gdcore.data.columns import Feature
from gdcore.data.dataset import Dataset
from gdlab.lessons import fruit_table

type Draw = Callable[[RandomState, int], tuple[Array, Array]]  # x and y of that many points, with no noise
COLOURS = ("orange", "blue", "green")


def blobs(random: RandomState, count: int) -> tuple[Array, Array]:
    y = np.arange(count) % 2
    return random.normal(4 * y[:, None] - 2, 0.8, (count, 2)), y.astype(float)


def circle(random: RandomState, count: int) -> tuple[Array, Array]:
    y = np.arange(count) % 2
    radius = np.where(y, 2.5 * np.sqrt(random.rand(count)), random.uniform(3.5, 5, count))
    return _around(radius, random.uniform(0, 2 * np.pi, count)), y.astype(float)


def xor(random: RandomState, count: int) -> tuple[Array, Array]:
    signs = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])[np.arange(count) % 4]
    return signs * random.uniform(0.4, 5, (count, 2)), (signs.prod(axis=1) > 0).astype(float)


def spiral(random: RandomState, count: int) -> tuple[Array, Array]:
    """Two arms, of one and a half turns."""
    y, along = np.arange(count) % 2, random.uniform(0.06, 1, count)
    return _around(5 * along, 3 * np.pi * along + np.pi * y), y.astype(float)


def three_arms(random: RandomState, count: int) -> tuple[Array, Array]:
    y, along = np.arange(count) % 3, random.uniform(0.15, 1, count)
    return _around(5 * along, 4 * along + 2 * np.pi * y / 3 + random.uniform(-0.5, 0.5, count)), y.astype(float)


def mystery(random: RandomState, count: int) -> tuple[Array, Array]:
    """The sum or the difference of two of seven inputs decides the class. Points close to a tie are left out."""
    pair, signs = random.choice(7, 2, replace=False), random.choice([-1, 1], 2)
    x1, x2 = x = random.uniform(-5, 5, (2, 4 * count))
    inputs = np.array([x1, x2, x1**2, x1 * x2, x2**2, np.sin(x1), np.sin(x2)])[pair]
    sums = signs @ ((inputs.T - inputs.mean(axis=1)) / inputs.std(axis=1)).T
    clear = np.flatnonzero(np.abs(sums) > 0.25)[:count]
    return x.T[clear], (sums[clear] > 0).astype(float)


def plane(random: RandomState, count: int) -> tuple[Array, Array]:
    x = random.uniform(-5, 5, (count, 2))
    return x, x.sum(axis=1) / 10


def hills(random: RandomState, count: int) -> tuple[Array, Array]:
    """Three hills and three hollows, in two rows."""
    x = random.uniform(-5, 5, (count, 2))
    return x, np.cos(np.pi * x[:, 0] / 4.5) * np.sin(np.pi * x[:, 1] / 5)


def curve(random: RandomState, count: int) -> tuple[Array, Array]:
    x = random.uniform(-3, 3, (count, 1))
    return x, np.sin(x[:, 0])


def fruit(random: RandomState, count: int) -> tuple[Array, Array]:
    table = fruit_table()
    rows = random.permutation(np.flatnonzero(~table.is_drawn))[:count]
    return table.palettes[rows, 1:3], 1.0 - table.is_banana[rows]


def _around(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


@dataclass(frozen=True)
class Pattern:
    goal: str
    draw: Draw
    classes: tuple[str, ...] | None
    usual: dict[str, Any] = field(default_factory=dict)  # the settings that it starts from, where they are unusual
    columns: tuple[str, ...] = ("x1", "x2")

    def data(self, count: int, noise: float, seed: int) -> Dataset:
        """Noise is a percentage of the spread: of y if it is a number, and otherwise of x."""
        random = RandomState([seed, count])
        x, y = self.draw(random, count)
        if self.classes:
            x = x + random.normal(0, noise / 100 * x.std(axis=0), x.shape)
        else:
            y = y + random.normal(0, noise / 100 * y.std(), y.shape)
        features = tuple(map(Feature, self.columns))
        return Dataset(x.round(3), y.round(3), features, "class" if self.classes else "y", self.classes, "point")


TWO, ADAM = COLOURS[:2], dict(optimizer="adam", schedule="cosine")
PATTERNS = {
    "Circle": Pattern("Tell the blue points in the middle from the orange ring around them.", circle, TWO),
    "Two blobs": Pattern("Tell two blobs of points apart. One neuron is enough.", blobs, TWO, dict(hidden=())),
    "XOR": Pattern(
        "Tell blue corners from orange ones, which no straight line can do.", xor, TWO, dict(hidden=(8,), epochs=200)
    ),
    "Spiral": Pattern(
        "Tell the two arms of a spiral apart.",
        spiral,
        TWO,
        ADAM | dict(hidden=(8, 8), rate=0.07, batches=5, epochs=150, noise=2),
    ),
    "Three classes": Pattern("Tell three curved arms apart.", three_arms, COLOURS, dict(hidden=(8,))),
    "Mystery": Pattern(
        "Find the two inputs that this seed's pattern is made from.",
        mystery,
        TWO,
        dict(hidden=(), degree=2, sines=True, noise=0, epochs=50),
    ),
    "Fruit": Pattern(
        "Tell apples from bananas by how red and how green the fruit in a photo is.",
        fruit,
        ("banana", "apple"),
        ADAM | dict(hidden=(8, 4), noise=0),
        ("red", "green"),
    ),
    "Plane": Pattern("Predict a height that rises evenly from orange to blue.", plane, None, dict(hidden=())),
    "Hills": Pattern(
        "Predict the height of blue hills and orange hollows.", hills, None, ADAM | dict(hidden=(8, 8), epochs=160)
    ),
    "Curve": Pattern(
        "Predict y from x along a noisy curve.",
        curve,
        None,
        ADAM | dict(points=100, noise=10, hidden=(6,), epochs=200),
        ("x",),
    ),
}
