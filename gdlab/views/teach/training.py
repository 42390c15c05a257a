"""Training or loading a model, and how its test went."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gdcore.analysis.export import as_csv
from gdcore.charts.plots import confusion_chart, training_chart
from gdcore.charts.scene import data_url
from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.classes import OTHER_THINGS
from gdcore.photos.teaching import Teaching
from gdlab.state.project import Model, Project
from gdlab.views import gallery, uploads
from gdlab.views.downloads import csv_button
from gdlab.views.text import literal

RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 10, 30, 100, 300, 1000)


def show(project: Project) -> None:
    can_train = len(project.contents) >= 2
    with st.container(horizontal=True, vertical_alignment="center"):
        wish = project, "wants_training", True
        st.button("Train", type="primary", disabled=not can_train, on_click=setattr, args=wish)
        if not can_train:
            st.caption("It needs two classes with pictures.")
    with st.expander("More settings"):
        _settings(project)
    with st.expander("Or load a saved model"):
        uploads.uploader("A model file (JSON)", "model", partial(_load, project), max_upload_size=model_file.MAX_MB)
    gallery.show_failures(project.unloaded, "unloaded")
    with st.container():
        if project.wants_training:
            _train(project)
    with st.container():
        if project.is_out_of_date:
            st.warning(
                "This model is **out of date**: the classes, their pictures or the settings have changed since it was "
                "trained. Press **Train** again.",
                icon=":material/history:",
            )
        elif project.model and project.model.teaching:
            _results(project.model.teaching)


def _settings(project: Project) -> None:
    def control(name: str) -> dict[str, Any]:
        def change() -> None:
            project.recipe = replace(project.recipe, **{name: st.session_state[key]})

        st.session_state.setdefault(key := f"recipe {name} {id(project)}", getattr(project.recipe, name))
        return {"key": key, "on_change": change}

    rate, epochs, batch = st.columns(3)
    about_rate = "How long the first steps are. It falls to a third of this by the end."
    rate.select_slider("Learning rate", RATES, format_func="{:g}".format, help=about_rate, **control("rate"))
    about_epochs = "Passes through the pictures. Left empty, fewer pictures get more passes."
    epochs.number_input("Epochs", 1, 5000, None, placeholder="automatic", help=about_epochs, **control("epochs"))
    batch.number_input("Batch size", 1, 5000, help="How many pictures each step looks at.", **control("batch_size"))


def _load(project: Project, files: list[uploads.File]) -> None:
    name, data = files[0]
    project.unloaded.uploads.clear()
    try:
        project.use(Model(model_file.load(data), file=name))
    except InputError as error:
        project.unloaded.fail(name, str(error))


def _train(project: Project) -> None:
    if any(card.album.waiting for card in project.classes):
        st.info("Training starts when the network has seen all the pictures.")
        return
    bar, shown = st.progress(0.0, "Descending"), [0]

    def progress(done: float) -> None:
        if int(done * 20) > shown[-1]:
            shown.append(int(done * 20))
            bar.progress(done, "Descending")

    try:
        project.train(progress)
    except InputError as error:
        st.error(literal(str(error)))
    project.wants_training = False
    bar.empty()


def _results(teaching: Teaching) -> None:
    trials, pictures = teaching.trials, f"{teaching.pictures:,} pictures"
    if trials:
        st.info(
            f"Some pictures were *held out*: kept aside to test a first model. {teaching.summary} "
            f"The final model learned from all {pictures}."
        )
    else:
        st.info(f"The model learned from all {pictures}. {teaching.summary}")
    left, right = st.columns(2, gap="medium")
    left.altair_chart(training_chart(teaching.losses))
    if not trials:
        return
    right.altair_chart(confusion_chart(teaching.classifier.classes, [(t.truth, t.verdict.label) for t in trials]))
    if wrong := [trial for trial in trials if not trial.is_right]:
        st.markdown(f"Held-out pictures that it got wrong ({len(wrong)}; the CSV lists them all):")
        captions = [literal(f"{trial.truth or OTHER_THINGS}, called {trial.verdict}") for trial in wrong[:24]]
        st.image([data_url(trial.photo.thumbnail) for trial in wrong[:24]], captions, width=110)
    rows = [(t.photo.name, t.truth or OTHER_THINGS, t.verdict.label, t.verdict.probability) for t in trials]
    header = ("file", "class", "label", "probability")
    csv_button("Held-out results (CSV)", lambda: as_csv(header, rows), "held_out.csv")
