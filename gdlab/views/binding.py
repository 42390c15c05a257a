"""Tying a widget to a value that lives elsewhere, so that neither a slow line nor a quick hand can part them."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from gdlab.state.visit import visit
from gdlab.views import live

type Widget = dict[str, Any]  # keyword arguments


def bound(
    key: str,
    value: object,
    resets: tuple[str, ...] = (),
    text: Callable[[Any], object] = lambda v: v,
    alone: bool = False,
) -> Widget:
    """For a value that is a key of the address."""
    return shown(key, value, lambda new: visit().change(key, text(new), resets), alone)


def shown(key: str, value: object, on_change: Callable[[Any], object], alone: bool = False) -> Widget:
    """Makes a widget show `value`, and report a new one. If `alone`, that alters no control.

    A browser sends all its widgets' values with each request, even before it has heard that one was changed here.
    So such a widget is replaced by another, and a value that is only repeated is no change. The value goes out as
    the widget's default, because one that was set would overwrite whatever the visitor has chosen since.
    """
    replaced, state = visit().replaced, st.session_state
    key = f"{key} {visit().page_mark}"
    was_changed = state.pop(f"{key} was changed", False)
    if state.get(name := f"{key} {replaced[key]}", value) != value:
        if was_changed:  # a correction: its old value is harmless, and it keeps the focus
            state[name] = value
        else:
            del state[name]
            replaced[key] += 1
            name = f"{key} {replaced[key]}"
    redraw = live.redrawing(controls_too=not alone)

    def changed() -> None:
        nonlocal value
        if state.get(name, value) != value:
            state[f"{key} was changed"] = not alone
            on_change(value := state[name])
            redraw()

    return {"key": name, "value": value, "on_change": changed}


def among(options: Iterable[object], widget: Widget) -> Widget:
    """For a list or radio buttons, which take the position of their value."""
    listed, value = list(options), widget.pop("value")
    return widget | {"options": listed, "index": listed.index(value) if value in listed else 0}


def several(widget: Widget) -> Widget:
    """For a widget whose value is a list of its options."""
    return {"default": widget.pop("value"), **widget}
