import ast
import re
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import chain, product

import numpy as np
import pytest
from conftest import DATA, ROOT, objective
from pytest import approx

import gdcore
from gdcore.analysis.status import has_diverged
from gdcore.analysis.together import at_rates
from gdcore.data.dataset import Dataset
from gdcore.descent import record
from gdcore.descent.batches import batch_count, deal
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.models.catalogue import MODELS
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit

OBJECTIVES = [(name, loss) for name in ("linear", "sigmoid") for loss in MODELS[name].losses]


@pytest.mark.parametrize(("model", "loss"), OBJECTIVES)
def test_gradient_matches_finite_differences(model, loss):
    random = np.random.default_rng(0)
    for columns in (1, 2, 5):
        target = objective(random.normal(size=(20, columns)), random.random(20), model, loss)
        params = random.normal(size=columns + 1)
        nudges = 1e-6 * np.eye(columns + 1)
        expected = [(target.loss(params + h) - target.loss(params - h)) / 2e-6 for h in nudges]
        assert target.gradient(params) == approx(expected, abs=1e-7)


def test_matches_a_naive_loop(line):
    x, y = line
    run = gdcore.fit(x, y, learning_rate=0.05, epochs=3, batch_size=7, start=(1, -1), seed=5)
    b0, b1 = 1.0, -1.0
    for rows, point in zip(run.batches(), run.path[1:], strict=True):
        errors = [(b0 + b1 * x[i] - y[i], x[i]) for i in rows]
        b0, b1 = b0 - 0.1 * sum(e for e, _ in errors) / len(rows), b1 - 0.1 * sum(e * v for e, v in errors) / len(rows)
        assert point == approx([b0, b1], abs=1e-13)


@pytest.mark.parametrize(("rows", "size"), [(100, 10), (101, 10), (19, 5), (7, 1), (1000, 333)])
def test_batches_are_even_and_use_each_row_once(rows, size):
    (batches,) = deal(rows, [batch_count(rows, size)], seed=1)
    assert len(batches) == rows // size
    assert np.ptp([len(batch) for batch in batches]) <= 1
    assert sorted(np.concatenate(batches)) == list(range(rows))


def test_seed_decides_the_run_on_any_machine(line):
    one, same, other = (gdcore.fit(*line, learning_rate=0.1, epochs=2, seed=seed) for seed in (0, 0, 1))
    assert (one.path == same.path).all() and (one.path != other.path).any()
    assert next(one.batches()).tolist() == [26, 86, 2, 55, 75, 93, 16, 73, 54, 95]


def test_a_batch_larger_than_the_data_is_the_full_batch(line):
    large, full = (gdcore.fit(*line, learning_rate=0.1, batch_size=size) for size in (5000, 100))
    assert (large.path == full.path).all() and len(large.path) == 101


@pytest.mark.parametrize("rate", [1.5, 10, 1e6, 1e12])
@pytest.mark.parametrize("batch", [1, 10, 100])
def test_a_blow_up_stops_at_once_and_stays_finite(line, rate, batch):
    run = gdcore.fit(*line, learning_rate=rate, batch_size=batch)
    losses = [np.mean((b0 + b1 * line[0] - line[1]) ** 2) for b0, b1 in run.path]
    assert run.status == "diverged"
    assert losses[-2] <= 1e8 * losses[0] < losses[-1] == approx(run.loss)
    assert np.isfinite(run.epoch_loss).all()


@pytest.mark.parametrize(("model", "loss"), OBJECTIVES)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_no_warning_at_extreme_parameters(fruit, model, loss, optimizer):
    for start in ((1e30, -1e30), (-1e30, 1e30), (800, 0), (0, 800)):
        run = gdcore.fit(*fruit, model, loss=loss, optimizer=optimizer, learning_rate=1e12, epochs=5, start=start)
        assert run.status != "converged" and np.isfinite(run.predict([-1e30, 0, 1e30])).all()


def test_long_paths_are_thinned(line, monkeypatch):
    whole = gdcore.fit(*line, learning_rate=0.01, epochs=33)
    monkeypatch.setattr(record, "MAX_STEPS_KEPT", 50)
    thinned = gdcore.fit(*line, learning_rate=0.01, epochs=33)
    assert len(thinned.path) <= 52 and thinned.params == whole.params
    assert (thinned.path == whole.path[thinned.steps]).all()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_runs_made_together_equal_runs_made_alone(line, optimizer):
    data, settings = Dataset.of(*line), FitSettings(optimizer=optimizer, epochs=10, start=(-0.5, 1.4))
    rates = [1e-4, 0.01, 0.1, 3, 100]
    by_seed = at_rates(objective(*line), settings, rates, seeds := [0, 7])
    for (seed, rate), together in zip(product(seeds, rates), chain(*by_seed), strict=True):
        alone = Fit.trained(data, replace(settings, rate=rate, seed=seed))
        assert has_diverged(together) == (alone.status == "diverged")
        np.testing.assert_allclose(together.points, alone.path, rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": [], "y": []}, "x is empty"),
        ({"x": [[1, 2], [3]]}, "equal length"),
        ({"x": ["1", "b"]}, "must hold numbers"),
        ({"x": [1, 2, 3]}, "x has 3 rows and y has 2"),
        ({"x": [1, np.nan]}, "nan in row 2"),
        ({"x": np.ma.masked_equal([1, -999], -999)}, "nan in row 2"),
        ({"x": np.array(["2024-01-01", "NaT"], "datetime64[D]")}, "NaT in row 2"),
        ({"y": [np.inf, 1]}, "inf in row 1"),
        ({"x": [1, 2, 3], "y": [0, 1, 2], "model": "sigmoid"}, "from 0 to 1, but it has 2"),
        ({"model": "tree"}, "one of linear, proportional, sigmoid, softmax, not 'tree'"),
        ({"loss": "cross_entropy"}, "one of squared"),
        ({"optimizer": "best"}, "adam, not 'best'"),
        ({"learning_rate": -1}, "to 1e+12, not -1"),
        ({"learning_rate": 0}, "not 0"),
        ({"learning_rate": np.nan}, "not nan"),
        ({"epochs": 0}, "from 1 to 1,000,000, not 0"),
        ({"batch_size": 2.5}, "whole number"),
        ({"seed": -1}, "seed must be"),
        ({"start": (1, 2, 3)}, "start must be 2 numbers"),
        ({"partitions": [[0, 1, 2]]}, "epochs x 2 rows"),
        ({"partitions": [[0, -1]]}, "not -1"),
        ({"partitions": [[0, 1]], "epochs": 2}, "its 1 rows"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(gdcore.InputError, match=re.escape(message)):
        gdcore.fit(**{"x": [1, 2], "y": [0, 1], "learning_rate": 0.1} | arguments)


def test_no_import_cycle_even_in_a_function_or_for_types():
    paths = [path.relative_to(ROOT) for folder in ("gdcore", "gdlab") for path in (ROOT / folder).rglob("*.py")]
    modules = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): ROOT / path for path in paths}
    needs = {
        module: {
            name if (name := f"{node.module}.{alias.name}") in modules else node.module
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        for module, path in modules.items()
    }
    order = list(TopologicalSorter(needs).static_order())
    assert order.index("gdcore.descent.loop") < order.index("gdcore.fit")


def test_the_engine_imports_no_interface():
    imported = {
        name.split(".")[0]
        for path in (ROOT / "gdcore").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names])
    }
    assert "numpy" in imported and not imported & {"streamlit", "gdlab", "scipy", "sklearn", "torch"}


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_optimizers_match_pytorch(line, oracles, optimizer):
    partitions = np.loadtxt(DATA / "line_partitions.csv", delimiter=",")[:2]
    run = gdcore.fit(*line, optimizer=optimizer, learning_rate=0.05, start=(-0.5, 1.4), partitions=partitions)
    assert run.path[1:] == approx(np.array(oracles["optimizers"][optimizer]), abs=1e-12)


@pytest.mark.parametrize("optimizer", [name for name in OPTIMIZERS if OPTIMIZERS[name].stability])
def test_the_stability_limit_is_where_runs_begin_to_blow_up(line, optimizer):
    limit = objective(*line, "linear").theory.stable_rate(OPTIMIZERS[optimizer].stability)
    below, above = (
        gdcore.fit(*line, optimizer=optimizer, learning_rate=limit * share, batch_size=100, epochs=3000)
        for share in (0.99, 1.01)
    )
    assert below.loss == approx(0.04181223) and above.loss > 1e6
