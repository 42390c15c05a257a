"""Actions that cross with the answers of the server end as they would have on a fast line."""

import re

import pytest
from playwright.sync_api import expect
from test_browser import choose, setting
from test_browser_redraws import HELD_BACK

from tools.server import wait_until_idle

# The server's answers come after `delay` ms. After `hold()`, those that follow wait for a `letGo()` of their own.
SLOW_LINE = """const { addEventListener } = WebSocket.prototype, gates = [];
let gate = Promise.resolve();
window.hold = () => void (gate = new Promise((open) => gates.push(open)));
window.letGo = () => gates.shift()();
WebSocket.prototype.addEventListener = function (kind, hear) {
  const later = (event) => gate.then(() => setTimeout(hear, window.delay ?? 0, event));
  addEventListener.call(this, kind, kind === "message" ? later : hear);
};"""


@pytest.mark.parametrize("second", ["Surface in 3D", "Why? Where this gradient"])
def test_a_second_action_before_the_first_is_answered_brings_no_old_setting_back(visit, second):
    page = visit(script=SLOW_LINE)
    page.evaluate("hold()")
    choose(page, "Data set", "Line")
    page.wait_for_timeout(1000)
    page.get_by_text(second).click()
    page.wait_for_timeout(500)
    assert setting(page, "data") == "Two fruits"
    page.evaluate("letGo()")
    page.wait_for_selector(".st-key-chart-solid, .st-key-why-sheet")
    wait_until_idle(page)
    assert [setting(page, key) for key in ("data", "batch", "rate")] == ["Line", "10", "0.01"]
    expect(page.get_by_role("spinbutton", name="Batch size")).to_have_value("10")
    expect(page.locator(".status")).to_contain_text("Step 0 of 1,000")


def test_a_request_with_an_old_address_and_no_old_control_is_not_taken_for_back(visit):
    page = visit("?data=Line", script=SLOW_LINE)
    page.evaluate("hold()")
    page.get_by_role("slider", name="Start b0").press("ArrowRight")
    page.wait_for_timeout(1000)
    page.get_by_text("Why? Where this gradient").click()
    page.wait_for_timeout(500)
    page.evaluate("letGo()")
    page.wait_for_selector(".st-key-why-sheet")
    wait_until_idle(page)
    assert setting(page, "b0") == "-0.49"
    page.go_back()
    expect(page.locator(".status")).to_contain_text("b0 = −0.5b1")


@pytest.mark.parametrize(
    ("path", "other", "switch"),
    [
        ("teach", "Add a class", "Use the camera"),
        ("?data=Line", "Why? Where this gradient", "Surface in 3D"),
    ],
)
def test_an_earlier_answer_does_not_undo_a_switch(visit, path, other, switch):
    page = visit(path, script=SLOW_LINE)
    for text in (other, switch):
        page.evaluate("hold()")
        page.get_by_text(text).first.click()
        page.wait_for_timeout(1500)
    page.evaluate("letGo()")
    page.wait_for_timeout(1000)
    page.get_by_text(other).first.click()
    page.wait_for_timeout(1000)
    page.evaluate("letGo()")
    page.wait_for_timeout(1000)
    wait_until_idle(page)
    expect(page.get_by_role("switch", name=switch).first).to_be_checked()


def test_a_slider_and_a_click_that_arrive_together_both_count(visit):
    page = visit("?data=Line")
    page.evaluate(f"() => {{ {HELD_BACK.replace('sent = 0', 'sent = 1')} }}")
    page.get_by_role("slider", name="Start b0").press("ArrowRight")
    page.wait_for_timeout(500)
    page.get_by_text("Why? Where this gradient").click()
    page.wait_for_timeout(500)
    page.evaluate("letGo()")
    expect(page.locator(".st-key-why-sheet .sums")).to_be_visible()
    expect(page.locator(".status")).to_contain_text("b0 = −0.49")


@pytest.mark.parametrize(
    ("path", "label", "text", "steps"),
    [("experiments?challenge=ravine&student=AB123", "Learning rate", "0.001", 40), ("", "Epochs", "20", 20)],
)
def test_play_after_typing_plays_the_new_run_and_a_later_change_waits(visit, path, label, text, steps):
    page = visit(path, script=SLOW_LINE, has_touch=True)
    page.evaluate("window.delay = 700")
    (box := page.locator(f"input[aria-label='{label}']")).fill(text)
    page.get_by_role("button", name="Play", exact=True).tap()
    page.wait_for_url(re.compile(f"={text}"))
    wait_until_idle(page)
    expect(status := page.locator(".status")).to_contain_text(f"Step {steps} of {steps}")
    box.fill(text + "1")
    box.press("Enter")
    expect(status).to_contain_text("Step 0 of")
    page.wait_for_timeout(500)
    expect(status).to_contain_text("Step 0 of")


def test_a_second_click_does_not_undo_present(visit):
    page = visit(script=SLOW_LINE)
    page.evaluate("hold()")
    page.get_by_role("button", name="Present").click()
    page.wait_for_timeout(1000)
    page.get_by_text("Why? Where this gradient").click()
    page.wait_for_timeout(500)
    page.evaluate("letGo()")
    page.wait_for_selector(".st-key-why-sheet")
    wait_until_idle(page)
    expect(page.get_by_role("button", name="Stop presenting")).to_be_visible()
    assert setting(page, "present") == "1"


def test_a_change_undone_before_its_answer_leaves_the_address_as_the_page_is(visit):
    page = visit("experiments?challenge=five-steps&student=Ann7&rate=2", script=SLOW_LINE)
    page.evaluate("window.delay = 2000")
    for rate in ("1", "2"):
        page.get_by_role("textbox", name="rate").fill(rate)
        page.keyboard.press("Enter")
        page.wait_for_timeout(1000)
    page.wait_for_url(re.compile("rate=1"))
    page.wait_for_url(re.compile("rate=2"))
    expect(page.get_by_text("The goal is met")).to_be_visible()
