"""Where a run ended: its diagnosis and cure, its formula beside the exact one, and ways to hand it in."""

import streamlit as st

from gdcore.dataset import Dataset
from gdcore.run import Run
from gdcore.settings import Settings
from gdcore.study import export
from gdcore.study.diagnosis import NARROW, diagnose, find_cure
from gdcore.study.wording import formula, number
from gdcore.training import train
from gdlab.server.budget import affordable
from gdlab.state.address import write_settings
from gdlab.state.visit import visit
from gdlab.views.stage import Take, slow_work
from gdlab.views.text import literal


def show_diagnosis(take: Take) -> None:
    diagnosis = diagnose(take.run)
    if diagnosis.is_healthy:
        st.success(diagnosis.sentence)
    else:
        message, action = st.columns([5, 1], vertical_alignment="center")
        message.warning(diagnosis.sentence)
        if action.button("Cure it", help="Try small changes, and apply one that works."):
            _cure(take)
    cured_address, changes = st.session_state.get("cure", ({}, ""))
    if cured_address == visit().address:
        st.info(literal(f"Cured, and checked by running it. Changed: {changes}."), icon=":material/healing:")


def show_result(take: Take) -> None:
    run, test = take.run, take.lesson.test
    model, data, exact = run.problem.model, run.data, run.exact_params
    st.subheader(f"The result, after step {run.steps[-1]:,}")
    with st.container():
        show_diagnosis(take)
        if test and run.loss_on(test) > 2 * run.loss + 1e-9 * data.y.var():
            st.warning("The held-out rows fit much worse than the training rows, so trust new predictions less.")
    st.code(formula(run), language=None, wrap_lines=True)

    rows = {"Descent": [*run.params, run.loss]}
    if exact:
        rows["Least squares" if run.problem.cost.quadratic else "Exact fit"] = [*exact, run.problem.optimum.loss]
    lines = [["", *model.parameters, "loss"], ["---", *["--:"] * 3]]
    lines += [[name, *(number(value, 6) for value in values)] for name, values in rows.items()]
    facts = [_score(run, f"All {data.row_name}s", data)]
    if test:
        facts.append(_score(run, "Held-out rows", test))
    if len(data) == 2:
        facts.append(f"The sum of the two errors is L = {number(2 * run.loss)}.")
    facts.append(_valley(run))
    table, words = st.columns(2)
    table.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))
    words.markdown(" ".join(facts))

    with st.expander("Hand it in", icon=":material/download:"):
        st.markdown(
            "This page's address replays the run exactly. To save a chart as a picture, point at it or tap it, and "
            "choose **Download as PNG** above it."
        )
        with st.container(horizontal=True):
            st.download_button(
                "Every step (CSV)", lambda: export.steps_csv(run), "steps.csv", "text/csv", on_click="ignore"
            )
            st.download_button(
                "NumPy script", lambda: export.script(run), "descent.py", "text/x-python", on_click="ignore"
            )


def _score(run: Run, title: str, data: Dataset) -> str:
    text = f"{title}: loss {number(run.loss_on(data))}"
    if data.has_labels:
        share = run.accuracy(data)
        return f"{text}, accuracy **{share:.1%}** ({round(share * len(data)):,} of {len(data):,} on the right side)."
    if (explained := run.r_squared(data)) is not None:
        text += f", **R² = {number(explained)}** (1 is perfect, 0 is no better than the mean)"
    return f"{text}."


def _valley(run: Run) -> str:
    problem, limit = run.problem, run.problem.stable_rate_for(run.settings.optimizer)
    if not problem.cost.quadratic and problem.condition_number < NARROW:  # the sigmoid's valley is no bowl
        return ""
    text = f"The valley's narrowness (*condition number*) is **{number(problem.condition_number, 3)}**; "
    text += f"above {NARROW}, plain descent crawls."
    if limit and problem.cost.quadratic:
        text += f" With all rows in a batch, the largest stable rate is **{limit:.5g}**."
    return text


def _cure(take: Take) -> None:
    def within_budget(settings: Settings) -> Run:
        return train(take.lesson.data, affordable(settings, len(take.lesson.data))[0])

    with slow_work("Trying cures"):
        cured = find_cure(take.run, within_budget)
    if cured is None:
        st.error("No change that was tried reaches the lowest loss on this data.")
        return
    before, after = visit().address, write_settings(take.lesson, cured.settings)
    changes = ", ".join(
        f"{key} from {before.get(key)} to {new}" for key, new in after.items() if new != before.get(key)
    )
    st.session_state["cure"] = after, changes
    visit().go_to(after)
    st.rerun()
