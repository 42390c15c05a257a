"""Race: up to six runs on one surface."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gdcore.analysis.cure import stable_rate
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.race import AXES, race_result, spent_to_arrive
from gdcore.analysis.wording import batch_sizes_in_use, counted, number, rounded
from gdcore.charts.colours import LETTERS
from gdcore.charts.show import Show
from gdcore.charts.shows import chip, race_show
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.settings import Settings
from gdcore.run import Run
from gdlab.lessons import Lesson
from gdlab.racing import race, race_address, race_keys, read_racers, usual_racer
from gdlab.state.address import RACE_KEYS, Reader
from gdlab.state.visit import visit
from gdlab.subjects import start_keys
from gdlab.views import controls, playback, player, sidebar
from gdlab.views.binding import among, bound, shown
from gdlab.views.controls import rate_options, rate_text
from gdlab.views.layout import side_by_side, slow_work


def use(racers: dict[str, Settings]) -> None:
    visit().go_to({key: text for key, text in visit().address.items() if key not in RACE_KEYS} | race_keys(racers))


def outcome(run: Run, axis: str) -> str:
    text = f"{diagnose(run).sentence.split(':')[0]}; final loss {number(run.loss)}."
    if (spent := spent_to_arrive(run, axis)) is not None:
        text += f" First at a bottom after {counted(spent, 'step' if axis == 'steps' else 'row')}."
    return text


def show_card(letter: str, racers: dict[str, Settings], run: Run, heading: str) -> None:
    racer, rows = racers[letter], run.objective.rows

    def control(field: str) -> Any:
        return shown(
            f"{field}_{letter}",
            getattr(racer, field),
            lambda new: use(racers | {letter: replace(racer, **{field: new})}),
        )

    with st.container(border=True, width=330, gap="xsmall"):
        st.html(chip(letter, heading))
        with st.container(horizontal=True, wrap=False):
            st.selectbox(
                f"Optimizer {letter}",
                format_func=lambda name: OPTIMIZERS[name].title,
                **among(OPTIMIZERS, control("optimizer")),
            )
            if rows > 1:
                st.number_input(f"Batch size {letter}", 1, **control("batch_size"))
        options = rate_options(
            racer.rate or 1, stable_rate(run.objective) if rows > 1 else rounded(racer.rate or 1, 1) * 10
        )
        st.select_slider(f"Learning rate {letter}", options, format_func=rate_text, **control("rate"))
        in_use = batch_sizes_in_use(rows, racer.batch_size)
        note = f" In use: batches of {in_use}." * (rows > 1 and in_use != f"{racer.batch_size:,}")
        st.caption(f"{racer.chosen_optimizer().title} {racer.chosen_optimizer().idea}.{note}")
        others = {other: one for other, one in racers.items() if other != letter}
        st.button(f"Remove {letter}", disabled=not others, on_click=use, args=(others,))


def main() -> None:
    st.title("Race")
    st.container(key="intro").markdown(
        "An *optimizer* is a rule for turning gradients into steps. Which will win? Press **Play** to race them."
    )
    lesson = sidebar.choose_lesson(usual="Line")
    shared = sidebar.choose_settings(lesson, without=("rate", "batch", "optimizer"), extras=race_address)
    racers, axis = read_racers(Reader(visit().address), lesson, shared), visit().address["axis"]

    solid = controls.is_three_d()

    def compute() -> tuple[dict[str, Run], str, Show]:
        runs, note = race(lesson, racers, axis)
        home = None if isinstance(lesson, Lesson) else lesson.home
        return runs, note, race_show(runs, lesson.landscape(shared), axis, home, solid)

    def reveal() -> None:
        visit().revealed_race = entrants

    entrants = lesson, tuple(racers.items())
    with slow_work("Racing", lesson.rows > 5000):
        runs, note, show = visit().remember("playback", (entrants, axis, solid), compute, lesson.is_built_in)
    with st.container():
        if note:
            st.warning(note, icon=":material/timer:")
    first, is_revealed = next(iter(runs.values())), visit().revealed_race == entrants
    player.player(show, playback.start_at(start_keys(lesson, first)), on_end=None if is_revealed else reveal)
    side_by_side(show.specs, *show.specs, tall=True)
    with st.container():
        if is_revealed:
            st.info(race_result(runs, axis), icon=":material/flag:")
        else:
            player.skip_button("Show the result", reveal)
    about = "Large batches need fewer steps, but each step reads more rows. The choice can change who wins."
    with st.container():
        if lesson.rows > 1:
            st.radio(
                "Measure effort in",
                format_func=AXES.get,
                horizontal=True,
                help=about,
                **among(AXES, bound("axis", axis)),
            )

    with st.container(horizontal=True):
        for letter, run in runs.items():
            show_card(letter, racers, run, outcome(run, axis) if is_revealed else "")
    if free := [letter for letter in LETTERS if letter not in racers]:
        more = racers | {free[0]: usual_racer(lesson, shared, free[0])}
        st.button("Add a run", icon=":material/add:", on_click=use, args=(more,))
    player.offer_file_alone(lambda: show)


main()
