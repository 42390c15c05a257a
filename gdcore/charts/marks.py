"""The pieces that the animated charts are made of."""

from typing import Any, cast

import altair as alt

from gdcore.charts.animation import Animation
from gdcore.charts.colours import BALL
from gdcore.charts.scene import plain

SHAPES = {
    "line": "M-1.4,-.2H1.4V.2H-1.4Z",
    "dashes": "M-1.4,-.2H-.3V.2H-1.4ZM.3,-.2H1.4V.2H.3Z",
    "arrow": "M-1.3,-.18H.3V-.65L1.4,0L.3,.65V.18H-1.3Z",
    "dot": "circle",
    "cross": "cross",
    "diamond": "diamond",
    "square": "square",
    "triangle": "triangle-up",
}
TALL, SHORT, LEFT = 400, 300, 62
STEPPING = "isValid(now.gradient0)"  # false while the ball is being dragged
type Key = list[tuple[str, str, str]]  # label, colour, shape


def rows(**columns: str) -> alt.Chart:
    """A table whose columns are Vega expressions for arrays of equal length."""
    arrays = {name: f"({expression}) || []" for name, expression in columns.items()}
    return alt.Chart(alt.sequence(0, 1)).transform_calculate(**arrays).transform_flatten(list(columns))


def moment(when: str = "true", **columns: str) -> alt.Chart:
    """A table of one row, or of none until there is a frame for which `when` holds."""
    table = alt.Chart(alt.sequence(0, 1)).transform_filter(f"isValid(now.loss) && fixed.loss_domain && ({when})")
    return table.transform_calculate(**columns)


def so_far(table: alt.Chart, has_happened: str, as_it_happens: bool = True) -> alt.Chart:
    return table.transform_filter(has_happened) if as_it_happens else table


def number_label(value: str, digits: int = 7) -> str:
    """As plain digits, unless it is huge or tiny."""
    is_extreme = f"abs({value}) >= 1e6 || ({value} && abs({value}) < 1e-4)"
    return f"replace(format({value}, {is_extreme} ? '.{min(digits, 4) - 1}~e' : '.{digits}~r'), '+', '')"


def date_label(first_day: object, span: object) -> str:
    """For an axis that counts days: the date or, over a short span, the time."""
    return f"utcFormat(({first_day} + datum.value) * 864e5, {span} > 4 ? '%Y-%m-%d' : '%b %d %H:%M')"


class Axes(dict[str, Any]):
    """Encodings for the columns x and y. One empty layer carries their scales and axes, for all the others."""

    def __init__(self, x: alt.X, y: alt.Y) -> None:
        super().__init__(x=alt.X("x:Q"), y=alt.Y("y:Q"))
        self.layer: alt.Chart = rows(x="[]", y="[]").mark_point().encode(x=x, y=y)


def axes(
    x_title: str,
    x_domain: str,
    y_title: str,
    y_domain: str,
    x_type: str = "linear",
    y_type: str = "linear",
    dated: bool = False,
) -> Axes:
    """The domains are expressions. If `dated`, x counts days from the scene's first day, when it has one."""

    def scale(domain: str, kind: Any) -> alt.Scale:
        return alt.Scale(domain=alt.ExprRef(f"{domain} || [1, 2]"), nice=False, type=kind)

    def axis(extent: int, ticks: int = 5, is_dated: bool = False) -> alt.Axis:
        label = f"datum.label ? {number_label('datum.value')} : ''"
        if is_dated:
            label = f"isValid(fixed.first_day) ? {date_label('fixed.first_day', 'span(fixed.x_domain)')} : ({label})"
        return alt.Axis(
            tickCount=ticks,
            labelExpr=label,
            minExtent=extent,
            maxExtent=extent,
            labelOverlap="greedy",
            labelSeparation=6,
            labelPadding=5,
            titlePadding=2,
            titleLimit=alt.ExprRef("width + 40" if extent < 30 else "height + 70"),
        )

    across = axis(20, 12 if x_type == "sqrt" else 5, dated)
    return Axes(
        alt.X("x:Q", title=x_title, scale=scale(x_domain, x_type), axis=across),
        alt.Y("y:Q", title=y_title, scale=scale(y_domain, y_type), axis=axis(44)),
    )


def ball(table: alt.Chart, size: int = 110, opacity: Any = 1, clip: bool = False) -> alt.Chart:
    marks: alt.Chart = table.mark_circle(
        color=BALL, stroke="white", strokeWidth=1.5, size=size, opacity=opacity, clip=clip
    )
    return marks


def legend(key: Key, columns: int = 0, top: int = 44) -> alt.Chart:
    """In one row unless it is given columns, and from the chart's very left, so that it fits a phone."""
    labels, colours, shapes = (list(column) for column in zip(*key, strict=True))
    guide = alt.Legend(
        title=None,
        orient="none",
        direction="horizontal",
        legendX=4 - LEFT,
        legendY=alt.ExprRef(f"height + {top}"),
        columns=columns,
        columnPadding=7,
        labelOffset=3,
        labelLimit=110,
        symbolOpacity=1,
        symbolStrokeWidth=0,
    )
    layer: alt.Chart = (
        rows(label="[]")
        .mark_point(filled=True, size=110)
        .encode(
            color=alt.Color("label:N", scale=alt.Scale(domain=labels, range=colours), legend=guide),
            shape=alt.Shape("label:N", scale=alt.Scale(domain=labels, range=[SHAPES[s] for s in shapes]), legend=guide),
        )
    )
    return layer


def figure(
    title: str,
    description: str,
    height: int,
    *layers: alt.Chart,
    left: int = LEFT,
    right: int = 14,
    below: int = 66,
    **signals: str,
) -> alt.LayerChart:
    """Layers under a title, listening for the player. Until it has run, `fixed` and `now` are empty.

    The margins are fixed, as the chart is laid out before it has a scene and must not shift afterwards.
    """
    params = [
        alt.param(name="scene", bind=alt.BindDirect(element="head", event="gd-scene")),
        alt.param(name="frame", bind=alt.BindDirect(element="body", event="gd-frame")),
        *(
            alt.param(name=name, expr=how)
            for name, how in {"fixed": "scene || {}", "now": "frame || {}", **signals}.items()
        ),
    ]
    config = {
        "legend": {"labelFontSize": 12},
        "title": {"offset": 8, "anchor": "start", "frame": "group"},
        "mark": {"aria": False, "tooltip": None},
    }
    return alt.LayerChart(
        layer=list(layers),
        title=title,
        description=description,
        height=height,
        width=420,
        params=[one.param for one in params],
        autosize={"type": "none", "contains": "padding"},
        padding={"left": left, "top": 30, "right": right, "bottom": below},
        resolve={"scale": {"color": "independent", "shape": "independent"}},
        config=config,
    )


def still(chart: alt.LayerChart, animation: Animation, index: int = -1) -> alt.LayerChart:
    """The chart at one frame, needing no player."""
    values = {"scene": plain(animation.scene), "frame": animation.frame(index)}
    params = [alt.param(name=name, value=value).param for name, value in values.items()]
    fixed: alt.LayerChart = chart.properties(params=[*params, *list(cast(Any, chart.params))[2:]])
    return fixed
