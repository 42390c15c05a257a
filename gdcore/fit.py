"""The short ways in: `fit` a model to data, or `minimize` any function."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcore.data.columns import numbers
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import replay
from gdcore.descent.driver import drive
from gdcore.descent.optimizers import Rule
from gdcore.descent.settings import EPOCHS, Settings
from gdcore.errors import InputError
from gdcore.models.catalogue import MODELS, checked_names
from gdcore.models.fitting import FitSettings, objective_of, usual_model
from gdcore.models.function import Given, objective_from
from gdcore.models.supervised import Supervised
from gdcore.run import Fit, Run


def fit(
    x: ArrayLike | dict[str, ArrayLike],
    y: ArrayLike,
    model: str | None = None,
    *,
    loss: str | None = None,
    optimizer: str | Rule = "sgd",
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    start: ArrayLike | None = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    partitions: ArrayLike | None = None,
    day_first: bool | None = None,
) -> Fit:
    """Fit a model by mini-batch gradient descent: by default a line to numbers, and a sigmoid or softmax to labels.

    With a learning rate, this is the plain algorithm on the data as given. Without one, it standardises x, chooses
    and decays the rate, and adds full-batch epochs until it has landed on the optimum. Either way, `start` and the
    result are in the data's own units.
    """
    classes = 0 if model is None else MODELS[checked_names(model, loss)[0]].classes
    data = Dataset.of(x, y, classes, day_first)
    model = model or usual_model(data)

    given: dict[str, Any] = dict(loss=loss, optimizer=optimizer, seed=seed, momentum=momentum, schedule=schedule)
    if partitions is not None:
        batches = replay(partitions, len(data))
        given |= dict(batches=batches, epochs=len(batches))
    if epochs is not None:
        given |= dict(epochs=epochs)
    if batch_size is not None:
        given |= dict(batch_size=batch_size)
    if learning_rate is None:
        settings = FitSettings.automatic(len(data), model, data.x.shape[1], **given)
    else:
        settings = FitSettings(model, rate=learning_rate, **given)

    objective = objective_of(data, settings)
    if start is not None:
        settings = replace(settings, start=_in_descents_units(start, objective))
    return train(data, settings, objective)


def train(data: Dataset, settings: FitSettings, objective: Supervised | None = None) -> Fit:
    """Pass the objective if it has been made already, so that its theory is worked out once."""
    record = drive(objective or objective_of(data, settings), settings)
    return Fit(**vars(record), settings=settings, data=data)


def minimize(
    f: str | Given,
    start: ArrayLike,
    *,
    gradient: Given | None = None,
    optimizer: str | Rule = "sgd",
    learning_rate: float | None = None,
    steps: int = 1000,
    momentum: float | None = None,
    schedule: str | None = None,
) -> Run:
    """Descend on a typed formula, or on a function of one array of parameters.

    A formula's gradient is exact. A function's is `gradient` or, without one, found by finite differences.
    """
    objective, point = objective_from(f, gradient, start, "start")
    with np.errstate(all="ignore"):
        for name, slope in zip(objective.names, objective.gradient(point), strict=True):
            if not np.isfinite(slope):
                raise InputError(f"The slope along {name} is not finite at the start ({slope}). Start somewhere else.")
    replace(EPOCHS, name="steps").check(steps)
    settings = Settings(
        optimizer=optimizer,
        rate=learning_rate,
        epochs=steps,  # there are no rows, so each epoch is one step
        start=tuple(point.tolist()),
        momentum=momentum,
        schedule=schedule,
    )
    return Run(**vars(drive(objective, settings)), settings=settings)


def _in_descents_units(start: ArrayLike, objective: Supervised) -> tuple[float, ...]:
    point, count = numbers(start, "start"), len(objective.names)
    if point.shape != (count,):
        raise InputError(f"start must be {count} numbers, one for each parameter, not {point.tolist()}.")
    if objective.scaling:
        point = np.linalg.solve(objective.to_data_units, point)
    return tuple(point.tolist())
