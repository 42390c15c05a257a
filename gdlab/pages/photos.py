"""Photos: the same neuron on three kinds of feature."""

import numpy as np
import streamlit as st

from gdcore import green_fraction
from gdcore.arrays import Array
from gdcore.charts.plots import overlap_chart
from gdcore.charts.scene import data_url
from gdcore.photos.comparison import FEATURE_SETS, Exam, examine, inputs
from gdlab import ASSETS
from gdlab.views.layout import slow_work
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
    with np.load(ASSETS / "comparison.npz") as arrays:
        return dict(arrays)


@st.cache_resource(max_entries=64, show_spinner=False)
def exams(kind: str, places: tuple[str, ...], epochs: int) -> dict[str, Exam]:
    return examine(measured(), kind, places, epochs)


@st.cache_resource(max_entries=4, show_spinner=False)
def drawing(file: str) -> tuple[str, float]:
    picture = (ASSETS / file).read_bytes()
    return data_url(picture), green_fraction(picture)


st.title("Photos")
st.markdown(
    "The green fraction works for fruit on white and fails on real photos. Here the same sigmoid *neuron* is trained "
    "by the same descent on richer inputs, called *features*, then tested on photos that it was not trained on."
)
choice, length = st.columns(2)
places = TRAINING[choice.radio("Train on", list(TRAINING))]
epochs = length.select_slider("Epochs", (1, 2, 5, 10, 20, 50), 20, help="Passes through the training photos.")
with slow_work("Training"):
    results = {kind: exams(kind, places, epochs) for kind in FEATURE_SETS}

for column, (kind, title) in zip(st.columns(3, border=True), FEATURE_SETS.items(), strict=True):
    column.markdown(f"**{title}**  \n{ABOUT[kind]}")
    for place, exam in results[kind].items():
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
weight, bias = results["green"][place].neuron
cut, (side, other_side) = bias / weight, ("right", "left") if weight > 0 else ("left", "right")
left, right = st.columns(2, gap="medium")
left.altair_chart(overlap_chart(green, learned.labels, cut, "Along green", "green fraction"))
story = f"The neuron says banana {side} of its cut at {cut:.2f}, and apple {other_side} of it. "
if green.min() < cut < green.max():
    story += "Where the fruits share the same green, no cut can part them."
else:
    story += f"These photos all lie from {green.min():.2f} to {green.max():.2f}, on one side of it. "
    story += "So they all get the same name, which scores 50%."
left.caption(story)
right.altair_chart(
    overlap_chart(learned.scores, learned.labels, 0, "Along the learned direction", "the neuron's score")
)
right.caption("Descent found a mix of the 1,024 features that puts most apples left of zero, and bananas right of it.")

st.subheader("Green mostly measures the backdrop")
with st.container(horizontal=True):
    for fruit in ("apple", "banana"):
        for backdrop, file in (("white", f"{fruit}.png"), ("a dark desk", f"{fruit}_on_desk.jpg")):
            picture, fraction = drawing(file)
            name = "banana" if weight * fraction > bias else "apple"
            with st.container(width=165, gap="xsmall"):
                st.image(picture, alt=f"The drawn {fruit} on {backdrop}")
                st.markdown(f"On {backdrop}:  \ngreen **{fraction:.2f}**  \ncalled {name}")
st.caption(f"Each pair is the very same drawing. The names come from the cut at {cut:.2f}.")
st.page_link(page("teach"), label="Teach it classes of your own", icon=":material/add_a_photo:")
st.caption("Measured on Fruits-360 (Muresan and Oltean) and the Grocery Store Dataset (Klasson and co-authors).")
