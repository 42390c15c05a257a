"""Handing a visitor their belongings again after a reload."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdlab.server.store import STORE
from gdlab.state.visit import visit

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
LOST = "Your earlier pictures, table or model are gone: you were away too long, or the server was full or restarted."
CUT_OFF = "Some files were still on their way when you left that page. Check that they arrived, or add them again."


def keep() -> None:
    current = visit()
    token = current.own.token if current.own.size else None
    current.is_new = current.is_new and not token
    mount = st.components.v2.component("gd_keeper", js=SCRIPT)
    data = {"token": token, "asking": current.is_new}
    events: dict[str, Any] = {f"on_{event}_change": lambda: None for event in ("token", "reconnected", "cut_off")}
    shown = mount(key="keeper", data=data, **events)
    if shown.get("cut_off"):
        st.toast(CUT_OFF, icon=":material/cloud_off:", duration="infinite")
    if current.is_new and isinstance(earlier := shown.get("token"), str):
        current.is_new = False
        if own := STORE.swap(current.own, earlier):
            current.own = own
        else:
            st.toast(LOST, icon=":material/history:", duration="infinite")
    if context := get_script_run_ctx():
        STORE.check_in(current.own, context.session_id)
