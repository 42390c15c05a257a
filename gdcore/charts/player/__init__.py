"""The player. Python computes every frame; the browser only keeps time and looks frames up."""

import json
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gdcore.charts.animation import Animation
from gdcore.charts.sheet import Frames, Sheet

SPEEDS = (1, 3, 10, 30, 60, 240)  # frames a second
SCRIPTS = ("clock.js", "pointer.js", "turning.js", "keys.js", "mount.js")


@dataclass(frozen=True, eq=False)
class Packed:
    """An animation or a sheet as it travels: JSON that describes it, and the bytes of its arrays."""

    header: str
    arrays: bytes

    def message(self, **options: Any) -> bytes:
        """For `mount` in mount.js."""
        return f"[{json.dumps(options)},{self.header}]\0".encode() + self.arrays


def pack(animation: Animation, seconds: float = 21, name: str = "") -> Packed:
    """At its usual speed it plays within that time. The player keeps its place between two of the same name."""
    header = {
        "id": name or uuid.uuid4().hex,
        "count": len(animation),
        "speeds": SPEEDS,
        "speed": next((speed for speed in SPEEDS if len(animation) / speed < seconds), SPEEDS[-1]),
        "scene": animation.scene,
        "controls": source("controls.html"),
    }
    grid = {} if animation.loss_grid is None else {"lossGrid": animation.loss_grid}
    return _packed(header, animation.frames | grid)


def pack_sheet(html: str, sheet: Sheet) -> Packed:
    return _packed({"html": html}, sheet.own)


@cache
def source(*names: str) -> str:
    return "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


def _packed(header: dict[str, Any], arrays: Frames) -> Packed:
    layout = [(name, array.dtype.name, array.nbytes, *array.shape[1:]) for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": layout}, separators=(",", ":"))
    return Packed(text, b"".join(array.tobytes() for array in arrays.values()))
