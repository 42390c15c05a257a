"""A learner's own function as an objective, and a check of the gradient that they worked out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcore.arrays import Array, slopes_by_nudging
from gdcore.data.columns import numbers
from gdcore.descent.batches import Batch
from gdcore.descent.objective import Objective
from gdcore.errors import InputError, check_call
from gdcore.models.formula import Formula

type Given = Callable[[Array], Any]  # takes the parameters as one array
GRADIENT = "The gradient must be a function of one array"


class Function(Objective):
    def __init__(self, f: Given, gradient: Given | None, size: int) -> None:
        self.f = f
        self.given_gradient = gradient
        self.names = tuple(f"p[{k}]" for k in range(size))

    def loss(self, params: Array, batch: Batch = None) -> Array:
        loss: Array = _call(self.f, params, 1, "The function must return one number")[0]
        return loss

    def gradient(self, params: Array, batch: Batch = None) -> Array:
        if self.given_gradient is None:
            return slopes_by_nudging(self.loss, params)
        return _call(self.given_gradient, params, len(params), "The gradient must return a number for each parameter")


def _call(function: Given, params: Array, size: int, rule: str) -> Array:
    """With copies both ways, in case it changes or reuses its arrays."""
    try:
        answer = function(params.copy())
    except OverflowError:  # the math module's way to say infinity
        return np.full(size, np.inf)
    except ValueError as error:
        if "domain" not in str(error) and "expected a" not in str(error):  # and to say NaN
            raise
        return np.full(size, np.nan)
    try:
        array = np.asarray(answer)
    except ValueError:
        array = np.array(None)
    if array.size != size or array.dtype.kind not in "biuf":
        raise InputError(f"{rule}, not {answer!r:.80}.")
    return array.astype(float).ravel()


def objective_from(f: str | Given, gradient: Given | None, at: ArrayLike, name: str) -> tuple[Objective, Array]:
    """A formula or a function as an objective, and a point where it is finite. `name` is the point's."""
    point = numbers(at, name)
    if point.ndim > 1:
        raise InputError(f"{name} must be a list of numbers, not a table.")
    if not isinstance(f, str):
        check_call(f, "f must be a formula or a function of one array", "params")
    if gradient is not None:
        check_call(gradient, GRADIENT, "params")
    objective = Formula(f) if isinstance(f, str) else Function(f, gradient, len(point))
    if isinstance(objective, Formula):
        if len(point) != len(names := objective.names):
            raise InputError(f"{name} needs a number for each letter ({', '.join(names)}), not {point.tolist()}.")
        objective.check_start(point)
        if gradient:
            objective = Function(objective.loss, gradient, len(point))
            objective.names = names
    with np.errstate(all="ignore"):
        if not np.isfinite(loss := objective.loss(point)):
            raise InputError(f"The function is {loss} at {point.tolist()}. Choose a point where it is finite.")
    return objective, point


@dataclass(frozen=True)
class GradientCheck:
    """True if the gradient agrees. Printed, it says where it does not."""

    is_right: bool
    sentence: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.sentence


@np.errstate(all="ignore")
def check_gradient(f: str | Given, gradient: Given, at: ArrayLike) -> GradientCheck:
    """Compare a gradient with what happens to f when each parameter is nudged."""
    check_call(gradient, GRADIENT, "params")
    objective, point = objective_from(f, gradient, at, "at")
    given, loss = objective.gradient(point), abs(objective.loss(point))
    nudges = 10.0 ** -np.arange(2, 11)  # a large one misses the curve, and a small one drowns in rounding
    slopes = np.array([slopes_by_nudging(objective.loss, point, nudge) for nudge in nudges])
    rounding = 1e-15 * loss / np.outer(nudges[1:], np.abs(point).clip(min=1))
    errors = np.nan_to_num(np.abs(np.diff(slopes, axis=0)) + rounding, nan=np.inf)
    best = errors.argmin(axis=0), np.arange(len(point))
    measured, allowed = slopes[1:][best], 3 * errors[best] + 1e-6 * np.abs(slopes[1:][best]) + 1e-15

    wrong = np.flatnonzero(~(np.abs(given - measured) <= allowed))
    if not len(wrong):
        return GradientCheck(True, "The gradient agrees with finite differences in every entry.")
    lines = (
        f"Entry {k} of the gradient, along {objective.names[k]}, is {given[k]:.7g}, "
        f"but finite differences give {measured[k]:.7g}."
        for k in wrong[:10]
    )
    return GradientCheck(False, "\n".join(lines) + f"\nAnd {len(wrong) - 10} more." * (len(wrong) > 10))
