"""Every reference number of the two lessons."""

import numpy as np
import pytest
from conftest import DATA, objective
from pytest import approx

import gdcore

FRUIT = {"model": "sigmoid", "loss": "squared", "learning_rate": 2, "batch_size": 2}


def test_green_fractions(public, fruit):
    assert [gdcore.green_fraction(public / "lesson" / name) for name in ("apple.jpg", "banana.jpg")] == approx(
        fruit[0], abs=1e-12
    )


def test_fruit_loss_and_gradient(fruit):
    target, start = objective(*fruit, "sigmoid", "squared"), np.array([10.0, 10.0])
    assert 2 * target.loss(start) == approx(0.5884527485015089, abs=1e-14)
    assert target.gradient(start) == approx([-0.12070981290587345, 0.13704516960496346], abs=1e-14)


def test_fruit_after_100_steps(fruit):
    run = gdcore.fit(*fruit, **FRUIT, epochs=100, start=(10, 10))
    assert run.params == approx((12.149225384121607, 7.617803415804561), abs=1e-12)
    assert (run.status, run.exact_params, run.path.shape) == ("descending", None, (101, 2))


def test_fruit_plateau(fruit):
    run = gdcore.fit(*fruit, **FRUIT, epochs=20_000, start=(10, 20))
    assert 2 * run.loss == approx(1, abs=0.01)
    assert run.status == "stalled"


def test_cross_entropy_has_no_plateau(fruit):
    run = gdcore.fit(*fruit, "sigmoid", learning_rate=2, epochs=100, start=(10, 20))
    assert run.predict(fruit[0]) == approx([0, 1], abs=0.05)


def test_line_matches_r_in_every_epoch(line):
    partitions = np.loadtxt(DATA / "line_partitions.csv", delimiter=",")
    epochs = np.loadtxt(DATA / "line_epochs.csv", delimiter=",", skiprows=1)
    run = gdcore.fit(*line, learning_rate=0.01, start=(-0.5, 1.4), partitions=partitions)
    assert run.path[10::10] == approx(epochs[:, 1:3], abs=1e-12)
    assert run.epoch_loss == approx(epochs[:, 3], abs=1e-12)
    assert run.params == approx((-0.00337613907292575, 1.04428577949580270), abs=1e-12)
    assert run.status == "converged"


def test_line_least_squares_and_stable_rate(line):
    target = objective(*line, "linear")
    assert target.theory.optimum == approx([-0.00310570282793403, 1.04397184549503774], abs=1e-14)
    assert target.theory.lowest_loss == approx(0.0418122318841207, abs=1e-15)
    assert target.theory.stable_rate() == approx(0.99978, abs=5e-6)


@pytest.mark.parametrize(
    ("rate", "batch", "status"),
    [
        (1e-5, 10, "descending"),
        (0.5, 100, "converged"),
        (0.999, 100, "oscillating"),
        (1.0, 100, "diverged"),
        (0.4, 1, "oscillating"),
        (2, 10, "diverged"),
    ],
)
def test_line_statuses(line, rate, batch, status):
    assert gdcore.fit(*line, learning_rate=rate, batch_size=batch, start=(-0.5, 1.4)).status == status
