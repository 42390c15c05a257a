"""A card for each class: its name, its pictures, and the ways to add more."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from gdcore.analysis.wording import counted
from gdcore.charts.scene import data_url
from gdcore.errors import InputError
from gdcore.photos.classes import OTHER_THINGS, UNSORTED, class_names, same_class
from gdcore.photos.collections import Entry
from gdlab import ASSETS
from gdlab.camera import camera, offer_camera
from gdlab.state.belongings import Belongings
from gdlab.state.project import PictureClass
from gdlab.state.visit import visit
from gdlab.views import gallery, uploads
from gdlab.views.text import literal

PER_PAGE = 60
WIDTH = 420


def show(own: Belongings) -> None:
    project = own.project
    _offer_examples(own)
    uploads.follow([project.unsorted, *(card.album for card in project.classes)], "Your pictures are kept until then.")
    with st.container(horizontal=True):
        for card in project.cards:
            with st.container(border=True, width=WIDTH, key=f"card-{card.number}", gap="xsmall"):
                (_removed if card.is_removed else _card)(own, card)

    with st.container(horizontal=True):
        st.button("Add a class", icon=":material/add:", on_click=_try, args=(project.add_blank,))
        st.button(
            f"Add “{OTHER_THINGS}”",
            icon=":material/help:",
            disabled=bool(project.find(OTHER_THINGS)),
            help="A class for anything else that it may be shown. Pictures like these get “not sure”.",
            on_click=_try,
            args=(partial(project.add_named, OTHER_THINGS),),
        )
    by_folder, by_zip = st.columns(2)
    take = partial(_take_collection, own)
    with by_folder:
        label = "Or a folder, with a sub-folder for each class"
        uploads.uploader(label, "folder", take, accept_multiple_files="directory")
    with by_zip:
        uploads.uploader("Or a zip of such a folder, or a Teachable Machine project", "zip", take)
    gallery.show_failures(project.unsorted, "unsorted")


def _offer_examples(own: Belongings) -> None:
    def has_pictures() -> bool:
        return any(card.album.pictures for card in own.project.classes)

    def load() -> None:
        if not has_pictures():  # it may be clicked twice
            _take_collection(own, [("examples.zip", (ASSETS / "examples.zip").read_bytes())])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Load example classes", type="primary", disabled=has_pictures(), on_click=load)
        st.caption("No pictures at hand? Start with 20 drawings each of an apple, a banana and a carrot.")


def _take_collection(own: Belongings, files: list[uploads.File]) -> None:
    project = own.project
    entries = uploads.entries(files, project.unsorted)
    try:
        names = class_names([entry.name for entry in entries])
        if entries and not any(names):
            raise InputError("It has no folder for each class. To give it all to one class, upload it on that card.")
        classed = [(entry, name) for entry, name in zip(entries, names, strict=True) if name]
        cards = project.named([name for _, name in classed])
    except InputError as error:
        project.unsorted.fail(files[0][0].split("/")[0], str(error))
        return
    own.add((card.album, entry) for card, (entry, _) in zip(cards, classed, strict=True))
    for entry, name in zip(entries, names, strict=True):
        if not name:
            project.unsorted.fail(entry.name, UNSORTED)


def _try(change: Callable[[], object]) -> None:
    try:
        change()
    except InputError as error:
        st.toast(literal(str(error)), icon=":material/error:", duration="long")


def _card(own: Belongings, card: PictureClass) -> None:
    album, key = card.album, f"class {card.number}"

    def rename() -> None:
        _try(partial(own.project.rename, card, st.session_state[f"{key} name"]))
        st.session_state[f"{key} name"] = card.name

    def record(frames: list[bytes]) -> None:
        own.add((album, Entry.of(time.strftime("camera %H.%M.%S.jpg"), frame)) for frame in frames)

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        if f"{key} name" not in st.session_state or st.session_state.get(f"{key} shown") != card.name:
            st.session_state[f"{key} name"] = st.session_state[f"{key} shown"] = card.name  # else typing goes on
        st.text_input("Class name", key=f"{key} name", on_change=rename, label_visibility="collapsed", max_chars=255)
        st.button("Remove", f"remove {key}", type="tertiary", on_click=setattr, args=(card, "is_removed", True))
    meaning = ". Pictures like these get “not sure”." * (same_class(card.name) == same_class(OTHER_THINGS))
    st.caption(f"{literal(card.name)} · {counted(len(album.photos), 'picture')}{meaning}")
    uploads.picture_uploader("Pictures of this class", f"{key} pictures", album, label_visibility="collapsed")
    with st.container():
        if offer_camera(key, "Use the camera"):
            camera(f"{key} camera", record)
    _thumbnails(card, key)
    gallery.show_failures(album, key)


def _thumbnails(card: PictureClass, key: str) -> None:
    shown = gallery.one_page(card.album, key, PER_PAGE)
    if shown:
        chosen = st.pills(
            "Choose pictures to remove them",
            list(shown),
            format_func=lambda number: f"![Picture {number}]({data_url(shown[number].thumbnail)})",
            selection_mode="multi",
            key=f"thumbnails {key} {len(card.album.removals)}",
        )
        if chosen:
            label = f"Remove {counted(len(chosen), 'picture')}"
            st.button(label, f"{key} chosen", icon=":material/delete:", on_click=card.album.remove, args=(chosen,))
    gallery.offer_undo(card.album, key)


def _removed(own: Belongings, card: PictureClass) -> None:
    """It keeps the card's place, with no button where Remove was, so that a second click does nothing."""
    pictures, key = counted(len(card.album.pictures), "picture"), f"class {card.number}"
    st.container(height=48, border=False).markdown(f"Removed: **{literal(card.name)}**, with {pictures}.")
    with st.container(horizontal=True):
        bring_back = partial(own.project.bring_back, card)
        st.button("Bring it back", f"{key} back", icon=":material/undo:", on_click=_try, args=(bring_back,))
        delete = partial(own.project.delete, card)
        st.button("Delete for good", f"{key} delete", type="tertiary", on_click=visit().once, args=(delete,))
