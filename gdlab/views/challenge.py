"""A challenge on the page: the student's ID, the settings that are free, whether the goal is met, and the link."""

from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st

from gdcore.charts.show import Show
from gdcore.charts.shows import show_of, surface_show
from gdcore.descent.optimizers import OPTIMIZERS
from gdcore.descent.schedules import SCHEDULES
from gdcore.errors import InputError
from gdcore.models.network import ACTIVATIONS
from gdlab.course.challenges import MAX_ID, Attempt, Challenge, normal_id
from gdlab.course.links import Linked, address_in
from gdlab.samples import Sample
from gdlab.state.address import USUAL_MOMENTUM, Address
from gdlab.state.visit import visit
from gdlab.views import controls, player
from gdlab.views.binding import among, shown
from gdlab.views.layout import side_by_side
from gdlab.views.text import literal

LABELS = {"rate": "Learning rate", "batch": "Batch size", "hidden": "Neurons in each layer", "l1": "L1", "l2": "L2"}
CHOICES: dict[str, Mapping[str, object]] = {"optimizer": OPTIMIZERS, "schedule": SCHEDULES, "activation": ACTIVATIONS}


def show_challenge(challenge: Challenge, address: Address) -> None:
    """`address` is what the browser's link holds."""
    current = visit()
    current.student = address.get("student", current.student)
    linked = {key: address[key] for key in challenge.free if key in address}
    chosen = current.attempts[challenge.name] = linked or current.attempts.get(challenge.name, {})

    def publish(**changes: str) -> Address:
        query = {"challenge": challenge.name, "student": current.student, **chosen, **changes}
        current.show(query := {key: text for key, text in query.items() if text or key != "student"})
        return query

    def identify(student: str) -> None:
        current.student = student.strip()
        publish()

    st.markdown(challenge.task)
    fields = st.container(horizontal=True)
    about = "It makes a problem of your own. Type it exactly as you will on the form."
    fields.text_input(
        "Student ID", max_chars=MAX_ID, help=about, width=200, **shown("student", current.student[:MAX_ID], identify)
    )
    if not normal_id(current.student):
        publish()
        st.info("Type your student ID and press Enter, to get your own problem.")
        return

    try:
        usual = Linked.of(link := challenge.link_for(current.student))
        texts = {"momentum": str(USUAL_MOMENTUM)} | usual.place[1] | address_in(link) | chosen  # 0.0001, and not 1e-4
        with fields:
            for key in challenge.free:
                _field(key, texts.get(key, ""), usual, lambda new, key=key: publish(**{key: new}))  # type: ignore[misc]
        query = publish()
        attempt, show = current.remember("attempt", (challenge, *query.items()), lambda: _tried(challenge, query))
    except InputError as error:
        st.error(literal(str(error)))
        return
    _show_attempt(attempt, show, query)


def _field(key: str, text: str, usual: Linked, use: controls.Change) -> None:
    label = LABELS.get(key, key.capitalize())
    if key == "off" and isinstance(usual.source, Sample):
        controls.inputs_in_use(usual.source.parts[0], usual.settings, text, use)
    elif key in CHOICES:
        names = list(dict.fromkeys([*CHOICES[key], text := text or next(iter(CHOICES[key]))]))
        st.selectbox(label, width=150, **among(names, shown(f"free {key}", text, use)))
    else:
        st.text_input(label, width=150, **shown(f"free {key}", text, lambda new: use(new.strip())))


def _tried(challenge: Challenge, query: Address) -> tuple[Attempt, Show]:
    attempt = challenge.attempt(query["student"], query)
    source, settings, run = attempt.linked.source, attempt.linked.settings, attempt.linked.run
    if isinstance(source, Sample):
        return attempt, show_of(run)
    return attempt, surface_show(run, source.landscape(settings), source.home_for(settings))


def _show_attempt(attempt: Attempt, show: Show, query: Address) -> None:
    with st.container():
        if attempt.failures:
            st.warning(f"**Not yet.** {attempt.progress}")
        else:
            st.success(f"**The goal is met.** {attempt.progress} Hand in this link:")
        link = f"{(st.context.url or '').partition('?')[0]}?{urlencode(query)}"
        if not attempt.failures:
            st.code(link, language=None, wrap_lines=True)
    player.player(show)
    side_by_side(show.specs, *list(show.specs)[:3])
    if show.sums:
        player.readout(show.sums)
    st.caption("This page's address is your hand-in. Nothing is stored: your teacher replays the link for your ID.")
    player.offer_file_alone(lambda: show)
