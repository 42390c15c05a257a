"""Taking files in, and showing how far their reading has got."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gdcore.analysis.wording import counted
from gdcore.errors import InputError
from gdcore.photos.collections import Entry, in_zip, is_litter, is_zip
from gdlab.server import reading
from gdlab.server.turns import TURNS
from gdlab.state.album import Album
from gdlab.state.visit import visit
from gdlab.views.live import page_button
from gdlab.views.text import literal

type File = tuple[str, bytes]  # its name and its content
FORMATS = "JPEG, PNG, HEIC, WebP, GIF, BMP, TIFF or AVIF, up to 50 MB each, or a zip of them."
QUICK = 0.5  # seconds: what is read by then is shown without a second rerun


def uploader(label: str, key: str, take: Callable[[list[File]], object], **options: Any) -> None:
    """Hands each file to `take` once. The widget is never replaced, as that would drop files that are on their way."""
    taken, context = visit().taken_files, get_script_run_ctx()

    def arrived() -> None:
        value, files = st.session_state.get(key), []
        for file in value if isinstance(value, list) else [value]:
            if isinstance(file, UploadedFile) and file.file_id not in taken and context:
                taken.add(file.file_id)
                files.append((file.name, file.getvalue()))
                file.truncate(0)  # Streamlit would keep the bytes until the visitor leaves
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        if files:
            take(files)

    st.file_uploader(label, key=key, on_change=arrived, **options)


def entries(files: list[File], errors: Album) -> list[Entry]:
    """The files, with each zip replaced by what it holds."""
    found = []
    for name, data in files:
        try:
            if not is_litter(name):
                found += in_zip(data) if is_zip(data) else [Entry.of(name, data)]
        except InputError as error:
            errors.fail(name, str(error))
    return found


def picture_uploader(label: str, key: str, album: Album, **options: Any) -> None:
    own = visit().own

    def take(files: list[File]) -> None:
        own.add((album, entry) for entry in entries(files, album))

    uploader(label, key, take, accept_multiple_files=True, help=FORMATS, **options)


def follow(albums: list[Album], meanwhile: str) -> None:
    """Call this before drawing the albums: it reruns the page as their pictures are read.

    `meanwhile` says what still works if their network cannot be had.
    """
    own, shared = visit().own, albums[0].shared

    def left() -> int:
        return sum(len(album.waiting) for album in albums)

    def unread() -> int:
        return sum(upload.photo is None for album in albums for upload in album.waiting)

    def state() -> tuple[int, int, str]:
        return left(), unread(), shared.problem

    reading.carry_on(own)
    while (unread() or (left() and shared.network)) and time.monotonic() < own.last_arrival + QUICK:
        TURNS.give_way()
        time.sleep(0.01)
        reading.carry_on(own)
    total = max(1, sum(len(album.uploads) for album in albums))
    pause = 0.7 + 0.3 * bool(unread()) + total / 50  # seconds; redrawing many pictures holds up their reading
    drawn, redraw_at = state(), time.monotonic() + pause

    @st.fragment(run_every=0.4)
    def progress() -> None:
        reading.carry_on(own)
        if state() != drawn and (not left() or time.monotonic() > redraw_at):
            st.rerun()
        if (share := shared.downloaded) is not None:
            st.progress(share, f"Downloading the picture network, once: {share:.0%} of {shared.weights.megabytes} MB")
        else:
            st.progress(1 - left() / total, f"Looking at your pictures: {counted(left(), 'picture')} to go")

    with st.container():
        waiting, unmeasured, problem = drawn
        if waiting and problem:
            st.info(literal(f"{problem} {meanwhile}"))
            page_button("Try the download again", shared.try_again, key=f"again {id(albums[0])}")
    with st.container(key=f"progress {id(albums[0])}"):
        if unmeasured or (waiting and not problem):
            progress()
