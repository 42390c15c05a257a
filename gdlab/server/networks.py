"""The two networks. Each is loaded when it is first needed, once for everyone, and without holding anyone up."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from gdcore.arrays import Array
from gdcore.photos import mobilenet, transformer
from gdcore.photos.fruit import FruitNetwork
from gdcore.photos.neurons import Progress, unit
from gdlab import ASSETS
from gdlab.server.weights import NoNetworkError, Weights

RETRY_SECONDS = 300


@dataclass(eq=False)
class Shared[T]:
    weights: Weights
    build: Callable[[Mapping[str, Array]], T]
    network: T | None = None
    downloaded: float | None = None  # the share so far, during a download
    problem: str = ""
    _next_try: float = 0
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def load(self, progress: Progress = lambda _: None) -> T:
        """Wait for the network."""
        if self.network is None:
            self.network = self.build(self.weights.load(progress))
        return self.network

    def request(self) -> None:
        """Start loading it, unless that is done, is under way, or has just failed."""
        if self.network is None and time.monotonic() >= self._next_try and self._loading.acquire(blocking=False):
            self.problem = ""
            threading.Thread(target=self._load_quietly, name="network", daemon=True).start()

    def try_again(self) -> None:
        self._next_try = 0

    def _load_quietly(self) -> None:
        try:
            self.load(lambda share: setattr(self, "downloaded", share))
        except OSError as error:
            self._next_try = time.monotonic() + RETRY_SECONDS
            self.problem = str(error) if isinstance(error, NoNetworkError) else "The network's file cannot be read."
        finally:
            self.downloaded = None
            self._loading.release()


def _with_neurons(weights: Mapping[str, Array]) -> FruitNetwork:
    saved = json.loads((ASSETS / "fruit_neurons.json").read_text())
    return FruitNetwork(transformer.Transformer(weights), np.array(saved["fruits"]).T, np.array(saved["spotter"]))


FOR_FRUIT = Shared(
    Weights(transformer.NAME, 120_314_734, "63a99b748a5685b179446b88068c779b1378017d091eaa4cf07c4a58ed32a76d"),
    _with_neurons,
)
FOR_TEACHING = Shared(
    Weights(mobilenet.NAME, 10_241_912, "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697"),
    mobilenet.MobileNet,
)


@cache
def strangers() -> Array:
    """MobileNet's features of everyday goods, which a taught model learns to turn away."""
    with np.load(ASSETS / "strangers.npz") as arrays:
        return unit(arrays["features"].astype(np.float32))
