"""The controls that several pages share."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.sweep import MOMENTA, round_numbers
from gdcore.analysis.wording import batch_sizes_in_use, counted, number, rounded
from gdcore.data.dataset import Dataset
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.schedules import SCHEDULES
from gdcore.descent.settings import RATE, SEED, Settings
from gdcore.models.catalogue import Model
from gdcore.models.fitting import FitSettings
from gdcore.models.terms import Terms
from gdlab.state.address import EPOCHS, USUAL_MOMENTUM
from gdlab.state.visit import visit
from gdlab.views.binding import among, bound, several, shown
from gdlab.views.text import literal

type Change = Callable[[str], object]


def rate(value: float, stable: float, is_automatic: bool = False) -> None:
    st.select_slider(
        "Learning rate",
        rate_options(value, stable),
        format_func=lambda option: "automatic" if option == value and is_automatic else rate_text(option),
        help="How long each step is, on a log scale. Too small crawls; too large overshoots.",
        **bound("rate", value, alone=not is_automatic),
    )


def batch_size(value: int, rows: int) -> None:
    about = f"How many of the {counted(rows, 'row')} each step looks at. Fewer is cheaper, but noisier."
    st.number_input("Batch size", min_value=1, help=about, **bound("batch", value))
    with st.container():
        if (in_use := batch_sizes_in_use(rows, value)) != f"{value:,}":
            st.caption(f"In use: batches of {in_use}, as the rows are shared out evenly.")


def epochs(value: int, label: str = "Epochs") -> None:
    about = "How many times descent passes through all the rows." if label == "Epochs" else None
    st.number_input(label, 1, int(EPOCHS.high), help=about, **bound("epochs", value, alone=True))


def loss(model: Model, value: str | None) -> None:
    st.selectbox(
        "Loss",
        format_func=lambda name: model.losses[name].title,
        help="How errors are scored. Cross-entropy, for classes, punishes confident mistakes and has no plateau.",
        **among(model.losses, bound("loss", value)),
    )


def optimizer(value: str, resets: tuple[str, ...] = ()) -> None:
    st.selectbox(
        "Optimizer",
        format_func=lambda name: OPTIMIZERS[name].title,
        help="How a gradient becomes a step. " + " ".join(f"{o.title} {o.idea}." for o in OPTIMIZERS.values()),
        **among(OPTIMIZERS, bound("optimizer", value, resets)),
    )


def pace(settings: Settings, without: tuple[str, ...] = ()) -> None:
    """Momentum's coefficient, where an optimizer on the page has one, and the schedule."""
    with st.container():
        if "momentum" not in without and ("optimizer" in without or settings.chosen_optimizer().with_momentum):
            value = USUAL_MOMENTUM if settings.momentum is None else settings.momentum
            about = "The share of its speed that Momentum or Nesterov keeps from one step to the next."
            st.select_slider(
                "Momentum", sorted({*MOMENTA, value}), format_func=number, help=about, **bound("momentum", value)
            )
    st.selectbox(
        "Schedule",
        format_func=str.capitalize,
        disabled=settings.rate is None,
        help="How the rate falls. Step halves it after each quarter, inverse ends at a fifth, and cosine at zero.",
        **among(SCHEDULES, bound("schedule", settings.schedule or ("constant" if settings.rate else "inverse"))),
    )


def inputs_in_use(data: Dataset, settings: FitSettings, off: str, use: Change) -> None:
    """`off` lists those that are not, as a link does."""
    names = Terms.of(data, settings.degree, settings.sines).names(typeset=True)
    numbers = [str(k + 1) for k in range(len(names))]

    def change(on: list[str]) -> None:
        if on:
            use(",".join(k for k in numbers if k not in on))

    unused = re.findall(r"(?<![.\d])0*(\d+)", off)
    widget = shown(f"inputs {names}", [k for k in numbers if k not in unused], change)
    st.pills(
        "Inputs in use",
        numbers,
        selection_mode="multi",
        wrap=True,
        format_func=lambda k: literal(names[int(k) - 1]),
        **several(widget),
    )


def is_three_d() -> bool:
    return visit().address.get("view", "").lower() == "3d"


def three_d() -> None:
    about = "Drag the surface to turn it, or hold Shift and press the arrows."
    st.toggle("Surface in 3D", help=about, **bound("view", is_three_d(), text=lambda on: "3d" if on else "2d"))


def seed(value: int, about: str) -> None:
    st.number_input(
        "Seed", 0, int(SEED.high), help=f"{about} The same seed gives the same run.", **bound("seed", value, alone=True)
    )


@lru_cache(maxsize=1024)
def rate_text(rate: float) -> str:
    return number(rate, 10)


@lru_cache(maxsize=256)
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
