"""The player. Python computes every frame; the browser only keeps time and looks frames up."""

import json
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gdcore.arrays import for_drawing
from gdcore.charts.animation import Animation
from gdcore.charts.scene import plain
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
    long = {name: value for name, value in animation.scene.items() if _is_many_floats(value)}
    header = {
        "id": name or uuid.uuid4().hex,
        "count": len(animation),
        "speeds": SPEEDS,
        "speed": next((speed for speed in SPEEDS if len(animation) / speed < seconds), SPEEDS[-1]),
        "scene": plain({name: value for name, value in animation.scene.items() if name not in long}),
        "controls": source("controls.html"),
    }
    grid = {} if animation.loss_grid is None else {"lossGrid": animation.loss_grid}
    scene = {f"scene {name}": for_drawing(values) for name, values in long.items()}
    return _packed(header, animation.frames | grid | scene)


def pack_sheet(html: str, sheet: Sheet) -> Packed:
    return _packed({"html": html}, sheet.own)


@cache
def source(*names: str) -> str:
    return "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


def _is_many_floats(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and len(value) > 16 and value.dtype.kind == "f"


@cache
def _type_name(kind: np.dtype[Any]) -> str:
    return kind.name  # NumPy works it out each time


def _packed(header: dict[str, Any], arrays: Frames) -> Packed:
    """Counts take the smallest type that holds them. Of a column that never changes, one row is sent."""
    layout, parts = [], []
    for name, array in arrays.items():
        if array.dtype.kind == "u":
            array = array.astype(np.min_scalar_type(array.max(initial=0)))
        earlier = name.replace("new", "p")
        if name != earlier and earlier in arrays and np.array_equal(array[:-1], arrays[earlier][1:]):
            header = header | {"ahead": header.get("ahead", {}) | {name: earlier}}  # it is the next frame's
            continue
        if not name.startswith(("scene ", "lossGrid")) and (array == array[0]).all():
            array = array[:1]
        layout.append((name, _type_name(array.dtype), array.nbytes, *array.shape[1:]))
        parts.append(array.tobytes())
    return Packed(json.dumps(header | {"arrays": layout}, separators=(",", ":")), b"".join(parts))
