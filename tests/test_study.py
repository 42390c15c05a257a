"""Landscapes, frames, diagnosis, sweeps, exports and the guided experiments."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import vl_convert
from conftest import calculate, filled_in, has_nan, objective, printed_by
from pytest import approx

import gdcore
from gdcore.analysis import export
from gdcore.analysis.cure import find_cure
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.script import script
from gdcore.analysis.sketch import landscape_of
from gdcore.analysis.sweep import gradient_noise, sweep
from gdcore.analysis.wording import formula
from gdcore.charts.animation import animate
from gdcore.charts.arithmetic import step_sums
from gdcore.charts.lesson import charts_of
from gdcore.charts.race_frames import animate_race
from gdcore.charts.scene import plain
from gdcore.charts.why import why_sheet
from gdcore.data.dataset import Dataset
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.models.catalogue import MODELS
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab.course.files import course
from gdlab.lessons import built_in
from gdlab.server.budget import affordable

OBJECTIVES = [(name, loss) for name in ("linear", "sigmoid") for loss in MODELS[name].losses]
MANY = "All apples and bananas"


def lesson_run(name, **changes):
    lesson = built_in()[name]
    return Fit.trained(lesson.data, replace(lesson.defaults, **changes))


def random_run(seed):
    random = np.random.default_rng(seed)
    lesson = random.choice(list(built_in().values()))
    model = str(random.choice(lesson.models))
    settings = FitSettings(
        model,
        str(random.choice(list(MODELS[model].losses))),
        optimizer=str(random.choice(list(OPTIMIZERS))),
        rate=10 ** random.uniform(-5, 3),
        batch_size=int(random.choice([1, 2, 10, 97, 5000])),
        epochs=int(random.choice([1, 7, 60])),
        start=tuple(random.uniform(-20, 20, len(MODELS[model].parameters))),
        standardise=bool(random.random() < 0.2),
    )
    return lesson, Fit.trained(lesson.data, affordable(settings, len(lesson.data), share=0.2)[0])


@pytest.mark.parametrize(("model", "loss"), OBJECTIVES)
def test_the_surface_and_profiles_match_brute_force(model, loss):
    target = objective(built_in()[MANY].data.x, built_in()[MANY].data.y, model, loss)
    landscape, view = landscape_of(target), ((0, 20), (0, 15))
    surface = landscape.surface(view, (5, 4))
    assert [surface[0, -1], surface[-1, 0]] == approx([target.loss(np.array(p)) for p in ((20, 0), (0, 15))], rel=0.01)
    for axis in (0, 1):
        for value, lowest in zip(*landscape.profile(axis, view, count=4), strict=True):
            others = np.linspace(-45, 45, 3001)
            points = np.insert(others[None], axis, value, axis=0)
            brute = target.row_loss.value(target.inputs @ points, target.y[:, None]).mean(axis=0).min()
            assert lowest == approx(brute, rel=0.02)


@pytest.mark.parametrize(("name", "batch"), [("Line", 7), ("Line", 100), (MANY, 40), (MANY, 300), (MANY, 5000)])
def test_frames_show_the_step_that_was_taken(name, batch):
    run = lesson_run(name, batch_size=batch, epochs=3)
    animation = animate(run, landscape_of(run.objective))
    for k, rows in enumerate(run.batches()):
        frame, point = animation.frame(k), run.path[k]
        assert [frame["p0"], frame["p1"], frame["new0"], frame["new1"]] == [*point, *run.path[k + 1]]
        assert [frame["gradient0"], frame["gradient1"]] == approx(run.objective.gradient(point, rows))
        assert [frame["loss"], frame["batch_loss"]] == approx(
            [run.objective.loss(point), run.objective.loss(point, rows)]
        )
        assert (frame["epoch"] - 1) * frame["batches"] + frame["batch"] == frame["next"] == k + 1
        offset, top = animation.scene["offsets0"][9], animation.scene["panel_domain"][1]
        if name == "Line":
            drawn = frame["batch_loss"] + frame["gradient0"] * offset + frame["bend0"] * offset**2
        else:
            drawn = frame["slice0"][9] / 4000 * top
        assert drawn == approx(run.objective.loss(point + np.array([offset, 0]), rows), rel=0.02)
        assert rows is None or animation.scene["pool_x"][frame["rows"][0]] == run.data.x[rows[0], 0]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_arithmetic_on_the_page_adds_up(optimizer):
    run = lesson_run("Line", optimizer=optimizer, epochs=30)
    html, sheet = step_sums(run, animate(run, landscape_of(run.objective)).frames)
    for frame in range(300):
        assert sum(map(calculate, filled_in(html, sheet.numbers, frame))) == 2 * (
            1 + len(OPTIMIZERS[optimizer].equations)
        )


@pytest.mark.parametrize("model", [MODELS["linear"], MODELS["sigmoid"]])
def test_the_browsers_curve_is_the_engines(model):
    curve = model.curve.format(1.5, 0.25, x=0.7)
    spec = {"data": {"values": [{}]}, "mark": {"type": "text", "text": {"expr": f"'=' + {curve} + '='"}}}
    drawn = re.search(r">=(.+?)=<", vl_convert.vegalite_to_svg(spec))[1]
    assert float(drawn) == approx(model.activate(model.inputs(np.array([[0.7]])) @ [1.5, 0.25])[0])


def test_still_charts_draw_without_streamlit(line):
    charts = charts_of(gdcore.fit(*line, learning_rate=0.01, epochs=5), frame=3)
    pictures = {name: vl_convert.vegalite_to_svg(chart.to_dict()) for name, chart in charts.items()}
    assert len(pictures) == 5 and not any(map(has_nan, pictures.values()))
    assert pictures["fit"].count("<path") > 110 and "data:image/png" in pictures["surface"]


@pytest.mark.parametrize("seed", range(120))
def test_any_run_is_drawn_judged_truly_and_cured(seed):
    lesson, run = random_run(seed)
    animation, diagnosis = animate(run, lesson.landscape(run.settings)), diagnose(run)
    json.dumps(plain(animation.scene), allow_nan=False)
    assert all(np.isfinite(column).all() for column in animation.frames.values())
    assert not re.search(r"\b(nan|inf)\b", diagnosis.sentence)
    for axis in range(len(run.names)):
        low, high = animation.scene[f"domain{axis}"]
        assert low <= run.points[:, axis].min() and run.points[:, axis].max() <= high
    if run.status == "converged":
        x, y = run.data.x[:, 0], run.data.y
        if run.settings.model == "linear":
            assert (
                np.mean((run.predict(x) - y) ** 2)
                <= 1.01 * np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2) + 1e-12
            )
        elif run.settings.model == "proportional":
            assert run.loss <= 1.01 * np.mean((x * (x @ y) / (x @ x) - y) ** 2)
        else:
            assert lesson.name == MANY and run.loss <= 1.01 * gdcore.fit(x, y, "sigmoid", loss=run.settings.loss).loss
    if not diagnosis.is_healthy:
        cured = find_cure(
            run, lambda settings: Fit.trained(run.data, affordable(settings, len(run.data), share=0.2)[0])
        )
        assert cured.status == "converged" or cured.accuracy(run.data) == 1


@pytest.mark.parametrize(
    ("name", "changes", "kind", "words", "changed"),
    [
        ("Line", {"rate": 2, "batch_size": 100}, "diverged", "0.99978", {"rate"}),
        ("Line", {"rate": 0.999, "batch_size": 100}, "oscillating", "crossing", {"rate"}),
        (
            "Line",
            dict(optimizer="momentum", rate=0.05, batch_size=100, epochs=15),
            "oscillating",
            "crossing",
            {"rate", "epochs"},
        ),
        ("Line", {"rate": 1e-5}, "slow", "Too slow", {"rate"}),
        ("Line", {"rate": 0.2, "batch_size": 1}, "noise", "noise floor", {"rate", "batch_size"}),
        ("Two fruits", {"start": (10, 20)}, "plateau", "plateau", {"loss"}),
        ("Line in awkward units", {}, "valley", "narrow valley", None),
    ],
)
def test_each_ailment_and_its_cure(name, changes, kind, words, changed):
    run = lesson_run(name, **changes)
    assert diagnose(run).kind == kind and words in diagnose(run).sentence
    cured = find_cure(run, lambda settings: Fit.trained(run.data, settings))
    differences = {key for key, value in vars(cured.settings).items() if value != vars(run.settings)[key]}
    assert differences <= changed if changed else cured.settings.standardise


@pytest.mark.parametrize("name", ["Two fruits", "Line", "Red apples and bananas", MANY])
def test_lessons_end_well_at_their_defaults(name):
    assert diagnose(lesson_run(name)).is_healthy


def test_a_sweep_matches_single_runs(line):
    data, settings = Dataset.of(*line), FitSettings(epochs=30, start=(-0.5, 1.4))
    cells = {(cell.rate, cell.level): cell for cell in sweep(objective(*line), settings, [1e-4, 0.1, 2], [10, 100])}
    alone = [Fit.trained(data, replace(settings, rate=0.1, seed=seed)) for seed in range(3)]
    assert cells[0.1, 10].loss == approx(np.median([run.loss for run in alone]))
    shown = alone[cells[0.1, 10].seed]
    losses = ((shown.path[:, :1] + shown.path[:, 1:] * line[0] - line[1]) ** 2).mean(axis=1)
    assert (cells[0.1, 10].loss, cells[0.1, 10].steps) == (approx(shown.loss), np.argmax(losses <= 1.01 * 0.0418122319))
    assert (cells[2, 100].diverged, cells[2, 100].loss, cells[1e-4, 100].steps) == (3, None, None)


def test_gradient_noise_follows_theory(line):
    target = objective(*line, "linear")
    noise = [gradient_noise(target, np.array([-0.5, 1.4]), size, seed=0) for size in (1, 10, 50, 100)]
    assert [measured for measured, _ in noise] == approx([expected for _, expected in noise], rel=0.15)
    assert noise[0][0] > noise[1][0] > noise[2][0] > noise[3][0] == 0


def test_the_race_axis_decides_who_is_ahead():
    runs = {"A": lesson_run("Line", rate=0.1, epochs=5), "D": lesson_run("Line", rate=0.1, epochs=5, batch_size=100)}
    by_steps, by_rows = (animate_race(runs, landscape_of(runs["A"].objective), axis) for axis in ("steps", "rows"))
    assert by_steps.frame(3)["p0"] == [runs["A"].path[3, 0], runs["D"].path[3, 0]]
    assert by_rows.frame(10)["p0"] == [runs["A"].path[10, 0], runs["D"].path[1, 0]]


@pytest.mark.parametrize(("model", "loss"), OBJECTIVES)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_script_prints_the_same_parameters(model, loss, optimizer, capsys):
    run = lesson_run(MANY, model=model, loss=loss, optimizer=optimizer, rate=0.05, epochs=4, seed=3)
    assert printed_by(script(run), capsys) == approx(run.params, abs=1e-9)


@pytest.mark.parametrize("changes", [{"rate": None, "standardise": True}, {"rate": 0.001, "batch_size": 7}])
def test_the_script_of_an_automatic_or_diverged_run(changes, capsys):
    run = lesson_run("Line in awkward units", **changes)
    assert printed_by(script(run), capsys) == approx(run.params, abs=1e-9)


def test_every_step_as_csv():
    run = lesson_run("Line", epochs=3)
    rows = list(csv.DictReader(io.StringIO(export.steps_csv(run))))
    assert [float(row["b1"]) for row in rows] == run.path[:, 1].tolist()
    assert (rows[11]["epoch"], rows[11]["batch"], float(rows[10]["loss"])) == ("2", "1", approx(run.epoch_loss[0]))
    assert float(rows[11]["b0"]) == approx(float(rows[10]["b0"]) - 0.01 * float(rows[11]["gradient_b0"]))


def test_the_formula_has_the_digits_that_an_offset_needs():
    assert formula(gdcore.fit(np.arange(30), 10000123.4 + np.arange(30) / 2)) == "y = 10000123.4 + 0.5 × x"


def test_names_in_csv_are_never_formulas():
    assert export.as_csv(["a"], [["=1+1"], ["@x"], [-1.5]]).split() == ["a", "'=1+1", "'@x", "-1.5"]


@pytest.mark.parametrize("experiment", course().experiments.values(), ids=lambda experiment: experiment.title)
def test_each_experiment_is_true(experiment):
    experiment.check()
    assert experiment.claims
    assert not re.search(r"\b(nan|inf)\b|\de\+", experiment.explain())


def test_the_right_choice_has_no_usual_place_and_released_numbers_keep_their_runs():
    places = [list(one.choices).index(*one.right_answers()) for one in course().experiments.values()]
    assert max(map(places.count, places)) <= len(places) * 0.4
    assert (
        "rate=1.1" in course().experiments[3].runs["Rate 1.1"] and "awkward" in course().experiments[7].runs["As given"]
    )


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("Two fruits", {}),
        ("Two fruits", dict(loss="cross_entropy")),
        ("One knob", {}),
        ("Line", dict(batch_size=7, epochs=3)),
        ("Line in awkward units", dict(standardise=True, rate=0.1, epochs=9)),
        (MANY, dict(epochs=2)),
    ],
)
def test_why_lists_rows_that_add_up_to_the_gradient(name, changes):
    run = lesson_run(name, **changes)
    html, sheet = why_sheet(run, animate(run, landscape_of(run.objective)).frames)
    count, is_sigmoid = len(run.names), run.settings.model == "sigmoid"
    for frame, batch in zip(range(9), run.batches(), strict=False):
        text = "".join(filled_in(html.replace("</td>", "|").replace("</tr>", "#"), sheet.numbers, frame))
        *rows, total = (line.split("|")[:-1] for line in text.split("#")[1:-1])
        for axis in range(-count, 0):
            assert calculate(f"sum = {' + '.join(row[axis] for row in rows)} = {total[axis]}")
        assert list(map(float, total[1:])) == approx(run.gradients[frame], rel=1e-3)

        x, y, p, error, *shares = map(float, rows[0])
        n, first = len(run.data if batch is None else batch), 0 if batch is None else batch[0]
        slope = error * {"cross_entropy": 1, "squared": 2 * (p * (1 - p) if is_sigmoid else 1)}[run.settings.loss]
        inputs = {"sigmoid": [x, -1], "linear": [1, x], "proportional": [x]}[run.settings.model]
        assert y == approx(run.data.y[first], rel=1e-3) and p - y == approx(error, rel=1e-3, abs=2e-3)
        assert shares == approx(slope * np.array(inputs) / n, rel=0.02)


@pytest.mark.parametrize("experiment", course().experiments.values(), ids=lambda experiment: experiment.title)
def test_a_question_counts_the_steps_that_are_played(experiment):
    named = {int(count.replace(",", "")) for count in re.findall(r"([\d,]+) steps", experiment.question)}
    assert not named or named == {linked.run.steps[-1] for linked in experiment.linked.values()}
