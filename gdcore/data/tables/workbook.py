"""The rows of one sheet of an xlsx, xls or ods file."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
lazy from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from gdcore.errors import InputError
from gdcore.files import MEGABYTE

MAX_UNPACKED_MB = 400
MAX_CELLS = 20_000_000
FAR = 1000  # empty rows, or columns, after which a cell is a stray
CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')  # one with content
VALUE = b"office:value-type"  # in an ods cell with content

type Sheet = tuple[tuple[str, ...], str, Iterator[list[str]], tuple[str, ...]]


def read_sheet(data: bytes, sheet: str | None, max_rows: int) -> Sheet:
    """The visible sheets' names; the chosen one, by default the first with numbers; its rows as text; and notes."""
    try:
        notes: dict[str, list[str]] = {}
        too_large: dict[str, str] = {}  # why, by sheet
        if data.startswith(b"PK"):
            data = _checked(data, max_rows, notes, too_large)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible)
        wanted = [name for name in names if sheet is None or name.strip().lower() == sheet.strip().lower()]
        if not wanted:
            raise InputError(f"There is no sheet named {sheet!r}. The sheets are: {', '.join(names)}.")
        for name in [*wanted, wanted[0]]:
            if name in too_large:  # to go on to the next would answer with other data than were meant
                raise InputError(too_large[name])
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
            if len(wanted) == 1 or any(isinstance(cell, float | int) for row in rows[1:] for cell in row):
                break
    except InputError, KeyboardInterrupt:
        raise
    except BaseException as error:  # zip, XML and calamine each have their own errors, and its panics are no Exception
        raise InputError(
            "This workbook cannot be read: it is damaged, has a password, or has a date cell that is no date. "
            "Save it again as xlsx or CSV."
        ) from error
    return names, name, ([_text(cell) for cell in row] for row in rows), tuple(notes.get(name, ()))


def _text(cell: Any) -> str:
    """A true number is written so that it has one reading: 1.234 could mean a thousand, 1.2340 cannot."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return cell.value if isinstance(cell, CellError) else str(cell)


def _checked(data: bytes, max_rows: int, notes: dict[str, list[str]], too_large: dict[str, str]) -> bytes:
    """The reader sets aside memory for every cell up to the farthest one, so stray cells are taken out first."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * MEGABYTE:
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKED_MB} MB. Save the sheet as CSV.")
    if "content.xml" in archive.namelist():
        _check_ods(archive.read("content.xml"), max_rows, notes)
        return data

    mended = {}
    for name, path in _sheet_files(archive).items():
        xml = archive.read(path)
        hidden = re.findall(rb'<row [^>]*?\br="(\d+)"[^>]*hidden="(?:1|true)"', xml) if b"hidden=" in xml else []
        notes[name] = [_hidden_note([number.decode() for number in hidden])] * bool(hidden)
        try:
            if (cut := _without_strays(name, xml, max_rows, notes[name])) is not xml:
                mended[path] = cut
        except InputError as error:  # unlike those of an ods file, these sheets are opened one at a time
            too_large[name] = str(error)
    if not mended:
        return data
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for path in archive.namelist():
            copy.writestr(path, mended.get(path) or archive.read(path))
    return file.getvalue()


def _sheet_files(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {one.get("name", ""): paths[value] for one in sheets for key, value in one.items() if key.endswith("}id")}


def _without_strays(name: str, xml: bytes, max_rows: int, notes: list[str]) -> bytes:
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"))  # millions of formatted, empty rows may follow
    places = CELL.findall(xml, 0, max(0, last_value))
    last_row = _before_gap({int(row) for _, row in places})
    last_column = _before_gap(set(map(_column_number, {letters for letters, _ in places})))
    _check_span(name, last_row, last_column, max_rows)
    far_letters = {letters for letters in {letters for letters, _ in places} if _column_number(letters) > last_column}
    strays = {letters + row for letters, row in places if letters in far_letters or int(row) > last_row}
    if not strays:
        end_of_row, end = xml.find(b"</row>", last_value), xml.rfind(b"</sheetData>")
        return xml[: end_of_row + 6] + xml[end:] if end_of_row > 0 and end - end_of_row > MEGABYTE else xml
    named = ", ".join(sorted(place.decode() for place in strays)[:5])
    notes.append(f"Stray cells far from the table were left out ({len(strays):,}): {named}.")
    whole_cell = re.compile(CELL.pattern + rb".*?</(?:\w+:)?c>", re.DOTALL)
    return whole_cell.sub(lambda cell: b"" if cell[1] + cell[2] in strays else cell[0], xml)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**k for k, letter in enumerate(letters[::-1]))


def _before_gap(numbers: set[int]) -> int:
    ordered = sorted(numbers) or [1]
    return next((before for before, after in pairwise(ordered) if after - before > FAR), ordered[-1])


def _check_span(name: str, rows: int, columns: int, max_rows: int) -> None:
    if rows > max_rows + FAR or rows * columns > MAX_CELLS:
        raise InputError(
            f"The sheet {name!r} spans {rows:,} rows and {columns:,} columns; the limits are {max_rows:,} rows and "
            f"{MAX_CELLS:,} cells. Remove stray cells, or save the part you need as CSV."
        )


def _check_ods(xml: bytes, max_rows: int, notes: dict[str, list[str]]) -> None:
    """A row or a cell may stand for any number of them, so a tiny file can span a huge sheet."""
    for title, sheet in re.findall(rb'<table:table [^>]*?table:name="([^"]*)"(.*?)</table:table>', xml, re.DOTALL):
        name, filled = html.unescape(title.decode()), _to_last_value(sheet)
        rows = filled.split(b"</table:table-row>")
        if sum(_count(row, b"rows", b"<table:table-row") for row in rows if VALUE not in row) > 20 * FAR:
            raise InputError(f"The sheet {name!r} has stray cells far below its table. Remove them, or save it as CSV.")
        columns = max(_count(_to_last_value(row), b"columns", b"<table:table-cell", b"<table:covered-") for row in rows)
        _check_span(name, _count(filled, b"rows", b"<table:table-row"), columns, max_rows)
        if re.search(rb'<table:table-row [^>]*visibility="(collapse|filter)"', filled):
            notes[name] = [_hidden_note([])]


def _to_last_value(xml: bytes) -> bytes:
    """From the first row to the end of the last tag that has a value."""
    last = xml.rfind(VALUE)
    return xml[xml.find(b"<table:table-row") : xml.find(b">", last)] if last > 0 else b""


def _count(xml: bytes, kind: bytes, *tags: bytes) -> int:
    repeats = re.findall(rb'number-%b-repeated="(\d+)"' % kind, xml) if b"-repeated" in xml else []
    return sum(map(xml.count, tags)) + sum(map(int, repeats)) - len(repeats)


def _hidden_note(rows: list[str]) -> str:
    which = f" ({', '.join(rows[:10])}{', ...' * (len(rows) > 10)})" if rows else ""
    return f"Some rows are hidden in the spreadsheet{which}. They are read like the others."
