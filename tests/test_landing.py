"""With no rate given, a fit lands on the exact answer."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression

import gdcore
from gdcore.descent.optimizers import OPTIMIZERS


def awkward_x(random, rows):
    """A standard column, and the same in awkward units."""
    plain = random.normal(size=rows)
    if rows > 20 and random.random() < 0.3:
        plain[:3] *= 10 ** random.uniform(1, 5)
    scale = 10 ** random.uniform(-6, 9)
    return plain, scale, scale * (plain + random.choice([0, 2000, 1e6]))


@pytest.mark.parametrize("seed", range(60))
def test_any_line(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 4, 10, 57, 1000, 100_000]))
    plain, scale, x = awkward_x(random, rows)
    correlation = random.choice([0.03, -0.3, 0.9, 1.0])
    y = correlation * plain / plain.std() + np.sqrt(1 - correlation**2) * random.normal(size=rows)
    y = 10 ** random.uniform(-6, 9) * (y + random.choice([0, 2000]))
    run = gdcore.fit(x, y, seed=seed)
    assert run.params[1] == approx(np.polyfit(plain, y, 1)[0] / scale, rel=1e-4, abs=0)
    assert run.status == "converged"


@pytest.mark.parametrize("seed", range(40))
def test_any_sigmoid(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([12, 57, 1000, 20_000]))
    plain, scale, x = awkward_x(random, rows)
    y = random.choice([0.1, 1, 30]) * plain + random.choice([0, -4]) + random.logistic(size=rows) > 0
    y[np.argsort(plain)[rows // 2 :][:3]] = [True, False, True]  # never separable
    exact = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12, max_iter=500).fit(plain[:, None], y)
    run = gdcore.fit(x, y, "sigmoid", seed=seed)
    assert run.params[0] == approx(exact.coef_[0, 0] / scale, rel=1e-3, abs=0)
    assert run.status == "converged"


def test_several_correlated_columns():
    random = np.random.default_rng(1)
    plain = random.normal(size=(500, 1)) + 0.05 * random.normal(size=(500, 4))
    units = np.array([1e-3, 1, 50, 1e4])
    x, score = pd.DataFrame(plain * units), plain @ [1, -2, 3, -1]
    y = score + random.normal(size=500)
    run = gdcore.fit(x, pd.Series(y))
    assert run.params == approx(np.linalg.lstsq(np.c_[np.ones(500), x], y)[0], rel=1e-6)
    assert run.predict(x) == approx(np.c_[np.ones(500), x] @ run.params)

    exact = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12).fit(plain, y > 0)
    assert gdcore.fit(x, y > 0, "sigmoid").params == approx([*exact.coef_[0] / units, -exact.intercept_[0]], rel=1e-4)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_lands_from_a_given_start(line, optimizer):
    run = gdcore.fit(line[0] * 100 + 2000, line[1], optimizer=optimizer, start=(3, 0.5))
    assert run.path[0] == approx([3, 0.5])
    assert run.params[1] == approx(0.0104397184549)


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
@pytest.mark.parametrize("x", [[1, 2, 3, 4], [1, 2, 2, 3], [4e9, 3e9, 2e9, 1e9], [0, 1, 1.001, 500]])
def test_separable_classes_never_converge(x, loss):
    run = gdcore.fit(x, [0, 0, 1, 1], "sigmoid", loss=loss)
    assert run.exact_params is None and run.status in ("descending", "stalled")
    assert run.predict([x[0], x[-1]]).round().tolist() == [0, 1]


def test_constant_y_and_exact_probabilities():
    flat = gdcore.fit([1, 2, 4], [7.1, 7.1, 7.1])
    assert flat.params == approx((7.1, 0)) and flat.status == "converged"
    x = np.linspace(-3, 3, 30)
    for loss in ("squared", "cross_entropy"):
        run = gdcore.fit(x, 1 / (1 + np.exp(-(2 * x - 1))), "sigmoid", loss=loss)
        assert run.params == approx((2, 1), rel=1e-5) and run.status == "converged"


@pytest.mark.parametrize(
    ("x", "y", "model", "message"),
    [
        ([5, 5, 5], [1, 2, 3], "linear", "x is constant"),
        ([5], [1], "linear", "single row"),
        ([1, 2, 3], [1, 1, 1], "sigmoid", "only one class"),
        ([[1, 2], [2, 4], [4, 8], [5, 10]], [1, 2, 3, 5], "linear", "column 2 is a combination"),
    ],
)
def test_data_without_one_best_fit_is_explained(x, y, model, message):
    with pytest.raises(gdcore.InputError, match=message):
        gdcore.fit(x, y, model)


def test_a_local_valley_is_not_called_converged():
    """With squared loss, a steep step can beat every gentle curve. A brute-force grid is the oracle."""
    slopes = np.outer([-1, 1], np.geomspace(0.01, 1e4, 60)).reshape(-1, 1, 1)
    for seed in range(60):
        random = np.random.default_rng(seed)
        x = random.normal(size=12)
        y = np.append([0, 1], 2 * x[2:] + random.logistic(size=10) > 0)
        curves = 0.5 + 0.5 * np.tanh(slopes * (x - np.linspace(-3, 3, 300)[:, None]) / 2)
        run = gdcore.fit(x, y, "sigmoid", loss="squared")
        assert run.status != "converged" or run.loss <= 1.01 * ((curves - y) ** 2).mean(axis=-1).min()


@pytest.mark.parametrize("huge", [1e4, 1e7, 1e9])
def test_huge_x_values_on_the_sigmoids_flat_ends_change_nothing(huge):
    random = np.random.default_rng(0)
    x = random.normal(size=200)
    y = 2 * x + random.logistic(size=200) > 0
    exact = LogisticRegression(alpha=0, tol=1e-12).fit(x[:, None], y).coef_[0, 0]
    for extra, labels in (([huge, 2 * huge], [1, 1]), ([-huge, 3 * huge], [0, 1])):
        run = gdcore.fit(np.append(x, extra), np.append(y, labels), "sigmoid")
        assert run.params[0] == approx(exact, rel=1e-4) and run.status == "converged"
    against = gdcore.fit(np.append(x, huge), np.append(y, 0), "sigmoid")
    assert against.params[0] == approx(against.exact_params[0], rel=0.005, abs=0)


@pytest.mark.parametrize("optimizer", ["adagrad", "rmsprop", "adam"])
@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_adaptive_optimizers_land_in_any_units(line, optimizer, scale):
    assert gdcore.fit(line[0], line[1] * scale, optimizer=optimizer).status == "converged"


def test_a_constant_probability_has_an_optimum():
    assert gdcore.fit([1, 2, 3], [0.1] * 3, "sigmoid", loss="squared").predict(2) == approx(0.1)
