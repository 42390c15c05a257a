"""Teach: your own classes, one neuron each."""

import streamlit as st

from gdlab.state.visit import visit
from gdlab.views.teach import cards, training, using

own = visit().own
st.title("Teach it your own classes")
st.markdown(
    "Give it two or more classes, with ten varied pictures of each, or twenty for a fair test. "
    "Descent trains a neuron for each class on features that a network has learned. Nobody else sees your pictures."
)
st.subheader("1. Add pictures")
cards.show(own)
st.subheader("2. Train")
training.show(own.project)
with st.container():
    using.offer_lesson(own)
if own.project.model:
    st.subheader("3. Use it")
    using.show(own, own.project.model)
