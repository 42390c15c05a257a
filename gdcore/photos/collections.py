"""Finding the pictures in folders and zip files, to be read one at a time."""

import contextlib
import io
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from gdcore.errors import InputError
from gdcore.files import MEGABYTE, read_bytes
from gdcore.photos.pictures import MAX_MB

MAX_PICTURES = 5000
MAX_TOTAL_MB = 2048
LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "manifest.json"}
UTF8_NAMES = 0x800  # a flag in a zip


@dataclass(frozen=True)
class Entry:
    name: str  # a path, with forward slashes
    size: int
    read: Callable[[], bytes]

    @classmethod
    def of(cls, name: str, data: bytes) -> Entry:
        return cls(name, len(data), lambda: data)


def is_litter(name: str) -> bool:
    """Files that an operating system, or Teachable Machine, leaves behind."""
    return any(part.lower() in LITTER or part.startswith(".") for part in PurePosixPath(name).parts if part != "..")


def in_folder(folder: Path) -> list[Entry]:
    files = ((path.relative_to(folder).as_posix(), path) for path in _walk(folder, ()))
    return within_limits(Entry(name, path.stat().st_size, partial(read_bytes, path, MAX_MB)) for name, path in files)


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK")


def in_zip(source: Path | bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError("This is not a folder or a zip file, or the zip is damaged.") from error
    members = (member for member in archive.infolist() if not member.is_dir())
    return within_limits(Entry(_name(member), member.file_size, partial(_unzip, archive, member)) for member in members)


def within_limits(entries: Iterable[Entry]) -> list[Entry]:
    kept, size = [], 0
    for entry in entries:
        if not is_litter(entry.name):
            kept.append(entry)
            size += entry.size
        if len(kept) > MAX_PICTURES or size > MAX_TOTAL_MB * MEGABYTE:
            raise InputError(f"The limit is {MAX_PICTURES:,} pictures and 2 GB unpacked. Use fewer or smaller ones.")
    return sorted(kept, key=lambda entry: entry.name)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Follows symbolic links, but none that leads back up."""
    for path in folder.iterdir():
        if path.is_file():
            yield path
        elif path.is_dir() and not is_litter(path.name):
            inside = (*above, folder.resolve())
            if not any(earlier.is_relative_to(path.resolve()) for earlier in inside):
                yield from _walk(path, inside)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & UTF8_NAMES:  # macOS writes UTF-8 without saying so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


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
