"""Dates in their usual spellings, as days since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

import numpy as np

from gdcore.arrays import Array
from gdcore.errors import InputError

ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.]*)?")
START = datetime(1970, 1, 1)
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = rf"(?P<m>{'|'.join(MONTHS)}|{'|'.join(month[:3] for month in MONTHS)}|sept)\.?"
_DAY, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)"
_ZONE = r"(?:Z|UTC|[A-Z]{1,3}T)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
_TIME = rf"(?:(?:T|,? +)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)? ?{_ZONE})?"
SPELLINGS = [
    rf"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?{spelling}{_TIME}"
    for spelling in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<y>\d{4})[-/](?P<m>0[1-9]|1[0-2])",
        rf"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?{_YEAR}",  # with dots, the day comes first everywhere
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        rf"{_DAY}\.?[- /]{_MONTH},?[- /]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_MONTH}[- ](?P<y>\d{{4}})",
        rf"{_MONTH}-(?P<y>\d\d)",
    )
]


def is_date(text: str) -> bool:
    may_be = 5 < len(text) < 50 and re.search(r"\d", text) and not re.fullmatch(r"[-+]?\d*\.?\d*", text)
    return bool(may_be and _parts(text))


def days_of(texts: Sequence[str], name: str, day_first: bool | None = None) -> Array:
    """NaN for a text that is no date. A column that could be read in either order needs `day_first`."""
    if all(map(ISO.fullmatch, texts)):  # a large table's usual spelling, which NumPy reads ten times as fast
        with suppress(ValueError):
            return np.asarray(np.array(texts, "datetime64[ms]").astype(float) / 86_400_000)
    found = [_parts(text) for text in texts]
    if day_first is not None or not any(parts and "first" in parts for parts in found):
        return np.array([_days(parts, bool(day_first)) for parts in found])

    by_day, by_month = (np.array([_days(parts, order) for parts in found]) for order in (True, False))
    only_by_day, only_by_month = np.isnan(by_month) & ~np.isnan(by_day), np.isnan(by_day) & ~np.isnan(by_month)
    if only_by_day.any() != only_by_month.any():
        return by_day if only_by_day.any() else by_month
    if not np.array_equal(by_day, by_month, equal_nan=True):
        unclear = texts[int(np.argmax(np.nan_to_num(by_day) != np.nan_to_num(by_month)))]
        raise InputError(
            f"{name} has dates such as {unclear.strip()}, and its day and month cannot be told apart. "
            "Say whether the day or the month comes first."
        )
    return by_day


def as_date(days: float) -> str:
    moment = START + timedelta(seconds=round(days * 86400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@cache
def _patterns() -> list[re.Pattern[str]]:
    return list(map(re.compile, SPELLINGS))


def _parts(text: str) -> dict[str, str] | None:
    found = next(filter(None, (spelling.fullmatch(text.strip()) for spelling in _patterns())), None)
    return {name: part.lower() for name, part in found.groupdict().items() if part} if found else None


def _days(parts: dict[str, str] | None, day_first: bool) -> float:
    if parts is None:
        return np.nan
    day, month = parts.get("d", "1"), parts.get("m", "")
    if "first" in parts:
        day, month = (parts["first"], parts["second"]) if day_first else (parts["second"], parts["first"])
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year < 69 else 1900
    hour = int(parts.get("H", 0))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    ahead = int(parts.get("sign", "+") + "1") * (60 * int(parts.get("hours", 0)) + int(parts.get("minutes", 0)))
    try:
        number = int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
        moment = datetime(year, number, int(day), hour, int(parts.get("M", 0)))
    except ValueError:
        return np.nan
    return (moment - START) / timedelta(days=1) + (float(parts.get("S", 0)) - 60 * ahead) / 86400
