"""Experiments: predict, watch, then learn the answer."""

import streamlit as st

from gdlab.experiments import Experiment, experiments
from gdlab.setups import Sample
from gdlab.state.address import Reader, one_of
from gdlab.state.network_address import write_network
from gdlab.state.visit import visit
from gdlab.subjects import write_settings
from gdlab.views import comparison, sidebar
from gdlab.views.controls import shown
from gdlab.views.shell import open_page


def go(number: int) -> None:
    st.query_params["experiment"] = str(number)


def choose(known: dict[int, Experiment]) -> int:
    def label(number: int) -> str:
        return f"{number}. {known[number].title}{' ✓' * (number in done)}"

    read, numbers = Reader(st.query_params), list(known)
    number = visit().experiment = int(read.get("experiment", one_of(map(str, numbers)), visit().experiment))
    sidebar.show_notes(read)
    done, following = [k for k in numbers if k in visit().answered], numbers[numbers.index(number) + 1 :]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = f"Experiment ({len(done)} of {len(known)} done)"
        st.selectbox(title, numbers, format_func=label, width=270, **shown(f"experiment {done}", number, go))
        st.button("Next", disabled=not following, on_click=go, args=following[:1])
    return number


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
        for title in experiment.runs:
            if st.button(f"Open “{title}”", help="With all its charts and settings."):
                source, settings = experiment.setup(title)
                if isinstance(source, Sample):
                    open_page("network", write_network(source, settings))
                open_page("front", write_settings(source, settings))
        comparison.offer_file(experiment)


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
            st.button("Show the answer", on_click=reveal)
    comparison.show_runs(experiment, reveal if number in predictions else None)
    if number not in predictions:
        show_answer(experiment, number, str(made))


st.title("Experiments")
st.container(key="intro").markdown(
    "Say what you think will happen, then watch it. Being wrong is a quick way to learn."
)
chosen = choose(experiments())
visit().show({"experiment": str(chosen)})
show_experiment(experiments()[chosen], chosen)
