"""Uploaded pictures and their answers."""

from collections.abc import Callable

import streamlit as st

from gdcore.charts.scene import data_url
from gdcore.photos.network import Network
from gdcore.photos.photo import Photo
from gdlab.answers import Answer, as_results_csv, lesson_answer
from gdlab.views import uploads
from gdlab.views.stage import Take
from gdlab.views.text import literal
from gdlab.visit import Album, visit

PER_PAGE = 12
FORMATS = "JPEG, PNG, HEIC, WebP, GIF, BMP, TIFF or AVIF, up to 50 MB each."


def take_in(name: str) -> tuple[Network | None, str]:
    """Read what has arrived for an album. Returns the network, if there are pictures and it can be had."""
    album = visit().albums[name]
    uploads.queue(album, uploads.entries(uploads.arrived(name) + uploads.arrived(f"{name}_camera")))
    network, problem = uploads.network() if album.waiting or album.photos else (None, "")
    uploads.read_waiting([album], network)
    return network, problem


def on_show(name: str) -> list[tuple[int, Photo]]:
    """The numbered photos of the chosen page, newest first."""
    first = (st.session_state.get(f"{name}_page", 1) - 1) * PER_PAGE
    return list(enumerate(visit().albums[name].photos, 1))[::-1][first : first + PER_PAGE]


def show_failures(album: Album) -> None:
    for name, message in album.failures[-5:]:
        st.error(literal(f"{name}: {message}"), icon=":material/broken_image:")
    if len(album.failures) > 5:
        with st.expander(f"{len(album.failures) - 5} more files were skipped"):
            st.text("\n".join(f"{name}: {message}" for name, message in album.failures[:-5]))


def show_album(name: str, answer: Callable[[Photo], Answer]) -> None:
    album = visit().albums[name]
    show_failures(album)
    with st.container(horizontal=True):
        for number, photo in on_show(name):
            _card(number, photo, answer(photo))

    def results() -> str:
        failures: list[dict[str, object]] = [{"file": file, "error": message} for file, message in album.failures]
        return as_results_csv([answer(photo).record(photo) for photo in album.photos] + failures)

    if album.photos or album.failures:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if len(album.photos) > PER_PAGE:
                pages = -(-len(album.photos) // PER_PAGE)
                st.number_input(f"Page (of {pages})", 1, pages, key=f"{name}_page", width=140)
            st.download_button("Results (CSV)", results, "results.csv", "text/csv", on_click="ignore")
            st.button("Remove these pictures", on_click=visit().albums.__delitem__, args=(name,))


def show_uploads(take: Take) -> list[tuple[int, float]]:
    """The front page's pictures, named by the best model and the learner's curve. Returns their places on it."""
    st.subheader("Try your own pictures")
    network, problem = take_in("front")
    st.file_uploader(
        "Upload pictures. Each is named by a network, and placed on your curve as a numbered diamond.",
        accept_multiple_files=True,
        max_upload_size=50,
        key=uploads.key("front"),
        help=FORMATS,
    )
    if problem and not network:
        st.info(literal(f"{problem} Until then, only pictures like the lesson's get an answer."))
    show_album("front", lambda photo: lesson_answer(photo, network, take.lesson, take.run))
    return [(number, photo.green) for number, photo in on_show("front")]


def _card(number: int, photo: Photo, answer: Answer) -> None:
    marker = f"◆ {number} · " if answer.green else ""  # its diamond on the learner's curve
    with st.container(border=True, width=340, horizontal=True, wrap=False):
        st.image(data_url(photo.thumbnail), width=96, alt=f"Picture {number}")
        lines = [f"Best answer: **{literal(str(answer.best))}**", f"{marker}{literal(photo.name)}"]
        lines.append(f"Green fraction {photo.green:.3f}")
        if answer.green:
            lines.append(f"Your curve: {literal(str(answer.green))}")
        st.markdown("  \n".join(lines) + f"\n\n{literal(answer.note)}")
