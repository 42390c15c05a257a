"""Handing a visitor their belongings and their predictions again after a reload."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdlab.server.store import STORE
from gdlab.state.visit import Visit, visit

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
EVENTS = ("earlier", "reconnected", "cut_off", "painted")
LOST = "Your earlier pictures, table or model are gone: you were away too long, or the server was full or restarted."
CUT_OFF = "Some files were still on their way when you left that page. Check that they arrived, or add them again."


def keep() -> None:
    current = visit()
    kept: dict[str, Any] = {"token": current.own.token} if current.own.size else {}
    kept |= {"answered": current.answered} if current.answered else {}
    current.is_new = current.is_new and not kept
    mount = st.components.v2.component("gd_keeper", js=SCRIPT)
    data = {"kept": json.dumps(kept) if kept else None, "asking": current.is_new, "opening": current.is_opening}
    events: dict[str, Any] = {f"on_{event}_change": lambda: None for event in EVENTS}
    shown = mount(key="keeper", data=data, **events)
    if shown.get("reconnected") and current.published:  # the visitor may have gone Back meanwhile
        current.published = {}
    if shown.get("cut_off"):
        st.toast(CUT_OFF, icon=":material/cloud_off:", duration="infinite")
    if current.is_new and (earlier := shown.get("earlier")):
        current.is_new = False
        with suppress(ValueError, TypeError, AttributeError):  # it comes from the browser
            _restore(current, json.loads(earlier))
    if context := get_script_run_ctx():
        STORE.check_in(current.own, context.session_id)


def _restore(current: Visit, kept: dict[str, Any]) -> None:
    current.answered = {int(number): str(choice) for number, choice in kept.get("answered", {}).items()}
    if "token" not in kept:
        return
    if own := STORE.swap(current.own, kept["token"]):
        current.own = own
    else:
        st.toast(LOST, icon=":material/history:", duration="infinite")
