"""What talks to people: the pages, the course and the command line."""

from pathlib import Path

# The folder of streamlit_app.py. A wheel installs it under our own name, and a clone has it at the top.
INSTALLED = Path(__file__).parent / "app"
ROOT = INSTALLED if INSTALLED.is_dir() else Path(__file__).parent.parent
ASSETS = ROOT / "assets"
