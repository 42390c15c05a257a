"""Redrawing only what a moved slider changes, as sending the whole page costs the server more than the run does."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdlab.server.turns import TURNS

RESULTS, CONTROLS = "live results", "live controls"  # two fragments, in the order in which they are redrawn
_is_drawing = ContextVar("is drawing a live part", default=False)


def redrawing(controls_too: bool) -> Callable[[], None]:
    """The last call in the callback of the widget being drawn."""

    def redraw_parts() -> None:
        if _is_partial_run():  # or else its change has come with a request for the whole page
            st.rerun([RESULTS, CONTROLS] if controls_too else RESULTS)

    return redraw_parts if _is_drawing.get() else redraw_page


def redraw_page() -> None:
    """For a widget that is not live. A tap on it also ends typing in a live box, and one request then holds both."""
    if _is_partial_run():
        st.rerun()


def page_button(label: str, on_click: Callable[[], object], **options: Any) -> None:
    """A button of the front page that is not live."""

    def clicked() -> None:
        on_click()
        redraw_page()

    st.button(label, on_click=clicked, **options)


def _is_partial_run() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


class Live[T]:
    """The parts of a page that show a value, and the controls that change it."""

    def __init__(self) -> None:
        self.parts: dict[str, list[tuple[DeltaGenerator, Callable[[T], object]]]] = {RESULTS: [], CONTROLS: []}

    def add(self, draw: Callable[[T], object], key: str | None = None, among: str = RESULTS) -> None:
        """Keeps a place here for it."""
        self.parts[among].append((st.container(key=key), draw))

    def draw(self, first: T, again: Callable[[], T | None] = lambda: None) -> None:
        """`again` gives the new value; or None, if the rest of the page would no longer suit it."""
        self.latest, is_drawn = first, False

        @st.fragment(key=RESULTS)
        def results() -> None:
            nonlocal is_drawn
            if not is_drawn:
                is_drawn = True
                return self._draw(RESULTS)
            with TURNS.taking():
                if (value := again()) is None:
                    st.rerun()
                self.latest = value
                self._draw(RESULTS)

        @st.fragment(key=CONTROLS)
        def controls() -> None:
            self._draw(CONTROLS)

        controls()
        results()

    def _draw(self, among: str) -> None:
        before = _is_drawing.set(True)
        try:
            for place, draw in self.parts[among]:
                with place:
                    draw(self.latest)
        finally:
            _is_drawing.reset(before)
