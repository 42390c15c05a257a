"""All that decides how a run's charts are built. They hold no data, so runs that look alike share them."""

from dataclasses import dataclass, replace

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
    def of(cls, run: Run, as_it_happens: bool = False, solid: bool = False) -> Look:
        look = cls(
            run.names,
            has_best=run.exact_params is not None,
            is_signed=bool(run.losses.min() < 0),
            as_it_happens=as_it_happens,
            solid=solid and len(run.names) == 2,
        )
        if not isinstance(run, Fit):
            return look
        objective = run.objective
        return replace(
            look,
            model=objective.model,
            held_out=bool(run.test),
            standardised=bool(objective.scaling),
            is_bowl=bool(objective.theory and objective.theory.is_bowl),
        )

    @property
    def titles(self) -> list[str]:
        """Of the surface's axes."""
        return [*(name + " (for standardised x)" * self.standardised for name in self.names), "loss"][:2]
