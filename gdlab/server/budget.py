"""How much work one visitor may ask of the page, so that it stays quick for the whole class."""

from dataclasses import replace

from gdcore.analysis.wording import counted
from gdcore.descent.batches import batch_count
from gdcore.descent.settings import Settings

MAX_STEPS = 10_000
MAX_ROWS_SEEN = 3_000_000  # but always at least LEAST_EPOCHS
LEAST_EPOCHS = 20


def affordable[S: Settings](settings: S, rows: int, share: float = 1) -> tuple[S, str]:
    """The settings cut down to a share of the limits, and a note if they had to be."""
    steps = int(MAX_STEPS * share)
    batch_size = max(settings.batch_size, -(-rows // steps))
    by_steps = steps // batch_count(rows, batch_size)
    by_rows = max(1, int(share * max(LEAST_EPOCHS, MAX_ROWS_SEEN // rows)))
    epochs = min(settings.epochs, by_steps, by_rows)
    note = ""
    if batch_size > settings.batch_size:
        note = f"A run here has at most {steps:,} steps, so this one has {counted(epochs, 'epoch')} with batches of "
        note += f"{batch_size:,}. Raise the batch size."
    elif epochs < settings.epochs and rows == 1:
        note = f"A run here is capped at {steps:,} steps, so this one stops there."
    elif epochs < settings.epochs:
        limit, cure = (
            (f"{steps:,} steps", "Raise the batch size, or lower the epochs.")
            if by_steps <= by_rows and batch_count(rows, batch_size) > 1
            else (f"{steps:,} steps and {by_rows * rows:,} rows seen", "Lower the epochs.")
        )
        note = (
            f"A run here is capped at {limit}, so this one stops after {epochs:,} of {settings.epochs:,} epochs. {cure}"
        )
    return replace(settings, batch_size=batch_size, epochs=epochs), note
