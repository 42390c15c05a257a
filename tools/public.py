"""The public photo sets that the assets are measured on. They are not part of the project; see docs/credits.md."""

import sys
from pathlib import Path

from PIL import Image

from gdcore.photos.pictures import read_picture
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


def cartons(folder: str) -> list[Image.Image]:
    """Shop photos of milk and yoghurt cartons."""
    brands = ("Arla", "Oatly", "Garant")
    return [read_picture(path).image for path, _ in labelled(folder) if path.name.startswith(brands)]
