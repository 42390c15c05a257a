"""Numbers and formulas as people read them."""

import numpy as np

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
    """In the data's own names and units. A large offset in x, as in years, calls for more digits."""
    x = run.data.x
    digits = 6 + int(np.log10(max(1, abs(x.mean()) / (10 * x.std() or np.inf))))
    text = run.problem.model.formula.format(*(number(value, digits) for value in run.params), x="{x}")
    return f"{predicted(run)} = " + text.replace("+ −", "− ").replace("− −", "+ ").format(x=run.data.x_name)
