"""Gradient Descent Lab's front page: sidebar -> gdcore -> charts."""

import streamlit as st

from gdlab.views import gallery, playback, result, shell, sidebar


def front_page() -> None:
    st.title("Gradient Descent Lab")
    lesson = sidebar.choose_lesson()
    st.container(key="intro").markdown(
        f"{lesson.goal} Drag the ball to lower the *loss* (how wrong the curve is), or press **Play**."
    )
    settings = sidebar.choose_settings(lesson)
    played = playback.playback_of(lesson, settings)

    charts, outcome, pictures = st.container(key="page"), st.container(), st.container()
    with pictures:  # last on the page but first here, as the charts mark each picture on the curve
        placed = gallery.show_uploads(played) if len(lesson.palettes) else []
    with charts:
        playback.show(played, result.show_trouble, placed)
    with outcome:
        result.show_result(played)


shell.run(front_page)
