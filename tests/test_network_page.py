"""What the Network page says and draws, against numbers worked out here."""

import base64
import csv
import io
import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from conftest import calculate, filled_in, printed_by
from PIL import Image
from pytest import approx
from test_pages import open_page, run, upload, widget, words

from gdcore.analysis.checkup import check, find_cure, score
from gdcore.analysis.export import steps_csv
from gdcore.analysis.network_script import network_script
from gdcore.charts.network.backprop import backprop_sheet
from gdcore.charts.network.frames import Picture, animate_network, shown_steps
from gdcore.data.dataset import Dataset
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab import ASSETS
from gdlab.patterns import PATTERNS
from gdlab.state.address import Reader
from gdlab.state.network_address import read_name, read_network, read_sample, write_network


def linked(query):
    read = Reader(dict(parse_qsl(query)))
    sample = read_sample(read, read_name(read))
    settings = read_network(read, sample)
    assert read.notes == []
    return sample, settings


def trained(query):
    sample, settings = linked(query)
    return sample.train(settings)


def on_page(app):
    return app.session_state["visit"].remembered["network"][1].run


def pixels(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA"), int)


@pytest.mark.parametrize("name", PATTERNS)
def test_defaults_reach_95_percent_for_nine_seeds_in_ten(name):
    runs = [trained(f"data={name}&seed={seed}") for seed in range(10)]
    assert sum(score(one, one.test) >= 0.95 for one in runs) >= 9


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("hidden=2", "underfitting"),
        ("data=XOR&hidden=0", "underfitting"),
        ("data=Curve&points=24&holdout=50&noise=30&hidden=0&epochs=2000&rate=0.1&seed=2&degree=9", "overfitting"),
        ("activation=relu&rate=10", "dead"),
        ("start=zeros", "zeros"),
        ("activation=none", "linear"),
        ("data=XOR&hidden=3&epochs=400&seed=3", "local"),
        ("rate=30&batch=5000&epochs=20", "rate"),  # longer, its path would hang on the last digit
        ("off=2", "inputs"),
        ("data=Plane&rate=2", "diverged"),
        ("rate=0.001", "slow"),
        ("l2=1", "penalty"),
        ("hidden=4,4,4,4&activation=sigmoid", "vanishing"),
    ],
)
def test_each_ailment_is_named_and_its_cure_replays(query, kind):
    sample, settings = linked(query)

    ill = sample.train(settings)
    checkup = check(ill, sample.train)
    assert checkup.kind == kind and not checkup.is_healthy
    cured = find_cure(ill, checkup, sample.train)
    replayed = trained("&".join(f"{k}={v}" for k, v in write_network(sample, cured.settings).items()))
    errors = [np.mean((one.predict(one.test.x) - one.test.y) ** 2) for one in (ill, replayed)]
    assert replayed.params == cured.params and errors[1] < errors[0] / 2


def test_noise_is_no_ailment():
    sample, settings = linked("noise=50")
    noisy = sample.train(settings)
    right = np.mean((noisy.predict(noisy.test.x) > 0.5) == noisy.test.y)
    checkup = check(noisy, sample.train)
    assert checkup.kind == "limit" and f"{right:.1%} of the held-out" in checkup.sentence


SOME = [
    "data=XOR&hidden=2&epochs=20",
    "data=Spiral&epochs=20&activation=relu&l1=0.001&l2=0.01&degree=2&sines=on&off=1,4",
    "data=Three classes&hidden=3,2,3&activation=sigmoid&optimizer=nesterov&schedule=step&epochs=20",
    "data=Curve&hidden=0&degree=5&optimizer=rmsprop&holdout=0&batch=500",
    "data=Hills&activation=none&optimizer=adagrad&standardise=off&epochs=5",
    "data=Circle&loss=squared&optimizer=momentum&epochs=5&batch=2",
    "data=Plane&rate=2",
]


@pytest.mark.parametrize("query", SOME)
def test_the_script_and_the_csv_give_the_runs_numbers(query, capsys):
    made = trained(query)
    losses = [made.loss_on(part) for part in (made.data, made.test) if part]
    assert printed_by(network_script(made), capsys) == approx([*made.params, *losses], rel=1e-9)
    last = list(csv.DictReader(io.StringIO(steps_csv(made))))[-1]
    assert [float(last[name]) for name in (*made.names, "loss")] == approx([*made.params, made.loss])


@pytest.mark.parametrize("query", SOME[:-1])
def test_backpropagation_adds_up_on_a_calculator(query):
    made = trained(query)
    shown, batches = shown_steps(made), list(made.batches())
    for weight in np.unique(np.linspace(0, len(made.names) - 1, 9).astype(int)):
        html, sheet = backprop_sheet(made, shown, weight, row=1)
        for frame in (0, 7, len(shown) - 2):
            lines = filled_in(html, sheet.numbers, frame)
            assert sum(map(calculate, lines)) >= 4
            point, nudge = made.points[shown[frame]], 1e-6 * np.eye(len(made.names))[weight]
            batch = batches[shown[frame]]
            row, rows = np.array([1 if batch is None else batch[1]]), made.objective.on(made.data.x, made.data.y)
            slope = (rows.loss(point + nudge, row) - rows.loss(point - nudge, row)) / 2e-6
            results = {line.split(" =")[0]: line.rpartition("= ")[2].replace("−", "-") for line in lines}
            assert float(results["∂loss/∂w"]) == approx(slope, rel=1e-3, abs=1e-8)
            assert float(results["new w"]) == approx(made.points[shown[frame] + 1, weight], rel=1e-5)


def test_the_maps_show_the_networks_answers():
    made = trained("data=Spiral")
    animation = animate_network(made, shown_steps(made), Picture.usual(made))
    scene, last = animation.scene, len(animation) - 1
    row, column = divmod(last, scene["map_across"])
    tile = pixels(scene["map"][0])[42 * row + 1 :, 42 * column + 1 :][:40, :40]
    middles = (np.arange(40) + 0.5) / 40
    grid = np.stack(np.meshgrid(*(np.interp(middles, [0, 1], scene[k]) for k in ("x_domain", "y_domain"))), -1)[::-1]
    p = made.predict(grid.reshape(-1, 2)).reshape(40, 40)
    assert ((tile[..., 2] > tile[..., 0]) == (p > 0.5))[abs(p - 0.5) > 0.1].all()

    first = np.tanh(
        (grid[::2, ::2] - made.data.x.mean(axis=0)) / made.data.x.std(axis=0) @ made.end[[0, 8]] + made.end[16]
    )
    square = pixels(scene["strip_url"][last // 40])[last % 40 * 192 + 2 :][:20]
    assert ((square[..., 2] > square[..., 0]) == (first > 0))[abs(first) > 0.2].all()
    assert scene["lowest_loss"][0] == approx(min(animation.frames["test_loss"])) and scene["lowest_loss"][
        0
    ] <= made.held_out_loss.min() * (1 + 1e-9)
    assert (np.sign(animation.frames["weights"][-1, :16]) * np.sign(made.end[:16]) >= 0).all()


@pytest.mark.parametrize("seed", range(40))
def test_no_setting_gives_an_exception_or_a_nan(seed):
    choices = {
        "data": list(PATTERNS),
        "hidden": ["0", "1", "8,8,8,8", "2,1,2"],
        "activation": ["tanh", "relu", "sigmoid", "none"],
        "optimizer": ["sgd", "momentum", "adam", "rmsprop"],
        "rate": [1e-70, 0.1, 10, 1e12],
        "points": [10, 60],
        "holdout": [0, 5, 50],
        "degree": [1, 5],
        "l1": [0, 10],
        "batch": [1, 5000],
        "epochs": [1, 8],
        "start": ["zeros", 1, 2],
        "standardise": ["on", "on", "off"],
    }
    random = np.random.default_rng(seed)
    app = open_page("network", **{key: str(random.choice(np.array(values, object))) for key, values in choices.items()})
    if not app.error:
        packed = app.session_state["visit"].remembered["network frames"][1][0].packed
        assert not re.search("NaN|Infinity", re.sub('"data:.*?"', "", packed.header)) and json.loads(packed.header)
        assert not re.search(r"\b(nan|inf)\b", words(app))
        backprop_sheet(on_page(app), shown_steps(on_page(app))[:1], 0, 0)
    else:
        assert "only one class" in app.error[0].value


def test_with_no_rows_held_out_memorising_is_not_called_learning():
    def verdict(x, y, **options):
        def train(settings):
            return Fit.trained(Dataset.of(x, y), settings)

        return check(train(FitSettings.for_network(len(x), "linear", **options)), train)

    random = np.random.default_rng(0)
    x = random.normal(size=(40, 5))
    noisy_line = x.sum(axis=1) + random.normal(size=40)
    assert verdict(x, noisy_line, hidden=()).kind == "limit"
    assert "may only have memorised" in verdict(x, noisy_line, hidden=(8, 8)).sentence
    sample, settings = linked("data=XOR&hidden=0&holdout=0")
    assert check(sample.train(settings), sample.train).kind == "underfitting"


def test_the_largest_run_is_capped_with_a_note():
    app = open_page("network", hidden="8,8,8,8", degree="6", batch="1", epochs="20000", start="zeros")
    assert on_page(app).steps[-1] <= 5000 and "capped" in words(app)


def test_the_lessons_and_the_network_keep_their_own_settings():
    app = open_page("network", data="XOR", hidden="3,2")
    widget(app.slider, "Hidden layers").set_value(3)
    assert on_page(run(app)).settings.hidden == (3, 2, 2)
    for name, data in (("race", "Line"), ("network", "XOR")):
        app.switch_page(f"gdlab/pages/{name}.py").query_params.clear()
        assert "link's" not in words(run(app)) and (name == "race" or widget(app.selectbox, "Data set").value == data)


@pytest.mark.parametrize(("name", "y", "least"), [("flats", "price", 0.7), ("seeds", "kind", 0.85)])
def test_watch_descent_brings_a_table(name, y, least):
    text = (ASSETS / "tables" / f"example-{name}.csv").read_bytes()
    app = upload(open_page("table"), "Upload CSV", {"mine.csv": text})
    widget(app.selectbox, "y (").select(y)
    run(app)
    columns = widget(app.multiselect, "x (")
    columns.set_value(columns.options)
    regression = (
        run(widget(app.slider, "Held-out").set_value(20).run()).session_state["visit"].remembered["table fit"][1]
    )
    widget(app.button, "Watch descent").click()
    watched = on_page(run(app))
    assert watched.settings.hidden == () and np.array_equal(watched.data.x, regression.data.x)
    assert watched.losses[-1] == pytest.approx(regression.losses[-1], rel=0.1)
    assert on_page(app).data.y_name == y and score(on_page(app), on_page(app).test) > least

    link = app.query_params | {"hidden": "3,3", "activation": "relu"}
    wanted, other = on_page(run(_with(app, link))), open_page("network", **link)
    assert "needs the table mine.csv" in words(other)
    widget(other.button, "Go to Your table").click()
    run(run(other).switch_page("gdlab/pages/table.py"))
    widget(upload(other, "Upload CSV", {"mine.csv": text}).slider, "Held-out").set_value(20)
    widget(run(other).button, "Watch descent").click()
    assert on_page(run(other)).params == wanted.params and wanted.settings.hidden == (3, 3)


def test_a_link_to_an_example_table_opens_for_anyone_on_any_page():
    seeds = dict(data="Your table", file="example-seeds.csv", x="length", x2="width", y="kind")
    run_of_network = on_page(open_page("network", **seeds, hidden="3"))
    assert len(run_of_network.classes) == 3 and run_of_network.settings.hidden == (3,)
    mostly_held_out = open_page("network", **seeds, holdout="70")
    assert mostly_held_out.query_params["holdout"] == "70" and "link's" not in words(mostly_held_out)

    flats = dict(data="Your table", file="example-flats.csv", x="area", y="price")
    table = pd.read_csv(ASSETS / "tables" / flats["file"])
    slope, intercept = np.polyfit(table["area"], table["price"], 1)
    front = open_page(**flats)
    assert f"{slope:.6g}" in words(front) and f"{intercept:.6g}" in words(front)
    for name in ("race", "sweep"):
        app = open_page(name, **flats)
        assert "This link needs" not in words(app) and app.query_params["x"] == "area"


@pytest.mark.parametrize("page", [None, "network", "table"])
def test_a_link_to_an_example_table_may_be_typed_loosely_and_its_mistakes_are_named(page):
    link = dict(data="your table", file="example-flats.csv", x="1")
    app = open_page(page, **link, y="PRICE")
    assert [app.query_params[key] for key in ("x", "y")] == ["area", "price"] and "link's" not in words(app)
    assert "The link's y (prise) was replaced" in words(open_page(page, **link, y="prise"))
    assert "9,999" in open_page(page, **link, header="9999").error[0].value.replace("9999", "9,999")


def _with(app, link):
    app.switch_page("gdlab/pages/network.py").query_params.update(link)
    return app


@pytest.mark.parametrize(
    "link",
    [
        dict(data="Curve", hidden="0", degree="9", points="10"),
        dict(data="Circle", hidden="8,8", points="40", noise="30", epochs="2000"),
    ],
)
def test_overfitting_that_no_setting_cures_is_cured_by_more_points(link):
    app = open_page("network", **link)
    assert app.warning[0].value.startswith("Overfitting")
    widget(app.button, "Cure it").click()
    assert f"points from {link['points']} to {20 * int(link['points'])}" in words(run(app)) and not app.warning
    cured = on_page(app)
    errors = [np.mean((cured.predict(part.x) - part.y) ** 2) for part in (cured.data, cured.test)]
    assert errors[1] < 2 * errors[0] and "The cure changed" in app.info[0].value
