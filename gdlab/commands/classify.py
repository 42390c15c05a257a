import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.collections import in_folder
from gdcore.photos.photo import Photo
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
    for path in paths:
        try:
            photo = Photo.of(str(path), path, network)
        except InputError as error:
            records.append({"file": str(path), "error": str(error)})
            warn(f"{path}: {error}")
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


def _pictures(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        inside = [path / entry.name for entry in in_folder(path)] if path.is_dir() else []
        yield from inside or [path]  # an empty folder gets an error of its own
