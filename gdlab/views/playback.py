"""One run on the page: the player, the linked charts and the step's arithmetic."""

import io
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import streamlit as st
from PIL import Image

from gdcore.analysis.wording import counted
from gdcore.charts.animation import MAX_FRAMES, animate
from gdcore.charts.player import Packed, pack_sheet
from gdcore.charts.scene import MAX_HIGHLIGHTED, MAX_POINTS, Scene, data_url
from gdcore.charts.show import Show
from gdcore.charts.shows import surface_show
from gdcore.charts.specs import Spec, in_large_type
from gdcore.charts.why import why_sheet
from gdcore.run import Fit, Run
from gdlab.lessons import Lesson
from gdlab.server.budget import taking_turns
from gdlab.state.address import PAGE_KEYS, Reader
from gdlab.state.visit import visit
from gdlab.subjects import OFTEN_CHANGED, Subject, read_settings, start_keys, within_budget, write_settings
from gdlab.views import controls, player, terrain
from gdlab.views.live import Live


@dataclass(frozen=True, eq=False)
class Playback:
    """A run, ready to be played."""

    subject: Subject
    asked: Any  # the settings, before any limit
    run: Run
    show: Show
    note: str  # if it had to be cut short


def playback_of(subject: Subject, settings: Any) -> Playback:
    @taking_turns()
    def compute() -> Playback:
        afforded, note = within_budget(subject, settings)
        run, sum_name = subject.train(afforded), subject.sum_name if isinstance(subject, Lesson) else ""
        show = surface_show(
            run, subject.landscape(settings), subject.home_for(settings), sum_name, solid, draggable=True
        )
        return Playback(subject, settings, run, replace(show, marks=picture_marks(subject)), note)

    solid = controls.is_three_d()
    with slow_work("Descending") if subject.rows > 20_000 else nullcontext():
        return visit().remember("playback", (subject, settings, solid), compute, subject.is_built_in)


def after_a_change(before: Playback) -> Playback | None:
    """The run that the address now holds, if the parts of the page that are not live still suit it."""
    subject, read = before.subject, Reader(visit().address)
    settings = read_settings(read, subject)
    as_before = replace(settings, **{name: getattr(before.asked, name) for name in OFTEN_CHANGED})
    if read.notes or visit().has_notes or as_before != before.asked or bool(settings.rate) != bool(before.asked.rate):
        return None
    visit().publish(write_settings(subject, settings) | {k: text for k, text in read.address.items() if k in PAGE_KEYS})
    played = playback_of(subject, settings)
    return played if played.show.specs is before.show.specs else None


def slow_work(doing: str, is_slow: bool = True) -> Any:
    """A spinner that shows after half a second, in a place that is there either way."""
    place = st.empty()
    return place.spinner(f"{doing}…", show_time=True) if is_slow else nullcontext()


def show(
    first: Playback,
    live: Live[Playback],
    beside: Callable[[Playback], None],
    photo_marks: Sequence[tuple[int, float]] = (),
) -> None:
    """`beside` draws what belongs under the first charts. `photo_marks` are uploads' numbers and green fractions."""

    def note(played: Playback) -> None:
        if played.note:
            st.warning(played.note, icon=":material/timer:")
        else:
            st.empty()

    def controls(played: Playback) -> None:
        marked = replace(played.show, marks=played.show.marks | _upload_marks(photo_marks))
        player.player(marked, start_at(start_keys(played.subject, played.run)))

    def words(played: Playback) -> None:
        places = st.container(), st.container()
        trouble, sums = reversed(places) if visit().is_presenting else places
        with trouble:
            beside(played)
        with sums:
            player.readout(cast(Packed, played.show.sums))
        _explain(played)

    specs, count = first.show.specs, 3 if visit().is_presenting else 2
    live.add(note, key="note-place")
    live.add(controls, key="player-place")
    side_by_side(specs, *list(specs)[:count], tall=True)
    live.add(words)
    side_by_side(specs, *list(specs)[count:])


def _explain(played: Playback) -> None:
    run, subject = played.run, played.subject
    if not (isinstance(run, Fit) and isinstance(subject, Lesson)):
        st.caption(terrain.reading_guide(run))
        return
    why = st.expander("Why? Where this gradient comes from", key="why", on_change="rerun")
    if why.open:
        with why:
            player.readout(visit().remember("why", played, lambda: _why(subject, run)), key="why-sheet")
    st.caption(f"{_reading_guide(run, subject.hint)} {_footnotes(run)}")


def start_at(names: Sequence[str]) -> Callable[[list[float]], None]:
    """For a ball that has been dragged."""

    def drop(point: list[float]) -> None:
        for name, value in zip(names, point, strict=False):
            visit().change(name, value)

    return drop


def picture_marks(subject: Subject) -> Scene:
    if not (isinstance(subject, Lesson) and subject.pictures):
        return {}
    places = {"picture_x": subject.data.x[:, 0].tolist(), "picture_y": subject.data.y.tolist()}
    return {"pictures": list(map(_small, subject.pictures)), **places}


@cache
def _small(picture: bytes) -> str:
    """It travels with every run."""
    Image.open(io.BytesIO(picture)).convert("RGB").resize((96, 96)).save(file := io.BytesIO(), "JPEG", quality=85)
    return data_url(file.getvalue())


def _upload_marks(photo_marks: Sequence[tuple[int, float]]) -> Scene:
    greens, levels = [green for _, green in photo_marks], list[int]()
    for green in greens:  # the lowest level at which it covers no other
        taken = [level for other, level in zip(greens, levels, strict=False) if abs(other - green) < 0.07]
        levels.append(min(set(range(len(greens))) - set(taken)))
    return {"marked_label": [number for number, _ in photo_marks], "marked_x": greens, "marked_level": levels}


def _why(lesson: Lesson, run: Fit) -> Packed:
    return pack_sheet(*why_sheet(run, animate(run, lesson.landscape(run.settings)).frames))


def _reading_guide(run: Fit, hint: str) -> str:
    roles = ", and ".join(f"**{name}** sets {role}" for name, role in run.objective.model.parameters.items())
    text = f"*Parameters* shape the curve: {roles}. "
    text += "Each spot on the surface is one curve; paler is less wrong. " * (len(run.names) == 2)
    text += f"A step looks at one *batch* of {run.data.row_name}s, and an *epoch* is one pass through them all. {hint} "
    if run.objective.scaling:
        text += "Descent works on standardised x, so its parameters differ from the result's, which are in x's units. "
    if (landing := len(run.epoch_loss) - run.settings.epochs) > 0:
        text += f"The automatic rate adds {counted(landing, 'epoch')} with all rows in one batch, to land exactly."
    return text


def _footnotes(run: Fit) -> str:
    text = "In the charts, the gradient is the tilt of the *tangent*, the line that touches this batch's loss. "
    if len(run.names) == 2:
        text += "The *profile* is the lowest loss on all the data at each value of one parameter. "
    if len(run.data) > MAX_POINTS:
        text += f"The fit chart draws {MAX_POINTS} of the {len(run.data):,} rows, and up to {MAX_HIGHLIGHTED} of each "
        text += "batch; descent uses every row. "
    if len(run.steps) > MAX_FRAMES:
        text += f"After step {MAX_FRAMES // 2}, playback skips some steps."
    return text


def side_by_side(specs: dict[str, Spec], *names: str, tall: bool = False) -> None:
    """Charts in a row, which wraps where they would be too narrow. The styles give them their height."""
    if not names:
        return
    with st.container(horizontal=True, key=f"charts-{'tall-' * tall}{names[0]}"):
        for name in names:
            spec = in_large_type(specs[name]) if visit().is_presenting else specs[name]
            st.container(key=f"chart-{name}").vega_lite_chart(spec=spec, width="stretch", height="stretch")
