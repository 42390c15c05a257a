"""Fitting a table, the same on the page and on the command line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdcore.analysis.export import as_csv
from gdcore.analysis.wording import number
from gdcore.data.dataset import Dataset, encoded
from gdcore.data.dates import as_date
from gdcore.data.tables import Selection, Table, select
from gdcore.errors import InputError
from gdcore.models.catalogue import MODELS, checked_names
from gdcore.models.fitting import FitSettings, usual_model
from gdcore.run import Fit

MAX_COEFFICIENTS = 1100  # the work grows with their square, and then with their cube
DECIMALS = {"automatic": None, "point": ".", "comma": ","}
DATE_ORDERS = {"automatic": None, "day-first": True, "month-first": False}


def selected(table: Table, x: Sequence[str], y: str, model: str | None, one: str | None) -> Selection:
    """The model, if one is given, says what y is taken to be. `one` is the label that counts as 1."""
    selection = select(table, x, y, model and MODELS[checked_names(model, None)[0]].classes)  # type: ignore[arg-type]
    labels = [label.casefold() for label in selection.data.classes or ()]
    if one is not None and (len(labels) != 2 or one.casefold() not in labels):
        raise InputError(f"{one!r} cannot be the label that is 1: y must hold it and one other label.")
    return replace(selection, data=selection.data.swapped()) if one and one.casefold() == labels[0] else selection


def fit_settings(data: Dataset, model: str | None, **changes: Any) -> FitSettings:
    count = (data.x.shape[1] + 1) * len(data.classes or ())
    if count > MAX_COEFFICIENTS:
        raise InputError(
            f"{len(data.classes or ())} classes and {data.x.shape[1]} columns make {count:,} coefficients, and the "
            f"limit is {MAX_COEFFICIENTS:,}. Use fewer of either."
        )
    return FitSettings.automatic(len(data), model or usual_model(data), columns=data.x.shape[1], **changes)


def description(fit: Fit) -> str:
    """What the coefficients are those of."""
    data, model = fit.data, fit.objective.model
    text = f"{model.textbook_name.capitalize()} of {data.y_name}."
    if model.classes > 2:
        text += " A class's score is its intercept plus coefficients × columns. The highest is the likeliest."
    elif model.is_probability:
        zero, one = data.classes or ("0", "1")
        text += f" 1 is {one} and 0 is {zero}. The log-odds of {one} are the intercept plus coefficients × columns."
    elif data.classes:
        text += f" 1 is {data.classes[1]} and 0 is {data.classes[0]}."
    for feature in data.features:
        if feature.kind == "dates":
            text += f" {feature.name} counts days from {as_date(feature.first_day)}."
        elif feature.kind == "labels":
            text += f" {feature.name} is compared with {feature.labels[0]}."
    return text


def coefficient_rows(fit: Fit) -> list[list[str]]:
    """As text, under a header."""
    sets = fit.coefficients if fit.objective.model.classes > 2 else {"coefficient": fit.coefficients}
    names = next(iter(sets.values()))
    return [["", *sets], *([name, *(number(one[name], 7) for one in sets.values())] for name in names)]


def score(fit: Fit, data: Dataset) -> str:
    if data.has_labels:
        share = fit.accuracy(data)
        return f"accuracy {share:.1%} ({round(share * len(data)):,} of {len(data):,})"
    explained = fit.r_squared(data)
    return "y does not vary" if explained is None else f"R² = {number(explained)}"


def rows_with_predictions(fit: Fit, selection: Selection, held_out: Any) -> str:
    """Every row below the header, as CSV. A row with no y still gets a prediction. `held_out` masks the rows used."""
    table, grid, features = selection.table, selection.table.grid, fit.data.features
    x = encoded(features, [table.column(k) for k in selection.x])
    is_whole = ~np.isnan(x).any(axis=1) & (table.reasons.codes[table.lines] == 0)
    predictions = fit.predict_rows(x[is_whole])

    names, classes = [f"predicted {fit.data.y_name}"], fit.classes or ("0", "1")
    columns: list[list[Any]] = [predictions.tolist()]
    if fit.objective.model.classes:
        names += [f"probability of {label}" for label in (classes if predictions.ndim > 1 else classes[1:])]
        columns = [[classes[k] for k in fit.chosen(predictions)], *predictions.reshape(len(predictions), -1).T.tolist()]
    answers = dict(zip(table.lines[is_whole].tolist(), zip(*columns, strict=True), strict=True))
    roles = dict(zip(selection.used.tolist(), np.where(held_out, "held out", "training").tolist(), strict=True))

    lines = np.arange(table.layout.first, len(grid))
    texts = zip(*(grid.column(k, lines).to_pylist() for k in range(len(table.names))), strict=True)
    rows = (
        (*cells, *answers.get(k, [None] * len(names)), roles.get(k) or f"left out: {selection.reason(k)}")
        for k, cells in zip(lines.tolist(), texts, strict=True)
    )
    return as_csv([*table.names, *names, "used for"], rows)
