"""Bytes from a path, from bytes or from an open file, up to a limit."""

import os
from pathlib import Path
from typing import IO

from gdcore.errors import InputError

type Source = str | os.PathLike[str] | bytes | bytearray | IO[bytes]
MEGABYTE = 2**20


def read_bytes(source: Source, limit_mb: int) -> bytes:
    limit = limit_mb * MEGABYTE
    if isinstance(source, bytes | bytearray):
        data = bytes(source)
    elif isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                data = file.read(limit + 1)
        except IsADirectoryError as error:
            raise InputError("This is a folder, with no file in it to use.") from error
        except OSError as error:
            raise InputError(f"{Path(source).name} cannot be opened: {error.strerror}.") from error
    elif not hasattr(source, "read"):
        raise InputError(f"Give a path, bytes or a binary file, not {type(source).__name__}.")
    else:
        if source.seekable():
            source.seek(0)
        data = source.read(limit + 1)
    if not data:
        raise InputError("The file is empty. Save or copy it again.")
    if len(data) > limit:
        raise InputError(f"The file is larger than the limit of {limit_mb} MB. Save a smaller copy.")
    return data
