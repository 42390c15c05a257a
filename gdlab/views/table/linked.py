"""From the address and a table to the lesson on its chosen columns."""

import streamlit as st

from gdcore.data.tables import Selection, Table
from gdcore.data.tables.selection import usual_columns
from gdcore.errors import InputError, Range
from gdcore.models.catalogue import MODELS
from gdlab.lessons import OWN_TABLE, Lesson
from gdlab.state.address import Address, Reader, columns_in, one_of, within
from gdlab.state.visit import visit
from gdlab.tables import fit_settings, selected
from gdlab.views.shell import page
from gdlab.views.table import reading, source
from gdlab.views.table.reading import X_KEYS
from gdlab.views.text import literal

HELD_OUT = Range("holdout", 0, 50, whole=True)
KINDS = {"automatic": None, "numbers": "linear", "classes": "softmax"}  # what y is taken to be


def read_columns(table: Table, read: Reader) -> Address:
    def column(name: str) -> str:
        return table.names[table.position(name)]

    usual_x, usual_y = visit().remember("usual columns", table, lambda: usual_columns(table))
    y, x = read.get("y", column, usual_y), []
    if read.address.get("x") != "":  # or else they have all been removed
        x = [read.get(key, column, None) for key in X_KEYS]
        x = [name for name in dict.fromkeys(x) if name not in (None, y)]
        x = x or [next(name for name in (usual_x, *table.names) if name != y)]
    kind, held_out = read.get("kind", one_of(KINDS), "automatic"), read.get("holdout", within(HELD_OUT), 0)
    chosen = dict(zip(X_KEYS, x or [""], strict=False)) | {"y": y, "holdout": str(held_out)}
    chosen |= {"kind": kind} if kind != "automatic" else {}
    return chosen | ({"one": read.address["one"]} if "one" in read.address else {})


def x_columns(chosen: Address) -> list[str]:
    return [chosen[key] for key in X_KEYS if chosen.get(key)]


def selection_of(table: Table, chosen: Address) -> Selection:
    x, model = x_columns(chosen), KINDS[chosen.get("kind", "automatic")]
    if model is None and visit().address.get("model", "").lower() == "linear":  # a line fits two numbers as they are
        model = "linear"
    key = table, tuple(x), chosen["y"], model, chosen.get("one")
    return visit().remember("selection", key, lambda: selected(table, x, chosen["y"], model, chosen.get("one")))


def lesson_of(selection: Selection, link: Address) -> Lesson:
    data, test = selection.data, None
    if share := int(link["holdout"]) / 100:
        data, test = data.split(share, seed=0)
    model = "linear" if link.get("kind") == "numbers" else "sigmoid" if data.has_labels and not data.classes else None
    defaults = fit_settings(data, model)
    if data.x.shape[1] == 1 and not MODELS[defaults.model].classes:
        defaults = fit_settings(data, model, start=(float(data.y.min()), 0))  # a flat line that is in view
    goal = f"Predict {literal(data.y_name)} from {literal(data.x_name)}."
    lesson = Lesson(OWN_TABLE, goal, data, defaults, test=test, whole=selection.data, source=link)
    try:
        lesson.objective(defaults)  # explains data that cannot be fitted
    except InputError as error:
        raise InputError(f"{error}{' Or hold fewer rows out.' * bool(test)}") from error
    return lesson


def bring_example(read: Reader) -> None:
    """A link to an example table needs no upload, on any page. Its columns are then named in full in the address."""
    name, lessons = read.address.get("file", ""), visit().own.lessons
    present = lessons.get(OWN_TABLE)
    if name not in source.EXAMPLES or (present and columns_in(present.source) == columns_in(read.address)):
        return
    options = reading.read_options(read)
    try:
        table = Table(source.example(name).grid, reading.as_choices(options))
        link = {"file": name, **reading.as_address(options), **read_columns(table, read)}
        lessons[OWN_TABLE] = lesson_of(selection_of(table, link), link)
    except InputError as error:
        visit().publish(visit().address)
        st.error(literal(f"{name} cannot be used as this link asks: {error}"))
        st.page_link(page("table"), label="Change that on Your table", icon=":material/table:")
        st.stop()
    others = {key: text for key, text in read.address.items() if key not in columns_in(read.address)}
    visit().address = read.address = others | columns_in(link)
