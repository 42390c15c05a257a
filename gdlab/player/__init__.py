"""The player. Python computes every frame; the browser only keeps time and looks frames up."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from gdcore.charts.animation import Animation
from gdcore.charts.scene import Scene
from gdcore.charts.sheet import Frames, Sheet

SPEEDS = (1, 3, 10, 30, 60, 240)  # frames a second


@dataclass(frozen=True, eq=False)
class Packed:
    """An animation as it travels: JSON that describes it, and the bytes of its arrays."""

    header: str
    arrays: bytes


def pack(animation: Animation, seconds: float = 21, name: str = "") -> Packed:
    """At its usual speed it plays within that time. The player keeps its place between two of the same name."""
    header = {
        "id": name or uuid.uuid4().hex,
        "count": len(animation),
        "speeds": SPEEDS,
        "speed": next((speed for speed in SPEEDS if len(animation) / speed < seconds), SPEEDS[-1]),
        "scene": animation.scene,
    }
    return _packed(
        header, animation.frames | ({} if animation.loss_grid is None else {"lossGrid": animation.loss_grid})
    )


def pack_sheet(html: str, sheet: Sheet) -> Packed:
    return _packed({"html": html}, sheet.own)


def _packed(header: dict[str, Any], arrays: Frames) -> Packed:
    layout = [(name, array.dtype.name, array.nbytes, *array.shape[1:]) for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": layout}, separators=(",", ":"))
    return Packed(text, b"".join(array.tobytes() for array in arrays.values()))


def player(
    packed: Packed,
    status: str,
    marks: Scene | None = None,
    on_drag: Callable[[list[float]], None] | None = None,
    on_end: Callable[[], None] | None = None,
    autoplay: bool = False,
) -> None:
    """Playback controls above `status`, which is HTML with slots. `marks` are added to the scene."""

    def dropped() -> None:
        if on_drag and (point := st.session_state.get("player", {}).get("dropped")):
            st.session_state["drops"] = st.session_state.get("drops", 0) + 1
            on_drag(point)

    options = {"controls": _file("controls.html"), "html": status, "marks": marks, "autoplay": autoplay}
    options |= {"draggable": bool(on_drag), "drops": st.session_state.get("drops"), "tellsEnd": bool(on_end)}
    data = f"[{json.dumps(options)},{packed.header}]\0".encode() + packed.arrays
    with st.container(key="controls"):
        _mount()(key="player", data=data, on_dropped_change=dropped, on_ended_change=on_end or (lambda: None))


def readout(packed: Packed, key: str = "readout") -> None:
    """A sheet, whose slots follow the frame."""
    _mount()(key=key, data=f"[{{}},{packed.header}]\0".encode() + packed.arrays)


def _mount() -> Callable[..., Any]:
    script = "".join(_file(name) for name in ("clock.js", "pointer.js", "keys.js", "mount.js"))
    return st.components.v2.component("gd_player", html="<div class='root'></div>", css=_file("player.css"), js=script)


@cache
def _file(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")
