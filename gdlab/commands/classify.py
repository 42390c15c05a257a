import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.collections import in_folder
from gdcore.photos.photo import Network, Photo
from gdlab.answers import as_results_csv, lesson_answer, lesson_run, own_answer
from gdlab.commands import download_progress, printable, warn
from gdlab.lessons import FRUITS, built_in
from gdlab.server.networks import FOR_FRUIT, FOR_TEACHING
from gdlab.server.weights import NoNetworkError


def run(options: Namespace) -> int:
    classifier = model_file.load(options.model) if options.model else None
    paths = list(_pictures(options.pictures))
    needed = FOR_TEACHING if classifier else FOR_FRUIT
    try:
        network = needed.load(download_progress(needed.weights.megabytes))
    except NoNetworkError as error:
        if classifier:
            raise
        network = None
        warn(f"{error} Until then, only pictures like the lesson's get an answer.")

    records: list[dict[str, object]] = []
    for path, photo in zip(paths, _read(paths, network), strict=True):
        if isinstance(photo, InputError):
            records.append({"file": str(path), "error": str(photo)})
            warn(f"{path}: {photo}")
            continue
        if classifier:
            answer = own_answer(photo, classifier)
        else:
            answer = lesson_answer(photo, built_in()[FRUITS], lesson_run(), offline=network is None)
        records.append(answer.record(photo))
        if not (options.json or options.csv):
            curve = f", the lesson's curve says {answer.green}" if answer.green else ""
            print(printable(f"{path}: {answer.best}; green {photo.green:.3f}{curve}. {answer.note}".strip()))

    if options.json:
        print(json.dumps(records, indent=1))
    elif options.csv:
        sys.stdout.flush()
        sys.stdout.buffer.write(as_results_csv(records).encode())  # Windows would double the line ends of text
    return int(any("error" in record for record in records))


def _read(paths: list[Path], network: Network | None) -> Iterator[Photo | InputError]:
    """In order. Many pictures go quicker side by side, with a core each."""

    def read(path: Path) -> Photo | InputError:
        try:
            return Photo.of(str(path), path, network)
        except InputError as error:
            return error

    readers = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        with threadpool_limits(1 if len(paths) > 1 else None):
            yield from readers.map(read, paths)
    finally:
        readers.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest


def _pictures(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        inside = [path / entry.name for entry in in_folder(path)] if path.is_dir() else []
        yield from inside or [path]  # an empty folder gets an error of its own
