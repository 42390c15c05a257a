"""Whatever is done to save time gives the answer of the plain way."""

import json
import pickle
import threading
import time
import tracemalloc
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx

import gdcore
from gdcore.analysis import all_epochs, evidence, together
from gdcore.analysis.sketch import landscape_of
from gdcore.arrays import log_one_plus
from gdcore.charts import shows
from gdcore.charts.animation import animate
from gdcore.charts.look import Look
from gdcore.charts.scene import plain
from gdcore.charts.specs import blank, filled_in
from gdcore.data.dataset import Dataset
from gdcore.descent import batches, record
from gdcore.models.fitting import FitSettings, objective_of
from gdcore.run import Fit
from gdlab.lessons import built_in
from gdlab.server import sharing, turns

MANY = "All apples and bananas"


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_quick_logarithm_is_as_exact_as_numpys(kind):
    small = np.append(0, np.geomspace(1e-35, 1, 5000)).astype(kind)
    np.testing.assert_allclose(log_one_plus(small), np.log1p(small.astype(float)), rtol=4 * np.finfo(kind).eps)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_wide_network_on_many_rows_predicts_as_written_out(classes):
    x = np.random.default_rng(0).normal(size=(1001, 2))
    y = (np.arctan2(*x.T) % classes).astype(int)
    run = gdcore.fit(x, y, "sigmoid" if classes == 2 else "softmax", hidden=(70,), learning_rate=0.1, epochs=2)
    assert run.objective.loss(run.end.round().astype(int)) == approx(run.objective.loss(run.end.round()))
    x[0] = 1e6, -1e7
    first, second = run.end[:210].reshape(3, 70), run.end[210:].reshape(71, -1)
    odds = np.exp(np.tanh(x @ first[:2] + first[2]) @ second[:70] + second[70])
    wanted = odds[:, 0] / (1 + odds[:, 0]) if classes == 2 else odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(run.predict(x), wanted, rtol=1e-12)


@pytest.mark.parametrize("loss", ["cross_entropy", "squared"])
@pytest.mark.parametrize("name", [MANY, "Red apples and bananas"])
def test_the_loss_in_the_status_line_has_five_right_digits(name, loss):
    lesson, random = built_in()[name], np.random.default_rng(0)
    landscape = lesson.landscape(replace(lesson.defaults, loss=loss))
    points = 10 ** random.uniform(-1, 4, (300, 1)) * random.normal([1, 0.7], 0.05, (300, 2))
    z, y = np.outer(points[:, 0], lesson.data.x) - points[:, 1:], lesson.data.y
    surprise = np.logaddexp(0, np.where(y, -z, z))
    wanted = (surprise if loss == "cross_entropy" else np.expm1(-surprise) ** 2).mean(axis=1)
    assert landscape.exact_loss(points, budget=10**7) == approx(wanted, rel=1e-5, abs=1e-15)


@pytest.mark.parametrize("name", ["Line", MANY])
def test_a_landscape_that_remembers_draws_what_a_new_one_does(name):
    lesson, settings = built_in()[name], replace(built_in()[name].defaults, epochs=4)
    changes = [
        {},
        dict(start=(3, 2)),
        dict(seed=1),
        dict(batch_size=300),
        dict(rate=1e-3),
        dict(epochs=5),
        dict(seed=0),
    ]
    for change in changes:
        run = lesson.train(settings := replace(settings, **change))
        used, new = animate(run, lesson.landscape(settings)), animate(run, landscape_of(run.objective))
        assert plain(used.scene) == plain(new.scene)
        np.testing.assert_equal(used.frames, new.frames)


def test_a_nudge_of_the_start_seldom_moves_the_axes():
    lesson = built_in()["Line in awkward units"]
    runs = [lesson.train(replace(lesson.defaults, start=(b0, 0.05))) for b0 in np.linspace(0, 0.3, 30)]
    views = [lesson.landscape(run.settings).view([run.points]) for run in runs]
    assert len(set(views)) <= 4
    for run, view in zip(runs, np.array(views), strict=True):
        assert ((view[:, 0] < run.points) & (run.points < view[:, 1])).all()


@pytest.mark.parametrize("seed", range(40))
def test_a_bowl_is_only_spared_gentler_runs_that_would_not_help(seed):
    random = np.random.default_rng(seed)
    x = random.normal(random.uniform(0, 4), 1, 30)
    y, inputs = 2 - x + random.normal(size=30), np.column_stack([np.ones(30), x])
    rate = random.uniform(0.45, 1) ** 0.3 / np.linalg.eigvalsh(inputs.T @ inputs / 30)[-1]
    same = dict(epochs=int(random.integers(3, 40)), batch_size=30, start=random.normal(0, 5, 2))
    run, lowest = gdcore.fit(x, y, learning_rate=rate, **same), np.linalg.lstsq(inputs, y)[1][0] / 30
    gentler = min(gdcore.fit(x, y, learning_rate=rate / shrink, **same).loss for shrink in (2, 10, 100, 10_000))
    half = (run.loss - lowest) / 2
    assert evidence.does_better_gently(run, lowest, half) == (gentler - lowest < half)


@pytest.mark.parametrize("unusual", [{}, dict(l2=0.1), dict(batches=[[np.arange(10), np.arange(10, 100)]] * 3)])
def test_runs_made_together_keep_every_step_of_runs_made_alone(monkeypatch, unusual):
    for module in (record, together, all_epochs):
        monkeypatch.setattr(module, "MAX_NUMBERS_KEPT", 200)  # room for one seed's runs, but not for three's
    data, settings = built_in()["Line"].data, FitSettings(rate=1, epochs=3, **unusual)
    by_seed = together.at_rates(objective_of(data, settings), settings, [0.01, 0.1], [4, 5, 6])
    for seed, runs in zip([4, 5, 6], by_seed, strict=True):
        assert runs[1].points == approx(Fit.trained(data, replace(settings, rate=0.1, seed=seed)).points)


@pytest.mark.parametrize("seed", range(20))
def test_epochs_run_at_once_are_those_of_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    rows, columns, epochs = (int(random.integers(*ends)) for ends in ((12, 60), (1, 4), (1, 9)))
    x = random.normal(random.uniform(0, 5), 1, (rows, columns)) * 10 ** random.uniform(-3, 3)
    y, start = random.normal(size=rows) * 10 ** random.uniform(-6, 9), random.normal(size=columns + 1)
    size, schedule = int(random.integers(1, rows // 2)), random.choice(["constant", "cosine"])
    settings = FitSettings(rate=1, batch_size=size, epochs=epochs, start=tuple(start), schedule=schedule)
    inputs = np.column_stack([np.ones(rows), x])
    rates = np.array([0.01, 0.9]) / (inputs**2).sum(axis=1).max()
    records = all_epochs.all_epochs(objective_of(Dataset.of(x, y), settings), settings, rates, [3, 8])
    for (own_seed, both), (k, rate) in product(zip([3, 8], records, strict=True), enumerate(rates)):
        shuffler, path, slopes, losses, count = np.random.RandomState(own_seed), [start], [], [], rows // size
        for epoch in range(epochs):
            order, fall = shuffler.permutation(rows), (1 + np.cos(np.pi * epoch / epochs)) / 2
            for batch in np.split(order, np.arange(1, count) * rows // count):
                slopes.append(2 * inputs[batch].T @ (inputs[batch] @ path[-1] - y[batch]) / len(batch))
                path.append(path[-1] - rate * (fall if schedule == "cosine" else 1) * slopes[-1])
            losses.append(np.mean((inputs @ path[-1] - y) ** 2))
        run = both.column(k)
        for ours, plain_way in ((run.points, path), (run.gradients, slopes), (run.epoch_loss, losses)):
            assert (np.abs(ours - plain_way) <= 1e-9 * np.abs(plain_way).max(axis=0)).all()
        assert run.steps.tolist() == list(range(len(path))) and run.epoch_end[-1] == len(slopes)


def test_a_sweep_from_a_perfect_fit_stays_there_and_a_long_table_takes_little_memory():
    x, settings = np.arange(60.0), FitSettings(rate=1, batch_size=5, start=(1, 2))
    [[run]] = together.at_rates(objective_of(Dataset.of(x, 1 + 2 * x), settings), settings, [0.002], [0])
    assert run.loss == 0
    x, settings = np.random.default_rng(0).normal(size=50_000), FitSettings(rate=1, batch_size=5000, epochs=40)
    objective = objective_of(Dataset.of(x, np.roll(x, 1)), settings)
    tracemalloc.start()
    together.at_rates(objective, settings, np.geomspace(1e-4, 0.1, 13).tolist(), [0, 1, 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


def test_remembered_batches_belong_to_their_seed_size_and_epochs():
    lesson = built_in()["Line"]
    for change in ({}, {}, dict(seed=1), dict(seed=1, epochs=7), dict(seed=1, epochs=7, batch_size=30), {}):
        settings = replace(lesson.defaults, **change)
        assert lesson.train(settings).params == Fit.trained(lesson.data, settings).params


@pytest.mark.parametrize(("rows", "size"), [(20_000, 5000), (600, 200)])
def test_batches_are_dealt_once_for_a_runs_frames_and_have_their_true_loss(monkeypatch, rows, size):
    x = np.random.default_rng(0).normal(size=rows)
    run = gdcore.fit(x, y := x > np.roll(x, 1), "sigmoid", learning_rate=0.5, batch_size=size, epochs=5)
    scores = [(w * x[batch] - b, y[batch]) for (w, b), batch in zip(run.points, run.batches(), strict=False)]
    deals, deal, landscape = [], batches.deal, landscape_of(run.objective)
    monkeypatch.setattr(batches, "deal", lambda *given: deals.append(given) or deal(*given))
    for times in (1, 2):
        frames = animate(run, landscape).frames
        assert frames["batch_loss"][:-1] == approx([np.mean(np.logaddexp(0, z) - y * z) for z, y in scores], rel=1e-6)
        assert len(deals) == times and (frames["size"][:-1] == size).all()


def test_a_landscape_keeps_no_large_batches():
    x = np.random.default_rng(0).normal(size=20_000)
    run = gdcore.fit(x, x > np.roll(x, 1), "sigmoid", learning_rate=0.1, batch_size=140, epochs=8)
    animate(run, landscape := landscape_of(run.objective))
    assert len(pickle.dumps(landscape._remembered)) < 200_000


def test_charts_are_built_once_and_keep_none_of_a_tables_names(line):
    runs = [gdcore.fit({name: line[0]}, line[1], learning_rate=0.01, epochs=1) for name in ("wage", 'a "b" \\1')]
    shown = [json.dumps(run.show().specs["fit"]) for run in runs]
    assert '"wage"' in shown[0] and shown[1] == shown[0].replace('"wage"', json.dumps('a "b" \\1'))
    assert Look.of(runs[0]) == Look.of(runs[1]) and "wage" not in json.dumps(shows._surface_specs(Look.of(runs[0])))
    assert filled_in({"titles": [blank(0), blank(1)]}, blank(1), "y") == {"titles": [blank(1), "y"]}


def test_many_cheap_results_do_not_push_out_a_costly_one():
    costly = sharing.shared("costly", 0, object)
    first, *_ = [sharing.shared("cheap", key, object) for key in range(sharing.MOST_KEPT + 1)]
    assert sharing.shared("costly", 0, object) is costly and sharing.shared("cheap", 0, object) is not first


def is_let_in(line, seconds):
    entered = threading.Event()
    threading.Thread(target=line.taking()(entered.set), daemon=True).start()
    return entered.wait(seconds)


def test_a_turn_keeps_others_out_until_it_ends_or_gives_way(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 100)
    line = turns.Turns()
    with line.taking():
        assert not is_let_in(line, 0.2)
        line.give_way()
        assert is_let_in(line, 20)
    with pytest.raises(ZeroDivisionError), line.taking():
        raise ZeroDivisionError
    assert is_let_in(line, 20)


def test_a_moved_slider_goes_before_a_crowd_of_whole_pages(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 100)
    monkeypatch.setattr(turns, "LONGEST_WAIT", 100)
    line, served = turns.Turns(), []

    def ask(name):
        with line.taking(is_whole_page=name == "page"):
            served.append(name)
            time.sleep(0.05)

    threads = [threading.Thread(target=ask, args=[name], daemon=True) for name in ["page"] * 6 + ["slider"]]
    with line.taking():
        for thread in threads:
            thread.start()
            time.sleep(0.05)
    for thread in threads:
        thread.join()
    assert len(served) == 7 and served.index("slider") <= 2


def test_nobody_waits_for_ever_behind_a_long_queue(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 100)
    monkeypatch.setattr(turns, "LONGEST_WAIT", 0.1)
    with (line := turns.Turns()).taking():
        assert not is_let_in(line, 0.2) and is_let_in(line, 20)


def test_a_long_turn_holds_nobody_up_for_ever():
    with (line := turns.Turns()).taking():
        assert is_let_in(line, 20)
