"""Many visitors on one server on this machine, speaking Streamlit's own protocol without a browser."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tools import server
from tools.bench import compare, inputs, report
from tools.bench.browser import BALL, answered, send, upload
from tools.bench.release import serve_release

type Served = tuple[str, int]  # an address and a process id
NEW_SEEDS = "&seed=0"  # a visitor with this link takes a new seed each time, in place of moving a slider
NEW_OPTIMIZERS = "&optimizer=sgd"  # and with this, another optimizer as well as moving the slider
FIRST_DATA_SETS = ("Two fruits", "Line", "Red apples and bananas", "All apples and bananas", "Line in awkward units")
CHANGES = 120
PAINTING = 0.5  # seconds
HEAVIEST = "data=All+apples+and+bananas&loss=squared&optimizer=adam&batch=5&epochs=20000"


class Visitor:
    def __init__(self, socket: websockets.ClientConnection, query: str, page: str) -> None:
        self.socket, self.query, self.slider, self.errors = socket, query, "", 0
        self.low = self.high = 0.0
        self.page, self.fragment, self.received = page, "", 0
        self.takes_seeds = query.endswith(NEW_SEEDS)
        self.takes_optimizers = query.endswith(NEW_OPTIMIZERS)
        self.seed = self.seed_fragment = self.optimizer = ""
        self.optimizers = cycle(("Momentum", "Adam", "SGD"))
        self.kept: dict[tuple[int, ...], str] = {}
        self.first_wait = 0.0

    def keep(self, message: ForwardMsg) -> None:
        """As a browser keeps the last large message for each place on the page, so that it is not sent again."""
        if message.metadata.cacheable:
            self.kept[tuple(message.metadata.delta_path)] = message.hash

    async def see_opening(self, url: str) -> float:
        """The front page sends a browser its first charts, and waits for it to paint them. Returns the seconds."""
        request, begun = BackMsg(), time.perf_counter()
        request.rerun_script.query_string, request.rerun_script.context_info.url = self.query, url
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            self.keep(message)
            if message.delta.new_element.bidi_component.component_name == "gd_player":
                return time.perf_counter() - begun

    async def move_slider(self) -> float:
        """Set the first slider to a new value, and return the seconds until the page is complete."""
        request, begun = BackMsg(), time.perf_counter()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        request.rerun_script.cached_message_hashes.extend(self.kept.values())
        if self.takes_seeds and self.seed:
            request.rerun_script.fragment_id = self.seed_fragment
            request.rerun_script.widget_states.widgets.add(id=self.seed).double_value = random.getrandbits(30)
        elif self.slider:
            request.rerun_script.fragment_id = self.fragment
            value = self.low + random.random() * (self.high - self.low)
            request.rerun_script.widget_states.widgets.add(id=self.slider).double_array_value.data.append(value)
            if self.takes_optimizers:
                request.rerun_script.widget_states.widgets.add(id=self.optimizer).string_value = next(self.optimizers)
        await self.socket.send(request.SerializeToString())
        slider, self.received = None, 0
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                break
            element = message.delta.new_element
            self.received += message.ByteSize()
            self.errors += element.HasField("exception")
            if slider is None and element.HasField("slider"):
                slider, self.fragment = element.slider, message.delta.fragment_id
            if element.number_input.label == "Seed":
                self.seed, self.seed_fragment = element.number_input.id, message.delta.fragment_id
            if element.selectbox.label == "Optimizer":
                self.optimizer = element.selectbox.id
            self.keep(message)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
        if slider:
            self.slider, self.low, self.high = slider.id, slider.min, slider.max
        return time.perf_counter() - begun


@asynccontextmanager
async def visiting(url: str, query: str = "data=Line", page: str = "", opens: bool = False) -> AsyncIterator[Visitor]:
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with websockets.connect(address, max_size=None, open_timeout=120, ping_interval=None, proxy=None) as socket:
        visitor = Visitor(socket, query, page)
        if opens:
            visitor.first_wait += await visitor.see_opening(url)
            await asyncio.sleep(PAINTING)
        visitor.first_wait += await visitor.move_slider()
        yield visitor


async def attend(
    url: str, seconds: float, pause: tuple[float, float] = (2, 3), query: str = "data=Line"
) -> tuple[float, list[float]]:
    """The waits for the first page, and for each change."""
    await asyncio.sleep(random.uniform(0, pause[1]))
    async with visiting(url, query, opens=True) as visitor:
        times, end = [], time.perf_counter() + seconds
        while time.perf_counter() < end:
            await asyncio.sleep(random.uniform(*pause))
            times.append(await visitor.move_slider())
        if visitor.errors:
            raise RuntimeError(f"{visitor.errors} errors on a visitor's page")
        return visitor.first_wait, times


async def p95(url: str, visitors: int, seconds: float) -> tuple[float, float]:
    visits = await asyncio.gather(*(attend(url, seconds, (5, 7), f"data=Line&seed={k + 1}") for k in range(visitors)))
    first_pages, later = zip(*visits, strict=True)
    return float(np.percentile(first_pages, 95)), float(np.percentile(np.concatenate(later), 95))


def slowest(visits: Iterable[tuple[float, list[float]]]) -> str:
    return f"{max(max(times) for _, times in visits):.2f} s"


async def changes(*pages: tuple[Served, str, str]) -> tuple[list[float], list[float]]:
    """The server's CPU seconds and the bytes for one change, on pages that take turns."""
    seconds, sizes = [0.0] * len(pages), [0.0] * len(pages)
    async with AsyncExitStack() as stack:
        visitors = [await stack.enter_async_context(visiting(url, query, page)) for (url, _), query, page in pages]
        for turn in range(-5, CHANGES):
            for k, (((_, process), _, _), visitor) in enumerate(zip(pages, visitors, strict=True)):
                before = sum(psutil.Process(process).cpu_times()[:2])
                await visitor.move_slider()
                if visitor.errors:
                    raise RuntimeError(f"An error on the page {visitor.query}")
                seconds[k] += (turn >= 0) * (sum(psutil.Process(process).cpu_times()[:2]) - before) / CHANGES
                sizes[k] += (turn >= 0) * visitor.received / CHANGES
    return seconds, sizes


async def costs(ours: Served, release: Served, release_on_uvloop: Served) -> None:
    for name in FIRST_DATA_SETS:
        seconds, sizes = await changes(*((served, f"data={name}", "") for served in (ours, release, release_on_uvloop)))
        compare(f"server CPU for a changed start, {name}; release 0.1.0", seconds[:2], target=2)
        compare("the same; that release given uvloop", seconds[::2])
        if name == "Line":
            report(
                "bytes sent for it",
                f"{sizes[0] / 1e3:.0f} kB against {sizes[1] / 1e3:.0f} kB: **{sizes[1] / sizes[0]:.1f}×** (target 3×)",
            )
    for what, keys in (("a new seed", NEW_SEEDS), ("a new optimizer and start", NEW_OPTIMIZERS)):
        seconds, _ = await changes(*((served, f"data=Line{keys}", "") for served in (ours, release)))
        compare(f"server CPU for {what}, Line; release 0.1.0", seconds)
    for name in ("Circle", "Spiral"):
        seconds, sizes = await changes((ours, f"data={name}{NEW_SEEDS}", "network"), (release, "data=Line", ""))
        times = f"{seconds[0] / seconds[1]:.1f}× a change on the release's Line (at most 5×)"
        report(
            f"a new run of Network's {name}",
            f"{seconds[0] * 1000:.0f} ms, {times}; {sizes[0] / 1e3:.0f} kB (at most 500)",
        )


async def one_link(url: str, process: psutil.Process) -> None:
    async def cpu_to_open(visitors: int, seed: int) -> float:
        async def open_it() -> None:
            async with visiting(url, f"data=Spiral&seed={seed}", "network"):
                pass

        before = sum(process.cpu_times()[:2])
        await asyncio.gather(*(open_it() for _ in range(visitors)))
        return float(sum(process.cpu_times()[:2]) - before)

    one, thirty = await cpu_to_open(1, seed=1), await cpu_to_open(30, seed=2)
    report("server CPU for 30 visitors who open one Network link", f"{thirty:.2f} s, and {one:.2f} s for one")


def megabytes(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:.0f} MB"


def load_both_networks(url: str) -> None:
    with server.chromium() as browser:
        page = browser.new_page()
        upload(page, url, [inputs.photo(300, 300)], answered(1))
        page.goto(f"{url}/teach")
        page.get_by_role("button", name="Load example classes").click()
        page.get_by_role("button", name="Train").click()
        page.get_by_text("Try it with the camera").wait_for(timeout=120_000)


async def classroom(url: str, process: psutil.Process) -> None:
    await one_link(url, process)
    (first_alone, alone), (first_together, together) = await p95(url, 1, 60), await p95(url, 120, 60)
    waits = f"{together * 1000:.0f} ms: {together / alone:.1f}× of {alone * 1000:.0f} ms alone (at most 8×)"
    report("120 visitors, 95th percentile", f"{waits}; no errors; {megabytes(process)} with both networks loaded")
    report("the same for their first page", f"{first_together:.2f} s, and {first_alone:.2f} s alone")

    _, *others = await asyncio.gather(attend(url, 20, (0, 0), HEAVIEST), *(attend(url, 20) for _ in range(5)))
    report("slowest change for 5 visitors while another repeats the heaviest run", slowest(others))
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
            report(f"slowest change while another uploads {what}", slowest(other.result() for other in others))
            during = megabytes(psutil.Process(process))
            page.close()
            time.sleep(65)  # housekeeping comes round twice
            report(
                "memory before, with it, and after they left",
                f"{before}, {during}, {megabytes(psutil.Process(process))}",
            )


def measure() -> None:
    with server.serve(server.streamlit_run()) as ours:
        with serve_release() as release, serve_release(with_uvloop=True) as release_on_uvloop:
            asyncio.run(costs(ours, release, release_on_uvloop))
        load_both_networks(ours[0])
        asyncio.run(classroom(ours[0], psutil.Process(ours[1])))
    largest_uploads()
