"""Arithmetic that follows the player: HTML with a slot for each number, and the numbers of every frame."""

import re
import string
from collections import ChainMap
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdcore.arrays import Array, Indices
from gdcore.models.formula import Formula

type Frames = dict[str, NDArray[Any]]  # each has one row a frame
QUANTITY = re.compile(r"\[(.+?)\]")  # in an equation
MOST_DIGITS = 17
POWERS_OF_TEN = 10.0 ** np.arange(-308, 309)
TRIED = np.split(np.arange(4, MOST_DIGITS), [4])  # a few digits suit most frames, so those are tried first


def slot(name: str, digits: int | str = 4, kind: str = "", noun: str = "") -> str:
    """For one number of the frame. Its digits are 0 for a count, or can be the name of another number."""
    return f'<span class="value {kind}" data-name="{name}" data-digits="{digits}" data-noun="{noun}"></span>'


def in_words(equation: str) -> str:
    return QUANTITY.sub(r"\1", equation)


def renamed(equation: str, ending: object) -> str:
    """For the quantities of one parameter."""
    return QUANTITY.sub(lambda name: f"[{name[1]}{ending}]", equation)


_parsed = lru_cache(maxsize=256)(Formula)


class Sheet:
    def __init__(self, played: Frames | None = None) -> None:
        self.own: Frames = {}  # the numbers that the player does not have already
        self.numbers = ChainMap(self.own, played or {})

    def put(self, values: Array) -> str:
        """Returns the quantity that stands for them in an equation."""
        self.own[name := f"_{len(self.own)}"] = np.ascontiguousarray(values)
        return f"[{name}]"

    def show(self, quantity: str, digits: int = 4) -> str:
        return slot(quantity[1:-1], digits)

    def counted(self, quantity: str, noun: str) -> str:
        return slot(quantity[1:-1], 0, noun=noun)

    def column(self, terms: list[str], total: str) -> tuple[list[str], str]:
        """The terms of a sum and its total, each on its own."""
        needed = self.put(self._digits_needed(" + ".join(terms), self.numbers[total[1:-1]], 4))[1:-1]
        return [slot(term[1:-1], needed, "operand") for term in terms], self.show(total)

    def worked(self, equation: str, result: str, digits: int = 4) -> str:
        """The equation in numbers, which have as many digits as a calculator needs to get the result shown."""
        needed = self.put(self._digits_needed(equation, self.numbers[result[1:-1]], digits))[1:-1]

        def operand(name: re.Match[str]) -> str:
            stands_free = equation[: name.start()][-1:] in ("", "(") and equation[name.end() :][:1] not in ("²", "^")
            return slot(name[1], needed, "operand" if stands_free else "operand bracketed")  # if it is negative

        return f"{QUANTITY.sub(operand, equation)} =&nbsp;{self.show(result, digits)}"

    @np.errstate(all="ignore")
    def _digits_needed(self, equation: str, result: Array, digits: int) -> NDArray[Any]:
        letters = dict(zip(dict.fromkeys(QUANTITY.findall(equation)), string.ascii_lowercase, strict=False))
        text = QUANTITY.sub(lambda name: f"({letters[name[1]]})", equation)
        formula = _parsed(text.replace("²", "^2").replace("√", "sqrt"))
        operands, shown = (
            np.array([self.numbers[name] for name in letters], float),
            _printed(result, digits, _sizes(result)),
        )
        half = 0.4999999 / _scale(digits, _sizes(shown * (1 - 1e-9)))  # of its last digit; a tie can go either way

        needed, unsettled = np.full(len(result), MOST_DIGITS, np.uint8), np.arange(len(result))
        sizes = _sizes(operands)
        for tried in TRIED:
            rounded = _printed(operands[:, None, unsettled], tried[:, None], sizes[:, None, unsettled])
            agrees = np.abs(formula.loss(rounded) - shown[unsettled]) < half[unsettled]
            is_settled = agrees.any(axis=0)
            needed[unsettled[is_settled]] = tried[agrees.argmax(axis=0)[is_settled]]
            if not len(unsettled := unsettled[~is_settled]):
                break
        return needed


def _sizes(values: Array) -> Indices:
    """The power of ten of each one's first digit."""
    return np.floor(np.log10(np.fmin(np.fmax(np.abs(values), 1e-280), 1e308))).astype(np.intp)


def _scale(digits: int | Indices, sizes: Indices) -> Array:
    """As the player rounds: to that many digits, but never within the whole part of an ordinary number."""
    powers = digits - 1 - sizes
    return POWERS_OF_TEN.take(308 + np.where(sizes < 7, np.maximum(powers, 0), powers))


def _printed(values: Array, digits: int | Indices, sizes: Indices) -> Array:
    scale = _scale(digits, sizes)
    printed: Array = np.copysign(np.floor(np.abs(values) * scale + 0.5) / scale, values)
    return printed
