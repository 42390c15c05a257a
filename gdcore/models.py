"""The models. Each weighs its inputs into one score, z = design @ params, and turns z into a prediction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array


def identity(z: Array) -> Array:
    return z


def sigmoid(z: Array) -> Array:
    odds_against: Array = np.exp(-np.maximum(z, -700))  # exp overflows a little past 700
    return 1 / (1 + odds_against)


@dataclass(frozen=True)
class Model:
    name: str
    parameters: tuple[str, str]  # their names, when there is one x column
    roles: tuple[str, str]  # what each sets
    design: Callable[[Array], Array]  # the inputs, with a constant column for the bias
    activate: Callable[[Array], Array]  # score -> prediction
    curve: str  # the same prediction as a Vega expression, for the browser to draw
    formula: str  # and for people to read
    y_range: tuple[float, float]


LINEAR = Model(
    name="linear",
    parameters=("b0", "b1"),
    roles=("its height at x = 0", "its slope"),
    design=lambda x: np.column_stack([np.ones(len(x)), x]),
    activate=identity,
    curve="({0} + {1} * {x})",
    formula="{0} + {1} × {x}",
    y_range=(-np.inf, np.inf),
)
SIGMOID = Model(
    name="sigmoid",
    parameters=("w", "b"),
    roles=("how steep it is", "how far to the right it sits"),
    design=lambda x: np.column_stack([x, -np.ones(len(x))]),  # note: minus b
    activate=sigmoid,
    curve="(1 / (1 + exp(-({0} * {x} - {1}))))",
    formula="1 / (1 + exp(−({0} × {x} − {1})))",
    y_range=(0, 1),
)
MODELS = {model.name: model for model in (LINEAR, SIGMOID)}
