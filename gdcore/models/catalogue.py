"""The models. Each turns a row's inputs into a score, and says how to draw and describe itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.data.labels import MAX_CLASSES
from gdcore.errors import choose
from gdcore.models.layers import identity, sigmoid, weigh, weigh_backward
from gdcore.models.losses import CROSS_ENTROPY, SQUARED, SQUARED_SIGMOID, Loss
from gdcore.models.network import Network
from gdcore.models.softmax import SOFTMAX_CROSS_ENTROPY, softmax, weigh_each_class, weigh_each_class_backward


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    title: str
    parameters: dict[str, str]  # with one x column: each one's name, and what it sets
    losses: dict[str, Loss]  # the first is its default
    curve: str  # the prediction as a Vega expression of {x} and the parameters {0}, {1}, for the browser to draw
    formula: str  # and for people to read
    score: str = ""  # in words, if it is not the prediction
    score_slopes: tuple[str, ...] = ()  # in words, along each parameter

    inputs: Callable[[Array], Array] = identity  # made once, from x
    forward: Callable[[Array, Array], tuple[Array, Any]] = weigh  # (params, inputs) -> scores, and what backward needs
    backward: Callable[[Array, Any, Array], Array] = weigh_backward  # (params, kept, slopes) -> the summed gradient
    activate: Callable[[Array], Array] = identity  # score -> prediction
    start: tuple[float, ...] | None = None  # None: zeros
    network: Network | None = None  # if forward and backward are a network's

    bias: int | None = None  # which of a weighted sum's inputs is constant. With it, the others can be standardised.
    classes: int = 0  # the most that it tells apart; 0 if it predicts numbers
    is_straight: bool = False  # two points draw it
    best_name: str = "best fit"
    textbook_name: str = "regression"

    @property
    def is_weighted_sum(self) -> bool:
        return self.forward is weigh

    @property
    def is_probability(self) -> bool:
        return self.classes == 2

    @property
    def y_range(self) -> tuple[float, float]:
        return (0, 1) if self.is_probability else (-np.inf, np.inf)


def one_then_x(x: Array) -> Array:
    return np.column_stack([np.ones(len(x)), x])


def x_then_minus_one(x: Array) -> Array:
    return np.column_stack([x, -np.ones(len(x))])


MODELS = {
    "linear": Model(
        title="Line",
        parameters={"b0": "its height at x = 0", "b1": "its slope"},
        losses={"squared": SQUARED},
        curve="({0} + {1} * {x})",
        formula="{0} + {1} × {x}",
        score_slopes=("1", "x"),
        inputs=one_then_x,
        bias=0,
        is_straight=True,
        best_name="least squares",
        textbook_name="linear regression",
    ),
    "proportional": Model(
        title="Line through zero",
        parameters={"w": "its slope"},
        losses={"squared": SQUARED},
        curve="({0} * {x})",
        formula="{0} × {x}",
        score_slopes=("x",),
        is_straight=True,
        best_name="least squares",
    ),
    "sigmoid": Model(
        title="Sigmoid (S-curve)",
        parameters={"w": "how steep it is", "b": "how far to the right it sits"},
        losses={"cross_entropy": CROSS_ENTROPY, "squared": SQUARED_SIGMOID},
        curve="(1 / (1 + exp(-({0} * {x} - {1}))))",
        formula="1 / (1 + exp(−({0} × {x} − {1})))",
        score="w × x − b",
        score_slopes=("x", "(−1)"),
        inputs=x_then_minus_one,  # note: minus b
        activate=sigmoid,
        bias=-1,
        classes=2,
        textbook_name="logistic regression",
    ),
    "softmax": Model(
        title="Softmax",
        parameters={},  # it has too many to draw
        losses={"cross_entropy": SOFTMAX_CROSS_ENTROPY},
        curve="",
        formula="",
        inputs=one_then_x,
        forward=weigh_each_class,
        backward=weigh_each_class_backward,
        activate=softmax,
        bias=0,
        classes=MAX_CLASSES,
        textbook_name="multinomial logistic regression",
    ),
}
OTHER_NAMES = {"logistic": "sigmoid"}


def with_network(model: Model, network: Network, start: Array) -> Model:
    """The same prediction and losses, of the scores of a network."""
    return replace(
        model,
        parameters={},
        curve="",
        inputs=identity,
        forward=network.forward,
        backward=network.backward,
        start=tuple(start.tolist()),
        network=network,
        bias=None,
        is_straight=False,
    )


def checked_names(model: str, loss: str | None) -> tuple[str, str]:
    """A model's own name, and that of the loss, which is the model's default if none is given."""
    model = OTHER_NAMES.get(model, model) if isinstance(model, str) else model
    losses = choose(MODELS, model, "model").losses
    loss = next(iter(losses)) if loss is None else loss
    choose(losses, loss, f"loss for the {model} model")
    return model, loss
