"""A run in a file, in a slide and in a notebook, and a surface in three dimensions, in a real browser."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, has_nan
from playwright.sync_api import expect
from test_browser import HOSTILE, all_differ, centre, drawings, setting
from test_browser_teaching import CLIPPED

import gdcore
from tools import server

MARKS = "(all) => all.map((mark) => mark.innerHTML).join()"


@pytest.fixture
def offline(browser, tmp_path):
    """Open a saved file in an iframe of 600 px, with no network."""
    page, complaints = browser.new_page(offline=True), []
    page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))

    def open_file(save, width=600):
        save(tmp_path / "run.html")
        assert (tmp_path / "run.html").stat().st_size < 3e6
        (tmp_path / "slide.html").write_text(f"<iframe src='run.html' width='{width}' height='600'></iframe>")
        page.goto((tmp_path / "slide.html").as_uri())
        page.frames[1].wait_for_selector("svg.marks .role-mark path", state="attached")
        page.wait_for_timeout(400)
        return page.frames[1]

    yield open_file
    page.close()
    assert complaints == []


def plays(frame):
    before = frame.locator("svg .role-mark").evaluate_all(MARKS)
    frame.get_by_role("button", name="Play").click()
    expect(frame.get_by_role("slider", name="Step")).not_to_have_value("0")
    frame.get_by_role("slider", name="Step").press("End")
    expect(frame.get_by_role("button", name="Play")).to_be_visible()
    frame.wait_for_timeout(300)
    after = frame.locator("svg .role-mark").evaluate_all(MARKS)
    return after != before and not has_nan(after)


def numbers_at(page, step):
    page.get_by_role("slider", name="Step").fill(str(step))
    return [page.locator(part).first.inner_text() for part in (".status", ".parameters")]


X = np.random.default_rng(0).normal(size=(90, 3))
RUNS = {
    "sigmoid": lambda: gdcore.fit(X[:, 0], X[:, 0] > X[:, 1], "sigmoid"),
    "network": lambda: gdcore.fit(X[:, :2], X[:, 0] * X[:, 1] > 0, "sigmoid", hidden=(8, 8), held_out=0.2),
    "wide network": lambda: gdcore.fit(X, X.prod(axis=1), hidden=100, epochs=30),
    "polynomial": lambda: gdcore.fit(X[:, 0], np.sin(X[:, 0]), degree=5),
    "softmax": lambda: gdcore.fit(X, X.argmax(axis=1), "softmax"),
    "function": lambda: gdcore.minimize(lambda p: p[0] ** 2 + 5 * p[1] ** 2 - 3, (2, 1), learning_rate=0.05, steps=40),
    "complex elsewhere": lambda: gdcore.minimize(
        lambda p: float(p[0]) ** 1.5 - p[0] + p[1] ** 2, (3, 1), learning_rate=0.3
    ),
    "many parameters": lambda: gdcore.minimize(lambda p: p @ p, np.ones(9), learning_rate=0.05, steps=40),
    "3D": lambda: gdcore.minimize("sin(a)+b^2", (1, 1), learning_rate=0.1, steps=50).show(three_d=True),
    "race": lambda: gdcore.race(
        *(gdcore.minimize("a^2+9*b^2", (2, 1), optimizer=name, learning_rate=0.05) for name in ("sgd", "adam")),
        names=["<img src=x>", "b"],
    ),
}


@pytest.mark.parametrize("kind", RUNS)
def test_a_saved_run_plays_offline_and_fits_600_px(offline, kind):
    frame = offline(RUNS[kind]().save)
    assert plays(frame) and frame.evaluate(CLIPPED) == []
    assert frame.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [600, 600]


def test_column_names_stay_text_in_a_file(offline):
    name = f"</script>{HOSTILE}"
    frame = offline(gdcore.fit(pd.DataFrame({name: X[:, 0]}), X[:, 1]).save, width=1200)
    expect(frame.locator(".chart-fit .role-axis-title").first).to_contain_text(name[:30])
    assert frame.locator("img").count() == 0


def test_the_page_its_download_the_library_and_a_notebook_show_the_same_numbers(visit, offline, line):
    page = visit("?data=Line&optimizer=adam&rate=0.05&seed=3")
    run = gdcore.fit(*line, optimizer="adam", learning_rate=0.05, start=(-0.5, 1.4), seed=3)
    wanted = numbers_at(page, 37)
    assert f"{run.path[38, 1]:.6g}" in wanted[1]
    page.get_by_text("Hand it in").click()
    with page.expect_download() as file:
        page.get_by_role("button", name="Download to play anywhere").click()
    assert numbers_at(offline(file.value.save_as), 37) == numbers_at(offline(run.save), 37) == wanted
    page.set_content(run._repr_html_())
    assert numbers_at(page.frames[1], 37) == wanted


@pytest.mark.parametrize("path", ["race?data=Saddle", "network?data=Spiral", "experiments?experiment=3"])
def test_each_page_with_a_player_offers_its_file(visit, offline, path):
    page = visit(path)
    for text in {"n": ["Hand it in"], "e": ["It gets there sooner", "Run it", "Take it with you"]}.get(
        path[0], ["Take it with you"]
    ):
        page.get_by_text(text).click()
    with page.expect_download() as file:
        page.get_by_role("button", name="Download to play anywhere").click()
    assert plays(offline(file.value.save_as))


def test_a_race_refuses_runs_on_different_losses():
    with pytest.raises(gdcore.InputError, match="same loss"):
        gdcore.race(gdcore.minimize("a^2", 1, learning_rate=0.1), gdcore.minimize("a^4+1", 1, learning_rate=0.1))


def test_the_example_notebook_plays_in_jupyterlab_and_again_when_reopened(browser, tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "own_optimizer.ipynb", tmp_path)
    for kind in ("CONFIG", "DATA", "RUNTIME"):
        monkeypatch.setenv(f"JUPYTER_{kind}_DIR", str(tmp_path / kind))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    lab = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"]
    lab += ["--ip=127.0.0.1", "--IdentityProvider.token=test", "--log-level=ERROR", "--LabApp.news_url=None"]
    lab += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly"]
    with server.serve(lab, tmp_path, lambda port: [f"--port={port}"]) as (url, _):
        for is_first in (True, False):
            page = browser.new_page(viewport={"width": 1440, "height": 2600})
            page.goto(f"{url}/lab/tree/own_optimizer.ipynb?token=test")
            page.get_by_text("| Idle").wait_for(timeout=90_000)
            if is_first:
                page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
            expect(page.get_by_text("The gradient agrees with finite differences")).to_be_visible()
            expect(page.locator(".jp-OutputArea iframe")).to_have_count(2)
            mine, race = (one.content_frame() for one in page.query_selector_all(".jp-OutputArea iframe"))
            mine.wait_for_selector("svg.marks .role-mark path", state="attached")
            assert plays(race)
            expect(mine.locator(".status")).to_contain_text("Step 0 of 200")
            assert plays(mine)
            page.evaluate("jupyterapp.commands.execute('docmanager:save')")
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            page.close()


def test_a_surface_in_3d_turns_by_mouse_and_keys_and_plays(visit):
    page = visit("?data=Himmelblau")
    page.get_by_text("Surface in 3D").click()
    page.wait_for_selector(".st-key-chart-solid path[fill='#e0402a']")
    (x, y), views = centre(page, ".st-key-chart-solid svg.marks"), [drawings(page, ["solid"])]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 20, steps=2)
    page.mouse.up()
    views.append(drawings(page, ["solid"]))
    page.locator("h1").click()
    for key in ("Shift+ArrowLeft", "PageDown"):
        page.keyboard.press(key)
        views.append(drawings(page, ["solid"]))
    assert all(map(all_differ, views, views[1:], strict=False)) and setting(page, "view") == "3d"


def test_the_ball_is_dragged_in_a_race(visit):
    page = visit("race?data=Himmelblau")
    page.wait_for_selector(".st-key-chart-race_surface .role-mark text")
    page.wait_for_timeout(500)
    x, y = centre(page, ".st-key-chart-race_surface .role-frame > g > .background")
    page.mouse.click(x + 40, y - 40)
    page.wait_for_url(lambda url: "a=0.1&" not in url)
    assert float(setting(page, "a")) == pytest.approx(float(setting(page, "b")), abs=0.08)
