"""The short ways in: `fit` a model to data, or `minimize` any function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdcore.data.columns import numbers
from gdcore.data.dataset import Dataset
from gdcore.descent.batches import replay
from gdcore.descent.driver import drive
from gdcore.descent.objective import check_slopes
from gdcore.descent.optimizers import Rule
from gdcore.descent.settings import EPOCHS, SEED, Settings
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import MODELS, checked_names
from gdcore.models.fitting import FitSettings, objective_of, usual_model
from gdcore.models.function import Given, objective_from
from gdcore.models.supervised import Supervised
from gdcore.playing import PlayableFit, PlayableRun

HELD_OUT = Range("held_out", 0, 0.9)


def fit(
    x: ArrayLike | dict[str, ArrayLike],
    y: ArrayLike,
    model: str | None = None,
    *,
    loss: str | None = None,
    optimizer: str | Rule | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    start: ArrayLike | None = None,
    seed: int = 0,
    momentum: float | None = None,
    schedule: str | None = None,
    partitions: ArrayLike | None = None,
    day_first: bool | None = None,
    hidden: Sequence[int] | int | None = None,
    activation: str = "tanh",
    degree: int = 1,
    l1: float = 0,
    l2: float = 0,
    held_out: float = 0,
) -> PlayableFit:
    """Fit a model by mini-batch gradient descent: by default a line to numbers, and a sigmoid or softmax to labels.

    With a learning rate, this is the plain algorithm on the data as given. Without one, it standardises x, chooses
    and decays the rate, and adds full-batch epochs until it has landed on the optimum. Either way, `start` and the
    result are in the data's own units. With `hidden` layers it is a network, which has no optimum to land on.
    """
    classes = 0 if model is None else MODELS[checked_names(model, loss)[0]].classes
    data = Dataset.of(x, y, classes, day_first)
    model = model or usual_model(data)
    HELD_OUT.check(held_out)
    SEED.check(seed)
    data, test = data.split(held_out, int(seed)) if held_out else (data, None)

    given: dict[str, Any] = dict(loss=loss, optimizer=optimizer, seed=seed, momentum=momentum, schedule=schedule)
    if np.any(hidden):
        given |= dict(hidden=tuple(np.atleast_1d(np.array(hidden, object)).tolist()), activation=activation)
    given |= dict(degree=degree, l1=l1, l2=l2, epochs=epochs, batch_size=batch_size)
    given = {name: value for name, value in given.items() if value is not None}
    if partitions is not None:
        batches = replay(partitions, len(data))
        given = dict(batches=batches, epochs=len(batches)) | given
    if learning_rate is not None:
        settings = FitSettings(model, rate=learning_rate, **given)
    elif "hidden" in given:
        settings = FitSettings.for_network(len(data), model, **given)
    else:
        settings = FitSettings.automatic(len(data), model, data.x.shape[1], **given)

    settings.check_momentum()
    objective = objective_of(data, settings, test)
    if start is not None:
        settings = replace(settings, start=_in_descents_units(start, objective))
    return PlayableFit.trained(data, settings, objective, test)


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
) -> PlayableRun:
    """Descend on a typed formula, or on a function of one array of parameters.

    A formula's gradient is exact. A function's is `gradient` or, without one, found by finite differences.
    """
    objective, point = objective_from(f, gradient, start, "start")
    check_slopes(objective, point)
    replace(EPOCHS, name="steps").check(steps)
    settings = Settings(
        optimizer=optimizer,
        rate=learning_rate,
        epochs=steps,  # there are no rows, so each epoch is one step
        start=tuple(point.tolist()),
        momentum=momentum,
        schedule=schedule,
    )
    settings.check_momentum()
    return PlayableRun(**vars(drive(objective, settings)), settings=settings)


def _in_descents_units(start: ArrayLike, objective: Supervised) -> tuple[float, ...]:
    point, count = numbers(start, "start"), len(objective.names)
    if point.shape != (count,):
        raise InputError(f"start must be {count} numbers, one for each parameter, not {point.tolist()}.")
    if objective.scaling and not objective.model.network:
        point = np.linalg.solve(objective.to_data_units, point)
    return tuple(point.tolist())
