"""Runs that play in a notebook, and save themselves as a page. The charts load only when they are asked to."""

from dataclasses import dataclass
from os import PathLike

import numpy as np

from gdcore.analysis.sketch import landscape_of
from gdcore.errors import InputError
from gdcore.run import Fit, Run
lazy from gdcore.charts.colours import LETTERS
lazy from gdcore.charts.show import Show
lazy from gdcore.charts.shows import race_show, show_of


@dataclass(frozen=True, eq=False, repr=False)
class PlayableRun(Run):
    def show(self, three_d: bool = False) -> Show:
        return show_of(self, three_d)

    def save(self, path: str | PathLike[str]) -> None:
        """As one HTML file, which plays with no network."""
        self.show().save(path)

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()


@dataclass(frozen=True, eq=False, repr=False)
class PlayableFit(Fit, PlayableRun):
    pass


def race(*runs: Run, names: list[str] | None = None, three_d: bool = False) -> Show:
    """Up to six runs on one surface. It plays in a notebook, and has `save`."""
    entrants = runs[0] if len(runs) == 1 and isinstance(runs[0], list | tuple) else runs
    if not 1 <= len(entrants) <= len(LETTERS) or not all(isinstance(run, Run) for run in entrants):
        raise InputError(f"A race takes 1 to {len(LETTERS)} runs, from `fit` or `minimize`.")
    if names is not None and len(names) != len(entrants):
        raise InputError(f"names must have one for each of the {len(entrants)} runs.")
    first = entrants[0]
    if len(first.names) > 2:
        raise InputError(
            f"A race is drawn on a surface of one or two parameters, and these runs have {len(first.names)}."
        )
    for run in entrants:
        if len(run.names) != len(first.names) or not np.allclose(
            [first.objective.loss(p) for p in run.points[[0, -1]]], run.losses[[0, -1]], atol=0
        ):
            raise InputError(
                "The runs of a race must be on the same loss: one function, or one model on the same data. "
                "Fits need the same held-out rows, and a learning_rate in all or in none."
            )
    titles = dict(zip(LETTERS, map(str, names), strict=False)) if names is not None else None
    return race_show(
        dict(zip(LETTERS, entrants, strict=False)), landscape_of(first.objective), solid=three_d, titles=titles
    )
