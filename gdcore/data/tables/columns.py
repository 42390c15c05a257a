"""A whole column of text as numbers, and the choice of its decimal mark."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdcore.arrays import Array
from gdcore.data.dataset import LARGEST
from gdcore.data.tables import cells
from gdcore.data.tables.reading import Table
from gdcore.errors import InputError


def column_numbers(table: Table, column: int, decimal: str | None) -> Array:
    """NaN where a cell is not a number. `decimal` settles the cells that have two readings, such as 1.234."""
    texts = table.cells[column]
    values = _plain_numbers(texts) if _uses_point(table, column, decimal) else None
    if values is None:
        texts = pc.replace_substring_regex(texts, cells.ORNAMENT, "")
        point, comma = _read_with(texts, "."), _read_with(texts, ",")
        torn = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
        if torn.any() and not (decimal := decimal or _decimal_mark(point, comma, torn, table)):
            row = int(torn.argmax())
            raise InputError(
                f"In row {table.first_row + row}, {table.names[column]} is {texts[row].as_py()}, which could be "
                f"{point[row]:g} or {comma[row]:g}. Say whether the decimal mark is a point or a comma."
            )
        values = np.where(np.isnan(point) | (torn & (decimal == ",")), comma, point)
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def mask(values: pa.ChunkedArray) -> NDArray[np.bool_]:
    nonzero: NDArray[np.bool_] = _array(pc.cast(values, pa.int32())) != 0
    return nonzero


def _uses_point(table: Table, column: int, decimal: str | None) -> bool:
    """Whether that is clear without a look at every cell."""
    if decimal:
        return decimal == "."
    if table.usual_decimal == "." and table.decimal != ",":
        return True
    return any(cells.marks_that_fit(text) == {"."} for text in table.cells[column][:50].to_pylist())


def _decimal_mark(point: Array, comma: Array, torn: NDArray[np.bool_], table: Table) -> str | None:
    """Go by the column's clear cells, or else by the table. Thin evidence must also give plausible sizes."""
    votes = {".": np.sum(np.isnan(comma) & ~np.isnan(point)), ",": np.sum(np.isnan(point) & ~np.isnan(comma))}
    if all(votes.values()):
        return None
    clear = np.abs(np.fmin(point, comma)[~torn])
    clear = clear[clear > 0]
    if any(votes.values()):
        mark = "." if votes["."] else ","
    elif not (mark := table.decimal or (table.usual_decimal if len(clear) else "") or ""):
        return None
    if not len(clear) or votes[mark] >= torn.sum():
        return mark

    def oddness(values: Array) -> float:
        return abs(float(np.log(np.median(np.abs(values[torn])) / np.median(clear))))

    chosen, other = (point, comma) if mark == "." else (comma, point)
    return mark if oddness(chosen) <= oddness(other) else None


def _plain_numbers(texts: pa.ChunkedArray) -> Array | None:
    try:
        return _array(pc.cast(texts, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _read_with(texts: pa.ChunkedArray, decimal: str) -> Array:
    fits = pc.match_substring_regex(texts, cells.PATTERNS[decimal])
    digits = pc.replace_substring_regex(pc.filter(texts, fits), rf"[^-−0-9eE{decimal}]", "")
    values = np.full(len(texts), np.nan)
    plain = pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".")
    values[mask(fits)] = _array(pc.cast(plain, pa.float64()))
    return values


def _array(values: pa.ChunkedArray) -> Array:
    """Arrow's own `to_numpy` would spend a third of a second importing pandas."""
    return np.concatenate([np.zeros(0), *(np.from_dlpack(chunk) for chunk in values.chunks if len(chunk))])
