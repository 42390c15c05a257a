from pathlib import Path

import numpy as np
import pytest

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
