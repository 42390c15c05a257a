"""The settings of a fit, and the objective that they make of a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdcore.data.dataset import Dataset
from gdcore.data.scaling import Scaling, rows_that_shape_a_sigmoid
from gdcore.descent.settings import Settings
from gdcore.errors import InputError
from gdcore.models.catalogue import MODELS, Model, checked_names
from gdcore.models.supervised import Supervised, as_targets


@dataclass(frozen=True)
class FitSettings(Settings):
    model: str = "linear"
    loss: str | None = None  # None becomes the model's default
    standardise: bool = False

    @classmethod
    def automatic(cls, rows: int, model: str, columns: int = 1, **changes: Any) -> "FitSettings":
        """Settings that land on the optimum. A large table needs fewer passes, as each pass tells more."""
        passes = 500_000 // (rows * max(1, columns // 4))
        shape: dict[str, Any] = {"batch_size": max(10, rows // 40), "epochs": min(max(1, passes), 20)}
        return cls(model, standardise=True, **(shape | changes))

    def __post_init__(self) -> None:
        model, loss = checked_names(self.model, self.loss)
        object.__setattr__(self, "model", model)
        object.__setattr__(self, "loss", loss)
        super().__post_init__()


def usual_model(data: Dataset) -> str:
    return "linear" if data.classes is None else "sigmoid" if len(data.classes) == 2 else "softmax"


def objective_of(data: Dataset, settings: FitSettings) -> Supervised:
    model, classes = MODELS[settings.model], data.classes or ()
    if len(classes) > max(2, model.classes):
        raise InputError(
            f"{data.y_name} holds {len(classes)} labels ({', '.join(classes[:5])}), "
            f"which is too many for the {settings.model} model. Fit softmax."
        )
    y = as_targets(data.y, len(classes) if model.classes > 2 else 1)
    if not data.is_within(*model.y_range):
        low, high = model.y_range
        outside = data.y[(data.y < low) | (data.y > high)][0]
        raise InputError(
            f"The {settings.model} needs {data.y_name} from {low:g} to {high:g}, but it has {outside:g}. "
            "Fit the linear model, or recode the labels."
        )
    row_loss, inputs = model.losses[str(settings.loss)], model.inputs(data.x)
    if not settings.standardise:
        return Supervised(model, row_loss, inputs, y)

    _check_learnable(data, model)
    if model.bias is None:  # nothing could take up the shift
        return Supervised(model, row_loss, inputs, y)
    typical = rows_that_shape_a_sigmoid(data.x, data.y) if model.is_probability else slice(None)
    scaling = Scaling.of(inputs[typical], model.bias, data.column_name)
    return Supervised(model, row_loss, scaling.apply(inputs), y, scaling)


def _check_learnable(data: Dataset, model: Model) -> None:
    """Explain data that no one curve fits best."""
    if len(data) < 2:
        raise InputError("There is a single row, and countless curves pass through one point. Add rows.")
    if (data.y[0] in model.y_range or model.classes > 2) and np.ptp(data.y) == 0:
        only = data.classes[int(data.y[0])] if data.classes else f"{data.y[0]:g}"
        raise InputError(f"{data.y_name} has only one class ({only}). It needs rows of two or more.")
