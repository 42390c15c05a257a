"""The words around the numbers of a step. The player fills the numbers in."""

import re

from gdcore.descent.landing import NEWTON
from gdcore.run import Fit
from gdlab.player import value

NEWTON_RULE = "Newton's method: new = old − rate × direction, which is the gradient divided by the curvature"


def status_line(run: Fit, exact_loss: bool, sum_name: str = "") -> str:
    names = run.names
    parts = [f"Step {value('taken', 0)} of {run.steps[-1]:,}"]
    parts += [f"{name} = {value(f'p{axis}')}" for axis, name in enumerate(names)]
    parts.append(f"loss <span class='sign'>{'=' if exact_loss else '≈'}</span> {value('loss')}")
    if sum_name:
        parts.append(f"sum over the {run.data.row_name}s {sum_name} = {value('total_loss')}")
    return "<p class='status'>" + "".join(f"<span>{part}</span>" for part in parts) + "</p>"


def step_sums(run: Fit) -> str:
    optimizer, row = run.epoch_optimizer[0], run.data.row_name

    directions = {"plain": optimizer.direction}
    if run.epoch_optimizer[-1].title == NEWTON:
        directions["newton"] = "[direction]"

    def in_words(equation: str) -> str:
        return re.sub(r"[\[\]]", "", equation)

    def in_numbers(equation: str, axis: int) -> str:
        def slot(name: re.Match[str]) -> str:
            return f"<span class='operand'>{value(name[1].replace(' ', '_') + str(axis))}</span>"

        return re.sub(r"\[(.+?)\]", slot, equation)

    def sums(axis: int, name: str) -> str:
        lines = [
            f"<div class='plain'>{own} = {in_numbers(how, axis)} = {value(f'{own}{axis}')}</div>"
            for own, how in optimizer.equations.items()
        ]
        for kind, direction in directions.items():
            step = f"{value(f'p{axis}', 6)} − {value('rate', 6)} × {in_numbers(direction, axis)}"
            lines.append(f"<div class='{kind}'>new {name} = {step} = {value(f'new{axis}', 6)}</div>")
        return f"<div>{''.join(lines)}</div>"

    rules = [f"<span class='plain'>{own} = {in_words(how)}</span>" for own, how in optimizer.equations.items()]
    rules.append(f"<span class='plain'>new = old − rate × {in_words(optimizer.direction)}</span>")
    rules += [f"<span class='newton'>{NEWTON_RULE}</span>"] * ("newton" in directions)
    return f"""<div class='sums'>
        <p class='stepping'><b>Step {value("next", 0)}</b> is next:
            epoch {value("epoch", 0)} of {len(run.epoch_loss):,},
            batch {value("batch", 0)} of {value("batches", 0)}, with {value("size", 0)} {row}s.</p>
        <p class='ended'><b>The run has ended.</b> Go back a step to see its arithmetic.</p>
        <p class='dragging'><b>Let go</b> to start descent from here.</p>
        <div class='rule'>{"".join(rules)}</div>
        <div class='parameters'>{"".join(sums(*pair) for pair in enumerate(run.names))}</div>
        <small>The <b>gradient</b> is the slope of the loss along a parameter. A <b>step</b> moves both parameters
            against it, using one <b>batch</b> of {row}s. An <b>epoch</b> is one pass through all the batches.</small>
    </div>"""
