"""The front page with its charts rebuilt by Altair on each rerun and sent through `st.altair_chart`.

One changing number stands in for the data that such charts would carry, which flatters the baseline.
"""

import runpy
from typing import Any

import altair as alt
import streamlit as st

from gdcore.charts.lesson import lesson_charts
from gdlab import ROOT
from gdlab.views import stage
from gdlab.visit import visit


def side_by_side(charts: dict[str, Any], *names: str) -> None:
    this_run = alt.param(name="run", value=id(visit().remembered["take"][1])).param
    for name, column in zip(names, st.columns(len(names), gap="medium"), strict=True):
        chart = charts[name].properties(params=[*charts[name].params, this_run])
        column.container(key=f"chart-{name}").altair_chart(chart, width="stretch")


vars(stage).update(_specs=lesson_charts, side_by_side=side_by_side)
runpy.run_path(str(ROOT / "streamlit_app.py"))
