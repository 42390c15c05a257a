"""One run on the page: the player, the linked charts and the step's arithmetic."""

import io
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import streamlit as st
from PIL import Image

from gdcore.charts.player import Packed
from gdcore.charts.scene import Scene, data_url
from gdcore.charts.show import Show
from gdcore.charts.shows import surface_show
from gdcore.run import Fit, Run
from gdlab.lessons import Lesson
from gdlab.state.address import PAGE_KEYS, Reader
from gdlab.state.visit import visit
from gdlab.subjects import Subject, read_settings, start_keys, within_budget, write_settings
from gdlab.views import controls, player
from gdlab.views.guide import caption, show_why
from gdlab.views.layout import charts_on_top, side_by_side, slow_work
from gdlab.views.live import Live, redraw_page


@dataclass(frozen=True, eq=False)
class Playback:
    """A run, ready to be played."""

    subject: Subject
    asked: Any  # the settings, before any limit
    run: Run
    show: Show
    note: str  # if it had to be cut short

    @property
    def caption(self) -> str:
        return caption(self.subject, self.run)


def playback_of(subject: Subject, settings: Any) -> Playback:
    def compute() -> Playback:
        afforded, note = within_budget(subject, settings)
        run, sum_name = subject.train(afforded), subject.sum_name if isinstance(subject, Lesson) else ""
        show = surface_show(run, subject.landscape(settings), subject.home_for(settings), sum_name, solid)
        return Playback(subject, settings, run, replace(show, marks=picture_marks(subject)), note)

    solid = controls.is_three_d()
    with slow_work("Descending") if subject.rows > 20_000 else nullcontext():
        return visit().remember("playback", (subject, settings, solid), compute, subject.is_built_in)


def after_a_change(before: Playback) -> Playback | None:
    """The run that the address now holds, if the parts of the page that are not live still suit it."""
    subject, read = before.subject, Reader(visit().address)
    settings = read_settings(read, subject)
    if read.notes or visit().has_notes:
        return None
    visit().publish(write_settings(subject, settings) | {k: text for k, text in read.address.items() if k in PAGE_KEYS})
    played = playback_of(subject, settings)
    has_same_words = (played.note, played.caption) == (before.note, before.caption)
    return played if has_same_words and played.show.specs == before.show.specs else None


def show_top(first: Playback, live: Live[Playback], photo_marks: Sequence[tuple[int, float]] = ()) -> None:
    """The player and the first charts. `photo_marks` are uploads' numbers and green fractions."""

    def controls(played: Playback) -> None:
        marked = replace(played.show, marks=played.show.marks | _upload_marks(photo_marks))
        player.player(marked, start_at(start_keys(played.subject, played.run)))

    with st.container():
        if first.note:
            st.warning(first.note, icon=":material/timer:")
    live.add(controls, key="player-place")
    side_by_side(first.show.specs, *list(first.show.specs)[: charts_on_top()], tall=True)


def show(
    first: Playback,
    live: Live[Playback],
    beside: Callable[[Playback], None],
    photo_marks: Sequence[tuple[int, float]] = (),
) -> None:
    """`beside` draws what belongs under the first charts."""

    def words(played: Playback) -> None:
        if visit().is_presenting:
            player.readout(cast(Packed, played.show.sums))
        with st.container():
            beside(played)
        if not visit().is_presenting:
            player.readout(cast(Packed, played.show.sums))

    show_top(first, live, photo_marks)
    live.add(words)
    if isinstance(lesson := first.subject, Lesson):
        with (why := st.expander("Why? Where this gradient comes from", key="why", on_change=redraw_page)):
            if why.open:
                live.add(lambda played: show_why(lesson, cast(Fit, played.run)))
    st.caption(first.caption)
    side_by_side(first.show.specs, *list(first.show.specs)[charts_on_top() :])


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
