"""Uploaded pictures and their answers."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gdcore.analysis.wording import counted
from gdcore.charts.scene import data_url
from gdcore.photos.photo import Photo
from gdcore.run import Fit
from gdlab.answers import OUT_OF_DATE, Answer, as_results_csv, lesson_answer
from gdlab.lessons import Lesson
from gdlab.state.album import Album
from gdlab.state.visit import visit
from gdlab.views import uploads
from gdlab.views.downloads import csv_button
from gdlab.views.live import page_button
from gdlab.views.text import literal

PER_PAGE = 12
FAILURES_SHOWN = 5


def one_page(album: Album, key: str, size: int) -> dict[int, Photo]:
    """The photos of the page that the visitor chooses, newest first. A new picture turns back to the first page."""
    photos = list(album.photos.items())[::-1]
    pages, page = -(-len(photos) // size), 1
    with st.container():
        if pages > 1:
            page = st.number_input(f"Page (of {pages})", 1, pages, key=f"{key} {photos[0][0]} {pages}", width=140)
    return dict(photos[(page - 1) * size : page * size])


def show_failures(album: Album, key: str) -> None:
    failures = album.failures
    with st.container():
        for failure in failures[-FAILURES_SHOWN:]:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.error(literal(f"{failure.name}: {failure.error}"), icon=":material/broken_image:")
                _remove_button("Dismiss", album, failure.number, key)
        if earlier := failures[:-FAILURES_SHOWN]:
            with st.expander(f"{counted(len(earlier), 'more file')} skipped"):
                st.text("\n".join(f"{failure.name}: {failure.error}" for failure in earlier))
            numbers = {failure.number for failure in failures}
            page_button("Dismiss all", partial(album.remove, numbers), key=f"{key} dismiss")


def offer_undo(album: Album, key: str) -> None:
    if album.removals:
        label = f"Bring back {counted(len(album.removals[-1]), 'picture')}"
        page_button(label, album.undo, key=f"{key} undo", icon=":material/undo:")


def show_album(
    album: Album, key: str, answer: Callable[[Photo], Answer], caveat: str = "", step: int = 0
) -> dict[int, Photo]:
    """Returns the photos on show. `caveat` goes with each answer, on its card and in the results."""
    show_failures(album, key)
    shown = one_page(album, key, PER_PAGE)
    with st.container(horizontal=True):
        for number, photo in shown.items():
            with st.container(border=True, width=380, horizontal=True, wrap=False):
                _card(number, photo, answer(photo), caveat, step)
                _remove_button("Remove", album, number, key)

    def results() -> str:
        records = [answer(photo).record(photo) for photo in album.photos.values()]
        records = [record | {"note": f"{caveat} {record['note']}".strip()} for record in records]
        records.extend({"file": failure.name, "error": failure.error} for failure in album.failures)
        return as_results_csv(records)

    with st.container(horizontal=True):
        if album.uploads:
            numbers = {upload.number for upload in album.uploads}
            csv_button("Results (CSV)", results, "results.csv")
            page_button("Remove these pictures", partial(album.remove, numbers))
        offer_undo(album, key)
    return shown


def show_uploads(lesson: Lesson, run: Fit) -> list[tuple[int, float]]:
    """The front page's pictures, named by the best model and the learner's curve. Returns their places on it."""
    own = visit().own
    album, key = (own.trial, "trial") if lesson.classifier else (own.fruit, "fruit")
    st.subheader("Try your own pictures")
    label = "Upload pictures. A network names each, and those on show are placed on your curve as numbered diamonds."
    uploads.picture_uploader(label, f"{key} pictures", album)
    uploads.follow([album], "Until then, only pictures like the lesson's get an answer.")
    offline, caveat = bool(album.shared.problem), OUT_OF_DATE * own.is_out_of_date(lesson)
    shown = show_album(album, key, lambda photo: lesson_answer(photo, lesson, run, offline), caveat, int(run.steps[-1]))
    return [(number, photo.green) for number, photo in shown.items()]


def _remove_button(label: str, album: Album, number: int, key: str) -> None:
    """It shows only its cross."""
    name, remove = f"cross {key} {number}", partial(album.remove, {number})
    page_button(label, partial(visit().once, remove), key=name, icon=":material/close:", type="tertiary")


def _card(number: int, photo: Photo, answer: Answer, caveat: str, step: int) -> None:
    marker = f"◆ {number} · " if answer.green else ""  # its diamond on the learner's curve
    st.image(data_url(photo.thumbnail), width=96, alt=f"Picture {number}")
    lines = [f"Best answer: **{literal(str(answer.best or 'on its way'))}**", f"{marker}{literal(photo.name)}"]
    lines.append(f"Green fraction {photo.green:.3f}")
    if answer.green:
        lines.append(f"Your curve at its last step, {step:,}: {literal(str(answer.green))}")
    st.markdown("  \n".join(lines) + f"\n\n{literal(f'{caveat} {answer.note}')}", width="stretch")
