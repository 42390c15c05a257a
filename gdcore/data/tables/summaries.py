"""Rows that sum up other rows, found by their arithmetic, so in any language."""

import re
from collections.abc import Callable

import numpy as np

from gdcore.arrays import Array, Indices, spread

LEAST_ROWS = 4  # that a summary sums up
MOST_SUMMARIES = 10  # in a row
MOST_BLOCKS = 500
TOTAL = re.compile(r"(\w+ )?((sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)
STATISTIC = re.compile(
    rf"{TOTAL.pattern}|(s[de]|st\.?d?\.? ?dev\w*|std|standard \w+|min(imum)?|max(imum)?"
    r"|highest|lowest|range|count|n):?",
    re.IGNORECASE,
)


def summary_rows(values: Array, starts: Indices, label: Callable[[int], str | None]) -> list[int]:
    """`values` are rows x numeric columns, and blocks of rows begin at `starts`.

    `label` gives a row's own word: "" if it has none, and None if its words are those of ordinary rows.
    """
    if not len(values):
        return []
    found = _named_closing(len(values), label)
    blocks = [block for block in np.split(np.arange(len(values)), starts[:MOST_BLOCKS]) if len(block) > LEAST_ROWS]
    for block in blocks:
        found += _subtotals(values, block) + _at_the_ends(values, block, label)
    if found or len(starts):  # a grand total, or one that is set apart
        found += _at_the_ends(values, np.delete(np.arange(len(values)), found), label)
    return sorted(set(found))


def _named_closing(rows: int, label: Callable[[int], str | None]) -> list[int]:
    """The last rows, if they are called Total, Mean, SD and the like."""
    last = rows
    while last > max(1, rows - MOST_SUMMARIES) and STATISTIC.fullmatch(label(last - 1) or ""):
        last -= 1
    is_clear = rows - last > 1 or TOTAL.fullmatch(label(rows - 1) or "")  # a single Max may be a pupil
    return list(range(last, rows)) if is_clear else []


def _at_the_ends(values: Array, block: Indices, label: Callable[[int], str | None]) -> list[int]:
    """A sum or mean that opens or closes a block, with the labelled statistics beside it."""
    found = []
    own = values if len(block) == len(values) else values[block]
    whole = np.sum(own, axis=0, where=own == own), np.count_nonzero(own == own, axis=0)
    for rows in (block, block[::-1]):
        for count in range(min(MOST_SUMMARIES, len(rows) - LEAST_ROWS), 0, -1):
            ends, body = rows[-count:].tolist(), rows[:-count]
            total = whole[0] - np.nan_to_num(values[ends]).sum(axis=0)
            mean = total / np.maximum(1, whole[1] - np.isfinite(values[ends]).sum(axis=0))
            some = values[body[spread(len(body), 2000)]]
            if _closes(values[ends], list(map(label, ends)), some, np.array([total, mean])):
                found += ends
                break
    return found


def _closes(ends: Array, labels: list[str | None], body: Array, sum_and_mean: Array) -> bool:
    """Whether `ends` are the body's sum or mean, alone or among labelled statistics."""
    if len(ends) > 1 and not all(labels):
        return False
    known = np.ma.masked_invalid(body)
    deviation, count = known.std(axis=0, ddof=1).filled(0), known.count(axis=0)
    total, mean = sum_and_mean
    total = np.where(np.abs(total) > np.abs(known).max(axis=0).filled(0), total, np.nan)  # not zeros and a single one

    def sums_up(row: Array, label: str | None) -> bool:
        if np.isclose(row, total, rtol=1e-9, atol=0).sum() > 1:  # whatever its other columns hold, such as ratios
            return True
        if np.isfinite(row).sum() == 1 and (label is None or len(row) == 1):  # one number may be the mean by chance
            return label is not None and _agrees(row, total[None], deviation)
        return _agrees(row, np.array([total, mean, np.where(deviation, np.nan, sum_and_mean[0])]), deviation)

    place = next((k for k in range(len(ends)) if sums_up(ends[k], labels[k])), None)
    if place is None or len(ends) == 1:
        return place is not None
    others = [deviation, known.std(axis=0), deviation**2, known.min(axis=0), known.max(axis=0), count]
    others += [deviation / np.sqrt(count.clip(1)), _medians(body), *sum_and_mean]
    statistics: Array = np.ma.array(others, float).filled(np.nan)
    beside = range(place) or [1]  # all before it, or else the next, must be statistics too
    is_named = not place and STATISTIC.fullmatch(labels[0] or "")
    return bool(is_named) or all(
        STATISTIC.fullmatch(labels[k] or "") or _agrees(ends[k], statistics, deviation) for k in beside
    )


def _medians(body: Array) -> list[float]:
    return [float(np.median(known)) if len(known := column[~np.isnan(column)]) else np.nan for column in body.T]


def _subtotals(values: Array, block: Indices) -> list[int]:
    """Rows within a block that are the sum of all since the last such row, in two columns or more."""
    found: list[int] = []
    while len(block) > LEAST_ROWS + 1 and len(found) < MOST_BLOCKS:
        rows = values[block[:2000]]
        before = np.nancumsum(rows, axis=0) - np.nan_to_num(rows)
        is_sum = np.isclose(rows, before, rtol=1e-9, atol=0)
        is_largest = np.abs(rows[1:]) > np.fmax.accumulate(np.abs(rows[:-1]))
        fits = (
            (is_sum | np.isnan(rows)).all(axis=1) & (is_sum.sum(axis=1) > 1) & np.append(False, is_largest.any(axis=1))
        )
        if not fits[LEAST_ROWS:].any():
            break
        place = LEAST_ROWS + int(fits[LEAST_ROWS:].argmax())
        found.append(int(block[place]))
        block = block[place + 1 :]
    return found


def _agrees(row: Array, statistics: Array, deviation: Array) -> bool:
    """Whether each number in the row is one of its column's statistics, as far as it has been rounded."""
    known = ~np.isnan(row)
    decimals = np.array([len(f"{value:.12g}".partition(".")[2]) for value in row])
    allowed = np.fmin(0.5 / 10.0**decimals, 0.05 * deviation) + 1e-9 * np.abs(row)
    fits = (np.abs(row - statistics) <= allowed).any(axis=0)
    return bool((deviation[known] > 0).any() and fits[known].all())
