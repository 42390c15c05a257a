"""Experiments: predict, then run."""

import streamlit as st

from gdcore.charts.network.frames import Picture
from gdcore.errors import Range
from gdlab.experiments import Experiment, experiments
from gdlab.setups import Sample
from gdlab.state.address import Reader, within, write_settings
from gdlab.state.network_address import write_network
from gdlab.state.visit import visit
from gdlab.views import playback, sidebar
from gdlab.views.controls import shown
from gdlab.views.network import playback as network
from gdlab.views.shell import open_page


def go(number: int) -> None:
    st.query_params["experiment"] = str(number)


def show_outcome(experiment: Experiment, prediction: str) -> None:
    right = experiment.right_answers()
    if prediction in right:
        st.success(f"**You predicted it.** {experiment.explain()}")
    else:
        st.info(f"**Not quite. The answer is “{' '.join(right)}”.** {experiment.explain()}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.radio("Watch", list(experiment.runs), len(experiment.runs) - 1, horizontal=True)
        source, settings = experiment.setup(title)
        if st.button("Open this run"):
            if isinstance(source, Sample):
                open_page("network", write_network(source, settings))
            open_page("front", write_settings(source, settings))
    if isinstance(source, Sample):
        made = network.trained(source, settings)
        picture = Picture.usual(made.run)
        network.show_player(made, network.drawn(made, picture))
        playback.side_by_side(network.specs_of(made.run, picture), "learned", "network", "losses")
    else:
        playback.show(playback.playback_of(source, settings), draggable=False)


def main() -> None:
    st.title("Experiments")
    st.markdown("Say what you think will happen, then run it. Being wrong is the quickest way to learn.")
    known, read = experiments(), Reader(st.query_params)
    number = read.get("experiment", within(Range("experiment", 1, len(known), whole=True)), visit().experiment)
    visit().experiment = number
    sidebar.show_notes(read)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Experiment",
            range(1, len(known) + 1),
            format_func=lambda n: f"{n}. {known[n - 1].title}",
            width=260,
            **shown("experiment", number, go),
        )
        st.button("Next", disabled=number == len(known), on_click=go, args=(number + 1,))

    experiment, predictions = known[number - 1], visit().predictions
    st.markdown(experiment.intro)
    if made := predictions.get(number):
        st.markdown(f"**{experiment.question}** You said “{made}”.")
        show_outcome(experiment, made)
        return
    prediction = st.radio(f"**{experiment.question}**", list(experiment.choices), index=None)
    st.button(
        "Run it", type="primary", disabled=not prediction, on_click=predictions.update, args=({number: prediction},)
    )


main()
