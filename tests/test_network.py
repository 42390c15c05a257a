"""Networks, penalties and powers in the library, against PyTorch, scikit-learn and NumPy."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import DATA
from pytest import approx
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression

import gdcore
from gdcore.descent import record

RECORDED = json.loads((DATA / "network_steps.json").read_text())


def table(seed, rows=80, columns=4):
    random = np.random.default_rng(seed)
    plain = random.normal(size=(rows, columns)) @ (np.eye(columns) + 0.4)
    y = plain @ np.resize([2, 0, -1, 0.02], columns) + random.normal(size=rows)
    return (plain + 5) * 10 ** random.uniform(-2, 3, columns), y


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def slopes(run):
    return np.array(list(run.coefficients.values())[1:])


@pytest.mark.parametrize(
    "case", RECORDED["runs"], ids=lambda case: "-".join(map(str, [*case["settings"].values()][:6]))
)
def test_steps_match_pytorch_and_finite_differences(case):
    partitions = [np.arange(12) % 2] * 3
    run = gdcore.fit(
        RECORDED["x"], case["y"], hidden=(3, 2), learning_rate=0.1, partitions=partitions, **case["settings"]
    )
    assert run.params == approx(case["end"], abs=1e-10)
    loss, end = run.objective.loss, run.end
    measured = [(loss(end + nudge) - loss(end - nudge)) / 2e-7 for nudge in 1e-7 * np.eye(len(end))]
    assert run.objective.gradient(end) == approx(measured, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_ridge_lands_on_its_closed_form(seed):
    (x, y), l2 = table(seed), 10.0 ** (seed - 4)
    z = standardised(x)
    weights = np.linalg.solve(z.T @ z / len(y) + l2 * np.eye(4), z.T @ y / len(y))
    run = gdcore.fit(x, y, l2=l2)
    assert slopes(run) == approx(weights / x.std(axis=0), rel=1e-6) and run.status == "converged"
    assert run.loss == approx(np.mean((z @ weights + y.mean() - y) ** 2) + l2 * weights @ weights)
    assert run.exact_params == approx(run.params, rel=1e-6)


def test_with_a_rate_the_penalty_is_on_the_columns_as_given(line):
    x, y = 3 * line[0], line[1] + 10
    slope = np.cov(x, y, bias=True)[0, 1] / (x.var() + 0.5)
    run = gdcore.fit(x, y, l2=0.5, learning_rate=0.1, batch_size=100, epochs=300)
    assert run.params == approx((y.mean() - slope * x.mean(), slope))


@pytest.mark.parametrize("seed", range(8))
def test_l1_lands_on_the_lasso_with_exact_zeros(seed):
    (x, y), l1, l2 = table(seed, columns=4 + seed), 0.1 + seed / 10, 0.2 * (seed % 2)
    peer = ElasticNet(l1 / 2 + l2, l1_ratio=l1 / (l1 + 2 * l2)) if l2 else Lasso(l1 / 2)
    weights = peer.set_params(tol=1e-13, max_iter=10**6).fit(standardised(x), y).coef_
    run = gdcore.fit(x, y, l1=l1, l2=l2)
    assert slopes(run) * x.std(axis=0) == approx(weights, abs=1e-6) and run.status == "converged"
    assert ((slopes(run) == 0) == (weights == 0)).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_penalty_gives_separable_classes_an_optimum(classes):
    x, _ = table(1)
    y = np.searchsorted(np.quantile(x[:, 0], [0.4, 0.7][: classes - 1]), x[:, 0])
    peer = LogisticRegression(alpha=2 * 0.01 * len(y), tol=1e-12, max_iter=10**4).fit(standardised(x), y)
    run, wanted = (
        gdcore.fit(x, y, "sigmoid" if classes == 2 else "softmax", l2=0.01),
        peer.predict_proba(standardised(x)),
    )
    assert run.predict(x) == approx(wanted[:, 1] if classes == 2 else wanted, abs=1e-5) and run.status == "converged"


@pytest.mark.parametrize("degree", [2, 3, 9])
@pytest.mark.parametrize("first", [-20, 1980])
def test_polynomials_match_numpy(degree, first):
    x = first + np.arange(41.0)
    y = np.sin(x / 6) + np.random.default_rng(degree).normal(0, 0.1, 41)
    run, peer = gdcore.fit(x, y, degree=degree), np.polynomial.Polynomial.fit(x, y, degree)
    assert run.predict(x + 0.5) == approx(peer(x + 0.5), abs=1e-6) and run.status == "converged"
    assert list(run.coefficients)[:3] == ["intercept", "x", "x^2"]
    assert list(run.coefficients.values()) == approx(peer.convert().coef, rel=1e-5)


def test_products_of_named_columns_and_no_powers_of_a_label():
    a, b = np.random.default_rng(0).normal(3, 1, (2, 60))
    frame = pd.DataFrame({"a": a, "b": b, "town": np.resize(["Ely", "York", "Hull"], 60)})
    found = gdcore.fit(frame, 1 + 2 * a * b - b**2 + 4 * a * (frame["town"] == "York"), degree=2).coefficients
    wanted = {"intercept": 1, "a*b": 2, "b^2": -1, "a*town=York": 4}
    assert found == approx(dict.fromkeys(found, 0) | wanted, abs=1e-6) and len(found) == 12


def test_held_out_loss_is_exact_even_where_the_path_is_thinned(monkeypatch, line):
    def run():
        return gdcore.fit(*line, held_out=0.3, learning_rate=0.01, epochs=30)

    whole = run()
    b0, b1 = whole.path[7::7].T[..., None]
    assert (len(whole.data), len(whole.test)) == (70, 30) and not set(whole.data.y) & set(whole.test.y)
    assert whole.held_out_loss == approx(np.mean((b0 + b1 * whole.test.x[:, 0] - whole.test.y) ** 2, axis=1))
    monkeypatch.setattr(record, "MAX_STEPS_KEPT", 10)
    assert run().held_out_loss == approx(whole.held_out_loss, abs=0)


@pytest.mark.parametrize("unit", [1e-7, 1, 1e7])
def test_a_network_with_no_rate_works_in_any_units(unit):
    x = np.linspace(1990, 2020, 200)
    y = unit * (50 + np.sin(x / 3))
    run = gdcore.fit(x, y, hidden=(8, 8), held_out=0.2, epochs=200)
    assert run.r_squared(x, y) > 0.99 and run.exact_params is None and run.status != "converged"
    assert run.loss == approx(np.mean((run.predict(run.data.x) - run.data.y) ** 2), rel=1e-5, abs=0)
    assert run.held_out_loss[-1] == approx(np.mean((run.predict(run.test.x) - run.test.y) ** 2), rel=1e-5, abs=0)


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
def test_a_network_learns_xor_of_labels(activation):
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = np.where(x.prod(axis=1) > 0, "same", "other")
    assert gdcore.fit(x[:300], y[:300], hidden=(8, 8), activation=activation).accuracy(x[300:], y[300:]) > 0.93


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (dict(hidden=(8, 0)), "hidden"),
        (dict(hidden="8"), "hidden"),
        (dict(hidden=(2.5,)), "hidden"),
        (dict(hidden=(50_000, 50_000)), "weights"),
        (dict(hidden=4, activation="gelu"), "activation"),
        (dict(degree=0), "degree"),
        (dict(l2=-1), "l2"),
        (dict(l1=float("nan")), "l1"),
        (dict(held_out=30), "held_out"),
        (dict(degree=9), r"x\^\d is a combination"),
    ],
)
def test_bad_settings_are_named(bad, cause):
    with pytest.raises(gdcore.InputError, match=cause):
        gdcore.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], **bad)
