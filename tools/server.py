"""A real dashboard on this machine, and a real browser on it, for the tests and the benchmark."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from gdlab import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FAKE_CAMERA = ["--use-fake-device-for-media-stream=device-count=2", "--use-fake-ui-for-media-stream"]


def streamlit_run(script: Path = ROOT / "streamlit_app.py") -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", str(script)]


def streamlit_options(port: int) -> list[str]:
    return ["--server.headless=true", "--server.address=127.0.0.1", f"--server.port={port}", "--logger.level=error"]


@contextmanager
def serve(
    command: Sequence[str], folder: Path = ROOT, options: Callable[[int], list[str]] = streamlit_options
) -> Iterator[tuple[str, int]]:
    """Run a command that starts a server, with its options for a free port. Gives its address and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, *options(port)], cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FAKE_CAMERA)


def wait_until_idle(page: Page) -> None:
    page.wait_for_timeout(300)
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=120_000)
