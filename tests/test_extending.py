"""The manual's new models, loss and optimizer, added exactly as it says."""

import csv
import io
import re
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import vl_convert
from conftest import ROOT, examples, has_nan, printed_by
from pytest import approx
from scipy.optimize import minimize
from test_pages import current_run, open_page, revealed, words

import gdcore
from gdcore.analysis.export import steps_csv
from gdcore.analysis.script import script
from gdcore.analysis.sketch import landscape_of
from gdcore.charts.animation import animate
from gdcore.charts.lesson import charts_of
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.models.catalogue import MODELS

X = np.linspace(0.5, 3, 40)
NOISE = np.random.default_rng(0).normal(0, 0.3, 40)
CURVES = {"parabola": lambda p, x: p[0] + p[1] * x**2, "growth": lambda p, x: p[0] * np.exp(p[1] * x)}
COSTS = {"squared": np.square, "log_cosh": lambda error: np.log(np.cosh(error))}
CASES = [("parabola", "squared"), ("parabola", "log_cosh"), ("growth", "squared")]


@pytest.fixture(autouse=True)
def extended(tmp_path):
    before = dict(MODELS), dict(OPTIMIZERS)
    (tmp_path / "extension.py").write_text(examples("architecture.md", "python")[0], encoding="utf-8")
    yield runpy.run_path(str(tmp_path / "extension.py"))
    for table, entries in zip((MODELS, OPTIMIZERS), before, strict=True):
        table.clear()
        table.update(entries)


def true_loss(model, loss, params, y):
    return COSTS[loss](CURVES[model](params, X) - y).mean()


def test_exact_points_give_the_true_parameters():
    for model, truth in (("parabola", (1, 2)), ("growth", (2, 0.8))):
        run = gdcore.fit(X, CURVES[model](truth, X), model)
        assert run.params == approx(truth, rel=1e-6) and run.status == "converged"


@pytest.mark.parametrize(("model", "loss"), CASES)
@pytest.mark.parametrize("optimizer", ["sgd", "smoothed"])
def test_the_fit_and_its_exports(model, loss, optimizer, capsys):
    y = CURVES[model]((1, 0.9), X) + NOISE
    best = minimize(lambda p: true_loss(model, loss, p, y), (1, 1), method="Nelder-Mead", tol=1e-13).x
    run = gdcore.fit(X, y, model, loss=loss, optimizer=optimizer)
    assert run.params == approx(best, rel=1e-6) and run.status == "converged"
    assert run.predict([2]) == approx(CURVES[model](best, 2), rel=1e-6)
    assert printed_by(script(run), capsys) == approx(run.params, rel=1e-8)
    last = list(csv.DictReader(io.StringIO(steps_csv(run))))[-1]
    assert [float(last[name]) for name in MODELS[model].parameters] == list(run.params)
    assert gdcore.fit(X, y, model, loss=loss, learning_rate=1e-6, epochs=3).status == "descending"


@pytest.mark.parametrize(("model", "loss"), CASES)
def test_the_charts(model, loss):
    y = CURVES[model]((1, 0.9), X) + NOISE
    run = gdcore.fit(X, y, model, loss=loss, optimizer="smoothed", epochs=3)
    animation = animate(run, landscape_of(run.objective))
    assert animation.frames["loss"] == approx([true_loss(model, loss, point, y) for point in run.path])

    charts = charts_of(run)
    assert not any(has_nan(vl_convert.vegalite_to_svg(chart.to_dict())) for chart in charts.values())
    svg = vl_convert.vegalite_to_svg(charts["fit"].to_dict())
    drawn = re.search(r'<path [^>]*d="M([^"]+)"[^>]*stroke="#1f8fd6" stroke-width="3"', svg)[1]
    heights = [float(point.split(",")[1]) for point in drawn.split("L")]
    assert np.corrcoef(heights, CURVES[model](run.params, np.array(animation.scene["curve_x"])))[0, 1] == approx(-1)


@pytest.mark.parametrize(("model", "loss"), CASES)
def test_the_pages(model, loss):
    link = {"data": "Line", "model": model, "loss": loss, "optimizer": "smoothed", "epochs": "3"}
    app = open_page(**link)
    assert replace(current_run(app).settings, model=model, loss=loss, optimizer="smoothed") == current_run(app).settings
    assert "The link's" not in words(app)
    assert "Lowest final loss" in words(revealed(open_page("race", **link))) and "cells diverged" in words(
        open_page("sweep", **link)
    )


def test_a_fit_loads_no_heavy_library():
    code = "import sys, gdcore, gdlab.cli; gdcore.fit([1, 2, 3], [2, 4, 7]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert "numpy" in loaded and not loaded & {"altair", "pandas", "PIL", "pyarrow", "streamlit", "vl_convert"}
