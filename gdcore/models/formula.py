"""Typed formulas. They come from links, so they are parsed here and never run as Python."""

import re
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.batches import Batch
from gdcore.descent.objective import Objective, check_slopes
from gdcore.errors import InputError
from gdcore.models.layers import sigmoid

MAX_LENGTH = 300
type Operation = tuple[Any, ...]  # functions: its value, then its slope along each of its arguments


def _times(a: Any, b: Any) -> Any:
    """Zero times an infinite slope, as at the tip of a cone, counts as zero."""
    if isinstance(product := a * b, np.ndarray):
        return np.where((a == 0) | (b == 0), 0, product)
    return product if a and b else 0.0


OPERATORS: dict[str, Operation] = {
    "+": (np.add, lambda u, v: 1, lambda u, v: 1),
    "-": (np.subtract, lambda u, v: 1, lambda u, v: -1),
    "*": (np.multiply, lambda u, v: v, lambda u, v: u),
    "/": (np.divide, lambda u, v: 1 / v, lambda u, v: -u / v**2),
    "^": (np.power, lambda u, v: _times(v, u ** (v - 1)), lambda u, v: _times(u**v, np.log(u))),
}
NEGATION: Operation = (np.negative, lambda u: -1)
FUNCTIONS: dict[str, Operation] = {
    "sqrt": (np.sqrt, lambda u: 0.5 / np.sqrt(u)),
    "exp": (np.exp, np.exp),
    "log": (np.log, lambda u: 1 / u),
    "log2": (np.log2, lambda u: 1 / (u * np.log(2))),
    "log10": (np.log10, lambda u: 1 / (u * np.log(10))),
    "abs": (np.abs, np.sign),
    "sin": (np.sin, np.cos),
    "cos": (np.cos, lambda u: -np.sin(u)),
    "tan": (np.tan, lambda u: 1 / np.cos(u) ** 2),
    "asin": (np.arcsin, lambda u: 1 / np.sqrt(1 - u**2)),
    "acos": (np.arccos, lambda u: -1 / np.sqrt(1 - u**2)),
    "atan": (np.arctan, lambda u: 1 / (1 + u**2)),
    "sinh": (np.sinh, np.cosh),
    "cosh": (np.cosh, np.sinh),
    "tanh": (np.tanh, lambda u: 1 / np.cosh(u) ** 2),
    "sigmoid": (sigmoid, lambda u: sigmoid(u) * sigmoid(-u)),
    "max": (np.maximum, lambda u, v: 1.0 * (u >= v), lambda u, v: 1.0 * (u < v)),
    "min": (np.minimum, lambda u, v: 1.0 * (u <= v), lambda u, v: 1.0 * (u > v)),
}
SPELLINGS = {"**": "^", "−": "-", "×": "*", "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}  # higher binds tighter
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
TOKEN = re.compile(rf"{NUMBER}|[^\W\d_]\w*|\*\*|\S")


class FormulaError(InputError):
    def __init__(self, message: str, place: int) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class Node:
    """A number, a letter, or an operation on earlier nodes."""

    text: str
    place: int  # in the formula, from 1
    number: float | None = None
    operation: Operation = ()
    arguments: tuple[int, ...] = ()


class Formula(Objective):
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"The formula has {len(text):,} characters, and the limit is {MAX_LENGTH}. Shorten it.")
        self.nodes = _Parser(text).parse()
        letters = {node.text for node in self.nodes if node.number is None and not node.operation}
        self.names = tuple(sorted(letters, key=lambda letter: (letter.lower(), letter)))
        self.varies: list[bool] = []  # whether each node depends on a letter
        for node in self.nodes:
            self.varies.append(node.text in letters or any(self.varies[k] for k in node.arguments))
        if not letters:
            raise InputError("The formula has no letter, so there is nothing to change. Try a^2.")

    def loss(self, params: Array, batch: Batch = None) -> Array:
        loss: Array = self._forward(params)[-1]
        return loss

    @np.errstate(all="ignore")
    def gradient(self, params: Array, batch: Batch = None) -> Array:
        """Backpropagation: from the last node to the first, each hands its slope to its arguments."""
        values = self._forward(params)
        slopes = [0.0] * (len(values) - 1) + [np.ones_like(values[-1])[()]]
        gradient = dict.fromkeys(self.names, 0.0)
        for k, node in reversed(list(enumerate(self.nodes))):
            if node.text in gradient:
                gradient[node.text] += slopes[k]
            for argument, local_slope in zip(node.arguments, node.operation[1:], strict=True):
                if self.varies[argument]:
                    slopes[argument] += _times(slopes[k], local_slope(*(values[j] for j in node.arguments)))
        return np.array(list(gradient.values()))

    def check_start(self, start: Array) -> None:
        for node, value in zip(self.nodes, self._forward(start), strict=True):
            if not np.isfinite(value):
                raise FormulaError(
                    f"The formula is not finite at the start: {node.text!r} at character {node.place} gives {value}. "
                    "Start somewhere else.",
                    node.place,
                )
        check_slopes(self, start)

    @np.errstate(all="ignore")
    def _forward(self, params: Array) -> list[Any]:
        """The value of each node."""
        letters, values = dict(zip(self.names, params, strict=True)), list[Any]()
        for node in self.nodes:
            if node.operation:
                values.append(node.operation[0](*(values[k] for k in node.arguments)))
            else:
                values.append(letters[node.text] if node.number is None else np.float64(node.number))
        return values


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [(found[0], found.start() + 1) for found in TOKEN.finditer(text)]
        self.tokens.append(("", len(text.rstrip()) + 1))
        self.nodes: list[Node] = []

    def parse(self) -> list[Node]:
        self.expression()
        if self.next:
            self.refuse("+, -, *, / or ^, as in 2*x and x^2")
        return self.nodes

    @property
    def next(self) -> str:
        return SPELLINGS.get(self.tokens[0][0], self.tokens[0][0])

    def expression(self, least_binding: int = 1) -> int:
        """Reads as far as operators bind that tightly, and returns the node of the result."""
        left = self.operand()
        while BINDING.get(sign := self.next, 0) >= least_binding:
            text, place = self.tokens.pop(0)
            right = self.expression(BINDING[sign] + (sign != "^"))  # a^b^c is a^(b^c)
            left = self.add(Node(text, place, operation=OPERATORS[sign], arguments=(left, right)))
        return left

    def operand(self) -> int:
        word, (text, place) = self.next, self.tokens[0]
        is_letter, is_number = len(word) == 1 and word.isalpha(), re.fullmatch(NUMBER, word)
        if not (is_letter or is_number or word in ("pi", "(", "+", "-", *FUNCTIONS)):
            self.refuse(
                f"a number, a single letter, a bracket or one of the functions {', '.join(FUNCTIONS)}, as in a*b^2"
            )
        self.tokens.pop(0)

        if word == "(":
            inside = self.expression()
            self.expect(")")
            return inside
        if word in ("+", "-"):
            inside = self.expression(BINDING["^"])  # -a^2 is -(a^2)
            return inside if word == "+" else self.add(Node(text, place, operation=NEGATION, arguments=(inside,)))
        if word in FUNCTIONS:
            self.expect("(")
            arguments = [self.expression()]
            for _ in FUNCTIONS[word][2:]:  # it has a slope for each further argument
                self.expect(",")
                arguments.append(self.expression())
            self.expect(")")
            return self.add(Node(text, place, operation=FUNCTIONS[word], arguments=tuple(arguments)))
        return self.add(Node(text, place, None if is_letter else float(word) if is_number else np.pi))

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def expect(self, sign: str) -> None:
        if self.next != sign:
            self.refuse(repr(sign))
        self.tokens.pop(0)

    def refuse(self, wanted: str) -> NoReturn:
        text, place = self.tokens[0]
        found = f"has {text[:20]!r}" if text else "ends"
        raise FormulaError(f"The formula {found} at character {place}, where it needs {wanted}.", place)
