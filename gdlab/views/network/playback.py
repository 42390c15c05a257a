"""A network's run on the page: the player and the three linked charts."""

import uuid
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from gdcore.analysis.wording import number
from gdcore.arrays import Indices
from gdcore.charts.network.frames import Picture, animate_network, shown_steps
from gdcore.charts.scene import MAX_POINTS
from gdcore.charts.show import Show
from gdcore.charts.shows import network_show
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab.samples import Sample
from gdlab.state.visit import visit
from gdlab.views.layout import slow_work


@dataclass(frozen=True, eq=False)
class Trained:
    """A run with only the steps that are played, which is a twentieth of the memory."""

    sample: Sample
    run: Fit
    shown: Indices
    note: str  # if it had to be cut short
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


def trained(sample: Sample, settings: FitSettings) -> Trained:
    def compute() -> Trained:
        run = sample.train(settings)
        _, note = sample.affordable(settings, len(run.names))
        shown = shown_steps(run)
        kept = np.union1d(shown, shown[:-1] + 1)
        return Trained(sample, run.only(kept), np.searchsorted(kept, shown), note)

    with slow_work("Training"):
        return visit().remember("network", (sample, settings), compute, sample.is_built_in)


def show_of(made: Trained, picture: Picture) -> tuple[Show, int | None]:
    """Also returns the step with the lowest held-out loss."""

    def compute() -> tuple[Show, int | None]:
        animation = animate_network(made.run, made.shown, picture)
        lowest_step = next(map(int, animation.scene["lowest_step"]), None)
        return network_show(made.run, animation, picture, made.name), lowest_step

    return visit().remember("network frames", (made, picture), compute, made.sample.is_built_in)


def choose_picture(run: Fit) -> Picture:
    """With more than two columns, the visitor says which to draw."""
    usual, names = Picture.usual(run), run.data.x_names
    if len(names) < 3:
        return usual
    kinds = {"scatter": "Predicted against actual", "map": "A map over two columns"}
    with st.container(horizontal=True):
        if (
            usual.kind == "scatter"
            and st.selectbox("Draw", kinds, format_func=kinds.__getitem__, width=240) == "scatter"
        ):
            return usual
        columns = range(len(names))
        across = st.selectbox("Across", columns, format_func=names.__getitem__, key=f"across {names}", width=180)
        others = [k for k in columns if k != across]
        up = st.selectbox("Up", others, format_func=names.__getitem__, key=f"up {names} {across}", width=180)
    return Picture("map", across, up)


def reading_guide(made: Trained, picture: Picture, by_gradient: bool) -> str:
    run, whole = made.run, made.sample.whole
    text = {
        "map": "The background is the network's answer at each spot; paler is "
        + ("less sure. " if whole.classes else "nearer the middle height. "),
        "curve": "The line is the network's answer at each x. ",
        "scatter": "A point on the line is predicted exactly. ",
    }[picture.kind]
    text += "Each square is one *neuron's* own answer: a weighted sum of those to its left, bent by the activation. "
    text += f"A thicker line is a {'weight with a larger gradient' if by_gradient else 'larger *weight*'}. "
    text += "Each class has an output, in its colour. " * (run.objective.model.classes > 2)
    if run.data.x.shape[1] > 2:
        names = "The squares and the map show" if picture.kind == "map" else "The squares show"
        text += f"{names} two columns, with the others at their medians. "
    if len(whole) > MAX_POINTS:
        text += f"{MAX_POINTS} of the {len(whole):,} rows are drawn."
    return text


def loss_guide(made: Trained, lowest_step: int | None) -> str:
    run, text = made.run, "Descent sees only the training data. "
    if lowest_step is not None:
        text += f"The held-out loss, on data that it never sees, is lowest at step {lowest_step:,}. "
    if penalty := run.objective.penalty:
        price = penalty.value(run.end) * run.objective.y_unit**2
        text += f"The chart leaves out the penalty, which ends at {number(price, 3)}."
    return text
