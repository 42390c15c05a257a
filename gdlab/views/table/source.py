"""Where the table comes from: an upload, pasted text or an example; and its sheet and encoding."""

import streamlit as st

from gdcore.data.tables import Choices, Grid, Table, read_grid
from gdcore.data.tables.grid import MAX_MB
from gdcore.errors import InputError
from gdlab import ASSETS
from gdlab.lessons import OWN_TABLE
from gdlab.state.address import Address, Reader, simplified
from gdlab.state.belongings import TableFile
from gdlab.state.visit import visit
from gdlab.views import uploads
from gdlab.views.layout import slow_work
from gdlab.views.table import reading
from gdlab.views.text import literal

EXAMPLES = {  # by file: its button, and its columns
    "example-flats.csv": ("Flat prices", {"x": "area", "x2": "town", "x3": "sold", "y": "price"}),
    "example-admissions.csv": ("Admissions", {"x": "maths", "x2": "writing", "y": "admitted"}),
    "example-seeds.csv": ("Three kinds of seed", {"x": "length", "x2": "width", "y": "kind"}),
}


def offer() -> None:
    own = visit().own

    def take(files: list[uploads.File]) -> None:
        own.unread_table = files[0]

    def take_example(name: str) -> None:
        visit().table_error = ""
        visit().go_to({"data": OWN_TABLE, "file": name, **EXAMPLES[name][1]})

    upload, paste = st.columns(2, vertical_alignment="bottom")
    with upload:
        uploads.uploader("Upload CSV, text, xlsx, xls or ods", "table", take, max_upload_size=MAX_MB)
    with paste.expander("Or paste a table"), st.form("paste", border=False):
        example = "hours, mark\n1, 52\n3, 61\n6, 80"
        st.text_area("Rows copied from a spreadsheet, or typed", placeholder=example, key="pasted")
        st.form_submit_button(
            "Use this table", on_click=lambda: take([("pasted text", st.session_state["pasted"].encode())])
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Or try an invented example:", width="content")
        for name, (label, _) in EXAMPLES.items():
            st.button(label, on_click=take_example, args=(name,))


def current() -> TableFile | None:
    """The table to show. A new one stays marked as unread until it is loaded, so an interruption only delays it."""
    own = visit().own
    if unread := own.unread_table:
        _load(*unread)
        if own.unread_table is unread:
            own.unread_table = None
    is_for_a_table = simplified(visit().address.get("data", "")) == simplified(OWN_TABLE)
    wanted = visit().address.get("file") if is_for_a_table else None
    if visit().table_error:
        st.error(literal(visit().table_error))
    if wanted in EXAMPLES:
        return example(wanted)

    file = own.table_file
    if wanted and (file is None or file.name != wanted):
        visit().publish(visit().address)
        st.info(literal(f"This link needs the table {wanted}. Upload it, and the link's settings are used."))
        if file:
            st.button(f"Use {literal(file.name)} instead", on_click=visit().go_to, args=({"data": OWN_TABLE},))
        return None
    if file and not is_for_a_table:
        earlier = own.lessons.get(OWN_TABLE)
        is_same = earlier and earlier.source.get("file") == file.name
        visit().go_to({"data": OWN_TABLE, **(earlier.source if earlier and is_same else {})})
    return file


def example(name: str) -> TableFile:
    return visit().remember("example", name, lambda: _file(name, (ASSETS / "tables" / name).read_bytes()))


def grid_of(file: TableFile, sheet: str | None, encoding: str | None) -> Grid:
    if sheet in (None, file.grid.sheet) and encoding is None:
        return file.grid
    with slow_work("Reading the table"):
        return visit().remember("grid", (file, sheet, encoding), lambda: read_grid(file.data, sheet, encoding))


def _file(name: str, data: bytes) -> TableFile:
    return TableFile(name, data, read_grid(data))


def _load(name: str, data: bytes) -> None:
    """A new table starts afresh, unless a link was waiting for it. One that cannot be read changes nothing."""
    own = visit().own
    try:
        with slow_work("Reading the table"):
            file = _file(name, data)
            Table(file.grid, Choices(header_row=0))  # it must be a table, whatever its header
    except InputError as error:
        visit().table_error = f"{name}: {error}"
        return
    current, earlier = visit(), own.table_file
    if current.address.get("file") != name:
        current.go_to({"data": OWN_TABLE})
    elif earlier and earlier.name == name and earlier.data != data:
        current.go_to(_for_a_corrected_copy(current.address, earlier, file))
    own.table_file, current.table_error = file, ""
    own.lessons.pop(OWN_TABLE, None)


def _for_a_corrected_copy(address: Address, earlier: TableFile, file: TableFile) -> Address:
    """With the same names it keeps its columns and its reading, and rows left out or put back unless they changed."""
    options = reading.read_options(Reader(address))
    choices, encoding = reading.as_choices(options), reading.encoding_in(options)
    try:
        before, after = (Table(grid_of(one, address.get("sheet"), encoding), choices) for one in (earlier, file))
    except InputError:
        return {"data": OWN_TABLE}
    if before.names != after.names:
        return {"data": OWN_TABLE}

    def unchanged(rows: frozenset[int]) -> str:
        then, now = before.grid.numbered(rows), after.grid.numbered(rows)
        return ",".join(str(row) for row in then if then[row] == now.get(row))

    kept = {key: text for key, text in address.items() if key not in reading.NEW_DATA}
    return kept | {"out": unchanged(choices.leave_out), "in": unchanged(choices.put_back)}
