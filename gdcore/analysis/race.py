"""Who won a race of several runs."""

from collections.abc import Mapping

from gdcore.analysis.status import has_diverged
from gdcore.analysis.wording import number
from gdcore.arrays import Array
from gdcore.run import Run

AXES = {"steps": "steps", "rows": "rows seen"}  # ways to measure effort


def effort(run: Run, axis: str) -> Array:
    """The steps taken, or the rows seen, at each point of the path."""
    return run.steps * _effort_of_a_step(run, axis)


def ends_diverged(run: Run) -> bool:
    """With no theory, only the whole judgement can tell."""
    return has_diverged(run) if run.objective.theory else run.status == "diverged"


def spent_to_arrive(run: Run, axis: str) -> int | None:
    """None if it never got to the bottom, or only passed through on its way to blowing up."""
    if ends_diverged(run) or run.arrival is None:
        return None
    return round(run.arrival * _effort_of_a_step(run, axis))


def loss_floor(runs: Mapping[str, Run]) -> float | None:
    """The lowest loss that the chart tells from those below it. None if a loss can be negative."""
    if any(run.losses.min() < 0 for run in runs.values()):
        return None
    return 1e-12 * max(run.start_loss for run in runs.values())


def race_result(runs: Mapping[str, Run], axis: str) -> str:
    """In Markdown. Runs that are equal in the digits shown, or that converged below the floor, have tied."""
    losses = {letter: run.loss for letter, run in runs.items() if not ends_diverged(run)}
    if not losses:
        return "No winner: every run diverged."
    lowest, floor = number(min(losses.values())), loss_floor(runs)
    below = [letter for letter, loss in losses.items() if floor and loss < floor]
    tied = [letter for letter in losses if number(losses[letter]) == lowest]
    tied = sorted({*tied, *(letter for letter in below if runs[letter].status == "converged")})
    text = f"Lowest final loss: {_named(tied)}."
    if floor and below:
        text += f" The chart draws every loss under {number(floor, 2)} at that level."

    arrivals = {letter: spent for letter, run in runs.items() if (spent := spent_to_arrive(run, axis)) is not None}
    if not arrivals:
        return f"No run reached a bottom. {text}"
    bottom = "the bottom" if next(iter(runs.values())).objective.theory else "a bottom"
    first = [letter for letter, spent in arrivals.items() if spent == min(arrivals.values())]
    return f"First to {bottom}, in {AXES[axis]}: {_named(first)}. {text}"


def _effort_of_a_step(run: Run, axis: str) -> float:
    return 1.0 if axis == "steps" else float(run.objective.rows / run.epoch_batches[0])


def _named(letters: list[str]) -> str:
    *others, last = letters
    return f"a tie between **{', '.join(others)} and {last}**" if others else f"**{last}**"
