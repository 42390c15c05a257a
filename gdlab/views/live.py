"""Redrawing only what a moved slider changes, as sending the whole page costs the server more than the run does."""

from collections.abc import Callable
from typing import Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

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
            if (value := waiting.pop() if waiting else again()) is None:
                st.rerun()
            for place, draw in self.parts:
                with place:
                    draw(value)

        parts()
