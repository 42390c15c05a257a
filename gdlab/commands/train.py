import json
from argparse import Namespace
from collections import defaultdict

from gdcore.errors import InputError
from gdcore.photos import model_file
from gdcore.photos.collections import class_names, in_folder, in_zip
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import teach
from gdlab.commands import printable, warn
from gdlab.weights import load_network


def run(options: Namespace) -> int:
    if not options.pictures.exists():
        raise InputError(f"There is no folder or zip file at {options.pictures}.")
    if not options.out.parent.is_dir() or options.out.is_dir():
        raise InputError(f"--out must name a file in a folder that exists, not {options.out}.")
    if options.out.resolve() == options.pictures.resolve():
        raise InputError("--out names the pictures themselves. Choose another file.")
    entries = in_folder(options.pictures) if options.pictures.is_dir() else in_zip(options.pictures)
    names = class_names(entries)
    if len(set(names) - {None}) < 2:
        raise InputError("Training needs two or more classes. Put each class's pictures in a sub-folder of its own.")

    network, classes, skipped = load_network(warn), defaultdict(list), []
    for done, (entry, name) in enumerate(zip(entries, names, strict=True), 1):
        try:
            if name is None:
                raise InputError("It is not in a class's folder.")
            classes[name].append(Photo.of(entry.name, entry.read(), network))
        except InputError as error:
            skipped.append({"file": entry.name, "error": str(error)})
            warn(f"skipped {entry.name}: {error}")
        if done % 250 == 0:
            warn(f"read {done:,} of {len(entries):,} pictures")

    teaching = teach(classes, network)
    options.out.write_text(model_file.dumps(teaching.classifier))
    counts = {name: len(classes[name]) for name in teaching.classifier.classes}
    if options.json:
        held_out = {"held_out": len(teaching.trials), "right": sum(trial.is_right for trial in teaching.trials)}
        print(json.dumps({"classes": counts, **held_out, "skipped": skipped, "note": teaching.summary}))
    else:
        print(printable(f"Saved {options.out}: " + ", ".join(f"{name} ({count})" for name, count in counts.items())))
        print(teaching.summary)
    return 0
