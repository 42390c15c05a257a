"""Two columns of a table as numbers, with an account of every row that is left out."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdcore.arrays import Array, Indices
from gdcore.data.dataset import Dataset
from gdcore.data.labels import in_label_order
from gdcore.data.tables import cells
from gdcore.data.tables.columns import column_numbers, mask
from gdcore.data.tables.reading import Table
from gdcore.errors import InputError

SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median):?", re.IGNORECASE)
STATISTIC = re.compile(
    rf"{SUMMARY.pattern}|(sd|st\.?d?\.? ?dev\w*|std|standard deviation|min\w*|max\w*|count|n):?", re.I
)
MAX_LISTED = 200


@dataclass(frozen=True, eq=False)
class Selection:
    data: Dataset
    skipped: int
    reasons: list[tuple[int, str]]  # row number and reason, for the first MAX_LISTED of the skipped rows


def select(table: Table, x_name: str, y_name: str, decimal: str | None = None) -> Selection:
    """`decimal` ("." or ",") settles numbers such as 1.234, where the table itself does not."""
    columns = table.position(x_name), table.position(y_name)
    x, y = (column_numbers(table, column, decimal) for column in columns)
    x_name, y_name = (table.names[column] for column in columns)
    if np.isnan(x).all():
        raise InputError(f"{x_name} holds no numbers{_example(table, columns[0])}. Choose a numeric column for x.")

    unfit = _unfit_rows(table)
    x[list(unfit)] = np.nan
    classes = None
    if np.isnan(y[~np.isnan(x)]).mean() > 0.5 and (labelled := _labels(table, columns[1], x, y)):
        y, classes = labelled
    used = ~(np.isnan(x) | np.isnan(y))
    if not used.any():
        raise InputError(f"No row has a number in both {x_name} and {y_name}.")

    def reason(row: int) -> str:
        column = columns[0] if np.isnan(x[row]) else columns[1]
        text = table.cells[column][row].as_py().strip()
        return unfit.get(row) or f"{table.names[column]} is " + (f"{text[:40]!r}, not a number" if text else "empty")

    names: dict[str, Any] = dict(x_name=x_name, y_name=y_name, classes=classes)
    skipped = _not_blank(table, ~used)
    reasons = [(table.first_row + row, reason(row)) for row in skipped[:MAX_LISTED].tolist()]
    return Selection(replace(Dataset.of(x[used], y[used]), **names), len(skipped), reasons)


def numeric_columns(table: Table) -> list[str]:
    """The columns that begin with mostly numbers."""
    head = zip(table.names, zip(*table.rows(0, 30), strict=True), strict=False)
    return [name for name, texts in head if sum(map(cells.is_number, texts)) > sum(map(cells.is_text, texts))]


def _labels(table: Table, column: int, x: Array, y: Array) -> tuple[Array, tuple[str, str]] | None:
    """A column of two text values as 0 and 1. None if it is a numeric column with many gaps."""
    encoded = pc.dictionary_encode(pc.utf8_trim(table.cells[column], cells.SPACES).combine_chunks())
    texts, codes = encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).astype(np.intp)
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes[~np.isnan(x)], minlength=len(texts)).tolist(), strict=True):
        if count and text.lower() not in cells.MISSING:
            counts[spelling.setdefault(text.lower(), text)] += count
    if np.count_nonzero(~np.isnan(y)) * 2 >= counts.total():
        return None
    name = table.names[column]
    if len(counts) == 1:
        raise InputError(f"{name} has only one class ({min(counts)}). The sigmoid needs rows of both classes.")
    if len(counts) > 2:
        shown = ", ".join(text[:30] for text, _ in counts.most_common(5))
        raise InputError(f"{name} holds {len(counts):,} different texts ({shown}). y needs numbers, or two labels.")
    zero, one = in_label_order(*counts)
    meaning = np.array([{zero.lower(): 0, one.lower(): 1}.get(text.lower(), np.nan) for text in texts], float)
    return meaning[codes], (zero, one)


def _unfit_rows(table: Table) -> dict[int, str]:
    """Rows whose numbers would mislead, and why."""
    unfit = {}
    if table.cells.num_columns > len(table.names):
        too_long = np.flatnonzero(mask(pc.binary_length(table.cells.columns[-1])))
        unfit = dict.fromkeys(too_long.tolist(), "it has more cells than there are columns")

    first = max(0, len(table.cells) - 12)
    tail = {k: row for k, row in enumerate(table.rows(first, 12), first) if any(map(cells.is_number, row))}
    labels = {k: next(cell.strip() for cell in row if cell.strip()) for k, row in tail.items()}
    closing = list(takewhile(lambda k: STATISTIC.fullmatch(labels[k]), reversed(labels)))
    names = list(labels.values())
    if any(SUMMARY.fullmatch(labels[k]) and names.count(labels[k]) == 1 for k in closing):
        unfit |= {k: f"it is a summary ({labels[k]}), not data" for k in closing}
    return unfit


def _not_blank(table: Table, rows: NDArray[np.bool_]) -> Indices:
    """Empty rows are not worth a mention."""
    if rows.any():
        filled = (mask(pc.binary_length(pc.utf8_trim(column, cells.SPACES))) for column in table.cells.columns)
        rows = rows & (sum(filled) > 0)
    return np.flatnonzero(rows)


def _example(table: Table, column: int) -> str:
    return next((f" (it has {row[column].strip()[:40]!r})" for row in table.rows(0, 30) if row[column].strip()), "")
