"""Race: up to six runs on one surface."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gdcore.analysis.cure import stable_rate
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.race import AXES, race_result, spent_to_arrive
from gdcore.analysis.wording import batch_sizes_in_use, counted, number
from gdcore.charts.arithmetic import status
from gdcore.charts.colours import INK, RACERS
from gdcore.charts.look import Look
from gdcore.charts.race import LETTERS, animate_race, race_charts
from gdcore.charts.sheet import slot
from gdcore.charts.specs import Spec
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
from gdlab.views.controls import bound, rate_options, rate_text, shown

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


def race_keys(racers: dict[str, FitSettings]) -> Address:
    return {KEYS[letter]: racer_text(racer) for letter, racer in racers.items()}


def race_address(read: Reader, lesson: Lesson, shared: FitSettings, own: Address) -> Address:
    """The usual six are left out, so that their rates can follow the landscape."""
    racers = race_keys(read_racers(read, lesson, shared)) if own.keys() & RACE_KEYS else {}
    others = {key: text for key, text in own.items() if key not in RACE_KEYS}
    return others | racers | {"axis": read.get("axis", one_of(AXES), "steps")}


def use(racers: dict[str, FitSettings]) -> None:
    visit().go_to({key: text for key, text in visit().address.items() if key not in RACE_KEYS} | race_keys(racers))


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
    return f"<b style='{style}'>{letter}</b> {text}"


def legend(runs: dict[str, Fit]) -> list[str]:
    """Each run's optimizer and, if another has it too, its rate and batch size."""
    optimizers, chips = [run.settings.optimizer for run in runs.values()], []
    for letter, run in runs.items():
        settings, text = run.settings, run.epoch_optimizer[0].title
        if optimizers.count(settings.optimizer) > 1:
            text += f", rate {number(settings.rate or 0)}"
            text += f", batch {batch_sizes_in_use(run.objective.rows, settings.batch_size)}" * (run.objective.rows > 1)
        chips.append(chip(letter, text))
    return chips


def outcome(run: Fit, axis: str) -> str:
    text = f"{diagnose(run).sentence.split(':')[0]}; final loss {number(run.loss)}."
    if (spent := spent_to_arrive(run, axis)) is not None:
        text += f" First at the bottom after {counted(spent, 'step' if axis == 'steps' else 'row')}."
    return text


def show_card(letter: str, racers: dict[str, FitSettings], run: Fit, heading: str) -> None:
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
                list(OPTIMIZERS),
                format_func=lambda name: OPTIMIZERS[name].title,
                **control("optimizer"),
            )
            if rows > 1:
                st.number_input(f"Batch size {letter}", 1, **control("batch_size"))
        options = rate_options(racer.rate or 1, stable_rate(run.objective))
        st.select_slider(f"Learning rate {letter}", options, format_func=rate_text, **control("rate"))
        in_use = batch_sizes_in_use(rows, racer.batch_size)
        note = f" In use: batches of {in_use}." * (in_use != f"{racer.batch_size:,}")
        st.caption(f"{racer.chosen_optimizer().title} {racer.chosen_optimizer().idea}.{note}")
        others = {other: one for other, one in racers.items() if other != letter}
        st.button(f"Remove {letter}", disabled=not others, on_click=use, args=(others,))


@st.cache_resource(max_entries=32, show_spinner=False, hash_funcs={Look: hash})
def specs(look: Look, axis: str) -> dict[str, Spec]:
    return {name: chart.to_dict(validate=False) for name, chart in race_charts(look, axis).items()}


def main() -> None:
    st.title("Race")
    st.container(key="intro").markdown(
        "An *optimizer* is a rule for turning gradients into steps. Which will win? Press **Play** to race them."
    )
    lesson = sidebar.choose_lesson(usual="Line")
    shared = sidebar.choose_settings(lesson, without=("rate", "batch", "optimizer"), extras=race_address)
    racers, axis = read_racers(Reader(visit().address), lesson, shared), visit().address["axis"]

    def compute() -> tuple[dict[str, Fit], str, player.Packed]:
        runs, note = race(lesson, racers)
        return runs, note, player.pack(animate_race(runs, lesson.landscape(shared), axis))

    def reveal() -> None:
        visit().revealed_race = entrants

    entrants = lesson, tuple(racers.items())
    with playback.slow_work("Racing", len(lesson.data) > 5000):
        runs, note, packed = visit().remember("playback", (entrants, axis), compute)
    with st.container():
        if note:
            st.warning(note, icon=":material/timer:")
    first, is_revealed = next(iter(runs.values())), visit().revealed_race == entrants
    line = status([f"{AXES[axis].capitalize()}: {slot('taken', 0)}", *legend(runs)])
    player.player(packed, line, on_drag=playback.start_at(first.names), on_end=None if is_revealed else reveal)
    look = replace(Look.of(first), is_signed=any(run.losses.min() < 0 for run in runs.values()))
    playback.side_by_side(specs(look, axis), "race_surface", "race_loss", tall=True)
    with st.container():
        if is_revealed:
            st.info(race_result(runs, axis), icon=":material/flag:")
        else:
            st.button("Show the result", on_click=reveal)
    about = "Large batches need fewer steps, but each step reads more rows. The choice can change who wins."
    st.radio("Measure effort in", list(AXES), format_func=AXES.get, horizontal=True, help=about, **bound("axis", axis))

    with st.container(horizontal=True):
        for letter, run in runs.items():
            show_card(letter, racers, run, outcome(run, axis) if is_revealed else "")
    if free := [letter for letter in LETTERS if letter not in racers]:
        more = racers | {free[0]: usual_racer(lesson, shared, free[0])}
        st.button("Add a run", icon=":material/add:", on_click=use, args=(more,))


main()
