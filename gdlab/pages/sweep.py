"""Sweep: a map of learning rate against batch size."""

from dataclasses import replace

import numpy as np
import streamlit as st

from gdcore.charts.plots import MEASURES, noise_chart, sweep_chart
from gdcore.settings import RATE, Settings
from gdcore.study.sweep import SEEDS, Cell, batch_sizes, gradient_noise, round_numbers, sweep
from gdlab.lessons import Lesson
from gdlab.state.address import manual_rate, write_settings
from gdlab.state.visit import visit
from gdlab.views import sidebar, stage
from gdlab.views.shell import page

MAX_ROWS = 20_000
MAX_EPOCHS = 60
MAX_ROWS_SEEN = 40_000  # by each run


def rates_for(lesson: Lesson, settings: Settings, limit: float | None) -> list[float]:
    """Four powers of ten, up to well past where trouble begins."""
    problem = lesson.landscape(settings).problem
    top = limit * (6 if problem.cost.quadratic else 60) if limit else 300 * manual_rate(lesson, settings)
    top = min(max(top, RATE.low * 1e4), RATE.high)
    return round_numbers(top / 1e4, top)


def open_run(lesson: Lesson, settings: Settings, rate: float, batch_size: int) -> None:
    visit().go_to(write_settings(lesson, replace(settings, rate=float(rate), batch_size=int(batch_size))))
    st.switch_page(page("front"))


def describe(cells: list[Cell]) -> str:
    blown = sum(cell.loss is None for cell in cells)
    text = f"{blown} of {len(cells)} cells diverged."
    if arrived := [cell for cell in cells if cell.steps]:
        best = min(arrived, key=lambda cell: cell.steps or 0)
        text += f" The fewest steps: {best.steps:,}, at rate {best.rate:g} with batches of {best.batch_size:,}."
    return text


def main() -> None:
    st.title("Sweep")
    st.markdown("Each cell is a whole run at one learning rate and batch size. Click a cell to watch that run.")
    lesson = sidebar.choose_lesson()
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
    problem = lesson.landscape(settings).problem
    limit = problem.stable_rate_for(settings.optimizer)
    rates, sizes = rates_for(lesson, settings, limit), batch_sizes(rows)

    def compute() -> tuple[list[Cell], dict[int, tuple[float, float]]]:
        noise = {size: gradient_noise(problem, np.array(settings.start), size, settings.seed) for size in sizes}
        return sweep(lesson.data, settings, rates, sizes), noise

    with stage.slow_work(f"Making {len(rates) * len(sizes) * SEEDS} runs"):
        cells, noise = visit().remember("sweep", (lesson, settings), compute)

    measure = st.radio("Colour by", list(MEASURES), format_func=MEASURES.__getitem__, horizontal=True)
    spec = sweep_chart(cells, measure, limit if problem.cost.quadratic else None).to_dict(validate=False)
    clicked = st.vega_lite_chart(spec=spec, width="stretch", on_select="rerun", selection_mode="cell")
    for cell in clicked["selection"].get("cell") or []:
        open_run(lesson, settings, cell["rate"], cell["batch_size"])
    st.caption(
        f"**×** diverged. **!** diverged in one shuffle. **·** never got within 1%. {describe(cells)} Each cell is the "
        f"middle result of {SEEDS} shuffles (seeds) over {settings.epochs} epochs "
        f"(a sweep runs at most {most_epochs}), "
        "checked after each epoch."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rate = st.selectbox("Learning rate", rates, len(rates) // 2, format_func="{:g}".format, width=150)
        size = st.selectbox("Batch size", sizes, len(sizes) // 2, width=150)
        if st.button("Watch this run"):
            open_run(lesson, settings, rate, size)

    st.vega_lite_chart(spec=noise_chart(noise).to_dict(validate=False), width="stretch")
    st.caption(
        "A batch only estimates the gradient of all rows. Four times the rows about halves its error, and with all "
        "rows the error is zero. Measured at the start, on 200 batches of each size."
    )


main()
