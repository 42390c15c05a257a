"""The one error that bad input raises, and the checks that word it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the cure."""


@dataclass(frozen=True)
class Range:
    """The values that a numeric setting may take."""

    name: str
    low: float
    high: float
    whole: bool = False

    def check(self, value: Any) -> None:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and self.low <= value <= self.high and (not self.whole or value == int(value))):
            kind, style = ("a whole number", ",.0f") if self.whole else ("a number", "g")
            shown = value if is_number else repr(value)
            raise InputError(f"{self.name} must be {kind} from {self.low:{style}} to {self.high:{style}}, not {shown}.")


def check_call(function: Any, wanted: str, *arguments: str) -> None:
    """Refuse a learner's function that could not be called with these arguments."""
    try:
        inspect.signature(function).bind(*arguments)
    except ValueError:  # one of NumPy's own, which does not say
        pass
    except TypeError as error:
        raise InputError(f"{wanted}, such as f({', '.join(arguments)}): {error}.") from error


def choose[T](table: Mapping[str, T], name: str, what: str) -> T:
    """Look a name up in a table of choices."""
    if not isinstance(name, str) or name not in table:
        raise InputError(f"{what} must be one of {', '.join(table)}, not {name!r}.")
    return table[name]
