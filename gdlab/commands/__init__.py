"""One module for each subcommand, with a `run(options)` that returns the exit status."""

import sys
from collections.abc import Callable


def printable(text: str) -> str:
    """File and column names may hold characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def warn(message: object) -> None:
    print(f"gdlab: {printable(str(message))}", file=sys.stderr)


def download_progress(megabytes: int) -> Callable[[float], None]:
    """Announces a download, and each fifth of it."""
    told = set()

    def progress(share: float) -> None:
        if (fifth := int(5 * share)) not in told:
            told.add(fifth)
            warn(f"downloading a picture network ({megabytes} MB, once) from huggingface.co: {20 * fifth}%")

    return progress
