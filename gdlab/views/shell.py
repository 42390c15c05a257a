"""What surrounds every page: the navigation and the styles."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gdlab import housekeeping

FOLDER = Path(__file__).parent.parent / "pages"
PAGES = {  # by file name and address
    "experiments": ("Experiments", "science"),
    "race": ("Race", "flag"),
    "sweep": ("Sweep", "grid_on"),
    "table": ("Your table", "table"),
    "photos": ("Photos", "photo_library"),
    "teach": ("Teach", "add_a_photo"),
}
STYLE = """<style>
.stMainBlockContainer { padding: 4rem clamp(1rem, 3vw, 3rem) 4rem; max-width: 1400px; }
h1 { font-size: clamp(1.6rem, 3vw, 2.1rem) !important; padding: 0.4rem 0 !important; }
div:has(> .st-key-controls) { position: sticky; top: 3.75rem; z-index: 90; }
[class*="st-key-chart-"] .stElementToolbar { top: -0.4rem !important; }
.st-key-chart-surface svg image { cursor: crosshair; }
[data-testid="stExpandSidebarButton"] { width: auto; padding-right: 0.5rem; }
[data-testid="stExpandSidebarButton"]::after { content: "Menu"; margin-left: 0.25rem; }
[data-testid="stImageContainer"] { margin-right: 4px; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
</style>"""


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
    chosen.run()
