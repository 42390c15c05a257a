"""Sweep's map in a real browser: its colours, and choosing a cell."""

from playwright.sync_api import expect
from test_browser import choose
from test_browser_teaching import status

from tools.server import wait_until_idle


def test_back_from_a_sweeps_cell_is_that_sweep_and_forward_is_the_run(visit):
    page = visit("sweep?data=Line")
    sweep = page.url
    page.locator(".mark-rect path[aria-label*='batch size: 5; '][aria-label*='rate: 0.02;']").click()
    expect(page.locator(".status")).to_contain_text("Step 0 of 1,200")
    wait_until_idle(page)
    page.go_back()
    expect(page.get_by_role("spinbutton", name="Epochs")).to_have_value("100")
    wait_until_idle(page)
    assert page.url == sweep
    page.go_forward()
    expect(page.locator(".status")).to_contain_text("Step 0 of 1,200")


def test_a_tap_on_a_sweep_overrules_both_boxes_and_the_frame_follows(visit):
    def frames(rate, size):
        cells = (
            """[...document.querySelectorAll(".mark-rect path[stroke='#e0402a']")].map((one) => one.__data__.datum)"""
        )
        page.wait_for_function(f"{cells}.map((cell) => [cell.rate, cell.level]).join() === '{rate},{size}'")
        expect(page.get_by_text("This cell:")).to_contain_text(f"rate {rate}; batch size {size};")
        wait_until_idle(page)

    page = visit("sweep?data=Line", width=390, has_touch=True, is_mobile=True)
    cell = ".mark-rect path[aria-label*='batch size: 2; '][aria-label*='rate: {};']"
    page.locator(cell.format(0.1)).tap()
    frames(0.1, 2)
    for size in (100, 50):
        choose(page, "Batch size", str(size))
        frames(0.1, size)
    page.locator(cell.format(0.02)).tap()
    frames(0.02, 2)


def test_cells_with_no_value_do_not_look_good(visit):
    page = visit("sweep?data=Line&colour=steps")
    for fact, colour in (("final loss: diverged", "#f3b7ad"), ("but it ends higher", "#b9bdc4")):
        cells = page.locator(f".mark-rect path[aria-label*='{fact}']")
        expect(cells.first).to_be_visible()
        assert {cell.get_attribute("fill") for cell in cells.all()} == {colour}


def test_a_tap_on_a_cell_shows_its_numbers_first(visit):
    page = visit("sweep", width=390, has_touch=True, is_mobile=True)
    cell = page.locator(".mark-rect path[aria-label*='batch size: 20; '][aria-label*='rate: 0.05;']")
    cell.tap()
    expect(page.get_by_text("This cell")).to_contain_text("rate 0.05; batch size 20; final loss 0.04")
    expect(page.locator(".mark-rect path[stroke='#e0402a']")).to_have_count(1)
    page.get_by_test_id("stMain").get_by_role("combobox", name="Batch size").fill("50")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This cell")).to_contain_text("rate 0.05; batch size 50;")
    wait_until_idle(page)
    cell.tap()
    expect(page.get_by_text("This cell")).to_contain_text("rate 0.05; batch size 20;")
    page.get_by_role("button", name="Watch this run").tap()
    expect(status(page)).to_contain_text("Step 0 of 300")
