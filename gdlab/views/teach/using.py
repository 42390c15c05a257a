"""The model at work: on uploads, on the live camera, and beside a curve on the front page."""

import numpy as np
import streamlit as st

from gdcore.errors import InputError
from gdcore.models.fitting import FitSettings, objective_of
from gdcore.photos import model_file
from gdcore.photos.classes import OTHER_THINGS, same_class
from gdcore.photos.classifier import Classifier
from gdcore.photos.photo import Photo
from gdlab.answers import OUT_OF_DATE, own_answer
from gdlab.camera import camera, offer_camera
from gdlab.lessons import FRUIT_VIEW, GREEN, OWN_PHOTOS, Lesson, picture_data
from gdlab.server.networks import FOR_TEACHING
from gdlab.state.belongings import Belongings
from gdlab.state.project import Model
from gdlab.state.visit import visit
from gdlab.views import gallery, uploads
from gdlab.views.shell import page
from gdlab.views.text import literal

BARS = 6


def show(own: Belongings, model: Model) -> None:
    classifier, is_old = model.classifier, own.project.is_out_of_date
    source = f", from {literal(model.file)}," if model.file else " is **out of date**. It" * is_old
    st.markdown(f"This model{source} knows {literal(', '.join(classifier.classes))}.")
    label = "Download the out-of-date model" if is_old else "Download the model"
    buttons = st.container(horizontal=True)
    buttons.download_button(
        label, lambda: model_file.dumps(classifier), "model.json", "application/json", on_click="ignore"
    )
    if earlier := own.project.earlier_model:
        label = f"Go back to {literal(earlier.file) or 'the trained model'}"
        buttons.button(label, "earlier model", icon=":material/undo:", on_click=own.project.use, args=(earlier,))
    with st.container():
        if offer_camera("live", "Try it with the camera"):
            _live(classifier, OUT_OF_DATE * is_old)
    uploads.picture_uploader("Pictures to name", "trial pictures", own.trial)
    uploads.follow([own.trial], "Your pictures are kept until then.")
    gallery.show_album(own.trial, "trial", lambda photo: own_answer(photo, classifier), OUT_OF_DATE * is_old)


@st.fragment
def _live(classifier: Classifier, caveat: str) -> None:
    """Each frame reruns this part alone."""
    FOR_TEACHING.request()
    view, answer = st.columns([2, 3], gap="medium")
    with view:
        camera("live", lambda frames: st.session_state.update(live_frame=frames[-1]), live=True)
    frame, network = st.session_state.get("live_frame"), FOR_TEACHING.network
    if network is None or frame is None:
        answer.caption(literal(FOR_TEACHING.problem or "Waiting for the camera and the network."))
        return
    features = np.asarray(Photo.of("", frame, network).features)
    verdict = classifier.verdict(features, network)
    probabilities = classifier.probabilities(features, network)
    with answer.container(key="live-answer", gap="xsmall"):
        said = f"Live answer: **{literal(str(verdict))}**  \n{literal(f'{caveat} {verdict.reason}')}"
        st.container(height=76, border=False).markdown(said)
        for k in sorted(np.argsort(-probabilities)[:BARS]):
            st.progress(float(probabilities[k]), f"{literal(classifier.classes[k])}: {probabilities[k]:.0%}")
        if classifier.knows_others:
            rest = max(0, 1 - float(probabilities.sum()))
            st.progress(float(rest), f"none of these: {rest:.0%}")


def offer_lesson(own: Belongings) -> None:
    """With two classes, their green fractions can be the front page's data set."""
    project, classes = own.project, own.project.photos
    names = sorted(name for name in classes if same_class(name) != same_class(OTHER_THINGS))
    with st.container(horizontal=True, vertical_alignment="center"):
        is_ready = len(names) == 2 and not any(card.album.waiting for card in project.classes)
        is_pressed = st.button(
            "Watch descent on their green fractions", icon=":material/school:", disabled=not is_ready
        )
        if len(names) != 2:
            st.caption("This needs exactly two classes.")
    if not is_pressed:
        return
    labels, photos = zip(*((k, photo) for k, name in enumerate(names) for photo in classes[name]), strict=True)
    order = np.lexsort((labels, greens := np.array([photo.green for photo in photos])))  # whatever the upload order
    data = picture_data(greens[order], np.array(labels, float)[order], (names[0], names[1]))
    try:
        objective_of(data, FitSettings("sigmoid", standardise=True))  # explains data that cannot be fitted
        if project.is_out_of_date or not (project.model and project.model.teaching):
            project.train(lambda _: None)
    except InputError as error:
        st.error(literal(str(error)))
        return
    source = {"file": " and ".join(names)}
    own.lessons[OWN_PHOTOS] = Lesson(
        OWN_PHOTOS,
        f"Tell {literal(names[0])} (0) from {literal(names[1])} (1) by how much green each of your pictures holds.",
        data,
        FitSettings("sigmoid", "cross_entropy", rate=3, batch_size=min(len(data), 200), epochs=200, start=(0, 0)),
        FRUIT_VIEW,
        np.array([photo.palette for photo in photos]),
        classifier=project.model.classifier if project.model else None,
        source=source,
        hint=GREEN,
    )
    visit().go_to(visit().address if visit().address.get("file") == source["file"] else {"data": OWN_PHOTOS})
    st.switch_page(page("front"))
