"""Landscapes and typed formulas on Lesson, Race and Sweep."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from conftest import calculate, filled_in
from pytest import approx
from test_pages import current_run, open_page, revealed, run, widget, words

import gdcore
from gdcore.analysis.sketch import landscape_of
from gdcore.analysis.sweep import sweep
from gdcore.charts.animation import animate
from gdcore.charts.arithmetic import step_sums
from gdcore.descent.optimizers import OPTIMIZERS
from gdlab.landscapes import LANDSCAPES, typed
from gdlab.state.address import Reader
from gdlab.state.terrain_address import read_descent


def descended(terrain, **link):
    return terrain.train(read_descent(Reader({key: str(value) for key, value in link.items()}), terrain))


@pytest.mark.parametrize("name", LANDSCAPES)
def test_the_optimizers_really_differ_and_none_blows_up(name):
    runs = [descended(LANDSCAPES[name], optimizer=optimizer) for optimizer in OPTIMIZERS]
    apart = np.ptp([one.points for one in runs], axis=0).max() / np.ptp(LANDSCAPES[name].home, axis=1).max()
    assert apart > 0.15 and "converged" in (statuses := {one.status for one in runs}) and "diverged" not in statuses
    if name in ("Two valleys", "Himmelblau"):
        assert len({tuple(np.sign(one.end.round(1))) for one in runs}) > 1


@pytest.mark.parametrize("page", [None, "race", "sweep"])
@pytest.mark.parametrize(
    "link",
    [{"data": name} for name in LANDSCAPES]
    + [
        {"data": "Formula", "f": f, "view": "3d"}
        for f in (
            "a^2-b^2",
            "log(x)*y",
            "sqrt(1-F^2)",
            "1/f",
            "abs(a)+0*b",
            "exp(exp(a*b*3))",
            "tan(9*a)",
            "0*a",
            "a*1e300",
        )
    ],
    ids=str,
)
def test_every_page_draws_it_and_hides_what_needs_rows(page, link):
    app = open_page(page, **link)
    labels = [one.label for one in (*app.number_input, *app.selectbox, *app.toggle, *app.radio)]
    assert not app.error and "link's" not in words(app) and not re.search(r"\b(nan|inf)\b", words(app))
    assert not [label for label in labels if re.search("Batch|Standardise|Epochs|Loss|Model|effort", label)]
    if page is None:
        header = app.session_state["visit"].remembered["playback"][1].show.packed.header
        assert json.loads(header, parse_constant=pytest.fail)


def test_a_mistake_is_placed_and_keeps_the_last_good_surface():
    app = open_page(data="Formula", f="x^2 3*y^2")  # as a typed + arrives
    before = current_run(app)
    assert before.start_loss == 1.5**2 + 3 * 0.5**2
    widget(app.text_input, "Formula").set_value("x^2 + * y")
    assert "character 7" in words(run(app)) and "<mark>*</mark>" in words(app) and current_run(app) is before
    widget(app.text_input, "Formula").set_value("a+b+c")
    assert "3 letters" in words(run(app))
    widget(app.text_input, "Formula").set_value("(u-1)^2")
    assert not run(app).error and current_run(app).params == approx((1,))
    assert "character 2" in words(open_page(data="Formula", f="2a"))
    assert "usual start" in words(open_page(data="Formula", f="log(a)", a="-1"))


def test_noise_is_seeded_and_leaves_the_saddle():
    plain, noisy = (
        descended(LANDSCAPES["Saddle"], b=0, rate=0.1, noise=noise, seed=5, epochs=200) for noise in (0, 0.1)
    )
    point = np.array([1.8, 0])
    for error in np.random.RandomState(5).normal(0, 0.1, (200, 2)):
        point = point - 0.1 * (np.array([point[0], point[1] ** 3 - point[1]]) + error)
    assert noisy.params == approx(point) and abs(point[1]) > 0.9
    assert (plain.judgement.cause, noisy.judgement.cause) == ("saddle", "noise")


@pytest.mark.parametrize(
    "link", [dict(data="Saddle", b="0"), dict(data="Ravine", rate="1"), dict(data="Plateau"), dict(data="Rosenbrock")]
)
def test_a_landscape_is_cured(link):
    app = open_page(**link)
    widget(app.button, "Cure it").click()
    assert current_run(run(app)).status == "converged" and "The cure changed" in words(app)


@pytest.mark.parametrize("schedule", ["step", "inverse", "cosine"])
def test_momentum_and_the_schedule_are_in_the_link_and_the_arithmetic(schedule):
    settings = dict(optimizer="momentum", momentum=0.5, schedule=schedule)
    made = current_run(open_page(data="Ravine", **{key: str(value) for key, value in settings.items()}))
    assert (
        made.params == gdcore.minimize("0.1*a^2 + 5*b^2", (-4.5, 1.5), learning_rate=0.05, steps=300, **settings).params
    )
    html, sheet = step_sums(made, animate(made, landscape_of(made.objective)).frames)
    lines = filled_in(html, sheet.numbers, 120)
    assert sum(map(calculate, lines)) == 5 and "velocity = 0.5 × " in "".join(lines)


@pytest.mark.parametrize(("text", "noise"), [(LANDSCAPES["Himmelblau"].text, 0), ("a^2-b^2", 0), ("x^4-x^2+x/5", 0.3)])
def test_a_cell_of_rate_and_momentum_is_the_run_that_it_opens(text, noise):
    terrain = typed(text)
    settings = read_descent(Reader({"optimizer": "momentum", "noise": str(noise)}), terrain)
    for cell in sweep(terrain.formula, settings, [1e-4, 0.003, 0.02, 0.1, 2], [0, 0.5, 0.95], "momentum"):
        alone = terrain.train(replace(settings, rate=cell.rate, momentum=cell.level, seed=cell.seed))
        assert cell.loss == (None if alone.status == "diverged" else approx(alone.loss, rel=1e-5, abs=1e-20))
        assert (cell.steps, cell.is_good) == (alone.arrival, alone.status == "converged")


def test_momentum_on_data_and_a_race_that_falls_for_ever():
    assert "with momentum" in words(open_page("sweep", data="Line", against="momentum"))
    assert "No winner" in words(revealed(open_page("race", data="Formula", f="a^2-b^2")))
