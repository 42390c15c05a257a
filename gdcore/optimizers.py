"""Ways to turn a gradient into a direction. Every step is: new = old - rate x direction.

A rule takes the gradient and its own memory, which starts at zero, and returns the direction and the new
memory. Conventions and constants are PyTorch's, with 0.9 for momentum.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdcore.arrays import Array

Memory = tuple[Array, ...]


def sgd(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    return gradient, memory


def momentum(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    velocity = 0.9 * memory[0] + gradient
    return velocity, (velocity,)


def nesterov(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    velocity = 0.9 * memory[0] + gradient
    return gradient + 0.9 * velocity, (velocity,)


def adagrad(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    squares = memory[0] + gradient**2
    return gradient / (np.sqrt(squares) + 1e-10), (squares,)


def rmsprop(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    squares = 0.99 * memory[0] + 0.01 * gradient**2
    return gradient / (np.sqrt(squares) + 1e-8), (squares,)


def adam(gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    mean = 0.9 * memory[0] + 0.1 * gradient
    squares = 0.999 * memory[1] + 0.001 * gradient**2
    t = memory[2] + 1  # both averages start at zero, so early steps scale them up
    return mean / (1 - 0.9**t) / (np.sqrt(squares / (1 - 0.999**t)) + 1e-8), (mean, squares, t)


@dataclass(frozen=True)
class Optimizer:
    title: str
    idea: str
    rule: Callable[[Array, Memory], tuple[Array, Memory]]
    memory: tuple[tuple[str, str], ...]  # each name and its equation, where [name] is a quantity of this step
    direction: str
    stability: float | None  # stable on a bowl while rate x curvature is below this; None if it rescales its steps
    typical_rate: float  # as a multiple of plain SGD's or, if it rescales its steps, of the distance to go


_VELOCITY = (("velocity", "0.9 × [old velocity] + [gradient]"),)
OPTIMIZERS = {
    "sgd": Optimizer(
        "SGD", "(stochastic gradient descent) steps straight against the gradient", sgd, (), "[gradient]", 2, 1
    ),
    "momentum": Optimizer(
        "Momentum", "builds up speed, like a heavy ball", momentum, _VELOCITY, "[velocity]", 2 * 1.9, 0.5
    ),
    "nesterov": Optimizer(
        "Nesterov",
        "is momentum that looks one step ahead",
        nesterov,
        _VELOCITY,
        "([gradient] + 0.9 × [velocity])",
        2 * 1.9 / 2.8,
        0.5,
    ),
    "adagrad": Optimizer(
        "AdaGrad",
        "slows each parameter by the sum of its squared gradients",
        adagrad,
        (("squares", "[old squares] + [gradient]²"),),
        "[gradient] / √[squares]",
        None,
        0.2,
    ),
    "rmsprop": Optimizer(
        "RMSProp",
        "scales each parameter's step by its recent gradients",
        rmsprop,
        (("squares", "0.99 × [old squares] + 0.01 × [gradient]²"),),
        "[gradient] / √[squares]",
        None,
        0.01,
    ),
    "adam": Optimizer(
        "Adam",
        "combines momentum and RMSProp",
        adam,
        (
            ("mean", "0.9 × [old mean] + 0.1 × [gradient]"),
            ("squares", "0.999 × [old squares] + 0.001 × [gradient]²"),
            ("t", "[old t] + 1"),
        ),
        "[mean] / (1 − 0.9^[t]) / √([squares] / (1 − 0.999^[t]))",
        None,
        0.02,
    ),
}
