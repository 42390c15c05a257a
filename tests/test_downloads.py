"""Fetching weights, from a stand-in for the hub on this machine."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from conftest import DRAWINGS, ROOT, labels
from playwright.sync_api import expect
from safetensors.numpy import save

from gdlab.server import weights
from gdlab.server.weights import NoNetworkError, Weights
from tools import server

FILE = save({"w": np.arange(100_000, dtype="f")})
TINY = Weights("some/network", len(FILE), hashlib.sha256(FILE).hexdigest())
DAMAGED = FILE[:-1] + b"?"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It sends its `answers` in turn. With none left, it falls silent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.asked.append(self.path)
            if not host.answers:
                host.closing.wait(60)
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(host.answers.pop(0))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.answers, host.asked, host.closing = [], [], threading.Event()
        url = f"http://127.0.0.1:{host.server_port}"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda name, file: f"{url}/{name}/{file}")
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        for name, value in (("HF_ENDPOINT", url), ("HF_HUB_CACHE", str(tmp_path))):  # for a new process
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("GDLAB_WEIGHTS", raising=False)
        threading.Thread(target=host.serve_forever, args=(0.01,)).start()
        yield host
        host.closing.set()
        host.shutdown()


def test_a_download_shows_progress_and_happens_once(hub):
    hub.answers, shares = [FILE], []
    assert TINY.load(shares.append)["w"][-1] == TINY.load()["w"][-1] == 99_999
    assert (shares[0], shares[-1], len(hub.asked)) == (0, 1, 1) and len(shares) > 2


def test_damage_on_the_way_or_in_the_cache_is_fetched_again(hub, tmp_path):
    hub.answers = [FILE[:999], FILE, FILE]
    TINY.load()
    (cached,) = tmp_path.rglob("*.safetensors")
    cached.write_bytes(DAMAGED)
    assert TINY.load()["w"][-1] == 99_999 and len(hub.asked) == 3


@pytest.mark.parametrize(("answers", "cause"), [([DAMAGED, FILE + b"more"], "damaged twice"), ([], "nothing came")])
def test_a_failure_names_its_cause_and_leaves_nothing(hub, tmp_path, monkeypatch, answers, cause):
    monkeypatch.setattr(weights, "PATIENCE", 0.5)
    hub.answers = list(answers)
    with pytest.raises(NoNetworkError, match=cause):
        TINY.load()
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_named_folder_is_searched_and_checked(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("GDLAB_WEIGHTS", str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(DAMAGED)
    with pytest.raises(NoNetworkError, match="no intact"):
        TINY.load()
    (tmp_path / "second").mkdir()
    (tmp_path / "second/model.safetensors").write_bytes(FILE)
    assert TINY.load()["w"][-1] == 99_999 and hub.asked == []


def test_offline_with_an_empty_cache_says_so_once(hub):
    command = [sys.executable, "-m", "gdlab", "classify", *DRAWINGS, "--json"]
    done = subprocess.run(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, cwd=ROOT, capture_output=True, text=True)
    assert labels(json.loads(done.stdout)) == ["apple", "banana"] and done.stderr.count("could not be downloaded") == 1
    assert hub.asked == []


def test_a_silent_host_holds_nobody_up(hub, browser):
    with server.serve(server.streamlit_run()) as (url, _):
        pages = [browser.new_page(), browser.new_page()]
        for page in pages:
            page.goto(url)
        for page in pages:
            page.locator("input[type=file]").set_input_files(DRAWINGS[1])
            expect(page.get_by_text("Green fraction 0.881")).to_contain_text("100: banana")
            expect(page.get_by_text("Downloading the picture network")).to_be_visible()
        for page in pages:
            expect(page.get_by_text("nothing came for 20 s")).to_be_visible()
            expect(page.get_by_text("Best answer: banana")).to_be_visible()
            page.close()
    assert len(hub.asked) == 1 and "vit_small" in hub.asked[0]
