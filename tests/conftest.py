import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gdlab import cli
from gdlab.weights import NoNetworkError, load_network
from tools import server

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"


@pytest.fixture(scope="session")
def public():
    """Other people's photos and tables, which are not part of the project."""
    folder = ROOT.parent / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("the public photos and tables (../shared/public) are absent")
    return folder


@pytest.fixture(scope="session")
def line():
    return tuple(np.loadtxt(ROOT / "assets" / "line.csv", delimiter=",", skiprows=1).T)


@pytest.fixture(scope="session")
def fruit():
    return [0.3382113725490196, 0.8807960784313725], [0, 1]


@pytest.fixture(scope="session")
def oracles():
    return json.loads((DATA / "oracles.json").read_text())


@pytest.fixture(scope="session")
def network():
    try:
        return load_network()
    except NoNetworkError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def browser():
    if not server.CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with server.chromium() as running:
        yield running


@pytest.fixture
def gdlab(capsys):
    """Run the command line. Gives the exit status, the output (parsed, with --json) and the error output."""

    def run(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments and out else out, err

    return run


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def turned(name, angle):
    """One of our drawings, rotated, as a PNG."""
    return saved(Image.open(ROOT / "assets" / f"{name}.png").rotate(angle, fillcolor="white"))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def two_classes(count=8, names=("red", "yellow")):
    drawings = dict(zip(names, ("apple", "banana"), strict=True))
    return {f"set/{name}/{k}.png": turned(drawings[name], 40 * k) for name in names for k in range(count)}


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    if os.environ.get("FAIL_ON_SKIP") and session.config.pluginmanager.get_plugin("terminalreporter").stats.get(
        "skipped"
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
