"""The public photo sets that the assets are measured on. They are not part of the project; see docs/credits.md."""

import sys
from pathlib import Path

from gdlab import ROOT

PUBLIC = ROOT.parent / "shared" / "public"
APPLE, BANANA, OTHER = range(3)


def labelled(folder: str) -> list[tuple[Path, int]]:
    """Each photo in a folder of classes, with its label."""
    kinds = {"apple": APPLE, "banana": BANANA}
    paths = sorted((PUBLIC / folder).glob("*/*.jpg"))
    if not paths:
        sys.exit(f"No photos in {PUBLIC / folder}.")
    return [(path, kinds.get(path.parent.name.split()[0].lower(), OTHER)) for path in paths]
