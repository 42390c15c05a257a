"""The player, as Streamlit components."""

import json
from collections.abc import Callable
from typing import Any

import streamlit as st

from gdcore.charts.player import SCRIPTS, Packed, source
from gdcore.charts.show import Show
from gdlab.views import live

# Streamlit sends a component's script again with each change of its data. So the player's script is a component with
# no data, which a browser keeps, and the others only wait for it.
READY = "const ready = (window.gdPlayer ??= {}); ready.promise ??= new Promise((done) => (ready.resolve = done));"
STUB = """
export default function (part) {
  let stop, isLive = true;
  ready.promise.then((mount) => isLive && (stop = mount(part)));
  return () => { isLive = false; stop?.(); };
}"""
LIBRARY = """
const made = (tag, fields) => Object.assign(document.createElement(tag), fields);
export default () => ready.resolve((part) => {
  if (!part.parentElement.querySelector(".root"))
    part.parentElement.append(made("style", { textContent: %s }), made("div", { className: "root" }));
  return mount(part);
});"""
SCRIPT = source(*SCRIPTS) + READY + LIBRARY % json.dumps(source("player.css"))


def load_script() -> None:
    st.components.v2.component("gd_library", js=SCRIPT)(key="library")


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
            redraw()

    drops, redraw = st.session_state.get("drops"), live.redrawing(controls_too=True)
    skips = st.session_state.pop("skips to the end", False)
    data = show.message(autoplay=autoplay, draggable=bool(on_drag), drops=drops, tellsEnd=bool(on_end), skips=skips)
    _mount()(key="player", data=data, on_dropped_change=dropped, on_ended_change=on_end or (lambda: None))


def skip_button(label: str, on_click: Callable[[], None]) -> None:
    """For a button that tells how the runs end. It takes the player there, so that the charts agree."""

    def clicked() -> None:
        st.session_state["skips to the end"] = True
        on_click()

    st.button(label, on_click=clicked)


def readout(sheet: Packed, key: str = "readout") -> None:
    """Its slots follow the frame."""
    _mount()(key=key, data=sheet.message())


def offer_file_alone(show: Callable[[], Show]) -> None:
    with st.expander("Take it with you", icon=":material/download:"):
        offer_file(show)


def offer_file(show: Callable[[], Show]) -> None:
    about = "One file that plays in any browser with no network, or inside a slide."
    st.download_button(
        "Download to play anywhere", lambda: show().html(), "run.html", "text/html", help=about, on_click="ignore"
    )


def _mount() -> Callable[..., Any]:
    return st.components.v2.component("gd_player", js=READY + STUB)
