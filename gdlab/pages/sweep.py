"""Sweep: a map of learning rate against batch size or momentum."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.sweep import MOMENTA, SEEDS, Cell, batch_sizes, best_cell, gradient_noise, round_numbers, sweep
from gdcore.analysis.wording import counted, number
from gdcore.charts.plots import LEVELS, MEASURES, cell_facts, noise_chart, sweep_chart
from gdcore.descent.settings import RATE, Settings
from gdlab.lessons import Lesson
from gdlab.state.address import Reader, one_of
from gdlab.state.visit import visit
from gdlab.subjects import Subject, usual_rate, write_settings
from gdlab.views import playback, sidebar
from gdlab.views.controls import bound, rate_text
from gdlab.views.shell import open_page

MAX_ROWS = 20_000
MAX_EPOCHS = 60
MAX_ROWS_SEEN = 40_000  # by each run
MAX_STEPS_ON_A_PLATEAU = 4000
MAX_STEPS = 1000  # on a landscape, or against momentum
AGAINST = {"batch": "batch_size", "momentum": "momentum"}  # from the link's word to the setting


def swept(subject: Subject, settings: Any, of: str) -> tuple[Settings, list[Cell]]:
    """Four powers of ten, up to well past where trouble begins. Runs that start on a plateau may get more epochs."""
    objective, optimizer = subject.objective(settings), settings.chosen_optimizer()
    top = (300 if isinstance(subject, Lesson) else 50) * usual_rate(subject, settings)
    if objective.theory and optimizer.stability:
        top = objective.theory.stable_rate(optimizer.stability) * (6 if objective.theory.is_bowl else 60)
    top = min(max(top, RATE.low * 1e4), RATE.high)
    rates, levels = round_numbers(top / 1e4, top), MOMENTA if of == "momentum" else batch_sizes(objective.rows)

    cells = sweep(objective, settings, rates, levels, of)
    longer = replace(settings, epochs=max(1, MAX_STEPS_ON_A_PLATEAU // objective.rows))
    if not best_cell(cells) and longer.epochs > settings.epochs and objective.is_saturated(np.array(settings.start)):
        return longer, sweep(objective, longer, rates, levels, of)
    return settings, cells


def shared_by_all(subject: Subject, settings: Settings, of: str) -> tuple[Settings, int]:
    """The settings of every cell, and the most epochs that they may have."""
    most = min(MAX_EPOCHS, MAX_ROWS_SEEN // subject.rows) if subject.rows > 1 else int(2 * MAX_STEPS * subject.share)
    if of == "batch_size":
        return replace(settings, epochs=min(settings.epochs, most), rate=1, batch_size=1), most
    most = max(1, min(most, MAX_STEPS * settings.batch_size // subject.rows))
    optimizer = settings.optimizer if settings.chosen_optimizer().with_momentum else "momentum"
    return replace(settings, epochs=min(settings.epochs, most), rate=1, optimizer=optimizer, momentum=None), most


def describe(cells: list[Cell], of: str, has_one_bottom: bool) -> str:
    text = f"{sum(cell.loss is None for cell in cells)} of {len(cells)} cells diverged. "
    if (best := best_cell(cells)) is None or best.loss is None:
        return text + "**No cell is a good run**: none ended at a bottom. Try another start, or other settings."
    level = f"batches of {best.level:,}" if of == "batch_size" else f"momentum {number(best.level)}"
    text += f"**The best**, framed in green, is rate {number(best.rate)} with {level}: "
    if best.steps is None:
        return text + f"this loss has no bottom, and that run ends lowest, at {number(best.loss)}."
    bottom = "the bottom" if has_one_bottom else "a bottom"
    return text + f"of the runs that end at {bottom}, it gets there first, in {counted(best.steps, 'step')}."


def show_map(subject: Subject, settings: Any, of: str, cells: list[Cell], measure: str) -> None:
    def open_run(cell: Cell) -> None:
        open_page(
            "front", write_settings(subject, replace(settings, rate=cell.rate, seed=cell.seed, **{of: cell.level}))
        )

    theory, stability = subject.objective(settings).theory, settings.chosen_optimizer().stability
    has_limit = of == "batch_size" and theory and theory.is_bowl and stability and not settings.schedule
    limit = theory.stable_rate(stability) if theory and has_limit else None
    spec = visit().remember(
        "sweep chart",
        (subject, settings, of, measure),
        lambda: sweep_chart(cells, measure, limit, of, subject.rows).to_dict(validate=False),
        subject.is_built_in,
    )
    picked = st.vega_lite_chart(spec=spec, width="stretch", on_select="rerun")["selection"]
    by_place = {(cell.rate, cell.level): cell for cell in cells}
    for place in picked.get("cell") or []:
        open_run(by_place[place["rate"], place["level"]])

    rates, levels = (sorted(set(values)) for values in zip(*by_place, strict=True))
    middle = {"rate": rates[len(rates) // 2], "level": levels[len(levels) // 2]}
    tapped = next(iter(picked.get("tapped") or []), middle)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rate = st.selectbox("Learning rate", rates, rates.index(tapped["rate"]), format_func=rate_text, width=110)
        level = st.selectbox(LEVELS[of].capitalize(), levels, levels.index(tapped["level"]), width=100)
        if st.button("Watch this run"):
            open_run(by_place[rate, level])
    facts = cell_facts(by_place[rate, level], of, subject.rows)
    st.markdown("This cell: " + "; ".join(f"{name} **{text}**" for name, text in facts.items()) + ".")
    st.markdown(describe(cells, of, has_one_bottom=bool(theory)))


def show_noise(lesson: Lesson, settings: Any) -> None:
    def chart() -> dict[str, Any]:
        objective, start = lesson.objective(settings), np.array(settings.start)
        noise = {size: gradient_noise(objective, start, size, settings.seed) for size in batch_sizes(lesson.rows)}
        return noise_chart(noise).to_dict(validate=False)

    st.vega_lite_chart(
        spec=visit().remember("noise chart", (lesson, settings), chart, lesson.is_built_in), width="stretch"
    )
    st.caption(
        "A batch only estimates the gradient of all rows. Four times the rows about halves its error, and with all "
        "rows the error is zero. Measured at the start, on 200 batches of each size."
    )


def main() -> None:
    st.title("Sweep")
    st.container(key="intro").markdown("Each cell is a whole run, at its own learning rate. Pick one to watch it.")
    subject = sidebar.choose_lesson(usual="Line")
    against = Reader(visit().address).get("against", one_of(AGAINST), "batch") if subject.rows > 1 else "momentum"
    of, without = AGAINST[against], ("rate", "view", against) + ("optimizer",) * (against == "momentum")
    chosen = sidebar.choose_settings(subject, without)
    if subject.rows > MAX_ROWS:
        st.info(
            f"A sweep makes hundreds of runs, so it takes up to {MAX_ROWS:,} rows. This table has {subject.rows:,}."
        )
        return
    settings, most = shared_by_all(subject, chosen, of)
    with playback.slow_work("Making the runs"):
        used, cells = visit().remember(
            "sweep", (subject, settings, of), lambda: swept(subject, settings, of), subject.is_built_in
        )

    measures = list(MEASURES) if any(cell.steps is not None for cell in cells) else ["loss"]
    measure = Reader(visit().address).get("colour", one_of(measures), "loss")
    with st.container(horizontal=True, gap="large"):
        if subject.rows > 1:
            st.radio(
                "Rate against",
                list(AGAINST),
                format_func=lambda key: LEVELS[AGAINST[key]].capitalize(),
                horizontal=True,
                **bound("against", against),
            )
        st.radio("Colour by", measures, format_func=MEASURES.__getitem__, horizontal=True, **bound("colour", measure))
    show_map(subject, used, of, cells, measure)

    unit = "epoch" if subject.rows > 1 else "step"
    length = f"Runs last {counted(used.epochs, unit)} (at most {most:,} in a sweep)."
    if used != settings:
        length = (
            f"From this plateau no run does well in {counted(settings.epochs, unit)}, so these last {used.epochs:,}."
        )
    seeds = (
        f"Of {SEEDS} seeds, each cell shows, and opens, the one with the middle final loss; **!** diverged in another. "
    )
    st.caption(
        f"**×** diverged. **·** never reached a bottom. {seeds * bool(subject.rows > 1 or settings.noise)}{length}"
    )
    if isinstance(subject, Lesson) and of == "batch_size":
        show_noise(subject, settings)


main()
