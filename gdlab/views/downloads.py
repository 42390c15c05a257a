"""Downloads that open rightly in a spreadsheet."""

from collections.abc import Callable

import streamlit as st


def for_spreadsheets(text: str) -> bytes:
    """Excel takes a file for UTF-8 only if it opens with a byte-order mark. Plain ASCII needs none."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def csv_button(label: str, text: Callable[[], str], file_name: str) -> None:
    st.download_button(label, lambda: for_spreadsheets(text()), file_name, "text/csv", on_click="ignore")
