import io
import json
import math
import os
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gdcore.data.dataset import Dataset
from gdcore.models.fitting import FitSettings, objective_of
from gdlab import cli
from gdlab.server.networks import FOR_FRUIT, FOR_TEACHING
from gdlab.server.weights import NoNetworkError
from tools import server

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
DRAWINGS = [ROOT / "assets" / "apple.png", ROOT / "assets" / "banana.png"]
expect.set_options(timeout=30_000)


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


def loaded(shared):
    try:
        return shared.load()
    except NoNetworkError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def network():
    """MobileNet, for taught models."""
    return loaded(FOR_TEACHING)


@pytest.fixture(scope="session")
def fruit_network():
    return loaded(FOR_FRUIT)


@pytest.fixture(scope="session")
def browser():
    if not server.CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with server.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def address(browser):
    with server.serve(server.streamlit_run()) as (url, _):
        yield url


@pytest.fixture
def held_server(browser, tmp_path):
    """The address of a server that finishes no reading, and the call that lets it go on."""
    (hold := tmp_path / "hold").touch()
    command = [sys.executable, ROOT / "tests" / "held_server.py", hold, "run", ROOT / "streamlit_app.py"]
    with server.serve(command) as (url, _):
        yield url, hold.unlink


@pytest.fixture
def visit(browser, address):
    """Open a page. Afterwards, check that it raised no error and asked no other host for anything."""
    pages, complaints = [], []

    def open_page(path="", width=1440, script="", expected_warning=None, address=address, **options):
        def heard(message):
            is_expected = expected_warning and expected_warning in message.text
            if message.type in ("error", "warning") and "/_stcore/" not in message.location["url"] and not is_expected:
                complaints.append(message.text)

        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.on("console", heard)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda r: r.url.startswith((address, "data:", "blob:")) or complaints.append(r.url))
        page.sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda frame: page.sent.append(frame)))
        page.add_init_script(script)
        page.goto(f"{address}/{path}")
        page.wait_for_selector("h1")
        server.wait_until_idle(page)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert page.get_by_test_id("stException").count() == 0
        page.close()
    assert complaints == []


@pytest.fixture
def gdlab(capsys):
    """Run the command line. Gives the exit status, the output (parsed, with --json) and the error output."""

    def run(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments and out else out, err

    return run


def eventually(page, condition):
    """Whether it comes true within half a minute, while the page carries on."""
    for _ in range(300):
        if condition():
            return True
        page.wait_for_timeout(100)
    return False


def has_nan(svg):
    """A picture's base64 can spell it by chance."""
    return "NaN" in re.sub(r"base64,[\w+/=]*", "", svg)


def labels(results):
    return [result["label"] for result in results]


def objective(x, y, model="linear", loss=None):
    return objective_of(Dataset.of(x, y), FitSettings(model, loss))


def printed_by(text, capsys):
    exec(text, {})
    assert re.findall(r"^(?:import|from) (\w+)", text, re.MULTILINE) == ["numpy"]
    return [float(line.rpartition("=")[2]) for line in capsys.readouterr().out.splitlines()]


def filled_in(html, numbers, frame):
    """A sheet's lines as the player shows them at one frame."""

    def written(slot):
        value = float(numbers[slot[2]][frame])
        digits = int(slot[3]) if slot[3].isdigit() else int(numbers[slot[3]][frame])
        text = f"{value:.0f}" if not digits or 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"
        return f"({text})" if value < 0 and "bracketed" in slot[1] else text

    text = re.sub(r'<span class="value (.*?)" data-name="(.*?)" data-digits="(.*?)".*?></span>', written, html)
    return [re.sub("<.*?>", "", line).replace("&nbsp;", " ").strip() for line in text.split("</div>")]


def calculate(line):
    """If a line ends in a sum and its result, check it to the digits shown. Returns whether it did."""
    *_, sums, result = ["", "", *line.split(" = ")]
    if not re.fullmatch(r"(tanh|sigmoid|max|ln|cos|pi|[-−+×/√²^(), .\de])+", sums) or not re.fullmatch(
        r"[-+.\de]+", result
    ):
        return False
    for sign, python in {"−": "-", "×": "*", "²": "**2", "^": "**"}.items():
        sums = sums.replace(sign, python)
    functions = dict(tanh=math.tanh, sigmoid=lambda z: 1 / (1 + math.exp(-z)), ln=math.log, sqrt=math.sqrt)
    functions |= dict(cos=math.cos, pi=math.pi)
    got = eval(re.sub(r"√([-+.\de]+)", r"sqrt(\1)", sums).replace("√", "sqrt"), functions)
    digits = 6 if line.startswith("new") else 4
    assert float(f"{got:.{max(digits, len(str(int(abs(got)))) * (abs(got) < 1e7))}g}") == float(result), line
    return True


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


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
