"""Giving memory back after visitors have left."""

import ctypes
import gc
import os
import sys
import threading
import time
from functools import cache

from streamlit import runtime
from threadpoolctl import threadpool_limits

from gdlab.server.store import STORE

INTERVAL = 30  # seconds


@cache
def start() -> None:
    """Tidy up now and then, in place of Streamlit's collection after every rerun."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what tables have freed
    threadpool_limits(1)  # two cores do more as two pictures or visitors than as two halves of one matrix product
    gc.set_threshold(100_000)  # a run makes thousands of small objects, and Python would search them all for cycles
    threading.Thread(target=_tidy_for_ever, name="housekeeping", daemon=True).start()


def _tidy_for_ever() -> None:
    while True:
        time.sleep(INTERVAL)
        if runtime.exists():
            server = runtime.get_instance()
            for session in STORE.clear_out(server.is_active_session, time.monotonic()):
                server.clear_user_info_for_session(session)  # the one way to close a session from another thread
        gc.collect()
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)  # the C library keeps freed memory unless asked
