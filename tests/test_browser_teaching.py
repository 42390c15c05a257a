"""What a beginner, a phone and a projector need, in a real browser."""

import base64
import io
import re

import numpy as np
import pytest
from conftest import eventually
from PIL import Image
from playwright.sync_api import expect
from test_browser import BALL, all_differ, centre, choose, drawings

from gdlab.views.shell import PAGES
from tools.server import wait_until_idle

SURFACE = ".st-key-chart-surface"
# Text that runs out of its chart or its box, and surfaces that are too small to read.
CLIPPED = """() => {
  const found = [], box = (part) => part.getBoundingClientRect();
  for (const svg of document.querySelectorAll("svg.marks")) {
    if (!box(svg).width) continue;
    const outer = box(svg), frame = box(svg.querySelector(".role-frame > g > .background"));
    if (frame.width < 170 || frame.height < 130) found.push(`a chart of ${frame.width} x ${frame.height}`);
    for (const text of svg.querySelectorAll("text")) {
      const { left, right, top, bottom, width } = box(text);
      if (!width || getComputedStyle(text).opacity === "0") continue;
      const out = Math.max(outer.left - left, right - outer.right, outer.top - top, bottom - outer.bottom);
      if (out > 3 || text.textContent.endsWith("…")) found.push(`${text.textContent} ${out}`);
    }
  }
  const roots = [...document.querySelectorAll(".stMain *")].flatMap((part) => part.shadowRoot ?? []);
  const parts = roots.flatMap((root) => [...root.querySelectorAll("div, p, button")]);
  parts.push(...document.querySelectorAll(".stMain, .stMain :is(p, h1, h3)"));
  for (const part of parts)
    if (part.clientWidth > 1 && part.scrollWidth > part.clientWidth + 1) found.push(part.textContent.slice(0, 60));
  return found;
}"""


# Until `window.isStill` is false, no time passes from one animation frame to the next.
STILL = """const request = window.requestAnimationFrame;
window.isStill = true;
window.requestAnimationFrame = (draw) => request((now) => draw(window.isStill ? 0 : now));"""


def clipped(page):
    """Once the charts have had time to follow a new size."""
    eventually(page, lambda: not page.evaluate(CLIPPED))
    return page.evaluate(CLIPPED)


def status(page):
    return page.locator(".status").first


def resized(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_timeout(900)
    return page


@pytest.mark.parametrize("path", ["", "?data=Line&optimizer=adam", "network?data=Three classes", *PAGES])
def test_no_text_is_clipped_at_any_width(visit, path):
    page = visit(path, color_scheme="dark")
    if path == "experiments":
        page.get_by_text("They get longer").click()
        page.get_by_role("button", name="Run it").click()
    if path == "table":
        page.locator("input[type=file]").set_input_files("assets/line.csv")
    if path not in ("photos", "teach"):
        page.wait_for_selector("svg.marks")
    wait_until_idle(page)
    for width in (1440, 1280, 1024, 820):
        assert clipped(resized(page, width, 900)) == [], width
    assert clipped(resized(visit(path, width=390), 390, 844)) == []


@pytest.mark.parametrize("width", [1440, 390])
def test_the_arrow_crosses_the_contours_at_a_right_angle(visit, width):
    page = visit("?data=Line&rate=0.1&batch=100&epochs=15&b0=-0.4&b1=1.7", width=width)
    page.wait_for_selector(BALL)
    page.wait_for_timeout(500)
    image = page.locator(f"{SURFACE} image")
    box, url = image.bounding_box(), image.evaluate("(image) => image.href.baseVal")
    bands = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    rows, columns = np.indices(bands.shape) + 0.5
    x, y = box["x"] + columns / bands.shape[1] * box["width"], box["y"] + rows / bands.shape[0] * box["height"]
    ball = centre(page, BALL)
    near = np.hypot(x - ball[0], y - ball[1]) < box["height"] / 14
    right, down = np.linalg.lstsq(np.column_stack([x[near], y[near], np.ones(near.sum())]), bands[near])[0][:2]
    turned = page.locator(f"{SURFACE} .role-mark path[fill='#e08a00']").get_attribute("transform")
    assert float(re.search(r"rotate\((.+?)\)", turned)[1]) == pytest.approx(np.degrees(np.arctan2(-right, down)), abs=4)
    expect(page.locator(SURFACE)).not_to_contain_text("stretched")


def test_a_stretch_is_stated_and_a_short_journey_is_enlarged(visit):
    expect(visit("?data=Line in awkward units").locator(SURFACE)).to_contain_text(re.compile(r"b1 is stretched \d+×"))
    page = visit()
    expect(page.locator(BALL)).to_have_count(2)
    box = page.locator(f"{SURFACE} .role-mark path[stroke-dasharray='3,2']").last.bounding_box()
    assert np.hypot(box["width"], box["height"]) > 130


def test_a_click_on_the_ball_is_step_0_and_a_button_says_how_far_it_goes(visit):
    page = visit("?data=Line&batch=1")
    page.get_by_role("slider", name="Step").fill("800")
    before, forward = status(page).locator(".value").first.inner_text(), page.locator("#forward")
    stride = int(forward.inner_text())
    forward.click()
    expect(status(page)).to_contain_text(f"Step {int(before.replace(',', '')) + stride:,} of")
    url = page.url
    page.mouse.click(*centre(page, BALL))
    expect(status(page)).to_contain_text("Step 0 of")
    expect(page.get_by_text("Let go")).to_be_hidden()
    assert page.url == url and stride > 1


def test_why_follows_the_player_and_one_knob_can_be_dragged(visit):
    page = visit("?data=One knob")
    page.get_by_text("Why?").click()
    total = page.locator(".why tr").last
    expect(total).to_contain_text("−32.6")  # 2 x (0.5 x 55 - 109) / 5
    page.get_by_role("button", name="One step forward").click()
    expect(total).to_contain_text("−25.43")
    page.locator("h1").scroll_into_view_if_needed()
    x, y = centre(page, BALL)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 230, y, steps=3)
    page.mouse.up()
    page.wait_for_url(re.compile(r"&w=[23]\."))


def test_an_experiment_plays_before_it_tells_and_stays_done(visit):
    page = visit("experiments?experiment=3", script=STILL)
    page.get_by_text("It gets worse and worse").click()
    page.get_by_role("button", name="Run it").click()
    page.get_by_role("button", name="Pause").click()
    page.evaluate("window.isStill = false")
    page.get_by_role("slider", name="Step").fill("2")
    names = ("surface-0", "surface-1", "loss-0", "loss-1")
    page.wait_for_selector(".st-key-chart-loss-1 .mark-line path")
    before = drawings(page, names)
    assert page.locator(".st-key-chart-loss-1 path[stroke='#1f8fd6']").get_attribute("d").count("L") == 2
    expect(page.get_by_text("You predicted it")).to_be_hidden()
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("You predicted it")).to_be_visible()
    assert all_differ(before, drawings(page, names))
    wait_until_idle(page)
    page.reload()
    expect(page.get_by_text(re.compile(r"\(1 of \d+ done\)"))).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("button", name="Run it")).to_be_disabled()


def test_the_race_names_its_winner_at_the_end_and_back_takes_one_press(visit):
    page = visit("?data=Line")
    page.get_by_role("link", name="Race").click()
    expect(page.get_by_role("button", name="Show the result")).to_be_visible()
    expect(page.get_by_text("First to the bottom")).to_be_hidden()
    page.get_by_role("slider", name="Step").press("End")
    expect(page.get_by_text("First to the bottom")).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Gradient Descent Lab")


def test_asking_for_a_result_takes_the_charts_to_the_end_once(visit):
    page = visit("race?data=Himmelblau")
    page.get_by_role("button", name="Show the result").click()
    expect(step := page.get_by_role("slider", name="Step")).to_have_value("200")
    wait_until_idle(page)
    step.fill("7")
    page.get_by_text("Surface in 3D").click()
    page.wait_for_selector(".st-key-chart-race_solid")
    wait_until_idle(page)
    expect(step).not_to_have_value("200")


def test_a_projector_shows_it_all_and_keys_drive_it(visit):
    page = resized(visit("?data=Line&epochs=5"), 1280, 720)
    page.get_by_role("button", name="Present").click()
    page.wait_for_url(re.compile("present=1"))
    wait_until_idle(page)
    for key, step in (("ArrowRight", 1), ("PageDown", 2), ("PageDown", 3), ("PageUp", 2), ("ArrowLeft", 1)):
        page.keyboard.press(key)
        expect(status(page)).to_contain_text(f"Step {step} of")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press("Space")
    page.reload()
    for part in (".st-key-chart-fit svg.marks", f"{SURFACE} svg.marks", ".st-key-chart-loss svg.marks", ".parameters"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert clipped(page) == []

    for path, last in (("?data=Himmelblau&optimizer=adam", ".parameters"), ("?data=Line&rate=5", ".stAlert")):
        expect(resized(visit(f"{path}&present=1"), 1280, 720).locator(last)).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Stop presenting").click()
    page.get_by_role("spinbutton", name="Epochs").press("ArrowRight")
    expect(status(page)).to_contain_text("Step 0 of")


def test_a_phone_shows_the_curve_the_ball_and_the_loss_and_nothing_jumps(visit):
    page, tops = resized(visit(width=390), 390, 844), set()
    for part in (".st-key-chart-fit svg.marks", f"{SURFACE} svg.marks", ".status"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    for step in (0, 1, 9, 57, 100):
        page.get_by_role("slider", name="Step").fill(str(step))
        tops.add(page.locator(SURFACE).bounding_box()["y"])
    assert len(tops) == 1


def test_the_reason_and_the_cure_are_beside_the_player(visit):
    page = resized(visit("?data=Line&rate=5"), 1280, 800)
    expect(page.get_by_text("Diverged")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Cure it")).to_be_in_viewport(ratio=1)


def test_a_slider_redraws_all_that_it_changes(visit):
    page = visit("?data=Line&rate=oops&epochs=5")
    for epochs, steps in (("6", "60"), ("7", "70"), ("2000", "10,000"), ("8", "80")):
        page.get_by_role("spinbutton", name="Epochs").fill(epochs)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"The result, after step {steps}")).to_be_visible()
        expect(status(page)).to_contain_text(f"of {steps}")
        expect(page.get_by_text("capped")).to_have_count(int(epochs == "2000"))
        expect(page.get_by_text("The link's rate")).to_be_hidden()
    page.get_by_text("Hand it in").click()
    with page.expect_download() as file:
        page.get_by_role("button", name="Every step (CSV)").click()
    assert file.value.path().read_text().splitlines()[-1].startswith("80,") and "epochs=8&" in page.url


@pytest.mark.parametrize("path", ["?data=Line&rate=5&seed=oops", "table?data=Your table&file=mine.csv&rate=50"])
def test_one_press_cures_where_the_whole_page_is_redrawn(visit, path):
    page = visit(path)
    if path.startswith("table"):
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,2\n2,3.5\n4,7\n"}
        page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Diverged")).to_be_visible()
    wait_until_idle(page)
    page.get_by_role("button", name="Cure it").click()
    expect(page.get_by_text("The cure changed rate")).to_be_visible()


def test_the_network_plays_and_explains_a_weight(visit):
    page, names = visit("network?data=XOR&hidden=2&optimizer=sgd"), ("learned", "network", "losses")
    expect(page.locator(".st-key-chart-network .mark-rule line")).to_have_count(6)
    before, sent = drawings(page, names), len(page.sent)
    page.get_by_role("slider", name="Step").fill("60")
    assert all_differ(before, drawings(page, names)) and len(page.sent) == sent

    page.get_by_text("Backpropagation in numbers").click()
    wait_until_idle(page)
    choose(page, "Weight w", "A2 → out")
    expect(page.locator(".working")).to_contain_text(re.compile(r"∂out/∂w = its input A2 = −?\d"))
    expect(page.locator(".st-key-chart-network .mark-rule line")).to_have_count(7)
    expect(page.get_by_role("slider", name="Step")).to_have_value("60")
    page.get_by_text("Colour edges by gradient").click()
    expect(page.locator(".st-key-chart-network")).to_contain_text("under 0.0001")
    page.get_by_text("Overfitting: both").click()
    expect(page.get_by_text("The held-out loss is lowest,")).to_be_visible(timeout=90_000)


def test_back_leaves_presenting_and_keeps_the_settings(visit):
    page = visit("?data=Line&epochs=13")
    page.get_by_role("button", name="Present").click()
    page.wait_for_url(re.compile("present=1"))
    wait_until_idle(page)
    page.go_back()
    expect(page.get_by_role("button", name="Stop presenting")).to_have_count(0)
    expect(page.get_by_role("spinbutton", name="Epochs")).to_have_value("13")
    assert "present" not in page.url
