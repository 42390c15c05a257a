"""Sweep: a map of learning rate against batch size."""

from dataclasses import replace

import numpy as np
import streamlit as st

from gdcore.analysis.sweep import SEEDS, Cell, batch_sizes, best_cell, gradient_noise, round_numbers, sweep
from gdcore.analysis.wording import counted, number
from gdcore.charts.plots import MEASURES, cell_facts, noise_chart, sweep_chart
from gdcore.descent.settings import RATE
from gdcore.models.fitting import FitSettings
from gdlab.lessons import Lesson
from gdlab.state.address import Reader, manual_rate, one_of, write_settings
from gdlab.state.visit import visit
from gdlab.views import playback, sidebar
from gdlab.views.controls import bound, rate_text
from gdlab.views.shell import open_page

MAX_ROWS = 20_000
MAX_EPOCHS = 60
MAX_ROWS_SEEN = 40_000  # by each run
MAX_STEPS_ON_A_PLATEAU = 4000


def swept(lesson: Lesson, settings: FitSettings) -> tuple[FitSettings, list[Cell]]:
    """Four powers of ten, up to well past where trouble begins. Runs that start on a plateau may get more epochs."""
    objective, optimizer = lesson.objective(settings), settings.chosen_optimizer()
    top = 300 * manual_rate(lesson, settings)
    if objective.theory and optimizer.stability:
        top = objective.theory.stable_rate(optimizer.stability) * (6 if objective.theory.is_bowl else 60)
    top = min(max(top, RATE.low * 1e4), RATE.high)
    rates, sizes = round_numbers(top / 1e4, top), batch_sizes(objective.rows)

    cells = sweep(objective, settings, rates, sizes)
    longer = replace(settings, epochs=max(1, MAX_STEPS_ON_A_PLATEAU // objective.rows))
    if not best_cell(cells) and longer.epochs > settings.epochs and objective.is_saturated(np.array(settings.start)):
        return longer, sweep(objective, longer, rates, sizes)
    return settings, cells


def open_run(lesson: Lesson, settings: FitSettings, cell: Cell) -> None:
    own = replace(settings, rate=cell.rate, batch_size=cell.batch_size, seed=cell.seed)
    open_page("front", write_settings(lesson, own))


def describe(cells: list[Cell]) -> str:
    text = f"{sum(cell.loss is None for cell in cells)} of {len(cells)} cells diverged. "
    if (best := best_cell(cells)) is None or best.loss is None:
        return text + "**No cell is a good run**: none ended near the lowest loss. Try another start, or standardise x."
    text += f"**The best**, framed in green, is rate {number(best.rate)} with batches of {best.batch_size:,}: "
    if best.steps is None:
        return text + f"this loss has no bottom, and that run ends lowest, at {number(best.loss)}."
    return text + f"of the runs that end at the bottom, it gets there first, in {counted(best.steps, 'step')}."


def main() -> None:
    st.title("Sweep")
    st.container(key="intro").markdown(
        "Each cell is a whole run at one learning rate and batch size. Pick one to watch it."
    )
    lesson = sidebar.choose_lesson(usual="Line")
    settings = sidebar.choose_settings(lesson, without=("rate", "batch"))
    rows = len(lesson.data)
    if rows < 10:
        st.caption("Batch size matters more with more data. Try the Line data set too.")
    if rows > MAX_ROWS:
        st.info(
            f"A sweep makes hundreds of runs, so it takes tables of up to {MAX_ROWS:,} rows. This one has {rows:,}."
        )
        return
    most_epochs = min(MAX_EPOCHS, MAX_ROWS_SEEN // rows)
    settings = replace(settings, epochs=min(settings.epochs, most_epochs), rate=1, batch_size=1)
    objective, sizes = lesson.objective(settings), batch_sizes(rows)

    def compute() -> tuple[FitSettings, list[Cell], dict[int, tuple[float, float]]]:
        noise = {size: gradient_noise(objective, np.array(settings.start), size, settings.seed) for size in sizes}
        return *swept(lesson, settings), noise

    with playback.slow_work("Making the runs"):
        used, cells, noise = visit().remember("sweep", (lesson, settings), compute)
    length = f"Runs last {counted(used.epochs, 'epoch')} (at most {most_epochs} in a sweep)."
    if used != settings:
        length = (
            f"From this plateau no run does well in {counted(settings.epochs, 'epoch')}, so these last {used.epochs:,}."
        )

    measures = list(MEASURES) if any(cell.steps is not None for cell in cells) else ["loss"]
    measure = Reader(visit().address).get("colour", one_of(measures), "loss")
    st.radio("Colour by", measures, format_func=MEASURES.__getitem__, horizontal=True, **bound("colour", measure))
    theory, stability = objective.theory, settings.chosen_optimizer().stability
    limit = theory.stable_rate(stability) if theory and theory.is_bowl and stability else None
    spec = sweep_chart(cells, measure, limit, rows).to_dict(validate=False)
    picked = st.vega_lite_chart(spec=spec, width="stretch", on_select="rerun")["selection"]
    by_place = {(cell.rate, cell.batch_size): cell for cell in cells}
    for place in picked.get("cell") or []:
        open_run(lesson, used, by_place[place["rate"], place["batch_size"]])
    rates, tapped = sorted({cell.rate for cell in cells}), next(iter(picked.get("tapped") or []), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = (
            (rates.index(tapped["rate"]), sizes.index(tapped["batch_size"]))
            if tapped
            else (len(rates) // 2, len(sizes) // 2)
        )
        rate = st.selectbox("Learning rate", rates, usual[0], format_func=rate_text, width=110)
        cell = by_place[rate, st.selectbox("Batch size", sizes, usual[1], width=100)]
        if st.button("Watch this run"):
            open_run(lesson, used, cell)
    st.markdown("This cell: " + "; ".join(f"{name} **{text}**" for name, text in cell_facts(cell, rows).items()) + ".")
    st.markdown(describe(cells))
    st.caption(
        f"**×** diverged. **!** diverged in another shuffle. **·** never got within 1%. Of {SEEDS} shuffles (seeds), "
        f"each cell shows, and opens, the one with the middle final loss. {length}"
    )

    st.vega_lite_chart(spec=noise_chart(noise).to_dict(validate=False), width="stretch")
    st.caption(
        "A batch only estimates the gradient of all rows. Four times the rows about halves its error, and with all "
        "rows the error is zero. Measured at the start, on 200 batches of each size."
    )


main()
