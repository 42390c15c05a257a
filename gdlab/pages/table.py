"""Your table: read it, choose columns, and fit them."""

from typing import cast

import numpy as np
import streamlit as st

from gdcore.data.dataset import held_out_rows
from gdcore.data.tables import Grid, Selection, Table
from gdcore.data.tables.selection import MAX_X_COLUMNS
from gdcore.errors import InputError
from gdcore.run import Fit
from gdlab.lessons import OWN_TABLE, Lesson
from gdlab.state.address import Address, Reader, columns_in, one_of
from gdlab.state.belongings import TableFile
from gdlab.state.visit import visit
from gdlab.views import playback, result, sidebar
from gdlab.views.binding import among, bound, several, shown
from gdlab.views.layout import slow_work
from gdlab.views.live import Live
from gdlab.views.shell import open_page
from gdlab.views.table import reading, results, source
from gdlab.views.table.linked import KINDS, lesson_of, read_columns, selection_of, x_columns
from gdlab.views.table.reading import NEW_COLUMNS, NEW_DATA, X_KEYS
from gdlab.views.text import literal


def choose_sheet(file: TableFile, read: Reader) -> str | None:
    if len(file.grid.sheets) < 2:
        return None
    exact = {name: name for name in file.grid.sheets}
    sheet: str = read.get("sheet", lambda text: exact.get(text) or one_of(exact)(text), file.grid.sheet)
    st.selectbox("Sheet", width=300, **among(file.grid.sheets, bound("sheet", sheet, (*NEW_COLUMNS, *reading.USUAL))))
    return sheet


def choose_columns(table: Table, read: Reader) -> Address:
    def choose_x(names: list[str]) -> None:
        kept = {key: text for key, text in visit().address.items() if key not in (*X_KEYS, *NEW_DATA)}
        visit().go_to(kept | dict(zip(X_KEYS, names or [""], strict=False)))

    chosen = read_columns(table, read)
    x, y, kind, held_out = x_columns(chosen), chosen["y"], chosen.get("kind", "automatic"), int(chosen["holdout"])
    others = [name for name in table.names if name != y]
    first, second, third, fourth = st.columns([3, 2, 1.3, 2])
    first.multiselect("x (what you know)", others, max_selections=MAX_X_COLUMNS, **several(shown("x", x, choose_x)))
    second.selectbox("y (what to predict)", **among(table.names, bound("y", y, ("one", "kind", *NEW_DATA))))
    about = "Numbers such as 1, 2, 3 can be amounts, or the names of classes."
    third.selectbox("y holds", help=about, **among(KINDS, bound("kind", kind, ("one", *NEW_DATA))))
    about = "Rows that descent never sees, to test the fit on."
    fourth.slider("Held-out rows (%)", 0, 50, step=5, help=about, **bound("holdout", held_out))
    return chosen


def offer_swap(selection: Selection) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if (classes := selection.data.classes) and len(classes) == 2:
            st.markdown(f"y is **1** for {literal(classes[1])} and **0** for {literal(classes[0])}.", width="content")
            st.button("Swap", icon=":material/swap_horiz:", on_click=visit().change, args=("one", classes[0], NEW_DATA))


def watch_descent(lesson: Lesson) -> None:
    """The same regression, as a network with no hidden layer; unless a link to Network was waiting for this table."""
    columns = {"data": OWN_TABLE, **columns_in(lesson.source)}
    waiting = visit().put_aside.get("network", {})
    if {"data": waiting.get("data"), **columns_in(waiting)} == columns:
        open_page("network", waiting)
    open_page("network", {"data": OWN_TABLE, **lesson.source, "hidden": "0"})


def show_fit(lesson: Lesson, selection: Selection) -> None:
    offer_swap(selection)
    if lesson.is_playable:
        live = Live[playback.Playback]()
        played = playback.playback_of(lesson, sidebar.choose_settings(lesson))
        playback.show(played, live, result.show_trouble)
        result.show_result(played, live)
        live.draw(played)
        fit = cast(Fit, played.run)
        results.show_coefficients(fit, lesson.test)
    else:
        visit().publish({"data": OWN_TABLE, **lesson.source})
        with slow_work("Descending"):
            fit = visit().remember("table fit", lesson, lambda: lesson.train(lesson.defaults))
        results.show_coefficients(fit, lesson.test)
        results.show_descent(fit)
        if st.button("Watch descent", icon=":material/hub:", help="On the Network page, where you can add neurons."):
            watch_descent(lesson)
    results.show_checks(fit, lesson.test)
    rows, share = len(selection.data), int(lesson.source["holdout"]) / 100
    results.show_predictions(fit, selection, held_out_rows(rows, share, seed=0) if share else np.zeros(rows, bool))


def show_table(file: TableFile) -> None:
    read = Reader(visit().address)
    options, sheet = reading.read_options(read), choose_sheet(file, read)
    link = {"file": file.name, **({"sheet": sheet} if sheet else {}), **reading.as_address(options)}
    grid: Grid = file.grid
    table = selection = lesson = problem = None
    controls = st.container()
    try:
        grid = source.grid_of(file, sheet, reading.encoding_in(options))
        choices = reading.as_choices(options)
        with slow_work("Reading the table"):
            table = visit().remember("table", (grid, choices), lambda: Table(grid, choices))
        with controls:
            link |= choose_columns(table, read)
        selection = selection_of(table, link)
        lesson = visit().remember("lesson", (selection, tuple(link.items())), lambda: lesson_of(selection, link))
    except InputError as error:
        problem = str(error)

    sidebar.show_notes(read)
    with st.container():
        for note in (*grid.notes, *(selection.doubts if selection else ())):
            st.info(literal(note))
        if problem:
            st.error(literal(problem))
    st.markdown(f"**{literal(file.name)}**. {reading.title(selection)}")
    with st.expander("Check or change the reading", expanded=True):
        reading.show(grid, options, table, selection)
    visit().own.lessons.pop(OWN_TABLE, None)
    if lesson and selection:
        visit().own.lessons[OWN_TABLE] = lesson
        show_fit(lesson, selection)
    else:
        visit().publish({"data": OWN_TABLE, **link})


st.title("Your table")
st.markdown("Bring a table, and choose what to predict from which columns. They can hold numbers, dates or words.")
visit().follow_browser()
source.offer()
with st.container():
    shown_file = source.current()
if shown_file:
    show_table(shown_file)
