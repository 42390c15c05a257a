"""How the table was read, and the controls that change the reading."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import streamlit as st
lazy import pandas as pd

from gdcore.analysis.wording import counted
from gdcore.data.tables import Choices, Grid, Selection, Table
from gdcore.errors import InputError, Range
from gdlab.state.address import NEW_LANDSCAPE, Address, Reader, one_of, within
from gdlab.state.visit import visit
from gdlab.tables import DATE_ORDERS, DECIMALS
from gdlab.views.binding import Widget, among, bound, shown
from gdlab.views.text import literal

NEW_DATA = ("model", "loss", "batch", "epochs", "standardise", *NEW_LANDSCAPE)
X_KEYS = ("x", *(f"x{k}" for k in range(2, 51)))
NEW_COLUMNS = (*X_KEYS, "y", "one", "kind", *NEW_DATA)
ENCODINGS = {
    "automatic": "automatic",
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
    "mac-roman": "Mac Roman",
}
USUAL = {"encoding": "automatic", "decimal": "automatic", "dates": "automatic", "header": None, "out": "", "in": ""}
LINES_SHOWN, COLUMNS_SHOWN = 200, 60


def read_options(read: Reader) -> dict[str, Any]:
    """By their keys in the address."""
    parsers = {
        "encoding": one_of(ENCODINGS),
        "decimal": one_of(DECIMALS),
        "dates": one_of(DATE_ORDERS),
        "header": within(Range("header", 0, 10_000_000, whole=True)),
        "out": _row_list,
        "in": _row_list,
    }
    return {key: read.get(key, parse, USUAL[key]) for key, parse in parsers.items()}


def as_address(options: dict[str, Any]) -> Address:
    return {key: str(value) for key, value in options.items() if value != USUAL[key]}


def encoding_in(options: dict[str, Any]) -> str | None:
    return None if options["encoding"] == "automatic" else str(options["encoding"])


def as_choices(options: dict[str, Any]) -> Choices:
    rows = (frozenset(_numbers(options[key])) for key in ("out", "in"))
    return Choices(options["header"], DECIMALS[options["decimal"]], DATE_ORDERS[options["dates"]], *rows)


def show(grid: Grid, options: dict[str, Any], table: Table | None, selection: Selection | None) -> None:
    """Without a table or a selection, the reading has failed, and these controls are the way out."""
    st.dataframe(_marked(grid, table, selection), hide_index=True, height=min(len(grid), 7) * 35 + 38)
    if selection and selection.unused:
        more = selection.unused - len(listed := selection.listed())
        with st.container(height=150 if len(listed) > 5 else "content", border=False):
            st.text("\n".join([f"Row {row}: {why}" for row, why in listed] + [f"and {more:,} more"] * bool(more)))

    header = options["header"]
    if header is None and table:
        header = 0 if table.layout.header is None else int(grid.numbers[table.layout.header])
    with st.container(horizontal=True):
        about = "The row that holds the columns' names, or 0 if there is none."
        st.number_input("Header row", 0, help=about, width=130, **shown("header", header, _choose_header))
        about = "Row numbers, such as 4, 9-12."
        st.text_input("Leave out rows", help=about, width=160, **_rows_box("out", options))
        about += " They are used if their cells can be read."
        st.text_input("Put back rows", help=about, width=160, **_rows_box("in", options))
        about = "Settles numbers such as 1.234."
        st.selectbox(
            "Decimal mark", help=about, width=150, **among(DECIMALS, bound("decimal", options["decimal"], NEW_DATA))
        )
        about = "Settles dates such as 03/04/2024."
        st.selectbox("Dates", help=about, width=150, **among(DATE_ORDERS, bound("dates", options["dates"], NEW_DATA)))
        if grid.separator is not None:
            encoding = bound("encoding", options["encoding"], NEW_COLUMNS)
            about = "Change this if letters look wrong."
            st.selectbox(
                "Encoding", format_func=ENCODINGS.__getitem__, help=about, width=200, **among(ENCODINGS, encoding)
            )


def title(selection: Selection | None) -> str:
    if selection is None:
        return ""
    return f"{counted(len(selection.data), 'row')} used, {selection.unused:,} left out"


def _rows_box(key: str, options: dict[str, Any]) -> Widget:
    """A mistake keeps the rows that were there."""

    def use(text: str) -> None:
        try:
            visit().change(key, _row_list(text))
        except InputError as error:
            st.toast(literal(f"{text[:40]} was not used: {error}"), icon=":material/error:", duration="long")

    return shown(key, options[key], use)


def _choose_header(row: int | None) -> None:
    kept = {key: text for key, text in visit().address.items() if key not in (*NEW_COLUMNS, "header")}
    visit().go_to(kept if row is None else kept | {"header": str(row)})


def _marked(grid: Grid, table: Table | None, selection: Selection | None) -> Any:
    """The top of the grid as it is in the file, with what became of each line."""

    def fate(k: int) -> str:
        if table and k == table.layout.header:
            return "header"
        if selection is None:
            return ""
        return "left out" if selection.reasons.codes[k] else "used"

    def style(row: Any) -> list[str]:
        css = {"header": "background-color: #1f8fd644", "used": "", "": ""}
        return [css.get(row["reading"], "background-color: #e08a0033")] * len(row)

    lines = range(min(len(grid), LINES_SHOWN))
    cells = pd.DataFrame([grid.line(k)[:COLUMNS_SHOWN] for k in lines]).fillna("").rename(columns=lambda k: str(k + 1))
    cells.insert(0, "row", grid.numbers[: len(lines)])
    cells.insert(1, "reading", list(map(fate, lines)))
    return cells.iloc[: max(12, 1500 // cells.shape[1])].style.apply(style, axis=1)


def _row_list(text: str) -> str:
    parts = re.findall(r"[^,;\s]+", re.sub(r"\s*-\s*", "-", text))
    if not all(re.fullmatch(r"[0-9]{1,7}(-[0-9]{1,7})?", part) for part in parts):
        raise InputError("it must be row numbers, such as 4, 9-12.")
    if len(list(islice(_numbers(rows := ",".join(parts)), 100_001))) > 100_000:
        raise InputError("it may name at most 100,000 rows.")
    return rows


def _numbers(rows: str) -> Iterable[int]:
    for part in filter(None, rows.split(",")):
        ends = sorted(map(int, part.split("-")))
        yield from range(ends[0], ends[-1] + 1)
