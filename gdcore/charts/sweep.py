"""The map of a sweep. Its chart holds no numbers, so it is built once; they are its data and its parameters."""

from functools import cache
from typing import Any

import altair as alt
import numpy as np

from gdcore.analysis.sweep import Cell, best_cell
from gdcore.analysis.wording import batch_sizes_in_use, number
from gdcore.charts.colours import BALL, BEST, INK, SURFACE
from gdcore.charts.marks import number_label
from gdcore.charts.specs import Spec

MEASURES = {"loss": "Final loss", "steps": "Steps to the bottom"}
LEVELS = {"batch_size": "batch size", "momentum": "momentum"}
Expr = alt.ExprRef


def cell_facts(cell: Cell, of: str, rows: int) -> dict[str, str]:
    steps = "never there" if cell.steps is None else f"{cell.steps:,}" + ", but it ends higher" * (not cell.is_good)
    return {
        "rate": number(cell.rate),
        LEVELS[of]: batch_sizes_in_use(rows, int(cell.level)) if of == "batch_size" else number(cell.level),
        "final loss": "diverged" if cell.loss is None else number(cell.loss),
        "steps to the bottom": steps,
    } | ({"seeds that diverged": str(cell.diverged)} if rows > 1 else {})


def sweep_spec(
    cells: list[Cell], measure: str, limit: float | None, of: str, rows: int, chosen: Cell | None = None
) -> Spec:
    """Rates against another setting. Cells are selectable, as "cell" by a mouse and as "tapped" by a finger.

    The `chosen` cell is framed until another is tapped.
    """
    rates = sorted({cell.rate for cell in cells})
    middles = np.sqrt(np.multiply(rates[1:], rates[:-1])).tolist()
    edges = [rates[0] / 1.5, *middles, rates[-1] * 1.5]
    records: list[dict[str, Any]] = []
    best, losses = best_cell(cells), [cell.loss for cell in cells if cell.loss is not None] or [1]
    shift = 0.0  # colours are equal ratios apart, so losses that reach zero are counted from just below the lowest
    if measure == "loss" and min(losses) < 1e-6 * max(losses, key=abs):
        shift = min(losses) - 1e-6 * (np.ptp(losses) or 1)
    for cell in cells:
        value = cell.loss if measure == "loss" else cell.steps if cell.is_good else None
        k = rates.index(cell.rate)
        sign = "×" if cell.loss is None else "·" if value is None else "!" if cell.diverged else ""
        records.append({"rate": cell.rate, "level": cell.level, "left": edges[k], "right": edges[k + 1], "sign": sign})
        records[-1] |= {f"{name} ": text for name, text in cell_facts(cell, of, rows).items()}
        records[-1]["value"] = None if value is None else max(value - shift, 1e-30 if measure == "loss" else 1)
        records[-1] |= {"is_best": cell is best, "is_chosen": cell is chosen}
    values = [record["value"] for record in records if record["value"]] or [1]
    numbers = {
        "ends": [edges[0], edges[-1]],
        "ticks": [rate for rate in rates if f"{rate:e}"[0] == "1"],
        "shades": [min(values), max(float(np.quantile(values, 0.9)), 1.01 * min(values))],
        "shift": shift,
        "limit": limit or 0,
        "limit_text": f"stability limit {number(limit or 0, 5)}",
    }
    spec = _chart(measure, of, tuple(cell_facts(cells[0], of, rows)))
    params = [{"name": name, "value": value} for name, value in numbers.items()]
    return spec | {"data": {"values": records}, "params": params + spec["params"]}


@cache
def _chart(measure: str, of: str, facts: tuple[str, ...]) -> Spec:
    table = alt.Chart()
    across = alt.Scale(type="log", domain=Expr("ends"), nice=False)
    axis = alt.Axis(values=Expr("ticks"), labelExpr=number_label("datum.value"), grid=False)
    down = alt.Y("level:O", title=LEVELS[of], sort="descending")
    colours = alt.Scale(type="log", domain=Expr("shades"), range=list(SURFACE), clamp=True, nice=False)
    guide = alt.Legend(
        title=f"{measure} (paler is better)",
        orient="bottom",
        labelExpr=number_label("(datum.value + shift)", 3),
        values=Expr("shades"),
    )
    tips = [alt.Tooltip(f"{name} :N", title=name) for name in facts]
    ink = Expr(f"datum.value > pow(shades[0], 0.4) * pow(shades[1], 0.6) ? 'white' : '{INK}'")
    picks = [
        alt.selection_point(
            name, fields=["rate", "level"], on=f"pointerup[event.pointerType {sign} 'mouse']", toggle=False
        )
        for name, sign in (("cell", "=="), ("tapped", "!="))
    ]
    squares = table.encode(
        x=alt.X("left:Q", title="learning rate (log scale)", scale=across, axis=axis), x2=alt.X2("right:Q"), y=down
    )
    limit = alt.Chart(alt.sequence(0, 1)).transform_calculate(rate="limit").transform_filter("limit").encode(x="rate:Q")
    no_value = alt.value(Expr("datum.sign == '×' ? '#f3b7ad' : '#b9bdc4'"))
    fill = alt.when("isValid(datum.value)").then(alt.Color("shade:Q", scale=colours, legend=guide)).otherwise(no_value)
    is_still_chosen = {"and": ["datum.is_chosen", {"param": "tapped", "empty": True}]}
    is_framed: Any = {"or": ["datum.is_best", {"param": "tapped", "empty": False}, is_still_chosen]}
    frame = Expr(f"datum.is_best ? '{BEST}' : '{BALL}'")
    layers = [  # few, as a browser takes time to build each
        squares.transform_calculate(shade="datum.value || shades[0]")  # or else cells with no value are left out
        .mark_rect(stroke="white", cursor="pointer")
        .encode(color=fill, tooltip=tips)
        .add_params(*picks),
        table.transform_filter("datum.sign")
        .mark_text(color=ink, fontSize=15, fontWeight="bold", dx=-5, aria=False)
        .encode(x=alt.X("rate:Q"), y=down, text=alt.Text("sign:N")),
        squares.transform_filter(is_framed).mark_rect(filled=False, stroke=frame, strokeWidth=4, aria=False),
        limit.mark_rule(color=BALL, strokeWidth=2, strokeDash=[6, 3]),
        limit.mark_text(color=BALL, y=-9, fontWeight="bold", align="right", dx=20, text=Expr("limit_text")),
    ]
    about = f"One cell for each learning rate and {LEVELS[of]}."
    chart = alt.LayerChart(data={"name": "cells"}, layer=layers, title=MEASURES[measure], description=about, height=480)
    return chart.to_dict(validate=False)
