"""Getting the pretrained network: from a named folder, from the download cache, or from huggingface.co."""

import os
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from gdcore.photos.network import NAME, Network

FOLDER_VARIABLE = "GDLAB_WEIGHTS"
FILE = "model.safetensors"


class NoNetworkError(OSError):
    """The weights cannot be had. The message says why, and what to do."""


def load_network(announce: Callable[[str], object] = lambda _: None) -> Network:
    folder = os.environ.get(FOLDER_VARIABLE)
    path = Path(folder) / FILE if folder else _download(announce)
    try:
        return Network(load_file(path))
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        place = f"the folder named by {FOLDER_VARIABLE}" if folder else "the download cache"
        raise NoNetworkError(f"The network is unavailable: {place} has no usable {FILE} of {NAME}.") from error


def _download(announce: Callable[[str], object]) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(NAME, FILE), str):
        return Path(cached)
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(NAME, FILE), timeout=3)  # the download itself would retry for long
        announce("Downloading the picture network (10 MB, once) from huggingface.co")
        return Path(hub.hf_hub_download(NAME, FILE))
    except Exception as error:  # offline, refused or out of disk: all have the same cure
        raise NoNetworkError(
            f"The network is unavailable: {NAME} could not be downloaded from huggingface.co. "
            f"Go online, or name a folder that holds its {FILE} in {FOLDER_VARIABLE}."
        ) from error
