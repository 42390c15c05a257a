"""Gradient Descent Lab's front page: sidebar -> gdcore -> charts."""

import streamlit as st

from gdlab.views import gallery, playback, result, shell, sidebar


def front_page() -> None:
    st.title("Gradient Descent Lab")
    lesson = sidebar.choose_lesson()
    st.markdown(
        f"{lesson.goal} Drag the ball to make the *loss* (how wrong the curve is) small by hand, then press **Play** "
        "to watch *gradient descent* do it in small steps downhill."
    )
    settings = sidebar.choose_settings(lesson)
    played = playback.playback_of(lesson, settings)

    charts, outcome, pictures = st.container(), st.container(), st.container()
    with pictures:  # last on the page but first here, as the charts mark each picture on the curve
        placed = gallery.show_uploads(played) if len(lesson.palettes) else []
    with charts:
        playback.show(played, placed)
    with outcome:
        result.show_result(played)


shell.run(front_page)
