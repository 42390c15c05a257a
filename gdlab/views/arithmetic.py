"""The words around the numbers of a step. The player fills the numbers in."""

import re

from gdcore.optimizers import OPTIMIZERS
from gdcore.run import Run
from gdlab.player import value


def status_line(run: Run, exact_loss: bool) -> str:
    names = run.problem.model.parameters
    parts = [f"Step {value('taken', 0)} of {run.steps[-1]:,}"]
    parts += [f"{name} = {value(f'p{axis}')}" for axis, name in enumerate(names)]
    parts.append(f"loss <span class='sign'>{'=' if exact_loss else '≈'}</span> {value('loss')}")
    if len(run.data) == 2:  # the fruit lesson speaks of the sum
        parts.append(f"sum of both errors L = {value('total_loss')}")
    return "<p class='status'>" + "".join(f"<span>{part}</span>" for part in parts) + "</p>"


def step_sums(run: Run) -> str:
    optimizer, row = OPTIMIZERS[run.settings.optimizer], run.data.row_name

    def in_words(equation: str) -> str:
        return re.sub(r"[\[\]]", "", equation)

    def in_numbers(equation: str, axis: int) -> str:
        def slot(name: re.Match[str]) -> str:
            return f"<span class='operand'>{value(name[1].replace(' ', '_') + str(axis))}</span>"

        return re.sub(r"\[(.+?)\]", slot, equation)

    def sums(axis: int, name: str) -> str:
        lines = [f"{own} = {in_numbers(how, axis)} = {value(f'{own}{axis}')}" for own, how in optimizer.memory]
        step = f"{value(f'p{axis}', 6)} − {value('rate', 6)} × {in_numbers(optimizer.direction, axis)}"
        lines.append(f"new {name} = {step} = {value(f'new{axis}', 6)}")
        return "<div>" + "".join(f"<div>{line}</div>" for line in lines) + "</div>"

    rules = [f"{own} = {in_words(how)}" for own, how in optimizer.memory]
    rules.append(f"new = old − rate × {in_words(optimizer.direction)}")
    return f"""<div class='sums'>
        <p class='stepping'><b>Step {value("next", 0)}</b> is next:
            epoch {value("epoch", 0)} of {len(run.epoch_loss):,},
            batch {value("batch", 0)} of {value("batches", 0)}, with {value("size", 0)} {row}s.</p>
        <p class='ended'><b>The run has ended.</b> Go back a step to see its arithmetic.</p>
        <p class='dragging'><b>Let go</b> to start descent from here.</p>
        <div class='rule'>{"".join(f"<span>{rule}</span>" for rule in rules)}</div>
        <div class='parameters'>{"".join(sums(*pair) for pair in enumerate(run.problem.model.parameters))}</div>
        <small>The <b>gradient</b> is the slope of the loss along a parameter. A <b>step</b> moves both parameters
            against it, using one <b>batch</b> of {row}s. An <b>epoch</b> is one pass through all the batches.</small>
    </div>"""
