"""The sidebar: from the address to a lesson and its settings, with a control for each."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.cure import stable_rate
from gdcore.models.catalogue import MODELS
from gdcore.models.fitting import FitSettings
from gdlab import subjects
from gdlab.landscapes import FORMULA, LANDSCAPES
from gdlab.lessons import FRUITS, OWN_PHOTOS, OWN_TABLE, Lesson, built_in
from gdlab.state import address
from gdlab.state.address import NEW_LANDSCAPE, PAGE_KEYS, Address, Reader, one_of
from gdlab.state.terrain_address import read_terrain
from gdlab.state.visit import visit
from gdlab.subjects import Subject
from gdlab.views import controls
from gdlab.views import terrain as terrain_views
from gdlab.views.binding import among, bound, shown
from gdlab.views.controls import slider_range
from gdlab.views.live import CONTROLS, Live, page_button
from gdlab.views.shell import page
from gdlab.views.text import literal
lazy from gdlab.views.table.linked import bring_example  # the readers of tables are slow to import

OLD_PHOTOS = (
    "This data set and its model are **out of date**: your classes or your model have changed since. "
    "On the Teach page, with exactly two classes, press **Watch descent on their green fractions** again."
)
type Extras = Callable[[Reader, Subject, Any, Address], Address]  # puts a page's own keys in order


def choose_lesson(usual: str = FRUITS) -> Subject:
    """The data set that the address names. Stops the page if that is an upload which this visitor does not have."""
    visit().follow_browser()
    if not visit().has_chosen:
        visit().address = {"data": usual}
    read = Reader(visit().address)
    name = read.get("data", one_of([*subjects.names(), OWN_TABLE, OWN_PHOTOS]), FRUITS)
    if name == OWN_TABLE:
        bring_example(read)
    lessons = built_in() | visit().own.lessons
    terrain = read_terrain(read, name) if name in (*LANDSCAPES, FORMULA) else None
    show_notes(read)
    st.sidebar.selectbox(
        "Data set",
        help="What to learn from, or a landscape with no data. Each brings its own settings.",
        **among(
            dict.fromkeys([*subjects.names(), *lessons, name]),
            shown("data", name, lambda new: visit().go_to({"data": new})),
        ),
    )
    if terrain:
        with st.container():
            if name == FORMULA:
                terrain_views.formula_box(terrain)
        return terrain
    wanted = read.address.get("file")
    if name not in lessons or wanted not in (None, lessons[name].source.get("file", wanted)):
        visit().publish(visit().address)
        where, what = ("table", "the table") if name == OWN_TABLE else ("teach", "the photos of")
        st.info(literal(f"This link needs {what} {wanted or 'your own'}. Uploads are never part of a link."))
        st.page_link(page(where), label=f"Upload here: {page(where).title}", icon=":material/upload:")
        st.stop()
    if not lessons[name].is_playable:
        visit().publish(visit().address)
        st.info(
            "This page shows a fit of two parameters. Yours has more: choose one x column, and at most two classes. "
            "Or watch it on the Network page."
        )
        st.page_link(page("table"), label="Back to Your table", icon=":material/table:")
        st.stop()
    with st.container():
        if visit().own.is_out_of_date(lessons[name]):
            st.warning(OLD_PHOTOS, icon=":material/history:")
    return lessons[name]


def choose_settings(
    subject: Subject, without: tuple[str, ...] = (), extras: Extras | None = None, live: Live[Any] | None = None
) -> Any:
    """`without` names the controls that a page sets in its own way."""

    def main_controls(now: Any) -> None:
        if isinstance(subject, Lesson):
            _start(subject, now)
            _descent(subject, now, without)
        else:
            terrain_views.main_controls(subject, now, without)

    def rare_controls(now: Any) -> None:
        if isinstance(subject, Lesson):
            _rare(subject, now, without)
        else:
            terrain_views.rare_controls(now, without)
        controls.seed(now.seed, "Decides the shuffling into batches." if subject.rows > 1 else "Decides the noise.")

    def place(draw: Callable[[Any], None]) -> None:
        if live:
            live.add(lambda played: draw(played.asked), among=CONTROLS)
        else:
            draw(settings)

    read = Reader(visit().address)
    settings = subjects.read_settings(read, subject)
    own = {key: text for key, text in read.address.items() if key in PAGE_KEYS}
    own = extras(read, subject, settings, own) if extras else own
    visit().publish(subjects.write_settings(subject, settings) | own)
    show_notes(read)

    with st.sidebar:
        place(main_controls)
        with st.expander("More settings", expanded=subject.name == OWN_TABLE):
            place(rare_controls)
        if "view" not in without and len(settings.start) == 2:
            controls.three_d()
        page_button("Reset the settings", lambda: _reset(subject), icon=":material/restart_alt:")
    return settings


def _reset(subject: Subject) -> None:
    terrain_views.forget_draft()
    visit().go_to({"data": subject.name, **subject.source})


def show_notes(read: Reader) -> None:
    visit().has_notes |= bool(read.notes)
    with st.container():  # always there, so that the charts below keep their place and are not built again
        for note in dict.fromkeys(read.notes):
            st.warning(literal(note), icon=":material/link_off:")


def _start(lesson: Lesson, settings: FitSettings) -> None:
    model = MODELS[settings.model]
    least = ((-9, 9), (-9, 9)) if model.is_probability else None  # a sigmoid is flat beyond these
    view = lesson.home_for(settings) or lesson.landscape(settings).view([np.zeros((1, len(model.parameters)))], least)
    for (name, role), value, ends in zip(model.parameters.items(), settings.start or (), view, strict=True):
        st.slider(
            f"Start {name}",
            help=f"A parameter of the curve: it sets {role}. Descent begins from this value.",
            **slider_range(value, *ends),
            **bound(name, value, alone=True),
        )


def _descent(lesson: Lesson, settings: FitSettings, without: tuple[str, ...]) -> None:
    if "rate" not in without:
        rate = settings.rate or address.manual_rate(lesson, settings)
        controls.rate(rate, stable_rate(lesson.objective(settings)), is_automatic=not settings.rate)
    if "batch" not in without:
        controls.batch_size(settings.batch_size, len(lesson.data))
    controls.epochs(settings.epochs)


def _rare(lesson: Lesson, settings: FitSettings, without: tuple[str, ...]) -> None:
    st.selectbox(
        "Model",
        format_func=lambda name: MODELS[name].title,
        help="The shape of the curve. The sigmoid is offered when every y is from 0 to 1.",
        **among(lesson.models, bound("model", settings.model, resets=("loss", *NEW_LANDSCAPE))),
    )
    st.toggle(
        "Standardise x",
        disabled=MODELS[settings.model].bias is None,
        help="Shift and stretch x to mean 0 and spread 1 before descent. It turns a narrow valley into a round bowl.",
        **bound("standardise", settings.standardise, NEW_LANDSCAPE, text=lambda on: "on" if on else "off"),
    )
    if "rate" not in without:
        st.toggle(
            "Automatic rate",
            disabled=settings.optimizer != "sgd",
            help="With SGD: take the rate from the curvature, let it decay, and finish with steps on all rows.",
            **shown(
                "automatic",
                settings.rate is None,
                lambda on: visit().change("rate", "auto" if on else address.manual_rate(lesson, settings)),
            ),
        )
    controls.loss(MODELS[settings.model], settings.loss)
    if "optimizer" not in without:
        controls.optimizer(str(settings.optimizer))
    controls.pace(settings, without)
