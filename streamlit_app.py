"""Gradient Descent Lab's front page: sidebar -> gdcore -> charts."""

import streamlit as st

from gdcore.run import Fit
from gdlab.lessons import Lesson
from gdlab.views import gallery, playback, result, shell, sidebar


def front_page() -> None:
    st.title("Gradient Descent Lab")
    subject = sidebar.choose_lesson()
    loss = "the *loss* (how wrong the curve is)" if isinstance(subject, Lesson) else "the loss"
    st.container(key="intro").markdown(f"{subject.goal} Drag the ball to lower {loss}, or press **Play**.")
    settings = sidebar.choose_settings(subject)
    played = playback.playback_of(subject, settings)

    charts, outcome, pictures = st.container(key="page"), st.container(), st.container()
    with pictures:  # last on the page but first here, as the charts mark each picture on the curve
        placed = []
        if isinstance(subject, Lesson) and isinstance(played.run, Fit) and len(subject.palettes):
            placed = gallery.show_uploads(subject, played.run)
    with charts:
        playback.show(played, result.show_trouble, placed)
    with outcome:
        result.show_result(played)


shell.run(front_page)
