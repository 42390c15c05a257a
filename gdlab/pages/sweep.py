"""Sweep: a map of learning rate against batch size or momentum."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import streamlit as st

from gdcore.analysis.sweep import SEEDS, Cell, batch_sizes, gradient_noise
from gdcore.analysis.wording import counted
from gdcore.charts.plots import noise_chart
from gdcore.charts.sweep import LEVELS, MEASURES, cell_facts, sweep_spec
from gdlab.lessons import Lesson
from gdlab.state.address import Reader, one_of
from gdlab.state.visit import visit
from gdlab.subjects import Subject, write_settings
from gdlab.sweeping import describe, shared_by_all, swept
from gdlab.views import sidebar
from gdlab.views.binding import among, bound, shown
from gdlab.views.controls import rate_text
from gdlab.views.layout import let_the_browser_paint, slow_work
from gdlab.views.shell import open_page

MAX_ROWS = 20_000
AGAINST = {"batch": "batch_size", "momentum": "momentum"}  # from the link's word to the setting


@dataclass
class Pick:
    """The cell that a finger or the two boxes last chose."""

    rate: float
    level: float
    tapped: list[dict[str, float]] = field(default_factory=list)
    boxed: tuple[float, float] | None = None  # what the boxes last chose
    maps: int = 0  # a map does not report the same tap twice, so it is replaced once the boxes have moved on

    def tap(self, tapped: list[dict[str, float]]) -> bool:
        is_new, self.tapped = bool(tapped) and tapped != self.tapped, tapped
        if is_new:
            self.rate, self.level = tapped[0]["rate"], tapped[0]["level"]
        return is_new

    def choose(self, rate: float, level: float) -> None:
        self.rate, self.level = self.boxed = rate, level
        self.maps += bool(self.tapped)


def show_map(subject: Subject, settings: Any, of: str, cells: list[Cell], measure: str) -> None:
    def open_run(cell: Cell) -> None:
        open_page(
            "front", write_settings(subject, replace(settings, rate=cell.rate, seed=cell.seed, **{of: cell.level}))
        )

    theory, stability = subject.objective(settings).theory, settings.chosen_optimizer().stability
    has_limit = of == "batch_size" and theory and theory.is_bowl and stability and not settings.schedule
    limit = theory.stable_rate(stability) if theory and has_limit else None
    by_place = {(cell.rate, cell.level): cell for cell in cells}
    rates, levels = (sorted(set(values)) for values in zip(*by_place, strict=True))
    pick = visit().remember("pick", (*rates, *levels), lambda: Pick(rates[len(rates) // 2], levels[len(levels) // 2]))

    spec = sweep_spec(cells, measure, limit, of, subject.rows, pick.boxed and by_place[pick.boxed])
    key = f"map {hash((subject, settings, of, measure))} {pick.maps}"
    picked = st.vega_lite_chart(spec=spec, width="stretch", on_select="rerun", key=key)["selection"]
    visit().remember("new map", (subject, settings, of), let_the_browser_paint)  # once for each map
    for place in picked.get("cell") or []:
        open_run(by_place[place["rate"], place["level"]])
    is_new_tap = pick.tap(picked.get("tapped") or [])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        rate_box = shown("cell's rate", pick.rate, lambda rate: pick.choose(rate, pick.level))
        level_box = shown("cell's level", pick.level, lambda level: pick.choose(pick.rate, level))
        st.selectbox("Learning rate", format_func=rate_text, width=110, **among(rates, rate_box))
        st.selectbox(LEVELS[of].capitalize(), width=100, **among(levels, level_box))
        if st.button("Watch this run"):
            open_run(by_place[pick.rate, pick.level])
    facts = cell_facts(by_place[pick.rate, pick.level], of, subject.rows)
    numbers = [f"{name} **{text}**" for name, text in facts.items()]
    st.markdown(f"This cell: {'; '.join(numbers)}.")
    if is_new_tap:  # on a phone, that line is out of sight
        st.toast(f"{'; '.join(numbers[:4]).capitalize()}. **Watch this run** is below the map.")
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
    with (choices := st.container(horizontal=True, gap="medium")):  # the browser draws this while the runs are made
        if subject.rows > 1:
            st.radio(
                "Rate against",
                format_func=lambda key: LEVELS[AGAINST[key]].capitalize(),
                horizontal=True,
                **among(AGAINST, bound("against", against)),
            )
    with slow_work("Making the runs"):
        used, cells = visit().remember(
            "sweep", (subject, settings, of), lambda: swept(subject, settings, of), subject.is_built_in
        )

    measures = list(MEASURES) if any(cell.steps is not None for cell in cells) else ["loss"]
    measure = Reader(visit().address).get("colour", one_of(measures), "loss")
    choices.radio(
        "Colour by", format_func=MEASURES.__getitem__, horizontal=True, **among(measures, bound("colour", measure))
    )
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
    dots = "**·** did not end at a bottom. " * (measure == "steps")
    st.caption(f"**×** diverged. {dots}{seeds * bool(subject.rows > 1 or settings.noise)}{length}")
    if isinstance(subject, Lesson) and of == "batch_size":
        show_noise(subject, settings)


main()
