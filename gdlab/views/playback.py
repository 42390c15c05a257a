"""One run on the page: the player, the five linked charts and the step's arithmetic."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import streamlit as st

from gdcore.charts.animation import MAX_FRAMES, animate
from gdcore.charts.arithmetic import status_line, step_sums
from gdcore.charts.scene import MAX_HIGHLIGHTED, MAX_POINTS, Scene, data_url
from gdcore.models.catalogue import Model
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab import player
from gdlab.lessons import Lesson
from gdlab.server.budget import affordable, taking_turns
from gdlab.state.visit import visit

Spec = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Playback:
    """A run, ready to be played."""

    lesson: Lesson
    run: Fit
    packed: player.Packed
    sums: player.Packed
    exact_loss: bool
    note: str  # if it had to be cut short


def playback_of(lesson: Lesson, settings: FitSettings) -> Playback:
    @taking_turns()
    def compute() -> Playback:
        within_budget, note = affordable(settings, len(lesson.data))
        run = lesson.train(within_budget)
        animation = animate(run, lesson.landscape(settings), lesson.home_for(settings), lesson.test)
        sums = player.pack_sheet(*step_sums(run, animation.frames))
        return Playback(lesson, run, player.pack(animation), sums, animation.exact_loss, note)

    with slow_work("Descending", len(lesson.data) > 20_000):
        return visit().remember("playback", (lesson, settings), compute)


def slow_work(doing: str, is_slow: bool = True) -> Any:
    """A spinner that shows after half a second, in a place that is there either way."""
    place = st.empty()
    return place.spinner(f"{doing}…", show_time=True) if is_slow else nullcontext()


def show(played: Playback, photo_marks: Sequence[tuple[int, float]] = (), draggable: bool = True) -> None:
    """`photo_marks` are the numbers and green fractions of uploaded pictures."""
    run, lesson = played.run, played.lesson
    marks: Scene = {"marked_label": [n for n, _ in photo_marks], "marked_x": [green for _, green in photo_marks]}
    if lesson.pictures:
        marks |= {"pictures": list(map(data_url, lesson.pictures))}
        marks |= {"picture_x": run.data.x[:, 0].tolist(), "picture_y": run.data.y.tolist()}

    def start_at(point: list[float]) -> None:
        for name, value in zip(run.names, point, strict=False):
            visit().change(name, value)

    with st.container():
        if played.note:
            st.warning(played.note, icon=":material/timer:")
    player.player(
        played.packed, status_line(run, played.exact_loss, lesson.sum_name), marks, start_at if draggable else None
    )
    names = run.objective.model, run.data.x_name, run.data.y_name
    specs = _specs(
        *names,
        has_best=run.exact_params is not None,
        held_out=lesson.test is not None,
        standardised=run.objective.scaling is not None,
        draggable=draggable,
    )
    side_by_side(specs, "fit", "surface")
    st.caption(_reading_guide(run, lesson.hint))
    player.readout(played.sums)
    side_by_side(specs, "loss", "panel0", "panel1")

    notes = [
        "The slope charts show where the gradient comes from: it is the tilt of the line that touches this batch's "
        "loss (the *tangent*). The solid curve (the *profile*) is the lowest loss on all the data at each value."
    ]
    if len(run.data) > MAX_POINTS:
        notes.append(
            f"The fit chart draws {MAX_POINTS} of the {len(run.data):,} rows, and up to {MAX_HIGHLIGHTED} of each "
            "batch; descent uses every row."
        )
    if len(run.steps) > MAX_FRAMES:
        notes.append(f"After step {MAX_FRAMES // 2}, playback skips some steps.")
    st.caption(" ".join(notes))


def _reading_guide(run: Fit, hint: str) -> str:
    model, settings = run.objective.model, run.settings
    first, second = (f"**{name}** sets {role}" for name, role in model.parameters.items())
    text = f"Two numbers, the *parameters*, shape the curve: {first}, and {second}. "
    text += "Each spot on the surface is one curve; paler is less wrong. "
    text += f"{hint} " * bool(hint)
    if run.objective.scaling:
        text += "Descent works on standardised x, so its parameters differ from the result's, which are in x's units. "
    if (landing := len(run.epoch_loss) - settings.epochs) > 0:
        text += f"The automatic rate adds {landing} epoch(s) with all rows in one batch, to land exactly."
    return text


def side_by_side(specs: dict[str, Spec], *names: str, widths: Sequence[int] = ()) -> None:
    """Charts in columns, which stack on a phone."""
    for name, column in zip(names, st.columns(widths or len(names), gap="medium"), strict=True):
        with column:
            chart(specs, name)


def chart(specs: dict[str, Spec], name: str) -> None:
    st.container(key=f"chart-{name}").vega_lite_chart(spec=specs[name], width="stretch")


@lru_cache(maxsize=64)
def _specs(model: Model, x_name: str, y_name: str, **features: bool) -> dict[str, Spec]:
    """The charts hold no data, so each is built once and the browser never has to compile it again."""
    from gdcore.charts.lesson import lesson_charts  # Altair loads after the first words are on the screen

    return {
        name: chart.to_dict(validate=False) for name, chart in lesson_charts(model, x_name, y_name, **features).items()
    }
