"""A table's fit as a statistics package would give it, and its predictions."""

import datetime
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.wording import counted, number
from gdcore.charts.plots import answers_chart, predictions_chart, residual_chart, training_chart
from gdcore.data.columns import LARGEST, Feature
from gdcore.data.dataset import Dataset
from gdcore.data.dates import START
from gdcore.data.tables import Selection
from gdcore.run import Fit
from gdlab.tables import coefficient_rows, description, rows_with_predictions, score
from gdlab.views.downloads import csv_button
from gdlab.views.text import literal


def show_coefficients(fit: Fit, test: Dataset | None) -> None:
    header, *rows = coefficient_rows(fit)
    lines = [list(map(_cell, header)), ["---", *["--:"] * (len(header) - 1)], *(list(map(_cell, row)) for row in rows)]
    st.subheader(fit.objective.model.textbook_name.capitalize())
    table, words = st.columns(2, gap="medium")
    with table.container(height=420 if len(rows) > 10 else "content", border=False, key="coefficients"):
        st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))
    words.markdown(
        literal(description(fit).partition(". ")[2] or "A prediction is the intercept plus coefficients × columns.")
    )
    words.markdown(f"On the {counted(len(fit.data), fit.data.row_name)}: **{score(fit, fit.data)}**.")
    if test:
        words.markdown(f"On the {counted(len(test), 'held-out row')}: **{score(fit, test)}**.")
    else:
        words.caption("For a fairer score, hold some rows out.")


def show_descent(fit: Fit) -> None:
    """For a fit that has too many parameters to be played on a surface."""
    diagnosis = diagnose(fit)
    (st.success if diagnosis.is_healthy else st.warning)(diagnosis.sentence)
    with st.expander("How descent got there"):
        st.altair_chart(training_chart(fit.losses, first_epoch=0))


def show_checks(fit: Fit, test: Dataset | None) -> None:
    data, which = test or fit.data, "held-out rows" if test else f"{fit.data.row_name}s"
    row = st.container(horizontal=True, key="charts-checks")
    left, right = row.container(), row.container()
    if data.has_labels:
        left.altair_chart(answers_chart(fit, data))
        left.caption(f"The {which}, by their true class and the model's answer. Those on the diagonal are right.")
        return
    if data.x.shape[1] > 1:
        left.altair_chart(predictions_chart(fit, data))
        left.caption(f"Each dot is one of the {which}. A perfect fit would put them all on the line.")
    place = right if data.x.shape[1] > 1 else left
    place.altair_chart(residual_chart(fit, data))
    place.caption("A good fit leaves a shapeless cloud around zero. A bend means the data wants another curve.")


def show_predictions(fit: Fit, selection: Selection, held_out: Any) -> None:
    st.subheader("Predict")
    with st.container(horizontal=True):
        typed = [_ask(feature, k, id(selection.table.grid)) for k, feature in enumerate(fit.data.features)]
    with st.container():
        if all(value is not None for value in typed):
            _answer(fit, typed)
    csv_button(
        "Rows with predictions (CSV)", lambda: rows_with_predictions(fit, selection, held_out), "predictions.csv"
    )


def _cell(text: str) -> str:
    return literal(text).replace("|", "\\|")


def _ask(feature: Feature, position: int, table: int) -> Any:
    label, key = literal(feature.name), f"typed {table} {position} {feature}"
    if feature.kind == "labels":
        return st.selectbox(label, feature.labels, None, key=key, width=200)
    if feature.kind == "dates":
        first = (START + datetime.timedelta(feature.first_day)).date()
        years = first.replace(max(1, first.year - 100), 1, 1), first.replace(min(9999, first.year + 300), 1, 1)
        return st.date_input(label, None, *years, key=key, format="YYYY-MM-DD", width=200)
    return st.number_input(label, -LARGEST, LARGEST, None, format="%g", placeholder="Type a value", key=key, width=200)


def _answer(fit: Fit, typed: list[Any]) -> None:
    row = np.array([typed], object)
    prediction, classes = fit.predict(row), fit.classes or ("0", "1")
    if fit.objective.model.classes:
        shares = prediction[0] if prediction.ndim > 1 else np.array([1 - prediction[0], prediction[0]])
        st.metric(literal(f"Predicted {fit.data.y_name}"), literal(classes[shares.argmax()]))
        st.markdown(literal("; ".join(f"{classes[k]}: {shares[k]:.1%}" for k in np.argsort(-shares)[:5])))
    else:
        st.metric(literal(f"Predicted {fit.data.y_name}"), number(float(prediction[0]), 6))
    x = fit.data.like_x(row)[0]
    if ((x < fit.data.x.min(axis=0)) | (x > fit.data.x.max(axis=0))).any():
        st.caption("This is outside the table's range, where the fit may not hold.")
