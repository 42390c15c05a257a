"""Your table: any two columns, with the front page's charts."""

import streamlit as st

from gdcore.analysis.wording import number, predicted
from gdcore.charts.plots import residual_chart
from gdcore.data.dataset import LARGEST
from gdcore.data.tables import Selection, read_table, select
from gdcore.data.tables.reading import MAX_MB
from gdcore.data.tables.selection import numeric_columns
from gdcore.errors import InputError, Range
from gdcore.models.fitting import FitSettings
from gdcore.run import Fit
from gdlab.lessons import OWN_TABLE, Lesson
from gdlab.state.address import NEW_LANDSCAPE, Address, Reader, one_of, within
from gdlab.state.belongings import TableFile
from gdlab.state.visit import visit
from gdlab.views import playback, result, sidebar, uploads
from gdlab.views.controls import bound
from gdlab.views.text import literal

NEW_DATA = ("model", "loss", "batch", "epochs", "standardise", *NEW_LANDSCAPE)
DECIMALS = {"automatic": None, "point": ".", "comma": ","}
HELD_OUT = Range("holdout", 0, 50, whole=True)


def load(name: str, data: bytes, sheet: str | None = None) -> None:
    """A file that cannot be read leaves the table and the settings as they were."""
    linked = visit().address.get("file") == name
    try:
        with playback.slow_work("Reading the table"):
            table = read_table(data, sheet or (visit().address.get("sheet") if linked else None))
    except InputError as error:
        visit().table_error = f"{name}: {error}"
        return
    visit().table_error = ""
    visit().own.table_file = TableFile(name, table, data if len(table.sheets) > 1 else None)
    visit().own.lessons.pop(OWN_TABLE, None)
    if sheet or not linked:
        visit().go_to({"data": OWN_TABLE})


def take_table() -> None:
    """A table stays unread until it has been loaded, so that an interruption only delays it."""
    own = visit().own
    with st.container():
        if unread := own.unread_table:
            load(*unread)
            if own.unread_table is unread:
                own.unread_table = None
        if visit().table_error:
            st.error(literal(visit().table_error))

    def take(files: list[uploads.File]) -> None:
        own.unread_table = files[0]

    upload, paste = st.columns(2, vertical_alignment="bottom")
    with upload:
        uploads.uploader("Upload CSV, TSV, text or xlsx", "table", take, max_upload_size=MAX_MB)
    with paste.expander("Or paste a table"), st.form("paste", border=False):
        example = "hours, mark\n1, 52\n3, 61\n6, 80"
        st.text_area("Rows copied from a spreadsheet, or typed", placeholder=example, key="pasted")
        st.form_submit_button(
            "Use this table", on_click=lambda: take([("pasted text", st.session_state["pasted"].encode())])
        )


def choose_columns(file: TableFile) -> Address:
    table, read = file.table, Reader(visit().address)
    numeric = numeric_columns(table) or table.names
    others = [name for name in [*numeric[1:], *reversed(table.names)] if name != numeric[0]]

    def column(name: str) -> str:
        return table.names[table.position(name)]

    x, y = read.get("x", column, numeric[0]), read.get("y", column, others[0])
    decimal, held_out = read.get("decimal", one_of(DECIMALS), "automatic"), read.get("holdout", within(HELD_OUT), 0)
    sidebar.show_notes(read)
    with st.container():
        if file.workbook:
            sheet = st.selectbox("Sheet", table.sheets, table.sheets.index(table.sheet or ""), key=f"sheet{id(file)}")
            if sheet != table.sheet:
                load(file.name, file.workbook, sheet)
                if visit().own.table_file is file:  # that sheet could not be read
                    st.error(literal(visit().table_error))
                    visit().table_error = ""
                    st.stop()
                st.rerun()

    first, second, third, fourth = st.columns(4)
    first.selectbox("x (what you know)", table.names, **bound("x", x, NEW_DATA))
    second.selectbox("y (what to predict)", table.names, **bound("y", y, NEW_DATA))
    third.selectbox(
        "Decimal mark", list(DECIMALS), help="Settles numbers such as 1.234.", **bound("decimal", decimal, NEW_DATA)
    )
    fourth.slider(
        "Held-out rows (%)",
        0,
        50,
        step=5,
        help="Rows that descent never sees, to test the fit on.",
        **bound("holdout", held_out),
    )
    sheet_key = {"sheet": table.sheet} if file.workbook and table.sheet else {}
    return {"file": file.name, **sheet_key, "x": x, "y": y, "decimal": decimal, "holdout": str(held_out)}


def lesson_of(selection: Selection, source: Address) -> Lesson:
    data, test = selection.data, None
    if share := int(source["holdout"]) / 100:
        data, test = data.split(share, seed=0)
    model = "sigmoid" if data.has_labels else "linear"
    start = (0, 0) if data.has_labels else (float(data.y.min()), 0)  # a flat line that is in view
    defaults = FitSettings.automatic(len(data), model, start=start)
    goal = f"Predict {literal(data.y_name)} from {literal(data.x_name)}."
    lesson = Lesson(OWN_TABLE, goal, data, defaults, test=test, source=source)
    lesson.objective(defaults)  # explains data that cannot be fitted
    return lesson


def show_preview(file: TableFile) -> None:
    table = file.table
    with st.expander(f"Preview of {literal(file.name)}", expanded=True):
        rows = [row for row in table.rows(0, 30) if any(row)][:4]
        st.dataframe({name: [row[k] for row in rows] for k, name in enumerate(table.names[:60])}, hide_index=True)


def show_account(selection: Selection) -> None:
    data = selection.data
    text = f"**{len(data):,} rows used**, {selection.skipped:,} left out. "
    text += f"As read, x runs from {number(data.x.min(), 7)} to {number(data.x.max(), 7)}"
    if data.classes:
        text += f"; y is **1** for {literal(data.classes[1])} and **0** for {literal(data.classes[0])}."
    else:
        text += f" and y from {number(data.y.min(), 7)} to {number(data.y.max(), 7)}."
    with st.container():
        st.markdown(text)
        if selection.skipped:
            with st.expander("Rows left out"):
                more = selection.skipped - len(selection.reasons)
                lines = [f"Row {row}: {reason}" for row, reason in selection.reasons]
                st.text("\n".join(lines + [f"and {more:,} more"] * bool(more)))


def show_uses(run: Fit) -> None:
    residuals, prediction = st.columns([2, 1])
    residuals.vega_lite_chart(spec=residual_chart(run).to_dict(validate=False), width="stretch")
    residuals.caption("A good fit leaves a shapeless cloud around zero. A bend means the data wants another curve.")
    x = prediction.number_input(
        f"Predict {literal(run.data.y_name)} when {literal(run.data.x_name)} is",
        -LARGEST,
        LARGEST,
        None,
        format="%g",
        placeholder="Type a value",
    )
    if x is not None:
        prediction.metric(literal(predicted(run)), number(float(run.predict(x)), 6))
        if not run.data.x.min() <= x <= run.data.x.max():
            prediction.caption("This is outside the table's range, where the fit may not hold.")


def main() -> None:
    st.title("Your table")
    st.markdown("Bring a table and pick two columns. Descent fits a line to them, or a sigmoid if y has two values.")
    visit().follow_browser()
    take_table()
    file = visit().own.table_file
    wanted = visit().address.get("file") if visit().address.get("data") == OWN_TABLE else None
    if file is None or wanted not in (None, file.name):
        if wanted:
            visit().publish(visit().address)
            st.info(literal(f"This link needs the table {wanted}. Upload it, and the link's settings are used."))
        if file:
            st.button(f"Use {literal(file.name)} instead", on_click=visit().go_to, args=({"data": OWN_TABLE},))
        return
    if visit().address.get("data") != OWN_TABLE:
        earlier = visit().own.lessons.get(OWN_TABLE)
        visit().go_to({"data": OWN_TABLE, **(earlier.source if earlier else {})})

    show_preview(file)
    source = choose_columns(file)
    columns = source["x"], source["y"], DECIMALS[source["decimal"]]
    try:
        selection = visit().remember("selection", (file, columns), lambda: select(file.table, *columns))
        show_account(selection)
        lesson = visit().remember("table", (selection, source["holdout"]), lambda: lesson_of(selection, source))
    except InputError as error:
        visit().publish({"data": OWN_TABLE, **source})
        st.error(literal(str(error)))
        return
    visit().own.lessons[OWN_TABLE] = lesson

    played = playback.playback_of(lesson, sidebar.choose_settings(lesson))
    playback.show(played)
    result.show_result(played)
    show_uses(played.run)


main()
