"""Redrawing only what a moved slider changes, as sending the whole page costs the server more than the run does."""

from collections.abc import Callable
from typing import Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdlab.server.turns import TURNS

T = TypeVar("T")


class Live(Generic[T]):
    """The parts of a page that show a value. All of them are drawn again when a widget in one of them changes."""

    def __init__(self) -> None:
        self.parts: list[tuple[DeltaGenerator, Callable[[T], object]]] = []

    def add(self, draw: Callable[[T], object], key: str | None = None) -> None:
        """Keeps a place here for it."""
        self.parts.append((st.container(key=key), draw))

    def draw(self, first: T, again: Callable[[], T | None] = lambda: None) -> None:
        """`again` gives the new value; or None, if the rest of the page would no longer suit it."""
        waiting = [first]

        @st.fragment
        def parts() -> None:
            if waiting:
                return self._draw(waiting.pop())
            with TURNS.taking():
                if (value := again()) is None:
                    st.rerun()
                self._draw(value)

        parts()

    def _draw(self, value: T) -> None:
        for place, draw in self.parts:
            with place:
                draw(value)
