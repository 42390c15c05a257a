"""The dashboard of release 0.1.0, from this repository's history, to be timed beside today's."""

import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdlab import ROOT
from tools import server

COMMIT = "e9efd3a"


@contextmanager
def serve_release(with_uvloop: bool = False) -> Iterator[tuple[str, int]]:
    """Its own requirements have no uvloop, a quicker event loop that Streamlit uses wherever it finds it."""
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    with tempfile.TemporaryDirectory() as name, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(name, filter="data")
        if not with_uvloop:
            Path(name, "uvloop.py").write_text("raise ModuleNotFoundError")  # found before the real one
        with server.serve(server.streamlit_run(Path(name, "streamlit_app.py")), Path(name)) as served:
            yield served
