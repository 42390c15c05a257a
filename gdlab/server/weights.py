"""Getting a network's weights: from a named folder, from the cache, or from huggingface.co. Each is checked."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import load_file
lazy import huggingface_hub as hub
lazy from huggingface_hub import constants

from gdcore.arrays import Array
from gdcore.photos.neurons import Progress

FOLDER_VARIABLE = "GDLAB_WEIGHTS"
FILE = "model.safetensors"
PATIENCE = 20  # seconds without data


class NoNetworkError(OSError):
    """The weights cannot be had. The message says why, and what to do."""


@dataclass(frozen=True)
class Weights:
    name: str
    size: int  # bytes
    sha256: str

    @property
    def megabytes(self) -> int:
        return round(self.size / 1e6)

    def load(self, progress: Progress = lambda _: None) -> dict[str, Array]:
        """`progress` hears only of a download."""
        if folder := os.environ.get(FOLDER_VARIABLE):
            if path := self._intact(Path(folder).rglob("*.safetensors")):
                return load_file(path)
            raise NoNetworkError(
                f"The network is unavailable: the folder in {FOLDER_VARIABLE} has no intact {FILE} of {self.name}."
            )
        return load_file(self._fetch(progress))

    def _intact(self, paths: Iterable[Path]) -> Path | None:
        for path in paths:
            if path.is_file() and path.stat().st_size == self.size:
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256:
                        return path
        return None

    def _fetch(self, progress: Progress) -> Path:
        ours = Path(constants.HF_HUB_CACHE) / "gdlab" / f"{self.sha256}.safetensors"
        shared = hub.try_to_load_from_cache(self.name, FILE)  # another program's download
        if path := self._intact([ours, *([Path(shared)] if isinstance(shared, str) else [])]):
            return path
        try:
            for _ in range(2):
                self._download(ours, progress)
                if self._intact([ours]):
                    return ours
                ours.unlink()
            cause = "it arrived damaged twice"
        except Exception as error:  # offline, refused, silent or out of disk
            cause = _cause(error)
        raise NoNetworkError(
            f"The network is unavailable: {self.name} could not be downloaded from huggingface.co ({cause}). "
            f"Go online, or name a folder that holds its {FILE} in {FOLDER_VARIABLE}."
        )

    def _download(self, path: Path, progress: Callable[[float], object]) -> None:
        """A plain request with no token: the hub's own download would retry a silent host for many minutes."""
        path.parent.mkdir(parents=True, exist_ok=True)
        url = hub.hf_hub_url(self.name, FILE)
        progress(0)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, FILE)
            request = hub.get_session().stream("GET", url, follow_redirects=True, timeout=PATIENCE)
            with request as response, partial.open("wb") as file:
                for chunk in response.raise_for_status().iter_bytes():
                    file.write(chunk)
                    if file.tell() > self.size:
                        break
                    progress(file.tell() / self.size)
            partial.replace(path)


def _cause(error: Exception) -> str:
    if "Timeout" in type(error).__name__:
        return f"nothing came for {PATIENCE} s"
    return (isinstance(error, OSError) and error.strerror) or "no connection, or it was refused"
