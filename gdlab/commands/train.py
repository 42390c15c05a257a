import json
import shutil
import tempfile
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.classes import UNSORTED, class_names
from gdcore.photos.collections import in_folder, in_zip
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import teach
from gdlab.commands import download_progress, printable, warn
from gdlab.server.networks import FOR_TEACHING, strangers


def run(options: Namespace) -> int:
    if not options.pictures.exists():
        raise InputError(f"There is no folder or zip file at {options.pictures}.")
    _check_out(options.out)
    entries = in_folder(options.pictures) if options.pictures.is_dir() else in_zip(options.pictures)
    names = class_names([entry.name for entry in entries])
    if len(set(names) - {None}) < 2:
        raise InputError("Training needs two or more classes. Put each class's pictures in a sub-folder of its own.")

    network = FOR_TEACHING.load(download_progress(FOR_TEACHING.weights.megabytes))
    classes, skipped = defaultdict(list), []
    for done, (entry, name) in enumerate(zip(entries, names, strict=True), 1):
        try:
            if name is None:
                raise InputError(UNSORTED)
            photo = Photo.of(entry.name, entry.read(), network)
            classes[name].append(photo)
        except InputError as error:
            skipped.append({"file": entry.name, "error": str(error)})
            warn(f"skipped {entry.name}: {error}")
        if done % 250 == 0:
            warn(f"read {done:,} of {len(entries):,} pictures")

    teaching = teach(classes, network, strangers())
    _replace(options.out, model_file.dumps(teaching.classifier))
    counts = {name: len(classes[name]) for name in sorted(classes)}
    if options.json:
        held_out = {"held_out": len(teaching.trials), "right": sum(trial.is_right for trial in teaching.trials)}
        print(json.dumps({"classes": counts, **held_out, "skipped": skipped, "note": teaching.summary}))
    else:
        print(printable(f"Saved {options.out}: " + ", ".join(f"{name} ({count})" for name, count in counts.items())))
        print(teaching.summary)
    return 0


def _check_out(path: Path) -> None:
    """Only a model, or an empty file, may be replaced."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"--out must name a file in a folder that exists, not {path}.")
    if path.exists() and path.stat().st_size and not model_file.is_model(path):
        raise InputError(f"{path} exists and is not a model, so it was left as it is. Give --out another name.")


def _replace(path: Path, text: str) -> None:
    """Write beside the file and then swap, so that a failed write leaves the old one whole."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            new = Path(folder, target.name)
            new.write_text(text, encoding="utf-8")
            if target.exists():
                shutil.copymode(target, new)
            new.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written, and is as it was: {error.strerror}.") from error
