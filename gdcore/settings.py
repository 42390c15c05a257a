"""Everything that decides a run, besides the data."""

from dataclasses import dataclass
from typing import Any

from gdcore.errors import Range, choose
from gdcore.losses import loss_name
from gdcore.optimizers import OPTIMIZERS

RATE = Range("learning_rate", 1e-70, 1e12)
EPOCHS = Range("epochs", 1, 1_000_000, whole=True)
BATCH_SIZE = Range("batch_size", 1, 10**12, whole=True)
SEED = Range("seed", 0, 2**32 - 1, whole=True)


@dataclass(frozen=True)
class Settings:
    model: str = "linear"
    loss: str | None = None  # None becomes the model's default
    optimizer: str = "sgd"
    rate: float | None = None  # None: choose it, and finish on the optimum
    batch_size: int = 10
    epochs: int = 100
    seed: int = 0
    start: tuple[float, ...] | None = None  # in standardised units if `standardise`; None: all zero
    standardise: bool = False

    @classmethod
    def automatic(cls, rows: int, model: str, **changes: Any) -> "Settings":
        """Settings that land on the optimum. A large table needs fewer passes, as each pass tells more."""
        shape: dict[str, Any] = {"batch_size": max(10, rows // 40), "epochs": min(max(1, 500_000 // rows), 20)}
        return cls(model, standardise=True, **(shape | changes))

    def __post_init__(self) -> None:
        object.__setattr__(self, "loss", loss_name(self.model, self.loss))
        choose(OPTIMIZERS, self.optimizer, "optimizer")
        if self.rate is not None:
            RATE.check(self.rate)
        for limits in (BATCH_SIZE, EPOCHS, SEED):
            limits.check(getattr(self, limits.name))
            object.__setattr__(self, limits.name, int(getattr(self, limits.name)))
