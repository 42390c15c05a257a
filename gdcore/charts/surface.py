"""The loss surface with its ball, or for one parameter the loss's curve."""

from typing import Any

import altair as alt

from gdcore.charts.colours import BALL, BATCH, BEST, INK, MODEL, MUTED, SURFACE
from gdcore.charts.look import Look
from gdcore.charts.marks import STEPPING, TALL, Axes, Key, axes, ball, figure, legend, moment, number_label, rows

SCALE_ROOM = 60  # for the colour scale
ARROW = "M-.04,-.22V-.7H-.16L0,-1L.16,-.7H.04V-.22Z"  # points up, from just outside the ball
Expr = alt.ExprRef

# The first parameter's units in a pixel. The second's are the same, divided by the stretch.
UNIT = "max(span(fixed.domain0) / width, span(fixed.domain1) * (fixed.stretch || 1) / height) || 1"
USUAL_SLOPE = "(span(fixed.surface_domain) / (unit * height))"  # on ground that is much more level, the arrow shrinks
LENS_SIDE = "(min(0.44 * width, 0.55 * height))"
LENS_ZOOM = f"({LENS_SIDE} * unit / (span(fixed.lens0) || 1))"
IN_LENS = "(fixed.lens && now.dragging != 'surface' ? 1 : 0)"


def _middle(name: str) -> str:
    return f"lerp(fixed.{name} || [1, 2], 0.5)"


def ground(look: Look) -> Axes:
    """Encodings for places on the surface."""
    if len(look.names) == 1:
        return axes(look.titles[0], "fixed.domain0", "loss", "fixed.domain1")
    halves = "unit * width / 2", "unit * height / 2 / (fixed.stretch || 1)"
    across, up = (
        f"[{_middle(f'domain{k}')} - {half}, {_middle(f'domain{k}')} + {half}]" for k, half in enumerate(halves)
    )
    return axes(look.titles[0], across, look.titles[1], up)


def on_surface(look: Look, description: str, key: Key, *layers: alt.Chart, below: int = 66) -> alt.LayerChart:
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
        *_on_any_ground(note, x=5, y=Expr("height - 9")),
        *([legend(key + [("lowest", BEST, "cross")] * look.has_best)] if key else []),
        right=14 if is_curve else SCALE_ROOM,
        below=below,
        unit=UNIT,
        lens_opacity=IN_LENS,
    )


def surface_chart(look: Look) -> alt.LayerChart:
    on, is_curve = ground(look), len(look.names) == 1
    key: Key = [("ball", BALL, "dot"), ("path", BALL, "line")]
    if is_curve:
        reach = "70 / hypot(width / span(fixed.domain0), now.gradient0 * height / span(fixed.domain1))"
        layers = [tangent(0, reach).mark_rule(color=BATCH, strokeWidth=3, clip=True).encode(x2="x2:Q", y2="y2:Q", **on)]
        layers += _journey(look, on, "datum.p0", "datum.p1", "true")
        key.append(("tangent", BATCH, "line"))
    else:
        layers = [*_journey(look, on, "datum.p0", "datum.p1", "!fixed.lens"), *_lens(look, on)]
        key.append(("downhill", BATCH, "arrow"))
    about = "The loss for every value of the parameters, with the path of descent, the ball and the way downhill."
    return on_surface(look, about, key, *layers)


def tangent(axis: int, reach: str) -> alt.Chart:
    """The line that touches this batch's loss. `reach` is half its width."""
    at, slope = f"now.p{axis}", f"now.gradient{axis}"
    return (
        moment(STEPPING, reach=reach)
        .transform_calculate(x=f"{at} - datum.reach", y=f"now.batch_loss - {slope} * datum.reach")
        .transform_calculate(x2=f"{at} + datum.reach", y2=f"now.batch_loss + {slope} * datum.reach")
    )


def _journey(look: Look, on: dict[str, Any], x: str, y: str, has_arrow: str, opacity: Any = 1) -> list[alt.Chart]:
    """The arrow, the path and the ball. `x` and `y` say where a point (p0, p1) is drawn."""
    when = "true" if opacity == 1 else "fixed.lens"
    path = rows(p0=f"{when} && fixed.path0", p1=f"{when} && fixed.path1", step=f"{when} && fixed.path_step")
    path = path.transform_calculate(x=x, y=y)
    travelled = path.transform_filter("datum.step <= now.taken")
    here = moment(f"{when} && fixed.domain0 && isValid(now.p0)", p0="now.p0", p1="now.p1").transform_calculate(x=x, y=y)
    arrow = (
        here.transform_filter(f"{has_arrow} && (now.gradient0 || now.gradient1)")
        .transform_calculate(angle="atan2(-now.gradient0, -now.gradient1 * fixed.stretch) * 180 / PI")
        .transform_calculate(
            size=f"6500 * min(1, 4 * hypot(now.gradient0, now.gradient1 / fixed.stretch) / {USUAL_SLOPE})"
        )
        .mark_point(shape=ARROW, filled=True, color=BATCH, stroke=INK, strokeWidth=0.7, opacity=opacity, clip=True)
        .encode(angle=alt.Angle("angle:Q", scale=None), size=alt.Size("size:Q", scale=None), **on)
    )
    line: dict[str, Any] = dict(color=BALL, opacity=opacity, clip=True, strokeJoin="round")
    return [
        *[arrow] * (len(look.names) > 1),
        *[path.mark_line(strokeWidth=1.5, strokeDash=[3, 2], **line).encode(order="step:Q", **on)]
        * (not look.as_it_happens),
        travelled.mark_line(strokeWidth=2.5, **line).encode(order="step:Q", **on),
        ball(here, size=240, opacity=opacity, clip=not look.model).encode(**on),
    ]


def _lens(look: Look, on: dict[str, Any]) -> list[alt.Chart]:
    """A short path again, enlarged, in the corner furthest from it."""
    centres = [
        f"({_middle(f'domain{k}')} + (fixed.lens_corner || [0, 0])[{k}] * ({size} - {LENS_SIDE} - 8) / 2 * unit)"
        for k, size in enumerate(("width", "height"))
    ]
    ends = [f"[{centre} - {LENS_SIDE} / 2 * unit, {centre} + {LENS_SIDE} / 2 * unit]" for centre in centres]
    x, y = (f"{centres[k]} + (datum.p{k} - {_middle(f'lens{k}')}) * {LENS_ZOOM}" for k in (0, 1))
    shown = Expr("lens_opacity")
    frame: dict[str, Any] = dict(fillOpacity=0, stroke=INK, strokeWidth=1.2, opacity=shown)
    corner = "(fixed.lens_corner || [0, 0])[1]"  # the label stands beside the edge that faces the middle
    label = _box("lens", *ends).transform_calculate(
        y=f"({corner} > 0 ? datum.y : datum.y2) - {corner} * 9 * unit",
        text=f"'close-up ×' + format({LENS_ZOOM}, '.0f')",
    )
    return [
        _box("lens", "fixed.lens0", "fixed.lens1").mark_rect(**frame).encode(x2="x2:Q", y2="y2:Q", **on),
        _picture("lens", ends[0], ends[1], on, opacity=shown),
        _box("lens", *ends).mark_rect(**frame).encode(x2="x2:Q", y2="y2:Q", **on),
        *_on_any_ground(label.encode(text="text:N", **on), opacity=shown),
        *_journey(look, on, x, y, "true", shown),
    ]


def _box(picture: str, across: str, up: str) -> alt.Chart:
    corners = {"x": f"({across})[0]", "x2": f"({across})[1]", "y": f"({up})[0]", "y2": f"({up})[1]"}
    return rows(url=f"fixed.{picture}").transform_calculate(**corners)


def _picture(name: str, across: str, up: str, on: dict[str, Any], opacity: Any = 1) -> alt.Chart:
    image = _box(name, across, up).mark_image(aspect=False, clip=True, opacity=opacity)
    return image.encode(url="url:N", x2="x2:Q", y2="y2:Q", **on)  # type: ignore[no-any-return]


def _on_any_ground(text: alt.Chart, **place: Any) -> list[alt.Chart]:
    """Dark letters with a white edge."""
    place |= dict(align="left", fontSize=12, fontWeight="bold")
    return [
        text.mark_text(stroke="white", strokeWidth=3.5, strokeJoin="round", **place),
        text.mark_text(color=INK, **place),
    ]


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
