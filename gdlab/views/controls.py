"""Widgets whose value lives in the address: each shows it, and writes a change back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.sweep import round_numbers
from gdcore.analysis.wording import rounded
from gdcore.descent.settings import RATE
from gdlab.state.visit import visit


def bound(key: str, value: object, resets: tuple[str, ...] = (), text: Callable[[Any], object] = lambda v: v) -> Any:
    """Keyword arguments that tie a widget to a key of the address."""
    return shown(key, value, lambda new: visit().change(key, text(new), resets))


def shown(key: str, value: object, on_change: Callable[[Any], None]) -> Any:
    """Keyword arguments that make a widget show `value`, and report a new one."""
    st.session_state[key] = value  # even if unchanged: a new page or new limits would show the widget's default
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def rate_options(rate: float, stable: float) -> list[float]:
    """Round rates on a log scale, from far below the stable one to far above it, and the one in use."""
    low, high = max(RATE.low, min(1e-5, stable / 1e4)), min(RATE.high, stable * 1200)
    threes = [rounded(3 * value) for value in round_numbers(low, high / 3) if f"{value:e}"[0] == "1"]
    return sorted({*round_numbers(low, high), *threes, rate})


def slider_range(value: float, low: float, high: float) -> dict[str, Any]:
    """Round ends that hold the range and the value, and a step of about a two-hundredth of it."""
    unit = 10 ** np.floor(np.log10(max(high, value) - min(low, value)))
    ends = np.floor(min(low, value) / unit) * unit, np.ceil(max(high, value) / unit) * unit
    low, high = min(value, rounded(ends[0], 12)), max(value, rounded(ends[1], 12))
    return {"min_value": low, "max_value": high, "step": float(unit / 100), "format": "%.6g"}
