"""The loss surface with its ball, or for one parameter the loss's curve."""

from typing import Any

import altair as alt

from gdcore.charts.colours import BALL, BATCH, BEST, INK, MODEL, MUTED, SURFACE
from gdcore.charts.look import Look
from gdcore.charts.marks import STEPPING, TALL, Axes, Key, axes, ball, figure, legend, moment, number_label, rows

SCALE_ROOM = 60  # for the colour scale
ARROW = "M-.04,-.22V-.7H-.16L0,-1L.16,-.7H.04V-.22Z"  # points up, from just outside the ball
CORNER: dict[str, Any] = {"x2": "x2:Q", "y2": "y2:Q"}  # the far one of a box
Expr = alt.ExprRef

# The first parameter's units in a pixel. The second's are the same, divided by the stretch.
UNIT = "max(span(fixed.domain0) / width, span(fixed.domain1) * (fixed.stretch || 1) / height) || 1"
USUAL_SLOPE = "(span(fixed.surface_domain) / (unit * height))"  # on ground that is much more level, the arrow shrinks


def _middle(name: str) -> str:
    return f"lerp(fixed.{name} || [1, 2], 0.5)"


def _lens_signals() -> dict[str, Any]:
    """Worked out once for the chart, and not again for each point. The lens is a square in one of the corners."""
    signals = {
        "shows_lens": "fixed.lens && now.dragging != 'surface' ? 1 : 0",  # also its opacity
        "lens_corner": "fixed.lens_corner || [0, 0]",
        "lens_half": "min(0.22 * width, 0.275 * height) * unit",
        "lens_zoom": "2 * lens_half / (span(fixed.lens0) || 1)",
    }
    for k, size in enumerate(("width", "height")):
        signals[f"lens_on{k}"] = _middle(f"lens{k}")
        signals[f"lens_at{k}"] = f"{_middle(f'domain{k}')} + lens_corner[{k}] * (({size} / 2 - 4) * unit - lens_half)"
    return signals


def ground(look: Look) -> Axes:
    """Encodings for places on the surface."""
    if len(look.names) == 1:
        return axes(look.titles[0], "fixed.domain0", "loss", "fixed.domain1")
    halves = "unit * width / 2", "unit * height / 2 / (fixed.stretch || 1)"
    across, up = (
        f"[{_middle(f'domain{k}')} - {half}, {_middle(f'domain{k}')} + {half}]" for k, half in enumerate(halves)
    )
    return axes(look.titles[0], across, look.titles[1], up)


def on_surface(
    look: Look, description: str, key: Key, *layers: alt.Chart, below: int = 66, **signals: Any
) -> alt.LayerChart:
    """Layers over the surface, with its colour scale and its lowest point."""
    on, is_curve = ground(look), len(look.names) == 1
    under = [_picture("surface", "fixed.cover0", "fixed.cover1", on)]
    if is_curve:
        under += [
            rows(x="fixed.undefined").mark_rule(color=MUTED, opacity=0.4).encode(x=on["x"]),
            rows(x="fixed.ground0", y="fixed.ground1").mark_line(color=MODEL, strokeWidth=3, clip=True).encode(**on),
        ]
    else:
        under.append(_colour_scale())
    key = key + [("lowest", BEST, "cross")] * look.has_best
    best = rows(x="fixed.best0", y="fixed.best1")
    note = rows(text="(fixed.note || [])[0] && fixed.note").encode(text="text:N")
    return figure(
        f"The loss for each {look.names[0]}" if is_curve else "The loss surface",
        description,
        TALL,
        on.layer,
        *under,
        _cross(best).encode(**on),
        *layers,
        _on_any_ground(note, x=5, y=Expr("height - 9")),
        *([legend(key, top=below - 22)] if key else []),
        right=14 if is_curve else SCALE_ROOM,
        below=below,
        unit=UNIT,
        **signals,
    )


def surface_chart(look: Look) -> alt.LayerChart:
    on, is_curve = ground(look), len(look.names) == 1
    key: Key = [("ball", BALL, "dot"), ("path", BALL, "line")]
    if is_curve:
        reach = "70 / hypot(width / span(fixed.domain0), now.gradient0 * height / span(fixed.domain1))"
        layers = [tangent(0, reach).mark_rule(color=BATCH, strokeWidth=3, clip=True).encode(x2="x2:Q", y2="y2:Q", **on)]
        layers += _journey(look, on)
        key.append(("tangent", BATCH, "line"))
    else:
        layers = [*_lens(on), *_journey(look, on)]
        key.append(("downhill", BATCH, "arrow"))
    about = "The loss for every value of the parameters, with the path of descent, the ball and the way downhill."
    return on_surface(look, about, key, *layers, **_lens_signals())


def tangent(axis: int, reach: str) -> alt.Chart:
    """The line that touches this batch's loss. `reach` is half its width."""
    at, slope = f"now.p{axis}", f"now.gradient{axis}"
    return (
        moment(STEPPING, reach=reach)
        .transform_calculate(x=f"{at} - datum.reach", y=f"now.batch_loss - {slope} * datum.reach")
        .transform_calculate(x2=f"{at} + datum.reach", y2=f"now.batch_loss + {slope} * datum.reach")
    )


def _journey(look: Look, on: Axes) -> list[alt.Chart]:
    """The arrow, the path and the ball."""
    path = _in_both_places(rows(p0="fixed.path0", p1="fixed.path1", step="fixed.path_step"))
    travelled = path.transform_filter("datum.step <= now.taken")
    here = _in_both_places(moment("fixed.domain0 && isValid(now.p0)", p0="now.p0", p1="now.p1"))
    arrow = (
        here.transform_filter("datum.in_lens == shows_lens && (now.gradient0 || now.gradient1)")
        .transform_calculate(angle="atan2(-now.gradient0, -now.gradient1 * fixed.stretch) * 180 / PI")
        .transform_calculate(
            size=f"6500 * min(1, 4 * hypot(now.gradient0, now.gradient1 / fixed.stretch) / {USUAL_SLOPE})"
        )
        .mark_point(shape=ARROW, filled=True, color=BATCH, stroke=INK, strokeWidth=0.7, opacity=1, clip=True)
        .encode(angle=alt.Angle("angle:Q", scale=None), size=alt.Size("size:Q", scale=None), key="in_lens:N", **on)
    )
    line: dict[str, Any] = dict(color=BALL, clip=True, strokeJoin="round")
    joined: dict[str, Any] = dict(order="step:Q", detail="in_lens:N", **on)
    return [
        *[arrow] * (len(look.names) > 1),
        *[path.mark_line(strokeWidth=1.5, strokeDash=[3, 2], **line).encode(**joined)] * (not look.as_it_happens),
        travelled.mark_line(strokeWidth=2.5, **line).encode(**joined),
        ball(here, size=240, clip=not look.model).encode(key="in_lens:N", **on),
    ]


def _in_both_places(points: alt.Chart) -> alt.Chart:
    """Each point (p0, p1) on the surface, and again in the lens if that shows. More layers would be slower to build."""
    x, y = (f"datum.in_lens ? lens_at{k} + (datum.p{k} - lens_on{k}) * lens_zoom : datum.p{k}" for k in (0, 1))
    twice = points.transform_calculate(in_lens="shows_lens ? [0, 1] : [0]").transform_flatten(["in_lens"])
    return twice.transform_calculate(x=x, y=y)


def _lens(on: Axes) -> list[alt.Chart]:
    """The ground under a short path again, enlarged, in the corner furthest from it."""
    across, up = (f"[lens_at{k} - lens_half, lens_at{k} + lens_half]" for k in (0, 1))
    frames = rows(across=f"fixed.lens && [fixed.lens0, {across}]", up=f"fixed.lens && [fixed.lens1, {up}]")
    label = rows(text="fixed.lens && ['close-up ×' + format(lens_zoom, '.0f')]").transform_calculate(
        x="lens_at0 - lens_half",
        y="lens_at1 - lens_corner[1] * (lens_half + 9 * unit)",  # beside the edge that faces the middle
    )
    shown = Expr("shows_lens")
    return [
        _picture("lens", across, up, on, opacity=shown),
        _boxes(frames).mark_rect(fillOpacity=0, stroke=INK, strokeWidth=1.2, opacity=shown).encode(**CORNER, **on),
        _on_any_ground(label.encode(text="text:N", **on), opacity=shown),
    ]


def _boxes(table: alt.Chart) -> alt.Chart:
    return table.transform_calculate(x="datum.across[0]", x2="datum.across[1]", y="datum.up[0]", y2="datum.up[1]")


def _picture(name: str, across: str, up: str, on: Axes, opacity: Any = 1) -> alt.Chart:
    table = _boxes(rows(url=f"fixed.{name}").transform_calculate(across=across, up=up))
    return table.mark_image(aspect=False, clip=True, opacity=opacity).encode(url="url:N", **CORNER, **on)  # type: ignore[no-any-return]


def _on_any_ground(text: alt.Chart, **place: Any) -> alt.Chart:
    """Dark letters, over the same with a white edge."""
    twice = text.transform_calculate(edge="[3.5, 0]").transform_flatten(["edge"])
    letters = twice.mark_text(
        color=INK, stroke="white", strokeJoin="round", align="left", fontSize=12, fontWeight="bold", **place
    )
    return letters.encode(strokeWidth=alt.StrokeWidth("edge:Q", scale=None))  # type: ignore[no-any-return]


def _cross(table: alt.Chart) -> alt.Chart:
    return table.mark_point(shape="cross", filled=True, color=BEST, stroke="white", strokeWidth=1, size=220, opacity=1)  # type: ignore[no-any-return]


def _colour_scale() -> alt.Chart:
    scale = alt.Scale(type="log", domain=Expr("fixed.surface_domain || [1, 2]"), range=list(SURFACE), nice=False)
    guide = alt.Legend(
        title="loss",
        labelExpr=number_label("(datum.value + (fixed.surface_shift || 0))", digits=2),
        values=Expr("fixed.surface_ticks || []"),
        gradientLength=Expr("clamp(height - 30, 40, 200)"),
        gradientOpacity=1,
        gradientThickness=8,
        labelOffset=2,
        offset=6,
    )
    return rows(loss="[]").mark_point().encode(color=alt.Color("loss:Q", scale=scale, legend=guide))  # type: ignore[no-any-return]
