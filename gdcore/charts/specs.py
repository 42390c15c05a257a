"""Changes to a finished chart's Vega-Lite specification, which are much quicker than building it again."""

import json
import re
from typing import Any

type Spec = dict[str, Any]
BLANK = re.compile(r'"__blank(\d+)__"')


def blank(number: int) -> str:
    """Stands for a user's words, so that charts can be built once for everyone and keep nothing of an upload."""
    return f"__blank{number}__"


def filled_in(spec: Spec, *words: str) -> Spec:
    filled: Spec = json.loads(BLANK.sub(lambda found: json.dumps(words[int(found[1])]), json.dumps(spec)))
    return filled


def of_part(spec: Spec, part: int, title: str) -> Spec:
    """For one of several runs that play together."""
    sources = {"fixed": f"((scene || {{}}).parts || [])[{part}] || {{}}", "now": f"(frame || {{}})[{part}] || {{}}"}
    params = [one | {"expr": sources[one["name"]]} if one["name"] in sources else one for one in spec["params"]]
    return spec | {"params": params, "title": f"{title}: {spec['title'].lower()}"}


def in_large_type(spec: Spec) -> Spec:
    sizes = {
        "axis": {"labelFontSize": 15, "titleFontSize": 16},
        "legend": {"labelFontSize": 14, "titleFontSize": 14},
        "title": {"fontSize": 20, "offset": 6},
    }
    config = spec["config"] | {part: spec["config"].get(part, {}) | own for part, own in sizes.items()}
    return spec | {"config": config, "padding": {side: room + 6 for side, room in spec["padding"].items()}}
