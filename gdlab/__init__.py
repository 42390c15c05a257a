"""What talks to people: the pages, the player and the command line."""

from pathlib import Path

ROOT = Path(__file__).parent.parent  # holds streamlit_app.py, in a clone and in an installed wheel alike
ASSETS = ROOT / "assets"
