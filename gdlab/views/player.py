"""The player, as a Streamlit component."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gdcore.charts.player import SCRIPTS, Packed, source
from gdcore.charts.show import Show


def player(
    show: Show,
    on_drag: Callable[[list[float]], None] | None = None,
    on_end: Callable[[], None] | None = None,
    autoplay: bool = False,
) -> None:
    """Playback controls above the status line. The page places the show's charts and sums."""

    def dropped() -> None:
        if on_drag and (point := st.session_state.get("player", {}).get("dropped")):
            st.session_state["drops"] = st.session_state.get("drops", 0) + 1
            on_drag(point)

    data = show.message(
        autoplay=autoplay, draggable=bool(on_drag), drops=st.session_state.get("drops"), tellsEnd=bool(on_end)
    )
    with st.container(key="controls"):
        _mount()(key="player", data=data, on_dropped_change=dropped, on_ended_change=on_end or (lambda: None))


def readout(sheet: Packed, key: str = "readout") -> None:
    """Its slots follow the frame."""
    _mount()(key=key, data=sheet.message())


def offer_file(show: Callable[[], Show]) -> None:
    about = "One file that plays in any browser with no network, or inside a slide."
    st.download_button(
        "Download to play anywhere", lambda: show().html(), "run.html", "text/html", help=about, on_click="ignore"
    )


def _mount() -> Callable[..., Any]:
    script = f"{source(*SCRIPTS)}\nexport default mount;"
    return st.components.v2.component("gd_player", html="<div class='root'></div>", css=source("player.css"), js=script)
