"""Taking uploads in: each file is read once, measured, and let go."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gdcore.errors import InputError
from gdcore.files import MEGABYTE
from gdcore.photos.collections import MAX_PICTURES, Entry, is_litter
from gdcore.photos.network import Network
from gdcore.photos.photo import Photo
from gdlab.visit import Album, visit
from gdlab.weights import NoNetworkError, load_network

MAX_VISITOR_MB = 200
RETRY_SECONDS = 300
_decoding = threading.BoundedSemaphore(2)  # a large picture needs hundreds of megabytes while it is read


@dataclass
class _SharedNetwork:
    """Loaded once for all visitors. A failure is remembered for a while, so that nobody waits for it again."""

    network: Network | None = None
    problem: str = ""
    next_try: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@st.cache_resource(max_entries=1, show_spinner=False)
def _shared() -> _SharedNetwork:
    return _SharedNetwork()


def network() -> tuple[Network | None, str]:
    """The network, or None and why."""
    shared, note = _shared(), st.empty()
    with shared.lock:
        if shared.network is None and time.monotonic() >= shared.next_try:
            try:
                shared.network = load_network(lambda doing: note.info(f"{doing}…", icon="spinner"))
            except NoNetworkError as error:
                shared.problem, shared.next_try = str(error), time.monotonic() + RETRY_SECONDS
    note.empty()
    return shared.network, shared.problem


def arrived(name: str) -> list[UploadedFile]:
    """What has just come through the widget that has `key(name)`, which then starts afresh."""
    value: Any = st.session_state.get(key(name))
    files = value if isinstance(value, list) else [value] if value else []
    if files:
        st.session_state[f"{name}_round"] = st.session_state.get(f"{name}_round", 0) + 1
        manager: Any = (context := get_script_run_ctx()) and context.uploaded_file_mgr
        for file in files:  # Streamlit would keep the bytes until the visitor leaves
            manager.remove_file(context and context.session_id, file.file_id)
    return files


def key(name: str) -> str:
    return f"{name}_{st.session_state.get(f'{name}_round', 0)}"


def entries(files: Iterable[UploadedFile]) -> list[Entry]:
    return [Entry(file.name, file.size, file.getvalue) for file in files if not is_litter(file.name)]


def queue(album: Album, new: Iterable[Entry]) -> None:
    albums = [*visit().albums.values(), *visit().classes.values()]
    size, count = sum(a.uploaded_bytes for a in albums), sum(len(a.photos) + len(a.waiting) for a in albums)
    for entry in new:
        if size + entry.size > MAX_VISITOR_MB * MEGABYTE or count >= MAX_PICTURES:
            limit = f"{MAX_VISITOR_MB} MB and {MAX_PICTURES:,} pictures"
            album.fail(entry.name, f"A visit holds at most {limit}. Remove some, or use the command line.")
        else:
            size, count, album.uploaded_bytes = size + entry.size, count + 1, album.uploaded_bytes + entry.size
            album.waiting.append(entry)


def read_waiting(albums: Iterable[Album], net: Network | None) -> None:
    """One picture at a time. If the visitor interrupts, the rest wait for the next rerun."""
    albums, bar = list(albums), st.empty()
    total, done = sum(len(album.waiting) for album in albums), 0
    for album in albums:
        while album.waiting:
            if done % 5 == 0:
                bar.progress(done / total, f"Reading picture {done + 1} of {total}")
            entry, done = album.waiting.popleft(), done + 1
            try:
                with _decoding:
                    album.photos.append(Photo.of(entry.name, entry.read(), net))
            except InputError as error:
                album.fail(entry.name, str(error))
                album.uploaded_bytes -= entry.size
    bar.empty()
