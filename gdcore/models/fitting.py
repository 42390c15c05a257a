"""The settings of a fit, and the objective that they make of a data set."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from gdcore.arrays import Array
from gdcore.data.columns import numbers
from gdcore.data.dataset import Dataset
from gdcore.data.scaling import Scaling, rows_that_shape_a_sigmoid
from gdcore.descent.settings import Settings
from gdcore.errors import InputError, Range, choose
from gdcore.models.catalogue import MODELS, Model, checked_names, with_network
from gdcore.models.network import ACTIVATIONS, Network, random_start
from gdcore.models.penalty import Penalty
from gdcore.models.supervised import Supervised, as_targets
from gdcore.models.terms import Terms

DEGREE = Range("degree", 1, 20, whole=True)
L1, L2 = Range("l1", 0, 1e12), Range("l2", 0, 1e12)
NEURONS = Range("Each number in hidden", 1, 100_000, whole=True)
MAX_WEIGHTS = 10_000_000  # each step works on several copies of them
NETWORK_STEPS = 5000


@dataclass(frozen=True)
class FitSettings(Settings):
    model: str = "linear"
    loss: str | None = None  # None becomes the model's default
    standardise: bool = False
    degree: int = 1
    l1: float = 0
    l2: float = 0

    hidden: tuple[int, ...] | None = None  # the neurons of each hidden layer; None if it is no network
    activation: str = "tanh"
    draw: int = 1  # which of the seed's random starts; 0 starts with all zeros
    sines: bool = False
    without: tuple[int, ...] = ()  # the positions of inputs that are switched off

    @classmethod
    def automatic(cls, rows: int, model: str, columns: int = 1, **changes: Any) -> FitSettings:
        """Settings that land on the optimum. A large table needs fewer passes, as each pass tells more."""
        passes = 500_000 // (rows * max(1, columns // 4))
        shape: dict[str, Any] = {"batch_size": max(10, rows // 40), "epochs": min(max(1, passes), 20)}
        return cls(model, standardise=True, **(shape | changes))

    @classmethod
    def for_network(cls, rows: int, model: str, **changes: Any) -> FitSettings:
        """Settings that work for most networks, which have no optimum to land on."""
        usual: dict[str, Any] = dict(optimizer="adam", schedule="cosine", batch_size=min(max(rows // 10, 16), 200))
        settings = cls(model, standardise=True, **(usual | changes))
        steps = max(1, rows // settings.batch_size)
        return replace(settings, rate=settings.network_rate, epochs=changes.get("epochs", -(-NETWORK_STEPS // steps)))

    @property
    def network_rate(self) -> float:
        """Wide layers need shorter steps, as their many small changes add up."""
        optimizer = self.chosen_optimizer()
        rate = 1.5 if optimizer.rescales else 0.05 if self.model == "linear" else 0.3
        return float(f"{optimizer.typical_rate * rate * min(1, 16 / max(self.hidden or (1,))):.1g}")

    def __post_init__(self) -> None:
        model, loss = checked_names(self.model, self.loss)
        choose(ACTIVATIONS, self.activation, "activation")
        for limits in (DEGREE, L1, L2):
            limits.check(getattr(self, limits.name))
        for neurons in self.hidden or ():
            NEURONS.check(neurons)
        hidden = self.hidden and tuple(map(int, self.hidden))
        for name, value in dict(model=model, loss=loss, degree=int(self.degree), hidden=hidden).items():
            object.__setattr__(self, name, value)
        super().__post_init__()


def usual_model(data: Dataset) -> str:
    return "linear" if data.classes is None else "sigmoid" if len(data.classes) == 2 else "softmax"


def objective_of(data: Dataset, settings: FitSettings, test: Dataset | None = None) -> Supervised:
    """`test` holds rows whose loss is recorded, and which descent never sees."""
    model, terms = MODELS[settings.model], terms_of(data, settings)
    y = _targets(data, model, settings.model)
    columns = data.x if terms is None else _finite(terms, data.x)
    if settings.hidden is not None:
        model = _network(model, [columns.shape[1], *settings.hidden, y[0].size], settings)
    objective = Supervised(model, model.losses[str(settings.loss)], model.inputs(columns), y, terms=terms)
    if model.is_weighted_sum and len(objective.names) != objective.inputs.shape[1]:
        raise InputError(
            f"The {settings.model} model takes one x column, not {columns.shape[1]}. Fit the linear model."
        )
    if settings.l1 or settings.l2:
        objective = replace(objective, penalty=Penalty(settings.l1, settings.l2, objective.is_weight.astype(float)))
    if settings.standardise:
        _check_learnable(data, model)
        objective = _standardised(objective, data)
    return objective if test is None else replace(objective, held_out=objective.on(test.x, test.y))


def terms_of(data: Dataset, settings: FitSettings) -> Terms | None:
    """None if a model takes the columns as they are."""
    if settings.degree == 1 and settings.hidden is None:
        return None
    return Terms.of(data, settings.degree, settings.sines, centred=settings.standardise).without(settings.without)


@np.errstate(all="ignore")
def _finite(terms: Terms, x: Array) -> Array:
    return numbers(terms(x), "A power of x")


def _targets(data: Dataset, model: Model, name: str) -> Array:
    classes = data.classes or ()
    if len(classes) > max(2, model.classes):
        raise InputError(
            f"{data.y_name} holds {len(classes)} labels ({', '.join(classes[:5])}), "
            f"which is too many for the {name} model. Fit softmax."
        )
    if not data.is_within(*model.y_range):
        low, high = model.y_range
        outside = data.y[(data.y < low) | (data.y > high)][0]
        raise InputError(
            f"The {name} needs {data.y_name} from {low:g} to {high:g}, but it has {outside:g}. "
            "Fit the linear model, or recode the labels."
        )
    return as_targets(data.y, len(classes) if model.classes > 2 else 1)


def _network(model: Model, sizes: list[int], settings: FitSettings) -> Model:
    if (count := sum((inputs + 1) * neurons for inputs, neurons in pairwise(sizes))) > MAX_WEIGHTS:
        raise InputError(
            f"These hidden layers have {count:,} weights, and the limit is {MAX_WEIGHTS:,}. Use fewer neurons."
        )
    activation = ACTIVATIONS[settings.activation]
    start = random_start(sizes, activation.gain, [settings.seed, settings.draw])
    network = Network(sizes, activation.function, activation.slope)
    return with_network(model, network, start if settings.draw else np.zeros_like(start))


def _standardised(objective: Supervised, data: Dataset) -> Supervised:
    """Inputs are made uncorrelated too, except for a network or a penalty, where that would change what is learned."""
    model, inputs, terms = objective.model, objective.inputs, objective.terms
    if model.bias is None and not model.network:  # nothing could take up the shift
        return objective
    name = data.column_name if terms is None else terms.names().__getitem__
    if not (model.network or objective.penalty):
        typical = rows_that_shape_a_sigmoid(data.x, data.y) if model.is_probability else slice(None)
        scaling = Scaling.of(inputs[typical], model.bias, name)
    else:
        scaling = Scaling.one_by_one(inputs, model.bias)
    objective = replace(objective, inputs=scaling.apply(inputs), scaling=scaling)
    if model.network and not model.classes:  # its first scores are near 1 in size, so y must be too
        mean, deviation = float(data.y.mean()), float(data.y.std()) or 1
        objective = replace(objective, y=(data.y - mean) / deviation, y_mean=mean, y_unit=deviation)
    return objective


def _check_learnable(data: Dataset, model: Model) -> None:
    """Explain data that no one curve fits best."""
    if len(data) < 2:
        raise InputError("There is a single row, and countless curves pass through one point. Add rows.")
    if (data.y[0] in model.y_range or model.classes > 2) and np.ptp(data.y) == 0:
        only = data.classes[int(data.y[0])] if data.classes else f"{data.y[0]:g}"
        raise InputError(f"{data.y_name} has only one class ({only}). It needs rows of two or more.")
