"""Teach: your own classes, one neuron each."""

import numpy as np
import streamlit as st

from gdcore.charts.plots import confusion_chart, training_chart
from gdcore.charts.scene import data_url
from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.classifier import Classifier
from gdcore.photos.collections import Entry, class_names, in_zip
from gdcore.photos.network import Network
from gdcore.photos.teaching import MAX_CLASSES, Teaching, teach
from gdcore.settings import Settings
from gdcore.study.export import as_csv
from gdlab.answers import own_answer
from gdlab.lessons import FRUIT_VIEW, OWN_PHOTOS, Lesson, picture_data
from gdlab.views import gallery, uploads
from gdlab.views.shell import page
from gdlab.views.text import literal
from gdlab.visit import visit

classes = visit().classes


def add(name: str | None, entries: list[Entry]) -> None:
    name = " ".join((name or "").split())
    if name and (name in classes or len(classes) < MAX_CLASSES):
        uploads.queue(classes[name], entries)
        return
    for entry in entries:
        cause = f"There can be at most {MAX_CLASSES} classes." if name else "It is not in a class's folder."
        visit().albums["unsorted"].fail(entry.name, cause)


def forget(name: str) -> None:
    classes.pop(name, None)


def add_by_folder(entries: list[Entry]) -> None:
    for entry, name in zip(entries, class_names(entries), strict=True):
        add(name, [entry])


def take_pictures(network: Network) -> None:
    st.subheader("1. Add pictures")
    named = st.session_state.get("class_name", "").strip()
    add(named, uploads.entries(uploads.arrived("files") + uploads.arrived("camera")))
    add_by_folder(uploads.entries(uploads.arrived("folder")))
    for file in uploads.arrived("zip"):
        try:
            add_by_folder(in_zip(file.getvalue()))
        except InputError as error:
            visit().albums["unsorted"].fail(file.name, str(error))
    uploads.read_waiting(classes.values(), network)

    by_class, by_folder = st.columns(2, border=True)
    with by_class:
        st.text_input("Class name", key="class_name", max_chars=60, placeholder="Type a name, such as pear, then Enter")
        st.file_uploader(
            "Pictures of this class",
            accept_multiple_files=True,
            max_upload_size=50,
            disabled=not named,
            help=gallery.FORMATS,
            key=uploads.key("files"),
        )
        if st.toggle("Use the camera", disabled=not named) and named:
            st.camera_input("Each photo joins this class", key=uploads.key("camera"))
    with by_folder:
        st.file_uploader(
            "Or a folder, with a sub-folder for each class",
            accept_multiple_files="directory",
            key=uploads.key("folder"),
        )
        st.file_uploader("Or a zip of such a folder", type="zip", key=uploads.key("zip"))


def show_classes() -> None:
    gallery.show_failures(visit().albums["unsorted"])
    for name, album in list(classes.items()):
        more = " (the last 10 are shown)" * (len(album.photos) > 10)
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{literal(name)}** · {len(album.photos):,} pictures{more}", width="stretch")
                st.button("Remove", key=f"remove {name}", type="tertiary", on_click=forget, args=(name,))
            if album.photos:
                st.image([data_url(photo.thumbnail) for photo in album.photos[-10:]], width=56)
            gallery.show_failures(album)


def train_or_load(network: Network) -> None:
    st.subheader("2. Train")
    ready = {name: list(album.photos) for name, album in classes.items() if album.photos}
    if st.button(
        "Train", type="primary", disabled=len(ready) < 2, help="Needs two classes." if len(ready) < 2 else None
    ):
        bar, shown = st.progress(0.0, "Descending"), [0]

        def progress(done: float) -> None:
            if int(done * 50) > shown[-1]:
                shown.append(int(done * 50))
                bar.progress(done, "Descending")

        try:
            teaching = teach(ready, network, progress)
            visit().teaching, visit().classifier = teaching, teaching.classifier
        except InputError as error:
            st.error(literal(str(error)))
        bar.empty()

    for file in uploads.arrived("model"):
        try:
            visit().classifier, visit().teaching = model_file.load(file), None
        except InputError as error:
            st.error(literal(f"{file.name}: {error}"))
    with st.expander("Or load a saved model"):
        st.file_uploader("A model file (JSON)", max_upload_size=model_file.MAX_MB, key=uploads.key("model"))


def show_teaching(teaching: Teaching) -> None:
    st.info(
        f"A quarter of the pictures were *held out*: kept aside as a test. {teaching.summary} "
        f"The final model then learned from all {teaching.pictures:,} pictures."
    )
    trials = teaching.trials
    left, right = st.columns(2, gap="medium")
    left.altair_chart(training_chart(teaching.losses))
    if not trials:
        return
    right.altair_chart(confusion_chart(teaching.classifier.classes, [(t.truth, t.verdict.label) for t in trials]))
    if wrong := [trial for trial in trials if not trial.is_right]:
        st.markdown(f"Held-out pictures that it got wrong ({len(wrong)}; the CSV lists them all):")
        captions = [literal(f"{trial.truth}, called {trial.verdict}") for trial in wrong[:24]]
        st.image([data_url(trial.photo.thumbnail) for trial in wrong[:24]], captions, width=110)
    rows = [(t.photo.name, t.truth, t.verdict.label, t.verdict.probability) for t in trials]
    header = ("file", "class", "label", "probability")
    st.download_button(
        "Held-out results (CSV)", lambda: as_csv(header, rows), "held_out.csv", "text/csv", on_click="ignore"
    )


def offer_lesson(network: Network) -> None:
    """With two classes, their green fractions can be the front page's data set."""
    names = sorted(name for name, album in classes.items() if album.photos)
    if len(names) != 2 or not st.button("Watch descent on their green fractions", icon=":material/school:"):
        return
    labels, photos = zip(*((k, photo) for k, name in enumerate(names) for photo in classes[name].photos), strict=True)
    order = np.lexsort((labels, greens := np.array([photo.green for photo in photos])))  # whatever the upload order
    data = picture_data(greens[order], np.array(labels, float)[order], (names[0], names[1]))
    try:
        data.problem("sigmoid", standardise=True)  # explains data that cannot be fitted
        classifier = teach({name: classes[name].photos for name in names}, network).classifier
    except InputError as error:
        st.error(literal(str(error)))
        return
    source = {"file": " and ".join(names)}
    visit().lessons[OWN_PHOTOS] = Lesson(
        OWN_PHOTOS,
        f"Tell {literal(names[0])} (0) from {literal(names[1])} (1) by how much green each of your pictures holds.",
        data,
        Settings("sigmoid", "cross_entropy", rate=2, batch_size=max(5, len(data) // 10), epochs=100, start=(0, 0)),
        FRUIT_VIEW,
        np.array([photo.palette for photo in photos]),
        classifier=classifier,
        source=source,
    )
    visit().go_to(visit().address if visit().address.get("file") == source["file"] else {"data": OWN_PHOTOS})
    st.switch_page(page("front"))


def try_model(classifier: Classifier, network: Network) -> None:
    st.subheader("3. Use it")
    st.markdown(f"This model knows {literal(', '.join(classifier.classes))}.")
    st.download_button(
        "Download the model", lambda: model_file.dumps(classifier), "model.json", "application/json", on_click="ignore"
    )
    gallery.take_in("own")
    st.file_uploader("Pictures to name", accept_multiple_files=True, max_upload_size=50, key=uploads.key("own"))
    if st.toggle("Try it with the camera"):
        st.camera_input("A picture to name", key=uploads.key("own_camera"))
    gallery.show_album("own", lambda photo: own_answer(photo, classifier, network))


def main() -> None:
    st.title("Teach it your own classes")
    st.markdown(
        "Give it two or more classes, with ten varied pictures of each, or twenty for a fair test. "
        "Descent trains a neuron for each class on features that a network has learned. "
        "Your pictures stay in this visit, and nobody else sees them."
    )
    network, problem = uploads.network()
    if network is None:
        st.warning(literal(f"{problem} The lessons and the other pages work without it."))
        return
    take_pictures(network)
    show_classes()
    offer_lesson(network)
    train_or_load(network)
    if teaching := visit().teaching:
        show_teaching(teaching)
    if classifier := visit().classifier:
        try_model(classifier, network)


main()
