"""What can be asked of a network's run: its diagnosis, its arithmetic, overfitting, and ways to hand it in."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gdcore.analysis import export
from gdcore.analysis.checkup import Checkup, check, find_cure
from gdcore.analysis.network_script import network_script
from gdcore.analysis.wording import number
from gdcore.charts.network.backprop import backprop_sheet
from gdcore.charts.player import Packed, pack_sheet
from gdcore.charts.show import Show
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab.samples import Sample
from gdlab.state.address import Address, Reader
from gdlab.state.network_address import POINTS, highest_degree, read_network, read_sample, write_network
from gdlab.state.visit import visit
from gdlab.views import player, result
from gdlab.views.layout import slow_work
from gdlab.views.network.playback import Trained
from gdlab.views.network.sidebar import PENALTIES
lazy from gdcore.charts.network.charts import trade_off_chart

AGAINST = {"degree": "degree", "l2": "L2 penalty", "l1": "L1 penalty"}


def _train(sample: Sample, settings: FitSettings) -> Fit:
    visit()  # ends this script here, if the visitor has moved on
    return sample.train(settings)


def show_checkup(made: Trained) -> None:
    sample, run, train = made.sample, made.run, partial(_train, made.sample)
    with slow_work("Trying changes, to find the cause"):
        checkup: Checkup = visit().remember("checkup", made, lambda: check(run, train), sample.is_built_in)

    def cure() -> Address | None:
        cured = find_cure(run, checkup, train)
        link = write_network(sample, cured.settings) if cured else None
        if checkup.kind == "overfitting" and sample.is_built_in and not (cured and check(cured, train).is_healthy):
            return _with_more_points(sample, run.settings, link) or link
        return link

    result.show_verdict(checkup.sentence, checkup.is_healthy, cure)


def _with_more_points(sample: Sample, settings: FitSettings, simpler: Address | None) -> Address | None:
    """The surest cure for overfitting, alone or with a simpler network, if it is seen to work."""
    for link in filter(None, (write_network(sample, settings), simpler)):
        more = {key: text for key, text in link.items() if key not in ("points", "batch")}
        read = Reader(more | {"points": str(min(int(POINTS.high), 20 * sample.points))})
        larger = read_sample(read, sample.name)
        run = _train(larger, read_network(read, larger))
        if check(run, partial(_train, larger)).is_healthy:
            return write_network(larger, run.settings)
    return None


def choose_weight(made: Trained) -> tuple[int, int, int | None]:
    """Its position in the parameters, the row of the batch, and its position among the edges unless it is a bias."""
    run, names = made.run, made.run.objective.weight_names(typeset=True)
    with st.container(horizontal=True):
        weight = st.selectbox("Weight w", range(len(names)), format_func=names.__getitem__, key=f"w {names}", width=220)
        smallest = int(len(run.data) // run.epoch_batches[0])
        row = st.number_input("Row of the batch", 1, smallest, key=f"row of {smallest}", width=160) - 1
    is_edge = run.objective.is_weight
    return weight, row, int(is_edge[:weight].sum()) if is_edge[weight] else None


def show_backprop(made: Trained, weight: int, row: int) -> None:
    def compute() -> Packed:
        return pack_sheet(*backprop_sheet(made.run, made.shown, weight, row))

    player.readout(visit().remember("backprop", (made, weight, row), compute))
    text = "It follows the player, and w is the edge marked in green. Read ∂a/∂b as “how fast a changes with b”."
    text += " y is standardised too." * bool(made.run.objective.scaling and not made.run.objective.model.classes)
    st.caption(text)


def show_trade_off(made: Trained) -> None:
    sample, now = made.sample, made.run.settings
    if made.run.test is None:
        st.info("This compares training data with held-out data, so hold some out under **Change the data**.")
        return
    degrees = range(1, highest_degree(sample, now.sines) + 1)
    keys = list(AGAINST)[len(degrees) == 1 :]
    key = st.radio("Train again at each", keys, format_func=AGAINST.__getitem__, horizontal=True)

    def final_losses() -> dict[str, tuple[float, float]]:
        changes = [dict(degree=k, without=()) for k in degrees] if key == "degree" else [{key: k} for k in PENALTIES]
        runs = (_train(sample, replace(now, **change)) for change in changes)
        return {
            f"{getattr(run.settings, key):g}": (run.loss_on(run.data), run.loss_on(run.test))
            for run in runs
            if run.test and not run.blew_up
        }

    with slow_work("Training at each value"):
        losses = visit().remember("trade-off", (made, key), final_losses, sample.is_built_in)
    if not losses:
        st.info("Every run diverged. Lower the learning rate.")
        return
    st.vega_lite_chart(spec=trade_off_chart(AGAINST[key], losses).to_dict(validate=False), width="stretch")
    best = min(losses, key=lambda value: losses[value][1])
    text = f"The held-out loss is lowest, {number(losses[best][1], 3)}, at {AGAINST[key]} **{best}**. "
    text += "Where it rises while the training loss falls, the network is *overfitting*."
    st.markdown(
        text + " Runs that diverged are left out." * (len(losses) < len(degrees if key == "degree" else PENALTIES))
    )


def offer_downloads(made: Trained, show: Show) -> None:
    def every_step() -> str:
        return export.steps_csv(made.sample.train(made.run.settings))

    result.offer_downloads(lambda: show, every_step, lambda: network_script(made.run))
