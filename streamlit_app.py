"""Gradient Descent Lab's front page: sidebar -> gdcore -> charts."""

import streamlit as st

from gdcore.run import Fit
from gdlab.lessons import Lesson
from gdlab.views import controls, gallery, playback, result, shell, sidebar
from gdlab.views.live import Live
from gdlab.views.playback import Playback


def front_page() -> None:
    st.title("Gradient Descent Lab")
    subject, live = sidebar.choose_lesson(), Live[Playback]()
    settings = sidebar.choose_settings(subject, live=live)
    loss = "the *loss* (how wrong the curve is)" if isinstance(subject, Lesson) else "the loss"
    by_hand = (
        "Drag the surface to turn it"
        if controls.is_three_d() and len(settings.start) > 1
        else f"Drag the ball to lower {loss}"
    )
    st.container(key="intro").markdown(f"{subject.goal} {by_hand}, or press **Play**.")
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
