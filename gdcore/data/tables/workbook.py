"""The rows of one sheet of an xlsx file."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from gdcore.errors import InputError
from gdcore.files import MEGABYTE

MAX_UNPACKED_MB = 400
MAX_CELLS = 20_000_000


def sheet_rows(data: bytes, sheet: str | None, max_rows: int) -> tuple[list[str], str, Iterator[list[str]]]:
    """The names of the visible sheets, the chosen one (by default the first with numbers), and its rows as text."""
    try:
        _check_size(data, max_rows)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        wanted = [name for name in names if sheet is None or name.strip().lower() == sheet.strip().lower()]
        if not wanted:
            raise InputError(f"There is no sheet named {sheet!r}. The sheets are: {', '.join(names)}.")
        for name in wanted:
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            if any(sum(isinstance(cell, float | int) for cell in row) for row in rows[1:]):
                break
        else:
            name, rows = wanted[0], book.get_sheet_by_name(wanted[0]).to_python(skip_empty_area=False)
    except InputError:
        raise
    except Exception as error:  # zip, XML and calamine each have their own errors
        raise InputError("This is not an xlsx workbook, or it is damaged. Save it again as xlsx or CSV.") from error
    return names, name, ([_text(cell) for cell in row] for row in rows)


def _text(cell: object) -> str:
    """A true number is written so that it has one reading: 1.234 could mean a thousand, 1.2340 cannot."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _check_size(data: bytes, max_rows: int) -> None:
    """The reader sets aside memory for every cell up to the farthest one, so measure that first."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * MEGABYTE:
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_MB} MB. Save the sheet as CSV.")
    for name in archive.namelist():
        if "sheet" in name and name.endswith(".xml"):
            xml = archive.read(name)
            letters = set(re.findall(rb' r="([A-Z]{1,3})\d+"[^/>]*>', xml))  # cells with content
            columns = max((sum((c - 64) * 26**k for k, c in enumerate(word[::-1])) for word in letters), default=1)
            rows = max(map(int, re.findall(rb'<row [^>]*?r="(\d+)"[^/>]*><c [^/>]*>', xml)), default=1)
            if rows > max_rows + 1000 or rows * columns > MAX_CELLS:
                raise InputError(
                    f"A sheet spans {rows:,} rows and {columns:,} columns; the limits are {max_rows:,} rows and "
                    f"{MAX_CELLS:,} cells. Remove stray cells, or save the part you need as CSV."
                )
