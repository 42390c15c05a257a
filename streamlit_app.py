"""Gradient Descent Lab's front page: sidebar -> gdcore -> charts."""

import streamlit as st

from gdcore.run import Fit
from gdlab.lessons import Lesson
from gdlab.state.visit import visit
from gdlab.views import gallery, guide, opening, playback, result, shell, sidebar
from gdlab.views.live import Live
from gdlab.views.playback import Playback

TITLE = "Gradient Descent Lab"


def front_page() -> None:
    if visit().is_opening:
        opening.show(TITLE)
    with st.container(key="head"):
        st.title(TITLE)
        subject, live = sidebar.choose_lesson(), Live[Playback]()
        settings = sidebar.choose_settings(subject, live=live)
        st.container(key="intro").markdown(guide.intro(subject, settings))
    played = playback.playback_of(subject, settings)

    page, pictures, placed = st.container(key="page"), st.container(), []
    with pictures:  # last on the page but first here, as the charts mark each picture on the curve
        if isinstance(subject, Lesson) and isinstance(played.run, Fit) and len(subject.palettes):
            placed = gallery.show_uploads(subject, played.run)
    with page:
        playback.show(played, live, result.show_trouble, placed)
        result.show_result(played, live)
    live.draw(played, lambda: None if placed else playback.after_a_change(played))


shell.run(front_page)
