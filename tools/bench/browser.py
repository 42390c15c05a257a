"""What a learner feels, in headless Chromium on the same machine as the server."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page

from tools import server
from tools.bench import compare, inputs, report
from tools.bench.release import serve_release

BARE = Path(__file__).with_name("bare_app.py")
BALL = ".st-key-chart-surface .mark-symbol.role-mark path[fill='#e0402a']"
SLIDER = ".stSidebar .stSlider"
RED = ".role-mark path[fill='#e0402a']"
PLAYED = {  # a link, and a mark that moves in every frame
    "line lesson": ("?data=Line", BALL),
    "1,219 fruits": ("?data=All apples and bananas&epochs=100", BALL),
    "six-run race": ("race?data=Line", ".st-key-chart-race_surface .mark-text.role-mark text"),
    "in 3D": ("?data=Line&view=3d", f".st-key-chart-solid {RED}"),
    "2-8-8-1 network": ("network?data=Spiral", f".st-key-chart-losses {RED}"),
    "largest network": ("network?data=Spiral&hidden=8,8,8,8&degree=6&sines=on", f".st-key-chart-losses {RED}"),
}
NEW_MAP = """(before) => document.querySelector(".st-key-chart-learned image").href.baseVal !== before"""

# From a key press on a slider until the surface's ball is painted elsewhere.
SLIDER_TO_PAINT = """(ball) => { window.painted = new Promise((done) => {
  const place = () => document.querySelector(ball)?.getAttribute("transform"), before = place();
  const path = () => document.querySelector(".st-key-chart-surface .mark-line path")?.getAttribute("d"), old = path();
  document.addEventListener("keydown", () => {
    const begun = performance.now();
    const look = () => place() && place() !== before && path() !== old
      ? requestAnimationFrame(() => done(performance.now() - begun)) : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true });
}); }"""
# Screen refreshes a second in which the ball was drawn somewhere new.
FRAME_RATE = """(scrubber, ball) => new Promise((done) => {
  let moves = 0, last, begun;
  const look = (now) => {
    const place = document.querySelector(ball).getAttribute("transform");
    [moves, last, begun] = [moves + (place !== last), place, begun ?? now];
    if (now - begun < 3500 && scrubber.value !== scrubber.max) requestAnimationFrame(look);
    else done((moves - 1) / (now - begun) * 1000);
  };
  requestAnimationFrame(look);
})"""
# Camera frames a second that the server answers.
ANSWERS = """({ camera }) => new Promise((done) => {
  const sent = new Set(), begun = performance.now();
  setInterval(() => camera.parcel && sent.add(camera.parcel.id), 5);
  setTimeout(() => done((sent.size - 1) / (performance.now() - begun) * 1000), 6000);
})"""


def wait_for(page: Page, selector: str, text: str = "") -> None:
    """It looks on every frame, where Playwright's own wait would look only twice a second."""
    found = "([where, text]) => [...document.querySelectorAll(where)].some((one) => one.textContent.includes(text))"
    page.wait_for_function(found, arg=[selector, text], timeout=300_000)


def timed(page: Page, action: Callable[[], object], until: str) -> str:
    begun = time.perf_counter()
    action()
    page.wait_for_selector(until, state="attached", timeout=300_000)
    return f"{time.perf_counter() - begun:.1f} s"


def slider_to_paint(page: Page, url: str) -> float:
    page.goto(f"{url}/?data=Line")
    page.wait_for_selector(SLIDER)
    times = []
    for _ in range(12):
        page.wait_for_timeout(1200)
        page.evaluate(SLIDER_TO_PAINT, BALL)
        page.get_by_role("slider", name="Start b0").press("ArrowRight")
        times.append(page.evaluate("window.painted") / 1000)
    return float(statistics.median(times[2:]))


def playback(page: Page, url: str, ball: str) -> str:
    sent: list[object] = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(url)
    page.wait_for_selector(ball)
    page.wait_for_timeout(2000)
    page.get_by_label("Speed").select_option("60" if "network" in url else "240")  # at least one for each refresh
    sent.clear()
    rates = []
    for _ in range(3):
        page.get_by_role("slider", name="Step").fill("0")
        page.get_by_role("button", name="Play").click()
        rates.append(f"{page.get_by_role('slider', name='Step').evaluate(FRAME_RATE, ball):.0f}")
    return f"{', '.join(rates)} frames/s in three plays; {len(sent)} messages to the server"


def upload(page: Page, url: str, files: list[bytes], until: str) -> str:
    page.goto(url)
    page.wait_for_selector("input[type=file]", state="attached")
    page.wait_for_timeout(1500)
    return send(page, files, until)


def send(page: Page, files: list[bytes], until: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"file{k}") for k in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        return timed(page, lambda: page.locator("input[type=file]").set_input_files(paths), until)


def answered(number: int) -> str:
    """The card of that picture, once the network has answered."""
    return f"p:has-text('◆ {number} ·'):not(:has-text('on its way'))"


def live_answers(page: Page, url: str) -> str:
    page.goto(f"{url}/teach")
    page.get_by_role("button", name="Load example classes").click()
    page.get_by_role("button", name="Train").click()
    page.get_by_text("Try it with the camera").click(timeout=60_000)
    page.get_by_text("Live answer").wait_for()
    return f"{page.locator('.camera').evaluate(ANSWERS):.1f} answers/s"


def spiral_to_paint(page: Page, url: str) -> float:
    page.goto(f"{url}/network?data=Spiral")
    page.get_by_text("Change the data").click()
    picture, times = page.locator(".st-key-chart-learned image"), []
    for seed in range(1, 8):
        before = picture.evaluate("(image) => image.href.baseVal")
        page.wait_for_timeout(1500)
        page.get_by_role("spinbutton", name="Seed").fill(str(seed))
        begun = time.perf_counter()
        page.keyboard.press("Enter")
        page.wait_for_function(NEW_MAP, arg=before)
        times.append(time.perf_counter() - begun)
    return statistics.median(times)


def against_others(new_page: Callable[[], Page], url: str) -> None:
    def first_paint(address: str, until: str) -> float:
        page = new_page()
        page.wait_for_timeout(300)  # for the last page to be cleared away
        begun = time.perf_counter()
        page.goto(address, wait_until="commit")
        wait_for(page, until)
        return time.perf_counter() - begun

    def open_sweep(address: str, seed: int) -> float:
        page = new_page()
        page.goto(f"{address}/?data=Line&seed={seed}")
        page.wait_for_selector(SLIDER)
        page.wait_for_timeout(1500)
        link = page.get_by_role("link", name="Sweep").element_handle()
        begun = time.perf_counter()
        link.evaluate("(link) => link.click()")
        wait_for(page, "svg text", "stability limit")
        return time.perf_counter() - begun

    with server.serve(server.streamlit_run(BARE)) as (bare, _), serve_release() as (release, _):
        pages = (url, BALL), (bare, ".mark-symbol path"), (release, BALL), (url, SLIDER), (release, SLIDER)
        turns = [[first_paint(*page) for page in pages] for _ in range(16)]
        ours, least, before, *controls = np.median(turns[1:], axis=0).tolist()
        times = f"{ours:.2f} s against {least:.2f} s: {ours / least:.2f}× (at most 1.3×)"
        report("first paint; a bare page with one chart", times)
        compare("first paint; release 0.1.0", (ours, before))
        compare("until the sliders are there too; the same", controls)
        both = url, release
        turns = [[slider_to_paint(new_page(), address) for address in both] for _ in range(2)]
        compare("slider to painted chart; release 0.1.0", np.mean(turns, axis=0).tolist())
        for what, seeds in (("with new settings", range(1, 16)), ("that another visitor has opened", [15] * 15)):
            turns = [[open_sweep(address, seed) for address in both] for seed in seeds]
            compare(f"opening the line's sweep {what}; the same", np.median(turns, axis=0).tolist(), target=2)
        for what in ("line lesson", "1,219 fruits"):
            report(f"playback, {what}, release 0.1.0", playback(new_page(), f"{release}/{PLAYED[what][0]}", BALL))


def measure() -> None:
    with server.chromium() as browser, server.serve(server.streamlit_run()) as (url, process):

        def new_page() -> Page:
            for context in browser.contexts:
                context.close()
            return browser.new_page(viewport={"width": 1440, "height": 1250})  # all five charts in view

        page = new_page()
        report(
            "first paint, the server's first visitor", timed(page, partial(page.goto, url, wait_until="commit"), BALL)
        )
        against_others(new_page, url)
        for what, (path, moving) in PLAYED.items():
            report(f"playback, {what}", playback(new_page(), f"{url}/{path}", moving))
        report(
            "the spiral, from a changed seed to its painted run",
            f"{spiral_to_paint(new_page(), url):.2f} s (at most 1)",
        )
        for who in ("first on the server", "later"):
            photo = [inputs.photo(4032, 3024)]
            report(f"upload to answer, 12 megapixels, {who}", upload(new_page(), url, photo, answered(1)))
        photos = [inputs.photo(1024, 768) for _ in range(200)]
        report("upload to answer, 200 photos", upload(new_page(), url, photos, answered(200)))
        report("live camera, one visitor", live_answers(new_page(), url))
        report("upload to charts, 100,000 rows", upload(new_page(), f"{url}/table", [inputs.table(100_000)], BALL))

        page, memory, batch = new_page(), [], [inputs.photo(4032, 3024)] * 8
        page.goto(url)
        for turn in range(1, 13):
            send(page, batch, answered(8 * turn))
            page.get_by_role("button", name="Remove these pictures").click()
            page.wait_for_selector(answered(8 * turn), state="detached")
            memory.append(psutil.Process(process).memory_info().rss / 2**20)
        size = sum(map(len, batch)) / 2**20
        what = f"memory with both networks, over 12 uploads of {size:.0f} MB"
        report(what, f"{memory[1]:.0f} MB after 2, {memory[-1]:.0f} MB after 12")
