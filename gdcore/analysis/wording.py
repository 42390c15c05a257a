"""Numbers and formulas as people read them."""

import re

import numpy as np

from gdcore.arrays import spread
from gdcore.data.dataset import Dataset
from gdcore.data.dates import as_date
from gdcore.descent.batches import batch_count
from gdcore.run import Fit


def number(value: float, digits: int = 4) -> str:
    size = rounded(abs(value), digits)
    text = f"{size:.0f}" if 10**digits <= size < 1e9 else re.sub(r"e\+?(-?)0?", r"e\1", f"{size:.{digits}g}")
    return "−" * bool(value < 0) + text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def batch_sizes_in_use(rows: int, batch_size: int) -> str:
    size, left_over = divmod(rows, batch_count(rows, batch_size))
    return f"{size:,} or {size + 1:,}" if left_over else f"{size:,}"


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def predicted(run: Fit) -> str:
    """What the model's output stands for."""
    classes = run.data.classes
    return f"probability of {classes[1]}" if classes and run.objective.model.is_probability else run.data.y_name


def x_title(data: Dataset) -> str:
    feature = data.features[0]
    return f"(days since {as_date(feature.first_day)})" if feature.kind == "dates" else data.x_name


def formula(run: Fit) -> str:
    """In the data's own names and units. Terms that dwarf the curve's own range, as with years, get more digits."""
    model, x = run.objective.model, run.data.x[spread(len(run.data), 1000)]
    digits = [6] * len(run.params)
    if model.is_weighted_sum:
        terms = model.inputs(x) * run.params
        excess = np.abs(terms).max(axis=0) / (10 * np.ptp(terms.sum(axis=1)) or np.inf)
        digits = np.minimum(6 + np.log10(excess.clip(min=1)), 15).astype(int).tolist()
    text = model.formula.format(*map(number, run.params, digits, strict=True), x="{x}")
    return f"{predicted(run)} = " + text.replace("+ −", "− ").replace("− −", "+ ").format(x=x_title(run.data))
