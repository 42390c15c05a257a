"""A visitor's first sight of the front page. A browser builds the controls slowly, so they follow the charts."""

from html import escape
from typing import NoReturn

import streamlit as st

from gdlab import subjects
from gdlab.landscapes import FORMULA
from gdlab.state.address import Reader
from gdlab.state.visit import visit
from gdlab.views import guide, playback
from gdlab.views.layout import let_the_browser_paint
from gdlab.views.live import Live
from gdlab.views.playback import Playback

LONGEST_WAIT = 3  # seconds for the browser to say that it has painted; a tab in the background never does


def show(title: str) -> NoReturn:
    """Each part is in the place that it has on the whole page, so that it stays as it is when the rest arrives."""
    visit().follow_browser()
    read = Reader(visit().address)
    subject = subjects.read_subject(read)
    settings = subjects.read_settings(read, subject)
    if read.notes or subject.name == FORMULA or visit().is_presenting:  # these put more above the charts
        st.rerun()

    st.sidebar.container()
    with st.container(key="head"):  # in HTML, as the browser's first Markdown is slow too
        st.html(f"<h1>{title}</h1>")
        st.container(key="intro").html(f"<p>{escape(guide.intro(subject, settings).replace('*', ''))}</p>")
    played, live = playback.playback_of(subject, settings), Live[Playback]()
    with st.container(key="page"):
        playback.show_top(played, live)
    live.draw(played)

    let_the_browser_paint(LONGEST_WAIT)  # its word that it has done so starts the next run, and ends this one
    st.rerun()
