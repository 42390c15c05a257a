"""Numbers and formulas as people read them."""

import numpy as np

from gdcore.arrays import spread
from gdcore.run import Run


def number(value: float, digits: int = 4) -> str:
    size = rounded(abs(value), digits)
    return "−" * bool(value < 0) + (f"{size:.0f}" if 10**digits <= size < 1e9 else f"{size:.{digits}g}")


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def predicted(run: Run) -> str:
    """What the model's output stands for."""
    classes = run.data.classes
    return f"probability of {classes[1]}" if classes and run.settings.model == "sigmoid" else run.data.y_name


def formula(run: Run) -> str:
    """In the data's own names and units. Terms that dwarf the curve's own range, as with years, get more digits."""
    design = run.problem.model.design(run.data.x[spread(len(run.data), 1000)])
    excess = np.abs(design * run.params).max(axis=0) / (10 * np.ptp(design @ run.params) or np.inf)
    digits = np.minimum(6 + np.log10(excess.clip(min=1)), 15).astype(int).tolist()
    text = run.problem.model.formula.format(*map(number, run.params, digits), x="{x}")
    return f"{predicted(run)} = " + text.replace("+ −", "− ").replace("− −", "+ ").format(x=run.data.x_name)
