"""A whole column of text as numbers, and the choice of its decimal mark."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gdcore.arrays import Array, Indices
from gdcore.data.columns import LARGEST
from gdcore.data.tables import arrow, cells
from gdcore.data.tables.arrow import Mask
from gdcore.errors import InputError

NINES = [float(sign + "9" * whole + "." + "9" * rest) for sign in "+-" for whole in range(2, 9) for rest in range(4)]
CODES = np.array([*NINES, -9.99, -9.999])


@dataclass(frozen=True)
class Habits:
    """What is known of a table's decimal mark."""

    shown: str | None  # the one that its first rows point to
    usual: str | None  # the one that goes with its separator
    chosen: str | None = None

    @classmethod
    def of(cls, head: list[str], separator: str | None) -> Habits:
        usual = "." if separator in (",", " ") else None
        evidence = {min(marks) for marks in map(cells.marks_that_fit, head) if len(marks) == 1}
        if not evidence and usual and not any("," in cell and cells.marks_that_fit(cell) for cell in head):
            evidence = {usual}
        return cls(evidence.pop() if len(evidence) == 1 else None, usual)


def column_numbers(texts: pa.Array, name: str, rows: Indices, habits: Habits) -> Array:
    """NaN where a cell is not a number. `rows` are the cells' row numbers, for messages."""
    values = _plain_numbers(texts) if _uses_point(texts, habits) else None
    if values is None:
        is_percent = arrow.matches(texts, "%")
        texts = pc.replace_substring_regex(texts, cells.ORNAMENT, "")
        texts = pc.replace_substring_regex(texts, cells.NEGATIVE, r"-\1\2")
        point, comma = _read_with(texts, "."), _read_with(texts, ",")
        torn, decimal = (point != comma) & ~np.isnan(point) & ~np.isnan(comma), habits.chosen
        if torn.any() and not (decimal := decimal or _decimal_mark(point, comma, torn, habits)):
            row = int(torn.argmax())
            raise InputError(
                f"In row {rows[row]}, {name} is {texts[row].as_py()}, which could be "
                f"{point[row]:g} or {comma[row]:g}. Say whether the decimal mark is a point or a comma."
            )
        values = _in_one_scale(np.where(np.isnan(point) | (torn & (decimal == ",")), comma, point), is_percent, name)
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def missing_codes(values: Array) -> Mask:
    """Nines that are three ranges from the rest: ten for a mark such as 99, and half if they alone are negative."""
    if not np.isin([np.fmin.reduce(values), np.fmax.reduce(values)], CODES).any():
        return np.zeros(len(values), bool)
    is_code = np.isin(values, CODES)
    rest = values[~is_code & ~np.isnan(values)]
    if len(rest) < 2 or not np.ptp(rest):
        return is_code & False
    distance = np.maximum(rest.min() - values, values - rest.max()) / np.ptp(rest)
    is_far: Mask = distance > np.where((values > 0) & (values < 100), 10, 3)
    is_far |= (distance > 0.5) & (values < 0) & (rest.min() >= 0)
    return is_code & is_far


def _in_one_scale(values: Array, is_percent: Mask, name: str) -> Array:
    """12% is 0.12, as in a spreadsheet."""
    marked, bare = (np.abs(values[part & ~np.isnan(values)]) for part in (is_percent, ~is_percent))
    if len(marked) and bare.any() and np.median(bare[bare > 0]) > max(1, float(np.median(marked)) / 10):
        raise InputError(
            f"{name} has percentages beside numbers with no percent sign. Give it to all of them, or none."
        )
    return np.where(is_percent, values / 100, values)


def _uses_point(texts: pa.Array, habits: Habits) -> bool:
    """Whether that is clear without a look at every cell."""
    if habits.chosen:
        return habits.chosen == "."
    is_clear = any(cells.marks_that_fit(text) == {"."} for text in texts[:50].to_pylist())
    return is_clear or not arrow.matches(texts, r"\.").any()


def _decimal_mark(point: Array, comma: Array, torn: Mask, habits: Habits) -> str | None:
    """Go by the column's clear cells, or else by the table. Thin evidence must also give plausible sizes."""
    votes = {".": np.sum(np.isnan(comma) & ~np.isnan(point)), ",": np.sum(np.isnan(point) & ~np.isnan(comma))}
    if all(votes.values()):
        return None
    clear = np.abs(np.fmin(point, comma)[~torn])
    clear = clear[clear > 0]
    if any(votes.values()):
        mark = "." if votes["."] else ","
    elif not (mark := habits.shown or (habits.usual if len(clear) else "") or ""):
        return None
    if not len(clear) or votes[mark] >= torn.sum():
        return mark

    def oddness(values: Array) -> float:
        return abs(float(np.log(np.median(np.abs(values[torn])) / np.median(clear))))

    chosen, other = (point, comma) if mark == "." else (comma, point)
    return mark if oddness(chosen) <= oddness(other) else None


def _plain_numbers(texts: pa.Array) -> Array | None:
    try:
        return arrow.values(pc.cast(texts, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _read_with(texts: pa.Array, decimal: str) -> Array:
    fits = pc.match_substring_regex(texts, cells.PATTERNS[decimal])
    digits = pc.replace_substring_regex(pc.filter(texts, fits), rf"[^-−0-9eE{decimal}]", "")
    values = np.full(len(texts), np.nan)
    plain = pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".")
    values[arrow.mask(fits)] = arrow.values(pc.cast(plain, pa.float64()))
    return values
