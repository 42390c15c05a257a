"""From data and settings to a run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from gdcore import schedules
from gdcore.arrays import Array
from gdcore.batches import Batch, batch_count, deal, replay
from gdcore.dataset import Dataset, numbers
from gdcore.descent import descend
from gdcore.errors import InputError
from gdcore.history import histories
from gdcore.optimizers import OPTIMIZERS, Optimizer
from gdcore.problem import Problem
from gdcore.run import Run
from gdcore.settings import Settings
from gdcore.trace import Trace

BLOW_UP = 1e8  # times the loss at the start


def fit(
    x: ArrayLike,
    y: ArrayLike,
    model: str = "linear",
    *,
    loss: str | None = None,
    optimizer: str = "sgd",
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    start: ArrayLike | None = None,
    seed: int = 0,
    partitions: ArrayLike | None = None,
) -> Run:
    """Fit a line or a sigmoid by mini-batch gradient descent.

    With a learning rate, this is the plain algorithm on the data as given. Without one, it standardises x, chooses
    and decays the rate, and adds full-batch epochs until it has landed on the optimum. Either way, `start` and the
    result are in the data's own units.
    """
    data, automatic = Dataset.of(x, y), learning_rate is None
    given = None if partitions is None else replay(partitions, len(data))
    usual = Settings.automatic(len(data), model) if automatic else Settings(epochs=len(given) if given else 100)
    epochs, batch_size = (
        usual.epochs if epochs is None else epochs,
        usual.batch_size if batch_size is None else batch_size,
    )
    settings = Settings(model, loss, optimizer, learning_rate, batch_size, epochs, seed, standardise=automatic)
    if given and (automatic or len(given) < epochs):
        raise InputError(f"partitions needs a learning_rate, and epochs from 1 to its {len(given)} rows.")

    if start is not None:
        problem = data.problem(model, loss, automatic)
        point = _start(problem, start)
        if problem.scaling:
            point = np.linalg.solve(problem.scaling.to_data_units(problem.model), point)
        settings = replace(settings, start=tuple(point.tolist()))
    return train(data, settings, given)


def train(data: Dataset, settings: Settings, given_batches: list[list[Batch]] | None = None) -> Run:
    problem = data.problem(settings.model, settings.loss, settings.standardise)
    optimizer, start = OPTIMIZERS[settings.optimizer], _start(problem, settings.start)
    if settings.rate is None:
        rates = schedules.decaying_rates(problem, optimizer, settings.batch_size, settings.epochs)
    else:
        rates = [float(settings.rate)] * settings.epochs

    trace = Trace(start, _loss_limit(problem, optimizer, start))
    descend(problem, optimizer, zip(rates, given_batches or _dealt(data, settings), strict=False), trace)
    if settings.rate is None and not trace.blown_up:
        descend(problem, OPTIMIZERS["sgd"], schedules.landing(problem, trace), trace)
    return Run(data, settings, problem, histories(problem, trace)[0], given_batches)


def train_rates(data: Dataset, settings: Settings, rates: Sequence[float]) -> list[Run]:
    """The same run at many rates, advancing together as the columns of one array."""
    each = [replace(settings, rate=rate) for rate in rates]
    problem = data.problem(settings.model, settings.loss, settings.standardise)
    optimizer, start = OPTIMIZERS[settings.optimizer], _start(problem, settings.start)
    trace = Trace(np.column_stack([start] * len(rates)), _loss_limit(problem, optimizer, start))
    epochs = zip(repeat(np.array(rates, float)), _dealt(data, settings))
    descend(replace(problem, y=problem.y[:, None]), optimizer, epochs, trace)
    return [Run(data, one, problem, history) for one, history in zip(each, histories(problem, trace), strict=True)]


def _dealt(data: Dataset, settings: Settings) -> Iterable[list[Batch]]:
    return deal(len(data), repeat(batch_count(len(data), settings.batch_size), settings.epochs), settings.seed)


def _start(problem: Problem, start: ArrayLike | None) -> Array:
    count = problem.design.shape[1]
    point = np.zeros(count) if start is None else numbers(start, "start")
    if point.shape != (count,):
        raise InputError(f"start must be {count} numbers, one for each parameter, not {point.tolist()}.")
    return point


def _loss_limit(problem: Problem, optimizer: Optimizer, start: Array) -> float:
    """The loss past which a run has blown up."""
    if not optimizer.stability:  # its steps never outgrow its rate, so it can always come back
        return 1e200
    at_zero = problem.cost.value(np.zeros(1), problem.y).mean()  # in case the start is already perfect
    return BLOW_UP * float(max(problem.loss(start), at_zero))
