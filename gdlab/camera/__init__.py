"""The camera. The browser takes the frames, and sends more only when the last have been answered."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from gdlab.state.visit import visit
from gdlab.views.binding import shown


def offer_camera(place: str, label: str) -> bool:
    """A switch. Turning the camera on here turns it off elsewhere."""
    current = visit()

    def switch(on: bool) -> None:
        current.camera = place if on else None
        st.session_state.pop("live_frame", None)

    return bool(st.toggle(label, **shown(f"camera at {place}", current.camera == place, switch)))


def camera(key: str, take: Callable[[list[bytes]], object], live: bool = False) -> None:
    """`take` is given JPEG frames: those recorded while a button is held or, if `live`, always the newest."""
    answered = f"{key} answered"

    def arrived() -> None:
        parcel = st.session_state.get(key, {}).get("parcel")  # a frame can arrive after the camera is switched off
        if parcel and parcel["id"] != st.session_state.get(answered):  # a slow answer makes the browser send again
            st.session_state[answered] = parcel["id"]
            take([base64.b64decode(frame) for frame in parcel["frames"]])

    mount = st.components.v2.component("gd_camera", html=_file("html"), css=_file("css"), js=_file("js"))
    mount(key=key, data={"live": live, "answered": st.session_state.get(answered)}, on_parcel_change=arrived)


@cache
def _file(kind: str) -> str:
    return (Path(__file__).parent / f"camera.{kind}").read_text(encoding="utf-8")
