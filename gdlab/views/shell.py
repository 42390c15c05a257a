"""What surrounds every page: the navigation and the styles."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import streamlit as st

from gdlab.server import housekeeping
from gdlab.state.address import Address
from gdlab.state.keeper import keep
from gdlab.state.visit import visit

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
STYLE = Path(__file__).with_name("style.css")


def page(name: str) -> st.Page:
    """The page of that name, or the front page."""
    found: st.Page = st.session_state["pages"][name]
    return found


def open_page(name: str, address: Address | None = None) -> NoReturn:
    """Go there, with these settings or with those that it had."""
    visit().enter(_section(name))
    if address is not None:
        visit().go_to(address)
    st.switch_page(page(name))


def _section(name: str) -> str:
    return "network" if name == "network" else "lesson"


def run(front_page: Callable[[], None]) -> None:
    housekeeping.start()
    st.set_page_config(page_title="Gradient Descent Lab", page_icon="🍎", layout="wide")
    pages = {"front": st.Page(front_page, title="Lesson", icon=":material/school:", default=True)}
    for name, (title, icon) in PAGES.items():
        pages[name] = st.Page(FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", url_path=name)
    st.session_state["pages"] = pages
    chosen = st.navigation(list(pages.values()), position="top")
    st.html(STYLE)
    with st.container(key="keeper-place"):
        keep()
    visit().enter(_section(chosen.url_path))
    chosen.run()
