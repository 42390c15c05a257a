"""Install the project in each way that the docs offer, in new environments, and use it from another folder."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from gdlab import ASSETS, ROOT
from gdlab.views.shell import PAGES
from tools import server


def call(*command: object, folder: Path) -> str:
    return subprocess.check_output([str(part) for part in command], cwd=folder, text=True)


def environment(folder: Path, *requirements: object) -> Path:
    call(sys.executable, "-m", "venv", folder, folder=ROOT)
    call(folder / "bin/python", "-m", "pip", "install", "--quiet", *requirements, folder=ROOT)
    print(call(folder / "bin/python", "-V", folder=ROOT).strip(), "with", *requirements, flush=True)
    return folder / "bin"


def check_pages(command: list[str], folder: Path) -> None:
    with server.serve(command, folder) as (url, _), server.chromium() as browser:
        page = browser.new_page()
        for path in (*PAGES, ""):
            page.goto(f"{url}/{path}")
            page.wait_for_selector("h1")
            server.wait_until_idle(page)
            if page.get_by_test_id("stException").count():
                sys.exit(f"The page /{path} failed: {page.get_by_test_id('stException').inner_text()}")
        page.get_by_role("button", name="Play").click()
        page.get_by_text("Step 100 of 100").wait_for()


def check_commands(gdlab: Path, folder: Path) -> None:
    for name in ("apple", "banana"):
        (folder / "set" / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(ASSETS / f"{name}.png", folder / "set" / name)
    call(gdlab, "train", "set", "--out", "model.json", folder=folder)
    for model in ((), ("--model", "model.json")):
        answers = json.loads(call(gdlab, "classify", "set", *model, "--json", folder=folder))
        if [answer["label"] for answer in answers] != ["apple", "banana"]:
            sys.exit(f"Wrong answers: {answers}")
    if "1.04397" not in call(gdlab, "fit", ASSETS / "line.csv", "--x", "x", "--y", "y", folder=folder):
        sys.exit("Wrong slope.")
    check_pages([str(gdlab), "app"], folder)


def main(scratch: Path) -> None:
    call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT, folder=scratch)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        if strays := {
            name for name in wheel.namelist() if not name.startswith(("gdcore/", "gdlab/", "gradient_descent_lab-"))
        }:
            sys.exit(f"The wheel installs files under names that are not ours: {strays}")
    scripts = environment(scratch / "env", *scratch.glob("*.whl"))
    check_commands(scripts / "gdlab", scratch)

    call(
        scripts / "pip", "install", "--quiet", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", folder=scratch
    )
    check_commands(scripts / "gdlab", scratch)

    # As Community Cloud does: the requirements and a clone that nothing may write to.
    call(scripts / "pip", "uninstall", "--quiet", "--yes", "gradient-descent-lab", folder=scratch)
    call("git", "clone", "--quiet", ROOT, "clone", folder=scratch)
    call("chmod", "-R", "a-w", "clone", folder=scratch)
    check_pages([str(scripts / "python"), "-B", "-m", "streamlit", "run", "streamlit_app.py"], scratch / "clone")
    if written := call("git", "status", "--short", "--ignored", folder=scratch / "clone"):
        sys.exit(f"The dashboard wrote into its folder:\n{written}")
    print("The wheel, the git URL and a read-only clone all work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
