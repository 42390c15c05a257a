"""What is said about a run, against plain loops and NumPy's own least squares."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import printed_by
from pytest import approx
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from test_pages import current_run, open_page, revealed, run, widget, words

import gdcore
from gdcore.analysis.cure import find_cure
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.race import race_result
from gdcore.analysis.script import script
from gdcore.analysis.sketch import landscape_of
from gdcore.analysis.sweep import best_cell
from gdcore.charts.race_frames import animate_race
from gdcore.charts.sweep import sweep_spec
from gdlab.course.files import course
from gdlab.lessons import built_in


def lesson_run(name, **changes):
    return built_in()[name].train(replace(built_in()[name].defaults, **changes))


def full_batch_losses(x, y, start, rate, steps, keep):
    params, velocity, inputs, losses = np.array(start), 0, np.c_[np.ones(len(x)), x], []
    with np.errstate(all="ignore"):
        for _ in range(steps):
            velocity = keep * velocity + 2 * inputs.T @ (inputs @ params - y) / len(y)
            params = params - rate * velocity
            losses.append(np.mean((inputs @ params - y) ** 2))
    return np.array(losses)


@pytest.mark.parametrize("seed", range(250))
def test_each_diagnosis_of_a_line_is_borne_out(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, 60) * random.choice([1, 1, 3]) + random.choice([0, 0, 0, 8])
    y = x + random.normal(0, 0.3, 60)
    keep, rate, start = random.choice([0, 0, 0.9]), 10 ** random.uniform(-3.5, 0.3), random.normal(0, 1, 2)
    shape = {"batch_size": int(random.choice([1, 5, 20, 60])), "epochs": int(random.choice([3, 20, 60]))}
    fit = gdcore.fit(x, y, optimizer="momentum" if keep else "sgd", learning_rate=rate, start=start, seed=seed, **shape)

    lowest = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    losses = ((fit.path[:, :1] + fit.path[:, 1:] * x - y) ** 2).mean(axis=1)
    smooth = full_batch_losses(x, y, start, rate, len(losses) - 1, keep)
    kind, there = diagnose(fit).kind, np.flatnonzero(losses <= 1.01 * lowest)
    assert fit.arrival == (there[0] if len(there) else None)
    assert (kind == "converged") == (losses[-1] <= 1.01 * lowest)
    if kind != "converged" and smooth[-1] <= 1.003 * lowest:
        assert kind in ("noise", "oscillating", "diverged")
    if kind == "noise":
        assert smooth[-1] < losses[-1] < max(2 * lowest, losses[0])
    if kind in ("slow", "valley"):
        assert losses[-1] < losses[0] and smooth[-1] - lowest > (losses[-1] - lowest) / 3
    if kind == "oscillating":
        moves = np.diff(fit.path, axis=0)
        assert (np.diff(losses) > 0).any() or (np.vecdot(moves[1:], moves[:-1]) < 0).any()
    if kind == "diverged":
        assert losses[-1] > 1e6 * losses[0] or not full_batch_losses(x, y, start, rate, 5000, keep)[-1] < 1e6


@pytest.mark.parametrize("seed", range(40))
def test_small_batches_at_the_bottom_are_noise(seed):
    fit = lesson_run("Line", rate=0.1, batch_size=5, epochs=20, seed=seed)
    assert diagnose(fit).kind in ("converged", "noise") and fit.status in ("converged", "oscillating")


@pytest.mark.parametrize(("optimizer", "batch_size", "epochs"), [("adam", 1, 10), ("rmsprop", 5, 50)])
def test_a_slow_adaptive_run_is_not_at_the_noise_floor(line, optimizer, batch_size, epochs):
    fit = gdcore.fit(*line, optimizer=optimizer, learning_rate=0.001, batch_size=batch_size, epochs=epochs)
    assert (np.diff(fit.epoch_loss) < 0).all() and diagnose(fit).kind == "slow"


def test_a_run_that_ends_above_its_start_is_not_near_the_bottom():
    fit = lesson_run("Line", optimizer="momentum", rate=1)
    assert fit.loss > 1.5 * fit.start_loss and diagnose(fit).kind == "oscillating"


def test_a_step_onto_the_plateau_is_blamed_on_the_rate():
    fit = lesson_run("Two fruits", rate=200)
    assert "step was too long" in diagnose(fit).sentence
    assert find_cure(fit, built_in()["Two fruits"].train).settings.rate < 200


@pytest.mark.parametrize("link", [{"model": "linear", "rate": "2"}, {"data": "Line in awkward units"}, {"b": "20"}])
def test_a_cure_names_all_that_it_changed(link):
    app = open_page(**link)
    before = dict(app.query_params)
    widget(app.button, "Cure it").click()
    changed = [key for key, value in run(app).query_params.items() if value != before[key]]
    assert changed and all(f"{key} from" in words(app) for key in changed) and diagnose(current_run(app)).is_healthy


def test_race_winners():
    app = revealed(open_page("race", data="Line", run1="sgd,0.1,1", run2="sgd,0.01,10"))
    assert "First to the bottom, in steps: **A**." in words(app)
    assert "Run A was cut to 40 of 100 epochs" in words(app) and "Run B was" not in words(app)
    widget(app.radio, "Measure effort in").set_value("rows")
    assert "All runs were cut to 40 of 100 epochs" in words(run(app)) and "run A may" in words(app)
    blown, good = lesson_run("Line", rate=5), lesson_run("Line", rate=0.5, batch_size=100)
    assert good.loss != (slower := lesson_run("Line", rate=0.1, batch_size=100)).loss
    assert race_result({"A": blown, "B": lesson_run("Line", rate=9)}, "steps") == "No winner: every run diverged."
    assert race_result({"A": blown, "B": good, "C": slower}, "steps") == (
        "First to the bottom, in steps: **B**. Lowest final loss: a tie between **B and C**."
    )


def test_cutting_one_run_short_does_not_rob_another_of_its_win(line):
    x, y = line
    inputs, params, steps = np.c_[np.ones(100), x], np.array([-0.5, 1.4]), 0
    while np.mean((errors := inputs @ params - y) ** 2) > 1.01 * 0.0418122318841207:
        params, steps = params - 0.05 * 2 * inputs.T @ errors / 100, steps + 1
    app = revealed(open_page("race", data="Line", run1="sgd,0.001,1", run2="sgd,0.05,100"))
    assert steps > 40 and "First to the bottom, in steps: **B**." in words(app)
    assert any(f"after {steps} steps" in card.proto.body for card in app.get("html"))


def test_losses_on_the_charts_floor_tie():
    """On a², each step multiplies the loss by (1 - 2 x rate)²: these end at 8e-31, 1e-70 and 2e-5."""
    rates = {"A": 0.25, "B": 0.4, "C": 0.05}
    runs = {letter: gdcore.minimize("a^2", 1, learning_rate=rate, steps=50) for letter, rate in rates.items()}
    assert "a tie between **A and B**. The chart draws every loss under 1e-12 at" in race_result(runs, "steps")
    drawn = animate_race(runs, landscape_of(runs["A"].objective), "steps").frames["losses"][-1]
    assert drawn[0] == drawn[1] == approx(1e-12, rel=0.3, abs=0) and drawn[2] == approx(0.9**100)


def test_a_far_start_does_not_make_a_tie_of_an_unfinished_run():
    shared = dict(start=(1e7, 0), batch_size=100, rate=0.5)
    runs = {"A": lesson_run("Line", epochs=28, **shared), "B": lesson_run("Line", **shared)}
    assert 0.1 < runs["A"].loss < 1e-12 * runs["A"].start_loss and "final loss: **B**." in race_result(runs, "steps")


def swept(**link):
    app = open_page("sweep", **link)
    (lesson, *_), (settings, cells) = app.session_state["visit"].remembered["sweep"]

    def opened(cell):
        return lesson.train(replace(settings, rate=cell.rate, batch_size=cell.level, seed=cell.seed))

    return app, cells, opened


@pytest.mark.parametrize("link", [{}, {"loss": "squared", "optimizer": "rmsprop"}])
def test_every_cell_of_a_sweep_is_the_run_that_it_opens(link):
    app, cells, opened = swept(data="All apples and bananas", **link)
    for cell in cells:
        assert (cell.loss, cell.steps) == (approx(opened(cell).loss, rel=1e-5), opened(cell).arrival)
    widget(app.selectbox, "Learning rate").select(cells[-20].rate)
    widget(app.selectbox, "Batch size").select(cells[-20].level)
    widget(app.button, "Watch this run").click()
    assert current_run(run(app)).loss == approx(cells[-20].loss, rel=1e-5)


@pytest.mark.parametrize("link", [{"w": "10", "b": "20"}, {"data": "Red apples and bananas"}])
def test_the_best_cell_is_a_good_run(link):
    app, cells, opened = swept(**link)
    best = opened(best_cell(cells))
    assert best.accuracy(best.data) == 1 and f"is rate {best.settings.rate:g} with" in words(app)
    assert widget(app.radio, "Colour by").options == ["Final loss"]


def test_no_cell_is_paler_than_the_best_by_steps():
    _, cells, _ = swept(data="Line", against="momentum")
    drawn = sweep_spec(cells, "steps", None, "momentum", 100)["data"]["values"]
    assert min(one["value"] or np.inf for one in drawn) == best_cell(cells).steps
    sooner = [one for one, cell in zip(drawn, cells, strict=True) if (cell.steps or np.inf) < best_cell(cells).steps]
    assert sooner and all(one["steps to the bottom "].endswith("but it ends higher") for one in sooner)


def test_a_sweep_with_no_good_run_names_no_best():
    assert "No cell is a good run" in words(swept(data="Line in awkward units")[0])


def exact_logistic(x, y):
    return LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-14, max_iter=500).fit(x, y)


def test_iris_lands_on_the_exact_weights():
    x, species = load_iris(return_X_y=True)
    exact, fit = exact_logistic(x, species == 2), gdcore.fit(x, species == 2, "logistic")
    assert fit.params == approx([*exact.coef_[0], -exact.intercept_[0]], rel=1e-6)
    assert (fit.status, fit.settings.model) == ("converged", "sigmoid")


@pytest.mark.parametrize("seed", range(80))
def test_any_awkward_fit_lands_to_six_digits(seed):
    random = np.random.default_rng(seed)
    rows, columns = int(random.choice([60, 300, 3000])), int(random.choice([2, 3, 6, 20]))
    plain = random.standard_t(3, (rows, 1)) + random.choice([0.02, 1]) * random.standard_t(3, (rows, columns))
    units, offsets = 10 ** random.uniform(-4, 5, columns), random.choice([0, 2000], columns)
    score = plain @ random.normal(size=columns) * random.choice([0.3, 3, 20]) + random.choice([0, -3])
    x, y = (plain + offsets) * units, score + random.logistic(size=rows)
    if seed % 4 == 0:
        weights, fitted = np.linalg.lstsq(np.c_[np.ones(rows), plain], y)[0][1:], gdcore.fit(x, y).params[1:]
    else:
        labels = y > 0
        mixed = np.argsort(np.abs(score))[: 2 * columns]  # both labels at the same places, so never separable
        plain, x, labels = np.r_[plain, plain[mixed]], np.r_[x, x[mixed]], np.r_[labels, ~labels[mixed]]
        weights, fitted = exact_logistic(plain, labels).coef_[0], gdcore.fit(x, labels, "sigmoid").params[:-1]
    assert fitted == approx(weights / units, rel=1e-6, abs=0)


def test_columns_are_matched_by_name():
    frame = pd.DataFrame({"a": [1, 2, 3, 5], "b": [4, 1, 0, 2], "note": list("wxyz")})
    y = 1 + 2 * frame["a"] - 3 * frame["b"]
    fit = gdcore.fit(frame[["a", "b"]], y)
    for shuffled in (frame[["b", "a"]], frame, frame[["a", "b"]].to_numpy()):
        assert fit.predict(shuffled) == approx(y.to_numpy())
    assert fit.predict(frame.iloc[0][["b", "a"]]) == approx([y[0]]) and fit.r_squared(frame, y) == approx(1)
    with pytest.raises(gdcore.InputError, match="one column named 'b'"):
        fit.predict(frame[["a", "note"]])


@pytest.mark.parametrize("labels", [("no", "yes"), ("fail", "pass"), (1, 2), ("1", "2"), (-1, 1)])
def test_any_two_labels(labels):
    x, passed = [1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1]
    y = [labels[k] for k in passed]
    fit = gdcore.fit(x, y, "logistic")
    assert fit.params == gdcore.fit(x, passed, "sigmoid").params and fit.classes == tuple(map(str, labels))
    assert fit.accuracy(x, y) == approx(4 / 6)


SECONDS = 1.8e9 + np.array([0, 61, 130, 200, 420.5])
DATES = pd.Series(pd.to_datetime(["2024-01-01", None, "2024-01-05", "2024-01-09", "2024-02-01"]))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.c_[SECONDS, SECONDS / 3600], "column 2 is a combination"),
        (pd.DataFrame({"s": SECONDS, "h": (SECONDS - 1.8e9) / 3600 + 5e5}), "h is a combination"),
        ([0.1 + 0.2, 0.3, 0.3, 0.3, 0.3], "x is constant"),
        (DATES, "NaT in row 2"),
        (DATES.dt.tz_localize("UTC"), "NaT in row 2"),
        (list(DATES.to_numpy()), "NaT in row 2"),
        (pd.DataFrame({"day": DATES, "n": [1, 5, 2, 4, 3]}), "day has NaT in row 2"),
    ],
)
def test_columns_that_differ_only_by_rounding_and_missing_dates(x, message):
    with pytest.raises(gdcore.InputError, match=message):
        gdcore.fit(x, [1, 3, 2, 5, 4])


def clipped(gradient, memory):
    return np.clip(gradient, -CLIP, CLIP), memory


CLIP = 0.3


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "adam"},
        {"optimizer": "nesterov", "momentum": 0.5, "schedule": "cosine", "learning_rate": 0.01},
        {"optimizer": clipped, "learning_rate": 0.01},
        {"partitions": np.random.default_rng(0).integers(0, 7, (4, 150)), "learning_rate": 0.01, "epochs": 3},
    ],
)
@pytest.mark.parametrize("model", ["linear", "sigmoid"])
@pytest.mark.parametrize("columns", [1, 4])
def test_the_script_prints_the_runs_numbers(options, model, columns, capsys):
    x, species = load_iris(return_X_y=True)
    fit = gdcore.fit(x[:, :columns], species == 2, model, **options)
    assert printed_by(script(fit), capsys) == approx(fit.params, rel=1e-10)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("a.status != converge", "'converge' is not one of"),
        ("a.loss > 99 and plato != a.diagnosis", "'plato' is not one of"),
        ("a.status != noise", "'noise' is not one of"),
        ("a.los < 1", "'los' is not one of the facts"),
        ("c.loss != 1", "'c.loss' is not a number"),
        ("a.loss != converged", "not a number"),
        ("a.status < converged", "cannot be compared"),
        ("a.loss<1", "two terms"),
    ],
)
def test_a_misspelt_claim_is_an_error(claim, message):
    with pytest.raises(gdcore.InputError, match=message):
        course().experiments[0].holds(claim)
