"""Parts that many pages are laid out with."""

import time
from contextlib import nullcontext
from typing import Any

import streamlit as st

from gdcore.charts.specs import Spec, in_large_type
from gdlab.server.turns import TURNS
from gdlab.state.visit import visit


def slow_work(doing: str, is_slow: bool = True) -> Any:
    """A spinner that shows after half a second, in a place that is there either way."""
    place = st.empty()
    return place.spinner(f"{doing}…", show_time=True) if is_slow else nullcontext()


def let_the_browser_paint(seconds: float = 0.15) -> None:
    """A browser builds all that it has been sent before it paints any of it, so a pause shows what is above sooner."""
    TURNS.give_way()
    time.sleep(seconds)


def charts_on_top() -> int:
    return 3 if visit().is_presenting else 2


def side_by_side(specs: dict[str, Spec], *names: str, tall: bool = False) -> None:
    """Charts in a row, which wraps where they would be too narrow. The styles give them their height."""
    if not names:
        return
    with st.container(horizontal=True, key=f"charts-{'tall-' * tall}{names[0]}"):
        for name in names:
            spec = in_large_type(specs[name]) if visit().is_presenting else specs[name]
            st.container(key=f"chart-{name}").vega_lite_chart(spec=spec, width="stretch", height="stretch")
