"""The front page with its charts rebuilt by Altair on each rerun and sent through `st.altair_chart`.

Of all the data that such charts would carry, these carry only the run's path, which flatters the baseline.
"""

import json
import runpy
from typing import Any

import altair as alt
import streamlit as st

from gdcore.charts.lesson import lesson_charts
from gdlab import ROOT
from gdlab.state.visit import visit
from gdlab.views import playback


def side_by_side(charts: dict[str, Any], *names: str) -> None:
    scene = json.loads(visit().remembered["playback"][1].packed.header)["scene"]
    path = json.dumps({key: scene[key] for key in ("path0", "path1", "path_step")})
    fixed = alt.param(name="fixed", expr=f"scene ? merge(scene, {path}) : {{}}").param
    for name, column in zip(names, st.columns(len(names), gap="medium"), strict=True):
        chart = charts[name].properties(params=[fixed if p.name == "fixed" else p for p in charts[name].params])
        column.container(key=f"chart-{name}").altair_chart(chart, width="stretch")


vars(playback).update(_specs=lesson_charts, side_by_side=side_by_side)
runpy.run_path(str(ROOT / "streamlit_app.py"))
