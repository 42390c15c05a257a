"""Many visitors on one server on this machine, speaking Streamlit's own protocol without a browser."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tools import server
from tools.bench import compare, inputs, report
from tools.bench.browser import BALL, BASELINE, answered, send, upload

HEAVIEST = "data=All+apples+and+bananas&loss=squared&optimizer=adam&batch=5&epochs=20000"


class Visitor:
    def __init__(self, socket: websockets.ClientConnection, query: str) -> None:
        self.socket, self.query, self.slider, self.errors = socket, query, "", 0
        self.low = self.high = 0.0

    async def move_slider(self) -> float:
        """Set the first start parameter to a new value, and return the seconds until the page is complete."""
        request, begun = BackMsg(), time.perf_counter()
        request.rerun_script.query_string = self.query
        if self.slider:
            request.rerun_script.widget_states.widgets.add(id=self.slider).double_array_value.data.append(
                self.low + random.random() * (self.high - self.low)
            )
        await self.socket.send(request.SerializeToString())
        slider = None
        while not (message := ForwardMsg.FromString(await self.socket.recv(decode=False))).HasField("script_finished"):
            element = message.delta.new_element
            self.errors += element.HasField("exception")
            slider = slider or (element.slider if element.HasField("slider") else None)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
        if slider:
            self.slider, self.low, self.high = slider.id, slider.min, slider.max
        return time.perf_counter() - begun


@asynccontextmanager
async def visiting(url: str, query: str = "data=Line") -> AsyncIterator[Visitor]:
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with websockets.connect(address, max_size=None, open_timeout=120, ping_interval=None, proxy=None) as socket:
        visitor = Visitor(socket, query)
        await visitor.move_slider()
        yield visitor


async def attend(
    url: str, seconds: float, pause: tuple[float, float] = (2, 3), query: str = "data=Line"
) -> list[float]:
    await asyncio.sleep(random.uniform(0, pause[1]))
    async with visiting(url, query) as visitor:
        times, end = [], time.perf_counter() + seconds
        while time.perf_counter() < end:
            await asyncio.sleep(random.uniform(*pause))
            times.append(await visitor.move_slider())
        if visitor.errors:
            raise RuntimeError(f"{visitor.errors} errors on a visitor's page")
        return times


async def p95(url: str, visitors: int, seconds: float) -> float:
    times = await asyncio.gather(*(attend(url, seconds) for _ in range(visitors)))
    return float(np.percentile(np.concatenate(times), 95))


async def cpu_per_change(url: str, process: psutil.Process) -> float:
    async with visiting(url) as visitor:
        before = sum(process.cpu_times()[:2])
        for _ in range(40):
            await visitor.move_slider()
        return (sum(process.cpu_times()[:2]) - before) / 40


def megabytes(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:.0f} MB"


async def classroom(url: str, process: psutil.Process, baseline_url: str, baseline: psutil.Process) -> None:
    ours, theirs = await cpu_per_change(url, process), await cpu_per_change(baseline_url, baseline)
    compare("server CPU for one slider change", (ours, theirs), target=5)
    idle, alone, together = megabytes(process), await p95(url, 1, 40), await p95(url, 30, 60)
    busy = megabytes(process)
    compare("30 visitors, 95th percentile", (together, await p95(baseline_url, 30, 60)), target=10)
    report("the same against one visitor alone", f"{together / alone:.1f}× of {alone * 1000:.0f} ms (at most 8×)")
    report("memory with 1 and with 30 visitors", f"{idle}, {busy}; no errors")
    report("60 visitors, 95th percentile", f"{await p95(url, 60, 30) * 1000:.0f} ms, {megabytes(process)}")

    _, *others = await asyncio.gather(attend(url, 20, (0, 0), HEAVIEST), *(attend(url, 20) for _ in range(5)))
    report("slowest change for 5 visitors while another repeats the heaviest run", f"{max(map(max, others)):.2f} s")
    async with visiting(url) as visitor:
        memory = []
        for _ in range(4):
            for _ in range(500):
                await visitor.move_slider()
            memory.append(megabytes(process))
    report("memory after 500, 1,000, 1,500 and 2,000 reruns", ", ".join(memory))


def largest_uploads() -> None:
    """One visitor's browser sends the largest inputs, while three others move sliders. Then that visitor leaves."""
    jobs = {
        "a million-row table": ("table", [inputs.table(1_000_000)], BALL),
        "ten 48-megapixel photos": ("", [inputs.photo(8000, 6000)] * 10, answered(11)),
    }
    with server.serve(server.streamlit_run()) as (url, process), server.chromium() as browser:
        for what, (path, files, until) in jobs.items():
            page = browser.new_page()
            warm_up, ready = ([inputs.table(10)], BALL) if path else ([inputs.photo(300, 300)], answered(1))
            upload(page, f"{url}/{path}", warm_up, ready)  # what loads once is not this visitor's memory
            before = megabytes(psutil.Process(process))
            with ThreadPoolExecutor() as pool:
                others = [pool.submit(asyncio.run, attend(url, 15, (0.5, 1))) for _ in range(3)]
                page.wait_for_timeout(2000)
                send(page, files, until)
            report(f"slowest change while another uploads {what}", f"{max(max(o.result()) for o in others):.2f} s")
            during = megabytes(psutil.Process(process))
            page.close()
            time.sleep(65)  # housekeeping comes round twice
            report(
                "memory before, with it, and after they left",
                f"{before}, {during}, {megabytes(psutil.Process(process))}",
            )


def measure() -> None:
    with server.serve(server.streamlit_run()) as ours, server.serve(server.streamlit_run(BASELINE)) as theirs:
        asyncio.run(classroom(ours[0], psutil.Process(ours[1]), theirs[0], psutil.Process(theirs[1])))
    largest_uploads()
