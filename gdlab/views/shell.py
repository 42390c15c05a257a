"""What surrounds every page: the navigation and the styles."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gdlab.server import housekeeping
from gdlab.state.keeper import keep

FOLDER = Path(__file__).parent.parent / "pages"
PAGES = {  # by file name and address
    "experiments": ("Experiments", "science"),
    "race": ("Race", "flag"),
    "sweep": ("Sweep", "grid_on"),
    "table": ("Your table", "table"),
    "photos": ("Photos", "photo_library"),
    "teach": ("Teach", "add_a_photo"),
}
STYLE = Path(__file__).with_name("style.css")


def page(name: str) -> st.Page:
    """The page of that name, or the front page."""
    found: st.Page = st.session_state["pages"][name]
    return found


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
    chosen.run()
