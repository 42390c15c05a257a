"""Rows that sum up other rows, found by their arithmetic, so in any language."""

import re
from collections.abc import Callable

import numpy as np

from gdcore.arrays import Array, Indices, spread

LEAST_ROWS = 4  # that a summary sums up
MOST_SUMMARIES = 10  # in a row
MOST_BLOCKS = 500
TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)
STATISTIC = re.compile(rf"{TOTAL.pattern}|(s[de]|st\.?d?\.? ?dev\w*|std|standard \w+|min\w*|max\w*|count|n):?", re.I)


def summary_rows(values: Array, starts: Indices, label: Callable[[int], str | None]) -> list[int]:
    """`values` are rows x numeric columns, and blocks of rows begin at `starts`.

    `label` gives a row's own word: "" if it has none, and None if its words are those of ordinary rows.
    """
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
    return list(range(last, rows)) if any(TOTAL.fullmatch(label(k) or "") for k in range(last, rows)) else []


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
    """Whether the first of `ends` is the body's sum or mean, and any others are labelled statistics."""
    if len(ends) > 1 and not all(labels):
        return False
    known = np.ma.masked_invalid(body)
    deviation = known.std(axis=0, ddof=1).filled(0)
    sums_tell = (np.abs(sum_and_mean[0]) > np.abs(known).max(axis=0)).any()  # unlike a sum of zeros and a single one
    means_tell = np.isfinite(ends[0]).sum() > 1 or body.shape[1] > 1 or TOTAL.fullmatch(labels[0] or "")  # or chance
    if not _agrees(ends[0], sum_and_mean[[bool(sums_tell), bool(means_tell)]], deviation):
        return False
    if np.isfinite(ends[0]).sum() == 1 and labels[0] is None:  # one number in an ordinary row
        return False
    if len(ends) == 1 or any(STATISTIC.fullmatch(label or "") for label in labels[:2]):
        return True
    count = known.count(axis=0)
    others = [deviation, known.std(axis=0), deviation**2, known.min(axis=0), known.max(axis=0), count]
    others += [deviation / np.sqrt(count.clip(1)), _medians(body), *sum_and_mean]
    return _agrees(ends[1], np.ma.array(others, float).filled(np.nan), deviation)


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
