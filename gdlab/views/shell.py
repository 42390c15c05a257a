"""What surrounds every page: the navigation and the styles."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NoReturn

import streamlit as st

from gdlab.server import housekeeping
from gdlab.server.turns import TURNS
from gdlab.state.address import PAGE_KEYS, Address
from gdlab.state.keeper import keep
from gdlab.state.visit import PRESENT, visit
from gdlab.views import player
from gdlab.views.live import page_button, redraw_page

FOLDER = Path(__file__).parent.parent / "pages"
PAGES = {  # by file name and address
    "experiments": ("Experiments", "science"),
    "race": ("Race", "flag"),
    "sweep": ("Sweep", "grid_on"),
    "network": ("Network", "hub"),
    "table": ("Your table", "table"),
    "photos": ("Photos", "photo_library"),
    "teach": ("Teach", "add_a_photo"),
}
STYLE, PROJECTOR = (Path(__file__).with_name(f"{name}.css") for name in ("style", "projector"))
BARE = ".stSidebar, .stAppHeader { display: none; } .stApp { --top: 0rem; }"


def page(name: str) -> st.Page:
    """The page of that name, or the front page."""
    found: st.Page = st.session_state["pages"][name]
    return found


def open_page(name: str, address: Address | None = None) -> NoReturn:
    """Go there, with these settings or with those that it had."""
    visit().enter(_section(name))
    if address is not None:
        kept = {key: text for key, text in visit().address.items() if key in PAGE_KEYS}
        visit().go_to(kept | address if visit().address.get("data") == address.get("data") else address)
    st.switch_page(page(name))


def _section(name: str) -> str:
    return "network" if name == "network" else "lesson"


@TURNS.taking(is_whole_page=True)
def run(front_page: Callable[[], None]) -> None:
    housekeeping.start()
    st.set_page_config(page_title="Gradient Descent Lab", page_icon="🍎", layout="wide")
    pages = {"front": st.Page(front_page, title="Lesson", icon=":material/school:", default=True)}
    for name, (title, icon) in PAGES.items():
        pages[name] = st.Page(FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", url_path=name)
    visit().is_opening = "pages" not in st.session_state and _is_browser_at_front()
    st.session_state["pages"] = pages
    chosen = st.navigation(list(pages.values()), position="hidden" if visit().is_opening else "top")
    st.html(STYLE)
    with st.container(key="keeper-place"):
        keep()
        player.load_script()
    visit().enter(_section(chosen.url_path))
    visit().turn_to(chosen.url_path)
    with st.container(key="projector", horizontal=True):
        _projector(is_offered=chosen.url_path not in ("photos", "teach") and not visit().is_opening)
    visit().has_notes = False
    chosen.run()


def _is_browser_at_front() -> bool:
    """Only a browser says where it is."""
    return st.context.url is not None and PurePosixPath(st.context.url).name not in PAGES


def _projector(is_offered: bool) -> None:
    def present(on: bool) -> None:
        visit().is_presenting = on
        visit().show({key: text for key, text in st.query_params.items() if key.lower() != PRESENT})

    asked = {key.lower(): text.lower() for key, text in st.query_params.items()}  # a change of page empties it
    if asked and visit().trusts_address_bar():
        visit().is_presenting = asked.get(PRESENT) in ("1", "on", "true", "yes")
    if visit().is_presenting:
        shows_settings = st.toggle("Menu", on_change=redraw_page)
        page_button("Stop presenting", lambda: present(False), icon=":material/fullscreen_exit:", type="tertiary")
        st.html(f"<style>{PROJECTOR.read_text(encoding='utf-8')}{BARE * (not shows_settings)}</style>")
    elif is_offered:
        about = "Large type, for a projector. Space plays, and the arrows and a clicker step."
        page_button("Present", lambda: present(True), icon=":material/fullscreen:", type="tertiary", help=about)
