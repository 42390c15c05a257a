"""Taking lists, arrays, dicts and pandas objects apart into columns, without importing pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdcore.data.columns import is_categorical, numbers
from gdcore.errors import InputError


def is_numeric_matrix(x: Any) -> bool:
    """Several unnamed columns of numbers, which need not be taken apart."""
    if has_names(x) or is_categorical(x):
        return False
    array = _array(x)
    return bool(array.dtype.kind in "biuf" and array.ndim == 2 and array.shape[1] > 1)


def has_names(x: Any) -> bool:
    return hasattr(x, "keys")


def named_columns(x: Any) -> list[tuple[str, Any]]:
    if has_names(x) and _is_series(x):
        return [("x" if x.name is None else str(x.name), x)]
    if has_names(x):
        return [(str(name), values) for name, values in x.items()] or named_columns([])
    if is_categorical(x):
        return [("x", x)]
    array = _array(x)
    if array.ndim > 2 or not array.size:
        numbers(array, "x")  # says what is wrong
    if array.ndim < 2 or array.shape[1] == 1:
        return [("x", array.ravel())]
    return [(f"x{k}", values) for k, values in enumerate(array.T, 1)]


def matching_columns(x: Any, names: Sequence[str], by_name: bool) -> list[Any]:
    """The columns of new rows, in the order of `names`. If there are several, x may also be a single row."""
    if by_name and has_names(x) and (len(names) > 1 or not _is_series(x)):
        given = [(str(name), values) for name, values in x.items()]
        own_names = [name for name, _ in given]
        if own_names == list(names):
            return [values for _, values in given]
        for name in names:
            if own_names.count(name) != 1:
                raise InputError(f"x must have one column named {name!r}, like the training data. It has {own_names}.")
        return [dict(given)[name] for name in names]

    is_one_row = len(names) > 1 and not isinstance(x, dict) and _array(x).ndim == 1
    given = named_columns(np.array([x], object) if is_one_row else x)
    if len(given) != len(names):
        raise InputError(f"x must have as many columns as the training data ({len(names)}), not {len(given)}.")
    return [values for _, values in given]


def one_column(y: Any) -> Any:
    array = _array(y)
    if array.ndim > 1 and array.size != len(array):
        raise InputError(f"y must be one column, not {array.shape[1]}.")
    return y if is_categorical(y) else array.ravel()


def _array(values: Any) -> Any:
    try:
        array = np.asanyarray(values)
    except ValueError as error:
        raise InputError(f"x and y must hold rows of equal length ({error}).") from error
    return np.array(values, object) if array.dtype.kind == "U" else array  # a mixed row keeps its numbers


def _is_series(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 1
