"""A learner's own functions, formulas, gradients and optimizers."""

import math
import re

import numpy as np
import pytest
from pytest import approx

import gdcore
from gdcore.analysis.diagnosis import diagnose
from gdcore.descent.optimizers import OPTIMIZERS, Optimizer
from gdcore.models.formula import FUNCTIONS, Formula

ROSENBROCK = "(1-a)^2 + 100*(b-a^2)^2"


def rosenbrock(p):
    return (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2


def rosenbrock_gradient(p):
    return np.array([-2 * (1 - p[0]) - 400 * p[0] * (p[1] - p[0] ** 2), 200 * (p[1] - p[0] ** 2)])


def test_a_formula_a_function_and_a_naive_loop_agree():
    point = np.array([-1.0, 1.0])
    for _ in range(2000):
        point = point - 1e-3 * rosenbrock_gradient(point)
    for f, gradient in ((ROSENBROCK, None), (rosenbrock, rosenbrock_gradient), (rosenbrock, None)):
        run = gdcore.minimize(f, (-1, 1), gradient=gradient, learning_rate=1e-3, steps=2000)
        assert run.params == approx(point, abs=1e-6) and run.loss == approx(rosenbrock(point), rel=1e-5)
        assert (run.status, run.path.shape, run.arrival, run.exact_params) == ("descending", (2001, 2), None, None)


def random_formula(random, depth):
    if depth == 0:
        return str(random.choice(["a", "b", "a", "b", "2", ".5", "1.5e-1", "pi"]))
    left, right = random_formula(random, depth - 1), random_formula(random, depth - 1)
    name = random.choice(["sin", "cos", "tanh", "atan", "exp"])
    forms = [f"{left} + {right}", f"{left}-{right}", f"{left}*{right}", f"({left})/(3 + ({right})**2)"]
    return str(random.choice([*forms, f"-{left}", f"({left})^2", f"2^-sin({left})", f"{name}(sin({left}))"]))


@pytest.mark.parametrize("seed", range(60))
def test_any_formula_matches_python_and_its_complex_step_derivative(seed):
    random = np.random.default_rng(seed)
    text, point = f"a*b - {random_formula(random, 3)}", random.uniform(-1, 1, 2)

    def python(a, b):
        return eval(text.replace("^", "**"), vars(np) | {"a": a, "b": b})

    slopes = [python(*(point + 1e-30j * axis)).imag / 1e-30 for axis in np.eye(2)]
    assert Formula(text).loss(point) == approx(python(*point), rel=1e-12)
    assert Formula(text).gradient(point) == approx(slopes, rel=1e-10, abs=1e-13)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_functions_slope(name):
    formula, point = Formula(f"{name}(a{', b' * (name in ('min', 'max'))}) + b^a"), np.array([0.3, 0.7])
    expected = [(formula.loss(point + h) - formula.loss(point - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
    assert formula.gradient(point) == approx(expected, abs=1e-7)


def test_precedence_and_the_order_of_letters():
    assert Formula("-a^2 + 2^3^2 - 8/4/2 - 1-1").loss(np.array([3.0])) == -9 + 512 - 1 - 2
    assert Formula("z + B*e + a").names == ("a", "B", "e", "z")
    assert Formula("(" * 149 + "a" + ")" * 149).loss(np.array([3.0])) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends at character 1"),
        ("a +", "ends at character 4"),
        ("2a", "'a' at character 2"),
        ("ab + 1", "'ab' at character 1"),
        ("(a", "at character 3, where it needs ')'"),
        ("a)", "')' at character 2"),
        ("sin a", "'a' at character 5, where it needs '('"),
        ("a.real", "'.' at character 2"),
        ("a[0]", "'[' at character 2"),
        ("a if a else 1", "'if' at character 3"),
        ("open('x')", "'open' at character 1"),
        ("__import__", "'_' at character 1"),
        ("a % 2", "'%' at character 3"),
        ("(" * 300, "ends at character 301"),
        ("-" * 300, "ends at character 301"),
        ("a" + "+1" * 150, "301 characters"),
        ("3 + 4", "no letter"),
        ("a + b", "for each letter (a, b)"),
        ("a + 1/(a-1)", "'/' at character 6 gives inf"),
        ("a + log(-a)", "'log' at character 5 gives nan"),
        ("a + 9^9^9^9", "character 8 gives inf"),
        ("sqrt(a - 1)", "slope along a is not finite"),
    ],
)
def test_a_bad_formula_is_refused_at_its_place(text, message):
    with pytest.raises(gdcore.InputError, match=re.escape(message)):
        gdcore.minimize(text, 1, learning_rate=0.1)


@pytest.mark.parametrize(
    ("f", "start", "rate", "steps", "status"),
    [
        ("a^2 - 5", 1, 0.1, 100, "converged"),
        ("a^2 + b^2", (0, 0), 0.1, 5, "converged"),
        ("(a - 1e6)^2 - 1e12", 0, 0.1, 200, "converged"),
        ("1e-12 * (a - 3)^2", 0, 1e11, 100, "converged"),
        ("(a + b - 1)^2", (3, 1), 0.1, 100, "converged"),
        ("a^4 - 2*a^2 + 0.5*a", 2, 0.01, 500, "converged"),
        ("sin(a) + cos(b)", (1, 1), 0.5, 200, "converged"),
        ("a^3 - 3*a", 2, 0.05, 200, "converged"),
        (ROSENBROCK, (-1.2, 1), 1e-3, 30_000, "converged"),
        (ROSENBROCK, (-1.2, 1), 1e-3, 3000, "descending"),
        ("sqrt(a^2 + b^2)", (1, 0), 0.5, 10, "converged"),
        ("max(0, 1 - a)^2", 0, 0.1, 1000, "converged"),
        ("(a - 1000)^2 + 0.001*(b - 1)^2", (0, 0), 0.1, 100, "stalled"),
        ("a^2", 1, 1.5, 10, "diverged"),
        ("a^2", 1, 1.001, 1000, "diverged"),
        ("a^2", 1, 1e-4, 100, "descending"),
        ("a^2 + 1e9", 1, 1e-3, 100, "descending"),
        ("(a - 1e6)^2 - 1e12", 0, 1e-4, 200, "descending"),
        ("exp(-a)", 0, 0.1, 100, "descending"),
        ("a^2", 1, 1, 100, "oscillating"),
        ("abs(a)", 1.03, 0.1, 100, "oscillating"),
        ("a^2 - b^2", (1, 0), 0.1, 200, "stalled"),
        ("a^2 - b^2", (0, 0), 0.1, 5, "stalled"),
        ("a*b", (1, 1), 0.1, 200, "stalled"),
        ("a^2 + b^4 - b^2", (1, 0), 0.1, 200, "stalled"),
        ("a^2 - b^4", (1, 0), 0.1, 200, "stalled"),
        ("a^3", 0, 0.1, 5, "stalled"),
        ("-a^2", 0, 0.1, 5, "stalled"),
        ("-exp(-a^2)", 30, 0.1, 100, "stalled"),
        ("a^2", 1, 1.1, 200, "diverged"),
        ("a", 0, 0.1, 100, "diverged"),
        ("a^2 + b", (1, 1), 0.1, 100, "diverged"),
        ("a^2 - b^2", (1, 0.01), 0.1, 100, "diverged"),
        ("-a^2", 1, 0.1, 5000, "diverged"),
        ("-log(a)", 1, 0.1, 100, "diverged"),
        ("log(a)", 1, 0.1, 100, "diverged"),
    ],
)
def test_statuses_with_no_known_optimum(f, start, rate, steps, status):
    run = gdcore.minimize(f, start, learning_rate=rate, steps=steps)
    assert run.status == status and np.isfinite(run.path).all() and math.isfinite(run.loss)
    assert (run.arrival is not None) == (status == "converged")


@pytest.mark.parametrize("size", [3, 500])
def test_any_number_of_parameters(size):
    curvature = np.linspace(1, 5, size)

    def run(curvature):
        start = np.append(0, np.ones(size - 1))
        return gdcore.minimize(
            lambda p: curvature @ p**2, start, gradient=lambda p: 2 * curvature * p, learning_rate=0.1
        )

    assert (run(curvature).status, run(np.append(-1, curvature[1:])).status) == ("converged", "stalled")


def test_mistakes_are_not_blamed_on_the_rate_or_the_landscape(line):
    for run in (
        gdcore.minimize(lambda p: p[0] ** 2, 1, gradient=lambda p: -2 * p, learning_rate=0.01, steps=100),
        gdcore.minimize(lambda p: (p[0] - 3) ** 2, 0, gradient=lambda p: 2 * p - 2, learning_rate=0.1),
        gdcore.fit(*line, optimizer=lambda gradient, memory: (-gradient, memory), learning_rate=0.01, epochs=10),
    ):
        assert "has a mistake" in diagnose(run).sentence
    assert gdcore.minimize(lambda p: p[0] ** 2, 1, gradient=lambda p: p, learning_rate=0.1).status == "converged"
    assert "not a finite number" in diagnose(gdcore.minimize("a - 2*sqrt(a)", 9, learning_rate=8)).sentence
    assert "without end" not in diagnose(gdcore.fit(*line, learning_rate=1.5, batch_size=100, schedule="step")).sentence


def test_with_no_rate_it_lands():
    assert gdcore.minimize(ROSENBROCK, (-1.2, 1)).params == approx((1, 1), abs=1e-6)


def test_a_function_that_overflows_or_reuses_its_arrays():
    assert gdcore.minimize(lambda p: math.cosh(p[0]), 5, learning_rate=10).status == "diverged"
    assert gdcore.minimize(lambda p: math.log(p[0]), 1, learning_rate=0.3).status == "diverged"

    def doubled(p):
        p *= 2
        return p

    assert gdcore.minimize(lambda p: p @ p, [1], gradient=doubled, learning_rate=0.25, steps=2).path.ravel() == approx(
        [1, 0.5, 0.25]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"f": lambda p: p}, "must return one number"),
        ({"f": lambda p: None}, "one number, not None"),
        ({"f": lambda p: np.log(-p[0])}, "is nan at"),
        ({"f": 3}, "a formula or a function"),
        ({"gradient": lambda p: 1}, "a number for each parameter"),
        ({"f": lambda a, b: a * b}, "function of one array"),
        ({"optimizer": lambda gradient: gradient}, "two arguments"),
        ({"steps": 0}, "steps must be"),
        ({"schedule": "linear"}, "constant, step, inverse, cosine"),
        ({"momentum": 0.5}, "momentum and nesterov, not of SGD"),
        ({"optimizer": "momentum", "momentum": 1}, "momentum must be"),
        ({"optimizer": lambda gradient, memory: gradient}, "two things"),
        ({"optimizer": lambda gradient, memory: (gradient[:1], memory)}, "gradient's shape"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(gdcore.InputError, match=message):
        gdcore.minimize(**{"f": rosenbrock, "start": (1, 2), "learning_rate": 1e-3} | arguments)


def test_check_gradient():
    assert gdcore.check_gradient(rosenbrock, rosenbrock_gradient, (-1, 2))
    assert gdcore.check_gradient(ROSENBROCK, rosenbrock_gradient, (1, 1))
    assert gdcore.check_gradient(lambda p: 1e9 + np.sin(1000 * p[0]), lambda p: 1000 * np.cos(1000 * p), 0.3)
    assert gdcore.check_gradient("log(a)", lambda p: 1 / p, 1e-4)
    assert not gdcore.check_gradient("1e-9 * a^2", lambda p: 1e-9 * p, 1)
    assert not gdcore.check_gradient("a^2", lambda p: np.nan, 1)
    wrong = gdcore.check_gradient(rosenbrock, lambda p: rosenbrock_gradient(p) * [1, 1.001], (-1, 2))
    assert not wrong and str(wrong) == "Entry 1 of the gradient, along p[1], is 200.2, but finite differences give 200."


def test_a_rule_that_works_in_place_does_not_rewrite_the_record(line, monkeypatch):
    def heavy_ball(gradient, memory):
        velocity = memory.setdefault("velocity", np.zeros_like(gradient))
        velocity *= 0.8
        velocity += gradient
        gradient[:] = velocity
        return gradient, memory

    own = gdcore.fit(*line, optimizer=heavy_ball, learning_rate=0.01, epochs=3)
    ours = gdcore.fit(*line, optimizer="momentum", momentum=0.8, learning_rate=0.01, epochs=3)
    assert (own.path == ours.path).all() and (own.gradients == ours.gradients).all()
    explained = Optimizer("Heavy ball", heavy_ball, equations={"velocity": "0.8 × [old velocity] + [gradient]"})
    monkeypatch.setitem(OPTIMIZERS, "heavy", explained)
    velocities = gdcore.fit(*line, optimizer="heavy", learning_rate=0.01, epochs=3).memories["velocity"]
    assert (velocities == ours.memories["velocity"]).all()
    assert velocities[1:] == pytest.approx(np.diff(-own.points, axis=0) / 0.01)
    assert gdcore.fit(*line, optimizer=heavy_ball, learning_rate=5).status == "diverged"


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("constant", [8, 8, 8, 8]),
        ("step", [8, 4, 2, 1]),
        ("inverse", [8, 4, 8 / 3, 2]),
        ("cosine", [8, 4 + 8**0.5, 4, 4 - 8**0.5]),
    ],
)
def test_schedules(schedule, rates):
    run = gdcore.minimize("-a", 0, learning_rate=8, steps=4, schedule=schedule)
    assert np.diff(run.path[:, 0]) == approx(rates)


@pytest.mark.parametrize(("optimizer", "limit"), [("momentum", 1.5), ("nesterov", 0.75)])
def test_the_stable_rate_follows_the_momentum(optimizer, limit):
    def status(share):
        options = {"optimizer": optimizer, "momentum": 0.5, "learning_rate": share * limit, "epochs": 2000}
        return gdcore.fit([-1, 1], [1, 2], **options).status  # its curvature is 2

    assert (status(0.99), status(1.01)) == ("converged", "diverged")
