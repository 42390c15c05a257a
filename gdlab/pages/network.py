"""Network: from one neuron to hidden layers."""

from dataclasses import replace

import streamlit as st

from gdcore.charts.shows import network_specs
from gdcore.errors import InputError
from gdlab.patterns import PATTERNS
from gdlab.samples import MAX_ROWS, Sample
from gdlab.state.address import Reader
from gdlab.state.visit import visit
from gdlab.views import player
from gdlab.views.layout import charts_on_top, side_by_side
from gdlab.views.network import playback, sidebar, studies
from gdlab.views.network.playback import Trained
from gdlab.views.text import literal


def goal_of(sample: Sample) -> str:
    if sample.table is None:
        return PATTERNS[sample.name].goal
    rows = len(sample.table.whole or ())
    some = f", from a random {MAX_ROWS:,} of your {rows:,} rows" * (rows > MAX_ROWS)
    return f"Predict {literal(sample.whole.y_name)}{some}."


def show(made: Trained) -> None:
    controls, pictures, charts = st.container(key="player-place"), st.container(), st.container()
    with pictures:
        picture = playback.choose_picture(made.run)
    edge = None
    backprop = st.expander("Backpropagation in numbers", key="backprop", icon=":material/functions:", on_change="rerun")
    if backprop.open:
        with backprop:
            weight, row, edge = studies.choose_weight(made)
    verdict = st.container()
    guide, switch = st.columns([3, 1], vertical_alignment="center")
    by_gradient = switch.toggle("Colour edges by gradient", help="Shows which weights the next step can still teach.")
    guide.caption(playback.reading_guide(made, picture, by_gradient))
    plain, lowest_step = playback.show_of(made, picture)
    specs = network_specs(made.run, picture, by_gradient)
    played = replace(plain, specs=specs, marks={"chosen": edge})
    first = list(specs)[: charts_on_top()]
    with controls:
        with st.container():
            if made.note:
                st.warning(made.note, icon=":material/timer:")
        player.player(played)
    with charts:
        side_by_side(specs, *first, tall=True)
    if backprop.open:
        with backprop:
            studies.show_backprop(made, weight, row)

    side_by_side(specs, *list(specs)[len(first) :])
    st.caption(playback.loss_guide(made, lowest_step))
    overfitting = st.expander(
        "Overfitting: both losses against degree or penalty",
        key="trade-off",
        icon=":material/balance:",
        on_change="rerun",
    )
    studies.offer_downloads(made, played)
    with verdict:  # these two may train again, so they come last
        studies.show_checkup(made)
    if overfitting.open:
        with overfitting:
            studies.show_trade_off(made)


def main() -> None:
    st.title("Network")
    visit().follow_browser()
    read = Reader(visit().address)
    sample = sidebar.choose_sample(read)
    st.container(key="intro").markdown(
        f"{goal_of(sample)} Press **Play** to watch gradient descent teach a *network* of neurons to do it."
    )
    sidebar.sample_controls(sample)
    try:
        made = playback.trained(sample, sidebar.choose_network(read, sample))
    except InputError as error:
        st.error(literal(str(error)))
        return
    show(made)


main()
