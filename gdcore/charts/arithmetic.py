"""The arithmetic of a step, and the words around it. The player fills the numbers in."""

from collections.abc import Sequence

import numpy as np

from gdcore.arrays import Array, Indices
from gdcore.charts.sheet import Frames, Sheet, in_words, renamed, slot
from gdcore.descent.landing import NEWTON
from gdcore.descent.optimizers import Optimizer
from gdcore.run import Fit, Run

SCHEDULES = {
    "step": "[first] / 2^[quarters]",
    "inverse": "[first] / (1 + 4 × [done] / [epochs])",
    "cosine": "[first] × (1 + cos(pi × [done] / [epochs])) / 2",
}
NEWTON_RULE = "Newton's method: new = old − rate × direction, which is the gradient divided by the curvature"


def gradients_at(run: Run, shown: Indices) -> Array:
    """Of the step after each of `shown`. After the last there is none, so it is that of all rows."""
    return np.vstack([run.gradients[shown[:-1]], run.objective.gradient(run.end)])


def step_numbers(run: Run, shown: Indices, parameters: Sequence[int]) -> Frames:
    """For the step after each of `shown`, along some parameters, which are numbered from 0 in the names."""
    following, rates = np.append(shown[:-1] + 1, shown[-1]), run.epoch_rate[run.epoch_after(run.steps[shown])]
    numbers = {"p": run.points[shown], "new": run.points[following]}
    numbers["gradient"] = gradients_at(run, shown)
    if any(optimizer.direction == "[direction]" for optimizer in set(run.epoch_optimizer)):
        numbers["direction"] = (numbers["p"] - numbers["new"]) / rates[:, None]
    for name, values in run.memories.items():
        numbers |= {f"old {name}": values[shown], name: values[following]}
    columns = {f"{name}{axis}": values[:, k] for name, values in numbers.items() for axis, k in enumerate(parameters)}
    return columns | {"rate": rates}


def step_lines(sheet: Sheet, optimizer: Optimizer, axis: int, name: str, with_words: bool = False) -> list[str]:
    """How one parameter's memory and value change."""
    lines = [
        f"{own} = {f'{in_words(how)} = ' * with_words}{sheet.worked(renamed(how, axis), f'[{own}{axis}]')}"
        for own, how in optimizer.equations.items()
    ]
    words = f"old − rate × {in_words(optimizer.direction)} = " * with_words
    step = sheet.worked(f"[p{axis}] − [rate] × {renamed(optimizer.direction, axis)}", f"[new{axis}]", 6)
    return [*lines, f"new {name} = {words}{step}"]


def surface_status(run: Run, exact_loss: bool, part: str = "") -> list[str]:
    """`part` names one of several runs that play together."""
    values = [f"{name} = {slot(f'{part}p{axis}')}" for axis, name in enumerate(run.names) if len(run.names) <= 2]
    sign = f"<span class='sign'>{'=' if exact_loss else '≈'}</span>"
    return [step_count(run, part), *values, f"loss {sign} {slot(f'{part}loss')}"]


def status_line(run: Run, exact_loss: bool, sum_name: str = "") -> str:
    parts = surface_status(run, exact_loss)
    if sum_name and isinstance(run, Fit):
        parts.append(f"summed {run.objective.row_loss.title.lower()} {sum_name} = {slot('total_loss')}")
    return status(parts)


def network_status(run: Fit, part: str = "", exact: bool = True) -> list[str]:
    parts = [step_count(run, part)]
    for prefix, name in [(part, "training")] + [(f"{part}test_", "held-out")] * bool(run.test):
        parts.append(f"{name} loss {'≈ ' * (not exact)}{slot(f'{prefix}loss', 3)}")
        parts[-1] += f"% right: {slot(f'{prefix}right', 3)}" * bool(run.objective.model.classes)
    return parts


def step_count(run: Run, part: str = "") -> str:
    """It keeps its width, so that nothing moves while it counts."""
    total = f"{run.steps[-1]:,}"
    return f"<span class='count' style='width:{2 * len(total) + 7}ch'>Step {slot(f'{part}taken', 0)} of {total}</span>"


def status(parts: Sequence[str]) -> str:
    return "<p class='status'>" + "".join(f"<span>{part}</span>" for part in parts) + "</p>"


def step_sums(run: Run, frames: Frames) -> tuple[str, Sheet]:
    sheet, first = Sheet(frames), run.epoch_optimizer[0]
    phases = {"plain": first} | ({"newton": run.epoch_optimizer[-1]} if run.epoch_optimizer[-1].title == NEWTON else {})

    def sums(axis: int, name: str) -> str:
        lines = ((kind, line) for kind, one in phases.items() for line in step_lines(sheet, one, axis, name))
        return "<div>" + "".join(f"<div class='{kind}'>{line}</div>" for kind, line in lines) + "</div>"

    rules = [f"<span class='plain memory'>{own} = {in_words(how)}</span>" for own, how in first.equations.items()]
    rules.append(f"<span class='plain'>new = old − rate × {in_words(first.direction)}</span>")
    rules += [f"<span class='newton'>{NEWTON_RULE}</span>"] * ("newton" in phases)
    schedule = ""
    if run.settings.rate and (how := SCHEDULES.get(run.settings.schedule or "")):
        constants = {"first": run.settings.rate, "epochs": run.settings.epochs}
        sheet.own |= {name: np.full(len(frames["rate"]), float(value)) for name, value in constants.items()}
        sheet.own |= {"done": frames["epoch"] - 1, "quarters": 4 * (frames["epoch"] - 1) // run.settings.epochs}
        worked = sheet.worked(how, "[rate]")
        schedule = f"<div class='whole'><div>{run.settings.schedule} schedule: rate = {worked}</div></div>"
    where = ""
    if isinstance(run, Fit):
        size = sheet.counted("[size]", run.data.row_name)
        where = f": epoch {slot('epoch', 0)} of {max(len(run.epoch_loss), run.settings.epochs):,}, "
        where += f"batch {slot('batch', 0)} of {slot('batches', 0)}, with {size}"
    html = f"""<div class='sums'>
        <p class='stepping'><b>Step {slot("next", 0)}</b> is next{where}.</p>
        <p class='ended'><b>The run has ended.</b> Go back a step to see its arithmetic.</p>
        <p class='dragging'><b>Let go</b> to start descent from here.</p>
        <div class='rule'>{"".join(rules)}</div>
        <div class='parameters'>{schedule}{"".join(sums(*pair) for pair in enumerate(run.names))}</div>
        <small>The <b>gradient</b> is the loss's slope along a parameter, so a step against it goes downhill.</small>
    </div>"""
    return html, sheet
