"""Experiments: predict, watch, then learn the answer. And challenges, which can be handed in."""

import streamlit as st

from gdcore.errors import InputError
from gdlab.course.experiments import Experiment
from gdlab.course.files import Course, course
from gdlab.state.address import Reader, one_of
from gdlab.state.visit import visit
from gdlab.views import comparison, player, sidebar
from gdlab.views.binding import among, shown
from gdlab.views.challenge import show_challenge
from gdlab.views.shell import open_page
from gdlab.views.text import literal


def go(entry: int | str) -> None:
    """To an experiment's number, or a challenge's name."""
    visit().show({"experiment" if isinstance(entry, int) else "challenge": str(entry)})


def choose(known: Course, read: Reader) -> int | str:
    def label(entry: int | str) -> str:
        if isinstance(entry, str):
            return f"Challenge: {known.challenges[entry].title}"
        return f"{entry}. {known.experiments[entry].title}{' ✓' * (entry in done)}"

    entries: list[int | str] = [*known.experiments, *known.challenges]
    entry = read.get("experiment", lambda text: int(one_of(map(str, known.experiments))(text)), visit().experiment)
    entry = read.get("challenge", one_of(known.challenges), entry)
    visit().experiment = entry if entry in entries else 0
    sidebar.show_notes(read)
    done = [number for number in known.experiments if number in visit().answered]
    following = entries[entries.index(visit().experiment) + 1 :]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = f"Experiment ({len(done)} of {len(known.experiments)} done)"
        st.selectbox(
            title, format_func=label, width=270, **among(entries, shown(f"experiment {done}", visit().experiment, go))
        )
        st.button("Next", disabled=not following, on_click=go, args=following[:1])
    return visit().experiment


def forget(number: int) -> None:
    visit().answered.pop(number, None)


def show_answer(experiment: Experiment, number: int, prediction: str) -> None:
    right = experiment.right_answers()
    if prediction in right:
        st.success(f"**You predicted it.** {experiment.explain()}")
    else:
        st.info(f"**Not quite. The answer is “{' '.join(right)}”.** {experiment.explain()}")
    with st.container(horizontal=True):
        st.button("Try again", icon=":material/restart_alt:", on_click=forget, args=(number,))
        for title, linked in experiment.linked.items():
            if not linked.is_stretched and st.button(f"Open “{title}”", help="With all its charts and settings."):
                open_page(*linked.place)


def show_experiment(experiment: Experiment, number: int) -> None:
    predictions, answered = visit().predictions, visit().answered

    def reveal() -> None:
        if number in predictions:
            answered[number] = predictions.pop(number)

    made = predictions.get(number) or answered.get(number)
    if made not in experiment.choices:
        st.markdown(experiment.intro)
        choice = st.radio(f"**{experiment.question}**", list(experiment.choices), index=None)
        st.button("Run it", type="primary", disabled=not choice, on_click=predictions.update, args=({number: choice},))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{experiment.question}** You said “{made}”.", help=experiment.intro, width="content")
        if number in predictions:
            player.skip_button("Show the answer", reveal)
    with comparison.show_runs(experiment, reveal if number in predictions else None):
        if number not in predictions:
            show_answer(experiment, number, str(made))


def main() -> None:
    st.title("Experiments")
    intro = st.container(key="intro")
    try:
        known = course()
    except InputError as error:
        st.error(literal(str(error)))
        return
    read = Reader(st.query_params)
    if isinstance(entry := choose(known, read), str):
        intro.markdown("Homework: meet the goal, and hand in your link.")
        show_challenge(known.challenges[entry], read.address)
    else:
        intro.markdown("Say what you think will happen, then watch it. The challenges at the end are homework.")
        go(entry)
        show_experiment(known.experiments[entry], entry)


main()
