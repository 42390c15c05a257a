"""The same front page drawn the usual way: charts rebuilt around their data on each rerun, with `st.altair_chart`."""

import json
import runpy
from typing import Any

import altair as alt
import streamlit as st

from gdcore.charts.lesson import lesson_charts
from gdlab import ROOT
from gdlab.views import stage
from gdlab.visit import visit


def side_by_side(charts: dict[str, Any], *names: str) -> None:
    scene = json.loads(visit().remembered["take"][1].packed.header)["scene"]
    for name, column in zip(names, st.columns(len(names), gap="medium"), strict=True):
        chart = charts[name]
        own = {key: value for key, value in scene.items() if key != "surface" or name == "surface"}
        params = [alt.param(name="fixed", value=own).param if p.name == "fixed" else p for p in chart.params]
        column.container(key=f"chart-{name}").altair_chart(chart.properties(params=params), width="stretch")


vars(stage).update(_specs=lesson_charts, side_by_side=side_by_side)
runpy.run_path(str(ROOT / "streamlit_app.py"))
