"""The real page in a real browser."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from conftest import has_nan
from PIL import ImageColor
from playwright.sync_api import expect

from tools.server import wait_until_idle

CHARTS = ("fit", "surface", "loss", "panel0", "panel1")
BALL = ".st-key-chart-surface .mark-symbol.role-mark path[fill='#e0402a']"
HOSTILE = "![a](http:x) <img src=x> \"b\".c[0]\\ 'd' *e* :red[f]"


def drawings(page, names=CHARTS):
    page.wait_for_timeout(300)
    marks = "(all) => all.map((mark) => mark.innerHTML).join()"
    return [page.locator(f".st-key-chart-{name} svg .role-mark").evaluate_all(marks) for name in names]


def all_differ(before, after):
    return all(old != new and not has_nan(new) for old, new in zip(before, after, strict=True))


def centre(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def setting(page, key):
    return parse_qs(urlsplit(page.url).query)[key][0]


def choose(page, label, option):
    (box := page.get_by_role("combobox", name=label)).scroll_into_view_if_needed()
    page.wait_for_timeout(200)  # a scroll that ends after the click closes the list again
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def test_the_whole_journey(visit, public, fruit_network):
    page = visit()
    status, step = page.locator(".status"), page.get_by_role("slider", name="Step")
    expect(status).to_contain_text("L = 0.5885")
    expect(page.locator(".sums")).to_contain_text("new w = 10 − 2 × (−0.1207) = 10.2414")
    page.wait_for_selector(BALL)

    # By hand: the curve follows during the drag, and the server hears of it on release.
    before, (x, y), sent = drawings(page), centre(page, BALL), len(page.sent)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 10, y + 40, steps=3)
    assert all_differ(before[:2], drawings(page)[:2]) and len(page.sent) == sent
    expect(status).to_contain_text("≈ 0.0")
    page.mouse.up()
    page.wait_for_url(re.compile(r"&b=[5-8]"))
    assert centre(page, BALL) == pytest.approx((x + 10, y + 40), abs=3)

    # By descent, with no message to the server.
    wait_until_idle(page)
    before, sent = drawings(page), len(page.sent)
    page.get_by_role("button", name="Play").click()
    expect(status).to_contain_text(re.compile(r"Step [2-9]\d of 100"))
    page.get_by_role("button", name="Pause").click()
    assert all_differ(before, drawings(page)) and len(page.sent) == sent

    position = step.input_value()
    page.locator("input[type=file]").set_input_files(public / "lesson" / "banana.jpg")
    expect(page.get_by_text("Green fraction 0.881")).to_contain_text("Your curve at its last step, 100: banana")
    expect(page.locator(".st-key-chart-fit .role-mark text")).to_have_text("1")
    assert step.input_value() == position

    choose(page, "Data set", "Line")
    expect(status).to_contain_text("Step 0 of 1,000")
    wait_until_idle(page)
    before = drawings(page)
    step.fill("24")
    step.press("ArrowRight")
    expect(page.locator(".sums")).to_contain_text(re.compile(r"Step 26 is next:\s+epoch 3 of 100,\s+batch 6 of 10"))
    assert all_differ(before, drawings(page))
    for button, reached in (("One epoch forward", "30"), ("One step back", "29"), ("One step forward", "30")):
        page.get_by_role("button", name=button).press("Enter")
        expect(step).to_have_value(reached)


def test_controls_show_the_settings_in_use_on_every_page(visit):
    page = visit("?data=Line&b1=0&rate=0.3&seed=4")
    slope = page.get_by_role("slider", name="Start b1")
    page.get_by_text("More settings").click()
    page.get_by_text("Standardise x").click()  # the same start, between new limits
    page.wait_for_url(re.compile("standardise=on"))
    for name in ("Lesson", "Race", "Photos", "Lesson"):
        page.get_by_role("link", name=name).first.click()
        wait_until_idle(page)
        if name != "Photos":
            expect(slope).to_have_value("0")
            expect(page.get_by_role("combobox", name="Data set")).to_have_value("Line")
            assert setting(page, "seed") == "4"


def test_a_finger_drags_the_ball(visit):
    page = visit(width=390, has_touch=True, is_mobile=True)
    page.locator(BALL).first.scroll_into_view_if_needed()
    page.wait_for_timeout(300)
    (x, y), touch = centre(page, BALL), page.context.new_cdp_session(page)
    for kind, points in (
        ("touchStart", [(x, y)]),
        ("touchMove", [(x, y + 20)]),
        ("touchMove", [(x, y + 50)]),
        ("touchEnd", []),
    ):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": a, "y": b} for a, b in points]})
    page.wait_for_url(re.compile(r"&b=[4-7]"))
    page.get_by_role("button", name="Play").tap()
    expect(page.get_by_role("button", name="Pause")).to_be_in_viewport()


def test_a_diverged_link_draws_and_downloads(visit):
    page = visit("?data=Line&rate=2")
    expect(page.get_by_text("Diverged")).to_be_visible()
    before = drawings(page)
    page.get_by_role("slider", name="Step").press("End")
    assert all_differ(before, drawings(page))

    page.get_by_text("Hand it in").click()
    with page.expect_download() as steps:
        page.get_by_role("button", name="Every step (CSV)").click()
    assert steps.value.path().read_text().startswith("step,epoch,batch,b0,b1")
    page.locator("h1").scroll_into_view_if_needed()
    page.locator(".st-key-chart-surface svg.marks").hover()
    with page.expect_download() as picture:
        page.locator(".st-key-chart-surface").get_by_role("button", name="Download as PNG").click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")


def test_the_race_moves_and_a_sweep_cell_opens_its_run(visit):
    page, names = visit("race?data=Line"), ("race_surface", "race_loss")
    expect(page.locator(".st-key-chart-race_surface .role-mark text")).to_have_count(6)
    before = drawings(page, names)
    page.get_by_role("slider", name="Step").fill("20")
    assert all_differ(before, drawings(page, names))

    page.get_by_role("link", name="Sweep").click()
    expect(page.get_by_text("stability limit 0.99978")).to_be_visible()
    page.locator(".mark-rect path[aria-label*='batch size: 20; '][aria-label*='rate: 0.05;']").click()
    expect(page.locator(".status")).to_contain_text("Step 0 of 300")
    assert (setting(page, "data"), setting(page, "rate"), setting(page, "batch")) == ("Line", "0.05", "20")


def test_column_names_stay_text(visit):
    page, quoted = visit("table"), HOSTILE.replace('"', '""')
    table = f'"{quoted}",y.z\n1,2\n2,3.5\n4,7\n'.encode()
    page.locator("input[type=file]").set_input_files({"name": "[a](b).csv", "mimeType": "text/csv", "buffer": table})
    expect(page.get_by_text("Converged")).to_be_visible()
    expect(page.locator(".st-key-chart-fit .role-axis-title").first).to_contain_text(HOSTILE[:30])
    expect(page.locator(".st-key-chart-fit .role-mark path[fill='#8a8f98']")).to_have_count(3)
    expect(page.locator("svg.marks").last.locator(".mark-symbol.role-mark path")).to_have_count(3)
    assert page.locator(".stMain img, .stMain a:not([href^='#']), .stMain em:text-is('e')").count() == 0


def test_a_sweep_colours_no_diverged_cell_as_good_and_its_signs_can_be_read(visit):
    page = visit("sweep")
    page.get_by_text("stability limit 0.99978").wait_for()
    marks = """(all) => all.map((mark) => [mark.__data__.datum, mark.getAttribute("fill")])
      .map(([cell, colour]) => [cell.sign, cell.left, cell.level, colour])"""
    chart = page.locator("svg.marks").first
    cells = chart.locator(".mark-rect.role-mark path:not([fill-opacity='0'])").evaluate_all(marks)
    grounds = {(left, level): fill for _, left, level, fill in cells}  # the last is on top
    signs = chart.locator(".mark-text.role-mark text").evaluate_all(marks)[:-1]
    assert len(grounds) == 84 and {sign for sign, *_ in signs} == {"×", "!"}
    for sign, left, level, ink in signs:
        assert (grounds[left, level] == "#f3b7ad") == (sign == "×")
        greys = [ImageColor.getcolor(colour, "L") for colour in (ink, grounds[left, level])]
        assert abs(greys[0] - greys[1]) > 80
