"""The least that a Streamlit page with a chart can be."""

import altair as alt
import streamlit as st

points = {"values": [{"x": k, "y": k * k} for k in range(100)]}
st.altair_chart(alt.Chart(points).mark_circle().encode(x="x:Q", y="y:Q"))
