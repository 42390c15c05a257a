"""What plays together: frames, a status line, charts and sums. The dashboard places them, or they make one file."""

import base64
import json
from dataclasses import dataclass, field
from functools import cache
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

lazy import vl_convert  # large, and slow to bundle

from gdcore.charts.player import SCRIPTS, Packed, source
from gdcore.charts.scene import Scene
from gdcore.charts.specs import Spec

HEIGHT = 600  # px, in a notebook
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gradient descent</title>
<style>{style}</style>
<div id="player"><div class="root"></div></div>
<div id="charts"></div>
<div id="sums"><div class="root"></div></div>
<script>{vega}</script>
<script type="module">
const show = {show};
{script}
</script>
</html>
"""


@dataclass(frozen=True, eq=False)
class Show:
    packed: Packed
    status: str  # HTML with slots
    specs: dict[str, Spec]
    sums: Packed | None = None
    marks: Scene = field(default_factory=dict)  # added to the scene

    def message(self, **options: Any) -> bytes:
        return self.packed.message(html=self.status, marks=self.marks, **options)

    def html(self) -> str:
        """A page that needs no network and no server."""
        parts = {"player": self.message(), "sums": self.sums.message() if self.sums else b""}
        show = {name: base64.b64encode(part).decode() for name, part in parts.items()}
        specs = {name: spec for name, spec in self.specs.items() if not name.startswith("panel")}
        return PAGE.format(
            style=source("player.css", "page.css"),
            vega=_vega(),
            show=json.dumps(show | {"specs": specs}).replace("<", "\\u003c"),  # users' names cannot end the script
            script=source(*SCRIPTS, "page.js"),
        )

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        """In a frame of its own, so that several in one notebook do not hear each other's clocks."""
        style = f"width:100%;height:{HEIGHT}px;border:0"
        return f'<div><iframe title="Gradient descent" style="{style}" srcdoc="{escape(self.html())}"></iframe></div>'

    def __repr__(self) -> str:
        return f"Show({', '.join(self.specs)})"


@cache
def _vega() -> str:
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").replace("</script", "<\\/script")
