"""A page that is sent in parts ends as it would have if sent whole."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from test_browser import BALL, centre, choose, setting

from tools.server import wait_until_idle

# After its first, the browser's requests wait until the test lets them go.
HELD_BACK = """const { send } = WebSocket.prototype, held = new Promise((done) => (window.letGo = done));
let sent = 0;
WebSocket.prototype.send = function (data) {
  sent++ ? held.then(() => send.call(this, data)) : send.call(this, data);
};"""
TOP = "h1, .st-key-intro p, .st-key-player, .st-key-chart-fit svg.marks, .st-key-chart-surface svg.marks"


@pytest.mark.parametrize("width", [1440, 390])
def test_the_first_charts_come_alone_and_neither_move_nor_stop_when_the_rest_arrives(browser, held_server, width):
    address, _ = held_server
    with browser.new_page(viewport={"width": width, "height": 900}) as page:
        page.add_init_script(HELD_BACK)
        page.goto(f"{address}/?data=Line&b0=0.25", wait_until="commit")
        page.wait_for_function("(ball) => document.querySelector(ball)", arg=BALL)
        places = "(all) => all.map((one) => (one.wasHere = true) && one.getBoundingClientRect().y)"
        assert page.locator(".stSlider").count() == 0 and len(before := page.locator(TOP).evaluate_all(places)) == 5
        expect(page.locator(".status")).to_contain_text("b0 = 0.25")
        page.get_by_role("button", name="Play").click()
        page.evaluate("letGo()")
        page.wait_for_selector(".st-key-chart-loss svg.marks")
        assert page.locator(TOP).evaluate_all("(all) => all.slice(2).every((one) => one.wasHere)")
        assert page.locator(TOP).evaluate_all(places) == pytest.approx(before, abs=1)
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        assert setting(page, "b0") == "0.25"


def test_a_browser_that_never_paints_still_gets_the_whole_page(visit):
    page = visit(script=HELD_BACK)
    expect(page.get_by_role("slider", name="Start w")).to_be_visible()
    expect(page.get_by_role("link", name="Sweep")).to_be_visible()


def test_the_controls_follow_a_dropped_ball_and_too_large_a_batch_and_a_slider_can_go_back(visit):
    page = visit()
    slider, status = page.get_by_role("slider", name="Start w"), page.locator(".status")
    for key, shown in (("ArrowRight", "w = 10.1"), ("ArrowLeft", "w = 10b")):
        slider.press(key)
        expect(status).to_contain_text(shown)
    page.mouse.move(*(place := centre(page, BALL)))
    page.mouse.down()
    page.mouse.move(place[0] + 60, place[1], steps=3)
    page.mouse.up()
    page.wait_for_url(re.compile(r"&w=1[2-9]"))
    expect(page.locator(".stSlider", has_text="Start w")).to_contain_text(setting(page, "w"))
    (batch := page.get_by_role("spinbutton", name="Batch size")).fill("500")
    batch.press("Enter")
    expect(batch).to_have_value("2")
    expect(batch).to_be_focused()

    slider.press("ArrowRight")
    wait_until_idle(page)
    page.get_by_text("Hand it in").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Every step (CSV)").click()
    first_row = download.value.path().read_text().splitlines()[1].split(",")
    assert float(first_row[3]) == float(setting(page, "w"))


def test_every_live_control_leaves_the_page_as_its_link_opens_it(visit):
    """They redraw only parts of the page, so no other part may be left behind."""
    page = visit("?data=Line")
    page.get_by_text("More settings").click()
    page.get_by_text("Why? Where this gradient").click()
    wait_until_idle(page)
    numbers = [("Seed", "5"), ("Batch size", "7"), ("Epochs", "20000"), ("Epochs", "3"), ("Seed", "6")]
    choices = [("Optimizer", "Momentum"), ("Schedule", "Cosine"), ("Optimizer", "SGD")]
    for label, value in (
        numbers + choices + [("Automatic rate", "auto"), ("Learning rate", ""), ("Standardise x", "on")]
    ):
        before = page.url
        if (label, value) in numbers:
            page.get_by_role("spinbutton", name=label).fill(value)
            page.keyboard.press("Enter")
            page.wait_for_url(re.compile(f"{label.split()[0].lower()}={value}&"))
        elif (label, value) in choices:
            choose(page, label, value)
        elif value:
            page.get_by_text(label, exact=True).click()
        else:
            page.get_by_role("slider", name=label).press("ArrowLeft")
        expect(page).not_to_have_url(before)
        wait_until_idle(page)
        fresh = visit("?" + urlsplit(page.url).query)
        fresh.get_by_text("Why? Where this gradient").click()
        fresh.locator(".st-key-why-sheet .sums").wait_for()
        wait_until_idle(fresh)
        texts = ".stMain :is(.stMarkdown, .stAlert, .stHeading, .formula, .status, .sums)"
        expect(page.locator(texts)).to_have_text(fresh.locator(texts).all_text_contents())
        for controls in (".stSidebar label", ".stSidebar .stMarkdown", "[data-testid=stSliderThumbValue]"):
            expect(page.locator(controls)).to_have_text(fresh.locator(controls).all_text_contents())
        states = "(all) => all.map((one) => [one.type == 'range' || one.value, one.checked, one.disabled])"
        here, there = (one.locator(".stSidebar input").evaluate_all(states) for one in (page, fresh))
        assert here == there and f"={value.lower()}" in page.url
        fresh.goto("about:blank")


@pytest.mark.parametrize(
    ("tapped", "then", "epochs"),
    [
        ("Why? Where this gradient", ".st-key-why-sheet .sums", "50"),
        ("Surface in 3D", ".st-key-chart-solid", "50"),
        ("Present", "text=Stop presenting", "50"),
        ("Reset the settings", ".status:has-text('Step 0 of 1,000')", "100"),
    ],
)
def test_a_tap_that_ends_typing_counts_as_well_as_what_was_typed(visit, tapped, then, epochs):
    page = visit("?data=Line&epochs=30", has_touch=True, expected_warning="in a single batch of widget updates")
    (box := page.locator("input[aria-label=Epochs]")).fill("50")
    page.get_by_text(tapped).first.tap()
    page.wait_for_selector(then)
    wait_until_idle(page)
    expect(box).to_have_value(epochs)
    assert setting(page, "epochs") == epochs


def test_a_phone_shows_the_button_that_copies_a_hand_in(visit):
    page = visit("experiments?challenge=five-steps&student=Ann7&rate=2", width=390, has_touch=True, is_mobile=True)
    button = page.locator("button[aria-label='Copy to clipboard']")
    assert button.evaluate("(one) => one.checkVisibility({ opacityProperty: true, visibilityProperty: true })")


def test_a_tap_that_ends_typing_dismisses_a_bad_file(visit):
    page = visit(has_touch=True, expected_warning="in a single batch of widget updates")
    page.locator("input[type=file]").set_input_files({"name": "bad.png", "mimeType": "image/png", "buffer": b"no"})
    expect(error := page.locator(".stAlert", has_text="bad.png")).to_be_visible()
    wait_until_idle(page)
    page.locator("input[aria-label=Epochs]").fill("50")
    page.get_by_role("button", name="Dismiss").tap()
    expect(error).to_have_count(0)
    expect(page.locator(".status")).to_contain_text("Step 0 of 50")


def test_reset_clears_a_mistaken_formula(visit):
    page = visit("?data=Formula&f=a^2")
    (box := page.get_by_role("textbox", name="Formula")).fill("x^")
    box.press("Enter")
    expect(mistake := page.get_by_text("The last good surface")).to_be_visible()
    page.get_by_role("button", name="Reset the settings").click()
    expect(box).to_have_value("a^2")
    expect(mistake).to_have_count(0)
