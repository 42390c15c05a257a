"""Ways to turn a gradient into a direction. Every step is: new = old - rate x direction.

A rule takes the gradient and its own memory, which is empty at first, and returns the direction and the new memory.
Conventions and constants are PyTorch's.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.errors import InputError

type Memory = dict[str, Any]
type Rule = Callable[[Array, Memory], tuple[Array, Memory]]


def sgd(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    return gradient, memory


def momentum(gradient: Array, memory: Memory, keep: float = 0.9) -> tuple[Array, Memory]:
    velocity = keep * memory.get("velocity", 0) + gradient
    return velocity, {"velocity": velocity}


def nesterov(gradient: Array, memory: Memory, keep: float = 0.9) -> tuple[Array, Memory]:
    velocity = keep * memory.get("velocity", 0) + gradient
    return gradient + keep * velocity, {"velocity": velocity}


def adagrad(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    squares = memory.get("squares", 0) + gradient**2
    return gradient / (np.sqrt(squares) + 1e-10), {"squares": squares}


def rmsprop(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    squares = 0.99 * memory.get("squares", 0) + 0.01 * gradient**2
    return gradient / (np.sqrt(squares) + 1e-8), {"squares": squares}


def adam(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    mean = 0.9 * memory.get("mean", 0) + 0.1 * gradient
    squares = 0.999 * memory.get("squares", 0) + 0.001 * gradient**2
    t = memory.get("t", 0) + 1
    fair_mean = mean / (1 - 0.9**t)  # both averages start at zero, so early steps scale them up
    fair_squares = squares / (1 - 0.999**t)
    return fair_mean / (np.sqrt(fair_squares) + 1e-8), {"mean": mean, "squares": squares, "t": t}


@dataclass(frozen=True, eq=False)
class Optimizer:
    title: str
    function: Rule
    idea: str = "is your own rule"

    # For the step's arithmetic, where [name] is a quantity of this step.
    equations: dict[str, str] = field(default_factory=dict)  # for each entry of the memory
    direction: str = "[direction]"

    stability: float | None = None  # if known: it is stable on a bowl while rate x curvature is below this
    rescales: bool = False  # its steps are about as long as its rate, whatever the gradient
    typical_rate: float = 1  # as a multiple of plain SGD's or, if it rescales, of the distance to go
    with_momentum: Callable[[float], Optimizer] | None = None  # the same, with another coefficient
    is_trusted: bool = False  # to change nothing in place, and to answer in the right form

    @cached_property
    def rule(self) -> Rule:
        return self.function if self.is_trusted else self._guarded

    def _guarded(self, gradient: Array, memory: Memory) -> tuple[Array, Memory]:
        """Works on copies, so that the record of earlier steps stays as it was."""
        answer = self.function(gradient.copy(), deepcopy(memory))
        if not (isinstance(answer, tuple | list) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise InputError(f"The optimizer {self.title} must return two things: a direction, and a dict to remember.")
        direction = np.asarray(answer[0], float)
        if direction.shape != gradient.shape:
            raise InputError(
                f"The optimizer {self.title} must return a direction of the gradient's shape, "
                f"{gradient.shape}, not {direction.shape}."
            )
        return direction, deepcopy(answer[1])


_built_in = partial(Optimizer, is_trusted=True)


def _momentum(keep: float) -> Optimizer:
    return _built_in(
        "Momentum",
        partial(momentum, keep=keep),
        "builds up speed, like a heavy ball",
        {"velocity": f"{keep:g} × [old velocity] + [gradient]"},
        "[velocity]",
        stability=2 * (1 + keep),
        typical_rate=min(1, round(5 * (1 - keep), 12)),
        with_momentum=_momentum,
    )


def _nesterov(keep: float) -> Optimizer:
    return _built_in(
        "Nesterov",
        partial(nesterov, keep=keep),
        "is momentum that looks one step ahead",
        _momentum(keep).equations,
        f"([gradient] + {keep:g} × [velocity])",
        stability=2 * (1 + keep) / (1 + 2 * keep),
        typical_rate=_momentum(keep).typical_rate,
        with_momentum=_nesterov,
    )


SGD = _built_in(
    "SGD", sgd, "(stochastic gradient descent) steps straight against the gradient", {}, "[gradient]", stability=2
)
OPTIMIZERS = {
    "sgd": SGD,
    "momentum": _momentum(0.9),
    "nesterov": _nesterov(0.9),
    "adagrad": _built_in(
        "AdaGrad",
        adagrad,
        "slows each parameter by the sum of its squared gradients",
        {"squares": "[old squares] + [gradient]²"},
        "[gradient] / (√[squares] + 1e-10)",
        rescales=True,
        typical_rate=0.2,
    ),
    "rmsprop": _built_in(
        "RMSProp",
        rmsprop,
        "scales each parameter's step by its recent gradients",
        {"squares": "0.99 × [old squares] + 0.01 × [gradient]²"},
        "[gradient] / (√[squares] + 1e-8)",
        rescales=True,
        typical_rate=0.01,
    ),
    "adam": _built_in(
        "Adam",
        adam,
        "combines momentum and RMSProp",
        {
            "mean": "0.9 × [old mean] + 0.1 × [gradient]",
            "squares": "0.999 × [old squares] + 0.001 × [gradient]²",
            "t": "[old t] + 1",
        },
        "[mean] / (1 − 0.9^[t]) / (√([squares] / (1 − 0.999^[t])) + 1e-8)",
        rescales=True,
        typical_rate=0.02,
    ),
}
