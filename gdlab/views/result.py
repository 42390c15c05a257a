"""Where a run ended: its diagnosis and cure, its formula beside the exact one, and ways to hand it in."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import cast

import streamlit as st

from gdcore.analysis import export
from gdcore.analysis.cure import find_cure
from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.evidence import NARROW
from gdcore.analysis.script import script
from gdcore.analysis.wording import formula, number
from gdcore.charts.show import Show
from gdcore.data.dataset import Dataset
from gdcore.run import Fit
from gdlab.landscapes import Terrain
from gdlab.lessons import Lesson
from gdlab.state.address import PAGE_KEYS, Address
from gdlab.state.visit import visit
from gdlab.subjects import train_as_linked, write_settings
from gdlab.views import player
from gdlab.views.downloads import csv_button
from gdlab.views.layout import slow_work
from gdlab.views.live import Live
from gdlab.views.playback import Playback
from gdlab.views.text import literal


def show_trouble(played: Playback) -> None:
    """What went wrong and its cure, which belong beside the player."""
    subject, diagnosis = played.subject, diagnose(played.run)

    def cure() -> Address | None:
        cured = find_cure(played.run, partial(train_as_linked, subject))
        return write_settings(subject, cured.settings) if cured else None

    show_verdict(diagnosis.sentence * (not diagnosis.is_healthy), diagnosis.is_healthy, cure)


def show_verdict(sentence: str, is_healthy: bool, cure: Callable[[], Address | None]) -> None:
    """`cure` looks for settings that are seen to work."""
    if is_healthy and sentence:
        st.success(sentence)
    elif sentence:
        row = st.container(horizontal=True, vertical_alignment="center")
        row.warning(sentence)
        about = "Try small changes, and apply one that works."
        row.button("Cure it", help=about, on_click=st.session_state.update, args=({"to cure": visit().address},))
    cured_address, changes = st.session_state.get("cure", ({}, ""))
    if st.session_state.pop("to cure", None) == visit().address and not is_healthy:  # a press outlives a rerun
        _apply(cure)
    elif cured_address == visit().address:
        text = "Checked by running it. The cure" if is_healthy else "This helped, but is no full cure. It"
        st.info(literal(f"{text} changed {changes}."), icon=":material/healing:")


def show_result(first: Playback, live: Live[Playback]) -> None:
    """A download is made when it is asked for, from the run that is then on show."""
    live.add(_show_outcome, key="outcome")
    numpy_script = (lambda: script(cast(Fit, live.latest.run))) if isinstance(first.run, Fit) else None
    offer_downloads(lambda: live.latest.show, lambda: export.steps_csv(live.latest.run), numpy_script)


def _show_outcome(played: Playback) -> None:
    run, subject = played.run, played.subject
    st.subheader(f"The result, after step {run.steps[-1]:,}")
    if (diagnosis := diagnose(run)).is_healthy:
        st.success(diagnosis.sentence)
    if isinstance(run, Fit) and isinstance(subject, Lesson):
        _show_fit(run, subject.sum_name)
    elif isinstance(subject, Terrain):
        place = ", ".join(f"{name} = {number(value, 6)}" for name, value in zip(run.names, run.params, strict=True))
        st.markdown(f"The ball ends at {place}, where {literal(subject.text)} is **{number(run.loss, 6)}**.")


def _show_fit(run: Fit, sum_name: str) -> None:
    model, data, test, exact = run.objective.model, run.data, run.test, run.exact_params
    if test and run.loss_on(test) > 2 * run.loss + 1e-9 * data.y.var():
        st.warning("The held-out rows fit much worse than the training rows, so trust new predictions less.")
    st.html(f"<pre class='formula'>{escape(formula(run))}</pre>")  # st.code would load 1.6 MB of script

    rows = {"Descent": [*run.params, run.loss]}
    if exact and (theory := run.objective.theory):
        rows[model.best_name.capitalize()] = [*exact, theory.lowest_loss]
    lines = [["", *model.parameters, "loss"], ["---", *["--:"] * (len(run.names) + 1)]]
    lines += [[name, *(number(value, 6) for value in values)] for name, values in rows.items()]
    facts = [_score(run, f"All {data.row_name}s", data)]
    if test:
        facts.append(_score(run, "Held-out rows", test))
    if name := sum_name:
        facts.append(f"The summed {run.objective.row_loss.title.lower()} is {name} = {number(len(data) * run.loss)}.")
    if (bias := model.bias) is not None and run.objective.inputs[0, bias] < 0:
        facts.append(f"A statistics package gives minus {run.names[bias]} as the *intercept*.")
    facts.append(_valley(run))
    st.markdown("".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n" + " ".join(facts))


def offer_downloads(show: Callable[[], Show], steps: Callable[[], str], numpy_script: Callable[[], str] | None) -> None:
    with st.expander("Hand it in", icon=":material/download:"):
        st.markdown(
            "This page's address replays the run exactly. To save a chart as a picture, point at it or tap it, and "
            "choose **Download as PNG** above it."
        )
        with st.container(horizontal=True):
            csv_button("Every step (CSV)", steps, "steps.csv")
            if numpy_script:
                st.download_button("NumPy script", numpy_script, "descent.py", "text/x-python", on_click="ignore")
            player.offer_file(show)


def _score(run: Fit, title: str, data: Dataset) -> str:
    text = f"{title}: loss {number(run.loss_on(data))}"
    if data.has_labels:
        share = run.accuracy(data)
        return f"{text}, accuracy **{share:.1%}** ({round(share * len(data)):,} of {len(data):,} on the right side)."
    if (explained := run.r_squared(data)) is not None:
        text += f", **R² = {number(explained)}** (1 is perfect, 0 is no better than the mean)"
    return f"{text}."


def _valley(run: Fit) -> str:
    theory, stability = run.objective.theory, run.epoch_optimizer[0].stability
    if not (theory and theory.is_bowl):  # elsewhere the curvature changes from place to place
        return ""
    text = (
        f"With all rows in a batch, the largest stable rate is **{theory.stable_rate(stability):.5g}**. "
        if stability
        else ""
    )
    if run.judgement.cause == "valley":
        text += f"The valley's narrowness (*condition number*) is **{number(theory.condition_number, 3)}**; "
        text += f"above {NARROW}, plain descent crawls."
    return text


def _apply(cure: Callable[[], Address | None]) -> None:
    with slow_work("Trying cures"):
        after = cure()
    if after is None:
        st.error("No change that was tried cures it here.")
        return
    before = visit().address
    after |= {key: text for key, text in before.items() if key in PAGE_KEYS}
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    changes = (f"{key} from {before.get(key, 'its default')} to {after.get(key, 'its default')}" for key in changed)
    st.session_state["cure"] = after, ", ".join(changes).replace("_", "-")
    visit().go_to(after)
    st.rerun()
