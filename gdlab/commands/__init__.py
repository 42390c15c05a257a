"""One module for each subcommand, with a `run(options)` that returns the exit status."""

import sys


def printable(text: str) -> str:
    """File and column names may hold characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def warn(message: object) -> None:
    print(f"gdlab: {printable(str(message))}", file=sys.stderr)
