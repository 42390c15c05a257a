"""The engine's own functions as source code, for exported scripts."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.descent.optimizers import Optimizer
from gdcore.errors import InputError


class Quoted:
    """The source of some functions, and of all that they use."""

    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}

    def name(self, function: Callable[..., Any]) -> str:
        if isinstance(function, np.ufunc):
            return f"np.{function.__name__}"
        if not inspect.isfunction(function) or function.__name__ == "<lambda>":
            raise InputError(f"A script can only quote functions made with def, and {function!r} is not one.")
        if function.__name__ not in self.definitions:
            self.definitions[function.__name__] = _source(function)
            used = inspect.getclosurevars(function)
            for name, value in {**used.globals, **used.nonlocals}.items():
                self._define(name, value)
        return function.__name__

    def whole(self, kind: type) -> str:
        """A class that uses nothing but NumPy."""
        self.definitions[kind.__name__] = _source(kind)
        return kind.__name__

    def rule(self, optimizer: Optimizer) -> str:
        """A call of its rule, with {} for the gradient."""
        rule = optimizer.function
        constants = rule.keywords if isinstance(rule, partial) else {}
        name = self.name(rule.func if isinstance(rule, partial) else rule)
        return f"{name}({{}}, memory{''.join(f', {key}={value!r}' for key, value in constants.items())})"

    def __str__(self) -> str:
        return "\n\n\n".join(self.definitions.values())

    def _define(self, name: str, value: object) -> None:
        own_name = getattr(value, "__name__", "")
        if own_name and getattr(np, own_name, None) is value:
            self.definitions[name] = f"{name} = np.{own_name}"
        elif inspect.isfunction(value):
            if self.name(value) != name:
                self.definitions[name] = f"{name} = {value.__name__}"
        elif isinstance(value, ModuleType):
            if (name, value) != ("np", np):
                self.definitions[name] = f"import {value.__name__} as {name}"
        elif isinstance(value, np.ndarray | np.generic):
            self.definitions[name] = f"{name} = np.array({value.tolist()})"
        elif isinstance(value, int | float | str | tuple | list):
            self.definitions[name] = f"{name} = {value!r}"
        else:
            raise InputError(f"A script cannot quote {name}. Use only functions, modules and numbers.")


def _source(function: Callable[..., Any]) -> str:
    """Without its type annotations, whose names the script does not have."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except OSError as error:
        raise InputError(f"The source of {function.__name__} cannot be found. Define it in a file.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
            node.body = [
                ast.copy_location(ast.Assign([line.target], line.value), line)
                if isinstance(line, ast.AnnAssign) and line.value
                else line
                for line in node.body
            ]
    return ast.unparse(tree)


def literal(values: Array) -> str:
    """As a list, in full lines."""
    text = ", ".join(repr(value).replace(" ", "\0") for value in values.tolist())
    lines = textwrap.wrap(
        text, 116, initial_indent="    ", subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "[\n" + "\n".join(lines).replace("\0", " ") + "\n]"
