"""Everything that decides a run, besides its objective."""

from dataclasses import dataclass

from gdcore.descent.batches import Batch
from gdcore.descent.optimizers import OPTIMIZERS, Optimizer, Rule
from gdcore.descent.schedules import SCHEDULES
from gdcore.errors import InputError, Range, check_call, choose

RATE = Range("learning_rate", 1e-70, 1e12)
EPOCHS = Range("epochs", 1, 1_000_000, whole=True)
BATCH_SIZE = Range("batch_size", 1, 10**12, whole=True)
SEED = Range("seed", 0, 2**32 - 1, whole=True)
MOMENTUM = Range("momentum", 0, 0.99999)


@dataclass(frozen=True, kw_only=True)
class Settings:
    optimizer: str | Rule = "sgd"
    momentum: float | None = None  # None: the optimizer's own
    rate: float | None = None  # None: choose it, and finish on the optimum
    schedule: str | None = None  # None: constant, or inverse for a rate that is chosen
    batch_size: int = 10
    epochs: int = 100
    seed: int = 0
    noise: float = 0  # the spread of random error on each gradient, for an objective with no rows
    start: tuple[float, ...] | None = None  # in the units that descent works in; None: the objective's own
    batches: list[list[Batch]] | None = None  # another program's, in place of the seed's

    def __post_init__(self) -> None:
        self.chosen_optimizer()
        if self.rate is not None:
            RATE.check(self.rate)
        if self.schedule is not None:
            choose(SCHEDULES, self.schedule, "schedule")
        for limits in (BATCH_SIZE, EPOCHS, SEED):
            limits.check(getattr(self, limits.name))
            object.__setattr__(self, limits.name, int(getattr(self, limits.name)))
        if self.batches and (self.rate is None or len(self.batches) < self.epochs):
            raise InputError(f"partitions needs a learning_rate, and epochs from 1 to its {len(self.batches)} rows.")

    def chosen_optimizer(self) -> Optimizer:
        if callable(self.optimizer):
            check_call(self.optimizer, "An optimizer must take two arguments", "gradient", "memory")
            optimizer = Optimizer(getattr(self.optimizer, "__name__", "given"), self.optimizer)
        else:
            optimizer = choose(OPTIMIZERS, self.optimizer, "optimizer")
        if self.momentum is None:
            return optimizer
        MOMENTUM.check(self.momentum)
        return optimizer.with_momentum(float(self.momentum)) if optimizer.with_momentum else optimizer

    def check_momentum(self) -> None:
        """For those who would expect it to have an effect."""
        if self.momentum is not None and not (optimizer := self.chosen_optimizer()).with_momentum:
            takers = " and ".join(name for name, one in OPTIMIZERS.items() if one.with_momentum)
            raise InputError(f"momentum is a setting of the optimizers {takers}, not of {optimizer.title}.")
