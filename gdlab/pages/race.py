"""Race: up to six runs on one surface."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gdcore.analysis.cure import stable_rate
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.race import AXES, race_result, spent_to_arrive
from gdcore.analysis.wording import number
from gdcore.charts.colours import INK, RACERS
from gdcore.charts.lesson import parameter_titles
from gdcore.charts.race import LETTERS, animate_race, race_charts
from gdcore.charts.sheet import slot
from gdcore.descent import settings as limits
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.errors import InputError
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab import player
from gdlab.lessons import Lesson
from gdlab.server.budget import affordable
from gdlab.state.address import RACE_KEYS, Address, Reader, as_text, manual_rate, one_of, within
from gdlab.state.visit import visit
from gdlab.views import playback, sidebar
from gdlab.views.controls import bound, rate_options, shown

BUDGET_SHARE = 0.4  # of a single run's, for each racer
KEYS = dict(zip(LETTERS, RACE_KEYS, strict=True))


def racer_text(settings: FitSettings) -> str:
    return f"{settings.optimizer},{as_text(settings.rate)},{settings.batch_size}"


def read_racers(read: Reader, lesson: Lesson, shared: FitSettings) -> dict[str, FitSettings]:
    """The runs that the address holds, by letter; if it holds none, one for each optimizer."""

    def parse(text: str) -> FitSettings:
        if text.count(",") != 2:
            raise InputError("it must be an optimizer, a rate and a batch size, such as adam,0.1,10.")
        optimizer, rate, size = text.split(",")
        batch_size = min(len(lesson.data), within(limits.BATCH_SIZE)(size))
        return replace(
            shared, optimizer=one_of(OPTIMIZERS)(optimizer), rate=within(limits.RATE)(rate), batch_size=batch_size
        )

    usual = {letter: usual_racer(lesson, shared, letter) for letter in LETTERS}
    named = [letter for letter in LETTERS if KEYS[letter] in read.address] or LETTERS
    return {letter: read.get(KEYS[letter], parse, usual[letter]) for letter in named}


def usual_racer(lesson: Lesson, shared: FitSettings, letter: str) -> FitSettings:
    racer = replace(shared, optimizer=list(OPTIMIZERS)[LETTERS.index(letter) % len(OPTIMIZERS)])
    return replace(racer, rate=manual_rate(lesson, racer))


def race_address(read: Reader, lesson: Lesson, shared: FitSettings) -> Address:
    racers = {KEYS[letter]: racer_text(racer) for letter, racer in read_racers(read, lesson, shared).items()}
    return racers | {"axis": read.get("axis", one_of(AXES), "steps")}


def race(lesson: Lesson, racers: dict[str, FitSettings]) -> tuple[dict[str, Fit], str]:
    """All get the epochs that the most expensive can afford."""
    afforded = {letter: affordable(racer, len(lesson.data), BUDGET_SHARE) for letter, racer in racers.items()}
    limiting = min(afforded, key=lambda letter: afforded[letter][0].epochs)
    epochs, wanted = afforded[limiting][0].epochs, racers[limiting].epochs
    notes = [
        f"Run {letter} uses batches of {settings.batch_size:,}, as smaller ones would take too many steps."
        for letter, (settings, _) in afforded.items()
        if settings.batch_size != racers[letter].batch_size
    ]
    if epochs < wanted:
        notes.append(
            f"All runs were cut to {epochs:,} of {wanted:,} epochs, to keep the race fair: that is all the work that "
            f"run {limiting} may do here. Raise its batch size, or lower the epochs."
        )
    return {letter: lesson.train(replace(s, epochs=epochs)) for letter, (s, _) in afforded.items()}, " ".join(notes)


def chip(letter: str, text: str = "") -> str:
    style = f"background:{RACERS[LETTERS.index(letter)]};color:{INK};border-radius:1em;padding:1px 7px"
    return f"<span><b style='{style}'>{letter}</b> {text}</span>"


def show_card(letter: str, racer: FitSettings, run: Fit, axis: str, removable: bool) -> None:
    def control(field: str) -> Any:
        def change(new: Any) -> None:
            visit().change(KEYS[letter], racer_text(replace(racer, **{field: new})))

        return shown(f"{field}_{letter}", getattr(racer, field), change)

    outcome = f"{diagnose(run).sentence.split(':')[0]}; final loss {number(run.loss)}."
    if (spent := spent_to_arrive(run, axis)) is not None:
        outcome += f" First within 1% of the best after {spent:,.0f} {AXES[axis]}."
    with st.container(border=True, width=330, gap="xsmall"):
        st.html(chip(letter, outcome))
        optimizer, batch = st.columns(2, wrap=False)
        optimizer.selectbox(
            f"Optimizer {letter}",
            list(OPTIMIZERS),
            format_func=lambda name: OPTIMIZERS[name].title,
            **control("optimizer"),
        )
        batch.number_input(f"Batch size {letter}", 1, **control("batch_size"))
        options = rate_options(racer.rate or 1, stable_rate(run.objective))
        st.select_slider(f"Learning rate {letter}", options, format_func="{:.10g}".format, **control("rate"))
        st.caption(f"{racer.chosen_optimizer().title} {racer.chosen_optimizer().idea}.")
        without = {key: text for key, text in visit().address.items() if key != KEYS[letter]}
        st.button(f"Remove {letter}", disabled=not removable, on_click=visit().go_to, args=(without,))


@st.cache_resource(max_entries=16, show_spinner=False)
def specs(names: list[str], axis: str) -> dict[str, playback.Spec]:
    return {name: chart.to_dict(validate=False) for name, chart in race_charts(names, axis).items()}


def main() -> None:
    st.title("Race")
    st.markdown(
        "An *optimizer* is a rule for turning gradients into steps. Press **Play** to race up to six from the same "
        "start; runs with the same batch size get the same batches."
    )
    lesson = sidebar.choose_lesson()
    shared = sidebar.choose_settings(lesson, without=("rate", "batch", "optimizer"), extras=race_address)
    racers, axis = read_racers(Reader(visit().address), lesson, shared), visit().address["axis"]

    def compute() -> tuple[dict[str, Fit], str, player.Packed]:
        runs, note = race(lesson, racers)
        return runs, note, player.pack(animate_race(runs, lesson.landscape(shared), axis))

    with playback.slow_work("Racing", len(lesson.data) > 5000):
        runs, note, packed = visit().remember("playback", (lesson, tuple(racers.items()), axis), compute)
    with st.container():
        if note:
            st.warning(note, icon=":material/timer:")
    chips = "".join(chip(letter, racer.chosen_optimizer().title) for letter, racer in racers.items())
    player.player(packed, f"<p class='status'><span>{slot('taken', 0)} {AXES[axis]}</span>{chips}</p>")
    names = parameter_titles(lesson.objective(shared).model, shared.standardise)
    playback.side_by_side(specs(names, axis), "race_surface", "race_loss")
    st.radio(
        "Measure effort in",
        list(AXES),
        format_func=AXES.get,
        horizontal=True,
        help="Large batches need fewer steps, but each step reads more rows. The choice can change who wins.",
        **bound("axis", axis),
    )

    st.markdown(race_result(runs, axis))
    with st.container(horizontal=True):
        for letter, racer in racers.items():
            show_card(letter, racer, runs[letter], axis, removable=len(racers) > 1)
    if free := [letter for letter in LETTERS if letter not in racers]:
        new = racer_text(usual_racer(lesson, shared, free[0]))
        st.button("Add a run", icon=":material/add:", on_click=visit().change, args=(KEYS[free[0]], new))


main()
