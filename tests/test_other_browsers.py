"""Playing, dragging and uploading in Firefox, and in WebKit, which is Safari's engine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from test_browser import BALL

SEARCH = os.pathsep.join([str(Path(sys.prefix, "geckodriver", "bin")), os.environ["PATH"]])  # .ci/run puts it there
IN_PLAYER = """const parts = [...document.querySelectorAll(".st-key-player *")];
return parts.map((part) => part.shadowRoot?.querySelector(arguments[0])).find(Boolean)"""


def found(*names):
    paths = [shutil.which(name, path=SEARCH) for name in names]
    if not all(paths):
        pytest.skip(f"{' and '.join(names)} are not all on the PATH")
    return paths


@pytest.fixture(params=["firefox", "webkit"])
def driver(request):
    if request.param == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location, program = found("firefox-esr", "geckodriver")
        options.add_argument("-headless")
        with webdriver.Firefox(options, webdriver.FirefoxService(program)) as browser:
            yield browser
        return
    program, screen = found("WebKitWebDriver", "Xvfb")
    with subprocess.Popen(
        [screen, "-displayfd", "1", "-screen", "0", "1440x1100x24"], stdout=subprocess.PIPE
    ) as display:
        try:
            service = webdriver.WebKitGTKService(
                program, env=os.environ | {"DISPLAY": f":{int(display.stdout.readline())}"}
            )
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as browser:
                yield browser
        finally:
            display.terminate()


def test_it_plays_drags_and_takes_uploads(driver, address, fruit_network):
    def until(condition):
        return WebDriverWait(driver, 90, ignored_exceptions=[AttributeError]).until(lambda _: condition())

    def in_player(selector):
        return until(lambda: driver.execute_script(IN_PLAYER, selector))

    def status():
        """Found and read in one call, as each answer from the server replaces it."""
        return driver.execute_script(f"{IN_PLAYER}?.textContent ?? ''", ".status")

    def says(selector, text):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent).join()"
        until(lambda: text in driver.execute_script(script, selector))

    def ball_at():
        return driver.execute_script("return document.querySelector(arguments[0])?.getAttribute('transform')", BALL)

    driver.set_window_size(1400, 1000)
    driver.get(address)
    start = until(ball_at)
    in_player("#play").click()
    until(lambda: "Step 100 of 100" in status() and ball_at() != start)

    ball = driver.find_element("css selector", BALL)
    webdriver.ActionChains(driver).click_and_hold(ball).move_by_offset(20, 10).move_by_offset(
        40, 20
    ).release().perform()
    until(lambda: "&w=10&" not in driver.current_url and "Step 0 of" in status())

    driver.find_element("css selector", "input[type=file]").send_keys(str(ROOT / "assets" / "banana.png"))
    says(".stMain p", "Best answer: banana")

    driver.get(f"{address}/network")
    picture = until(lambda: driver.find_element("css selector", ".st-key-chart-learned image"))
    in_player("#play").click()
    before = picture.get_attribute("transform")
    until(lambda: picture.get_attribute("transform") != before)
