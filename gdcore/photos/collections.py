"""Finding the pictures in folders and zip files, one at a time, and the class that each belongs to."""

import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from gdcore.errors import InputError
from gdcore.files import MEGABYTE, read_bytes
from gdcore.photos.pictures import MAX_MB

MAX_PICTURES = 5000
MAX_TOTAL_MB = 2048
LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}  # folders that are not classes


@dataclass(frozen=True)
class Entry:
    name: str  # a path, with forward slashes
    size: int
    read: Callable[[], bytes]

    @property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.name).parts[:-1]


def is_litter(name: str) -> bool:
    """Files that an operating system leaves behind."""
    return any(part.lower() in LITTER or part.startswith(".") for part in PurePosixPath(name).parts if part != "..")


def in_folder(folder: Path) -> list[Entry]:
    files = ((path.relative_to(folder).as_posix(), path) for path in folder.rglob("*") if path.is_file())
    return within_limits(Entry(name, path.stat().st_size, partial(read_bytes, path, MAX_MB)) for name, path in files)


def in_zip(source: Path | bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError("This is not a folder or a zip file, or the zip is damaged.") from error
    members = (member for member in archive.infolist() if not member.is_dir())
    return within_limits(
        Entry(member.filename.replace("\\", "/"), member.file_size, partial(_unzip, archive, member))
        for member in members
    )


def within_limits(entries: Iterable[Entry]) -> list[Entry]:
    kept, size = [], 0
    for entry in entries:
        if not is_litter(entry.name):
            kept.append(entry)
            size += entry.size
        if len(kept) > MAX_PICTURES or size > MAX_TOTAL_MB * MEGABYTE:
            raise InputError(f"The limit is {MAX_PICTURES:,} pictures and 2 GB unpacked. Use fewer or smaller ones.")
    return sorted(kept, key=lambda entry: entry.name)


def class_names(entries: list[Entry]) -> list[str | None]:
    """Each entry's class: its folder, at the first level where folders differ. None for a loose file."""
    depth = 0
    deepest = max((len(entry.folders) for entry in entries), default=0)
    while depth < deepest - 1:
        names = {entry.folders[depth].lower() for entry in entries if len(entry.folders) > depth}
        if len(names) > 1 and not names <= SPLITS:
            break
        depth += 1
    return [entry.folders[depth] if len(entry.folders) > depth else None for entry in entries]


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > MAX_MB * MEGABYTE:
        raise InputError(f"The file is larger than the limit of {MAX_MB} MB. Save a smaller copy.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
        raise InputError("The zip uses an unusual compression. Zip it again with the standard one.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except Exception as error:  # zipfile and zlib each have their own errors
        raise InputError("It cannot be unpacked: the zip is damaged or has a password.") from error
