"""Which class each file of a folder or zip belongs to."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

from gdcore.errors import InputError

MAX_CLASSES = 50
OTHER_THINGS = "Other things"  # the class whose pictures mean "not sure"
UNSORTED = "It is not in a class's folder."
TEACHABLE_MACHINE = re.compile(r"([^/]+)-!-\d+\.\w+")  # a project is a flat zip of CLASS-!-N.jpg
SPLIT = re.compile(
    r"(?:.*[ _-])?(?:(train(?:ing)?)|test(?:ing)?|val|valid|validation)(?:[ _-]?(?:set|data|images))?\d*"
)


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def same_class(name: str) -> str:
    """What all spellings of one class have in common."""
    return tidy(name).casefold()


def class_names(files: Sequence[str]) -> list[str | None]:
    """Each file's class, in its first spelling; None for a file in no class."""
    paths = [_folders(file) for file in files]
    while _is_wrapping(paths):
        paths = [path[1:] for path in paths]
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(same_class(path[0]), tidy(path[0])) if path else None for path in paths]
    check_count(len(spellings))
    return names


def check_count(classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(f"That makes {classes:,} classes, and the limit is {MAX_CLASSES}. Use fewer folders.")


def _folders(file: str) -> tuple[str, ...]:
    saved = TEACHABLE_MACHINE.fullmatch(PurePosixPath(file).name)
    return (saved[1],) if saved else PurePosixPath(file).parts[:-1]


def _is_wrapping(paths: list[tuple[str, ...]]) -> bool:
    """Whether the top folders hold the classes, instead of being them: one folder of folders, or train and test."""
    tops = {same_class(path[0]) for path in paths if path}
    nested = {same_class(path[0]) for path in paths if len(path) > 1}
    if len(tops) == 1:  # pictures of its own and a single sub-folder make it a class
        inner = {path[1] for path in paths if len(path) > 1}
        loose = sum(len(path) == 1 for path in paths)
        return len(inner) > 1 or (len(inner) == 1 and (not loose or any(len(path) > 2 for path in paths)))
    splits = [split for split in map(SPLIT.fullmatch, tops) if split]
    has_both = {bool(split[1]) for split in splits} == {True, False}
    is_bare = len(splits) == len(tops) and not any(split[1] for split in splits)
    return bool(nested) and nested <= {split[0] for split in splits} and (has_both or is_bare)
