"""All that decides how a run's charts are built. They hold no data, so runs that look alike share them."""

from dataclasses import dataclass

from gdcore.models.catalogue import Model
from gdcore.run import Fit, Run


@dataclass(frozen=True)
class Look:
    names: tuple[str, ...]  # of the parameters
    has_best: bool = False
    is_signed: bool = False  # the loss can be negative, so it has no log scale
    as_it_happens: bool = False  # nothing shows where the run will go
    solid: bool = False  # the surface is drawn in three dimensions

    # For a model on data.
    model: Model | None = None
    held_out: bool = False
    standardised: bool = False
    is_bowl: bool = False

    @classmethod
    def of(cls, run: Run, as_it_happens: bool = False, solid: bool = False) -> "Look":
        common = (
            run.names,
            run.exact_params is not None,
            bool(run.losses.min() < 0),
            as_it_happens,
            solid and len(run.names) == 2,
        )
        if not isinstance(run, Fit):
            return cls(*common)
        objective = run.objective
        facts = bool(run.test), bool(objective.scaling), bool(objective.theory and objective.theory.is_bowl)
        return cls(*common, objective.model, *facts)

    @property
    def titles(self) -> list[str]:
        """Of the surface's axes."""
        return [*(name + " (for standardised x)" * self.standardised for name in self.names), "loss"][:2]
