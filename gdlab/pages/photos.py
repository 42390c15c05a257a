"""Photos: the same neuron on three kinds of feature."""

import numpy as np
import streamlit as st

from gdcore.arrays import Array
from gdcore.charts.plots import overlap_chart
from gdcore.photos.ladder import RUNGS, Exam, climb, inputs
from gdlab import ASSETS
from gdlab.views import stage
from gdlab.views.shell import page

TRAINING = {"Photos on white": ("white",), "Photos on white and in shops": ("white", "shop")}
PLACES = {"white": "On white", "shop": "In shops"}
ABOUT = {
    "green": "1 number: the lesson's green fraction.",
    "colours": "3 numbers: the mean of each colour.",
    "features": "1,024 numbers from a trained network.",
}


@st.cache_resource(max_entries=1, show_spinner=False)
def measured() -> dict[str, Array]:
    with np.load(ASSETS / "ladder.npz") as arrays:
        return dict(arrays)


@st.cache_resource(max_entries=64, show_spinner=False)
def exams(rung: str, places: tuple[str, ...], epochs: int) -> dict[str, Exam]:
    return climb(measured(), rung, places, epochs)


st.title("Photos")
st.markdown(
    "The green fraction works for fruit on white and fails on real photos. Here the same sigmoid *neuron* is trained "
    "by the same descent on richer inputs, called *features*, then tested on apples and bananas that it has not seen."
)
choice, length = st.columns(2)
places = TRAINING[choice.radio("Train on", list(TRAINING))]
epochs = length.select_slider("Epochs", (1, 2, 5, 10, 20, 50), 20, help="Passes through the training photos.")
with stage.slow_work("Training"):
    results = {rung: exams(rung, places, epochs) for rung in RUNGS}

for column, (rung, title) in zip(st.columns(3, border=True), RUNGS.items(), strict=True):
    column.markdown(f"**{title}**  \n{ABOUT[rung]}")
    for place, exam in results[rung].items():
        (apples_wrong, apples), (bananas_wrong, bananas) = exam.mistakes(0), exam.mistakes(1)
        column.progress(exam.accuracy, f"{PLACES[place]}: **{exam.accuracy:.1%}**")
        column.caption(f"Mistakes: {apples_wrong} of {apples} apples, {bananas_wrong} of {bananas} bananas")
st.caption(
    "Accuracy is the average of the apples' and the bananas' own, so guessing scores 50%. Test photos on white "
    "are video frames of the same fruit as in training, which flatters them."
)

st.subheader("Why")
place = st.radio("Test photos", list(PLACES), index=1, format_func=PLACES.__getitem__, horizontal=True)
learned = results["features"][place]
green = inputs(measured(), f"{place}_test", "green")[:, 0]
left, right = st.columns(2, gap="medium")
left.altair_chart(overlap_chart(green, learned.labels, "Along green", "green fraction"))
left.caption("Where the fruits share the same green, no curve can part them. Green mostly measures the backdrop.")
right.altair_chart(overlap_chart(learned.scores, learned.labels, "Along the learned direction", "the neuron's score"))
right.caption("Descent found a mix of the 1,024 features that puts apples left of zero and bananas right of it.")
st.page_link(page("teach"), label="Teach it classes of your own", icon=":material/add_a_photo:")
st.caption("Measured on Fruits-360 (Muresan and Oltean) and the Grocery Store Dataset (Klasson and co-authors).")
