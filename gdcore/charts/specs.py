"""Changes to a finished chart's Vega-Lite specification, which are much quicker than building it again."""

from typing import Any

Spec = dict[str, Any]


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
