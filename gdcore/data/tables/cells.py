"""What a cell's text means: a number with a decimal point, one with a decimal comma, a label, or nothing."""

import re
import unicodedata

from gdcore.data.dates import is_date

type Row = list[str]
MISSING = {"", "na", "n/a", "nan", "null", "-", "--", "?", ".", "missing"}
ERROR = re.compile(r"#(N/A|DIV/0!|[A-Z_]+[!?])")
COMMENT = r"^\s*(//|#($|[^A-Z]|[A-Z]+($|[^A-Z/!?_])))"  # any line that opens with // or #, but not with an error
CODE = re.compile(r"-?9{2,}([.,]9+|[.,]0+)?|-9[.,]99+")

SPACES = " \t\r\n\u00a0\u202f\u2009"
ORNAMENT = f"^[{SPACES}']+|[{SPACES}]*[$€£¥₹₩₽₺₫₪₴₱₦฿%][{SPACES}]*|[{SPACES}]+$"  # dropped from a number
NEGATIVE = r"^\((.*)\)$|^([^-]*[0-9])-$"  # as accountants write it: (5) or 5-
GROUPERS = " \u00a0\u202f\u2009'’"  # between thousands, besides the mark that is not the decimal one


def number_pattern(decimal: str) -> str:
    between = f"[{GROUPERS}{',' if decimal == '.' else '.'}]"
    whole = (
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+|[1-9][0-9]?(?:{between}[0-9]{{2}})+{between}[0-9]{{3}})"
    )
    fraction = r"\.[0-9]*" if decimal == "." else ",[0-9]+"
    return rf"^[-+−]?(?:{whole}(?:{fraction})?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{0,30})?")  # most numbers, quickly
PATTERNS = {decimal: number_pattern(decimal) for decimal in ".,"}


def marks_that_fit(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number: none for text, both for 12 and for 1.234."""
    bare = re.sub(NEGATIVE, r"-\1\2", re.sub(ORNAMENT, "", cell)) if len(cell) < 100 else ""
    return {decimal for decimal, pattern in PATTERNS.items() if re.match(pattern, bare)}


def is_number(cell: str) -> bool:
    return bool(PLAIN.fullmatch(cell) or marks_that_fit(cell))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_error(cell: str) -> bool:
    return bool(ERROR.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING or is_error(cell)


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line))


def uncommented(row: Row) -> Row:
    first = row[0].lstrip("#/ ") if is_comment(row[0]) else row[0]
    return [first, *row[1:]] if first or not row[0] else row[1:]


def looks_like_code(cell: str) -> bool:
    """Such as -999 or 99.99."""
    return bool(CODE.fullmatch(cell.replace("−", "-")))


def same_name(name: str) -> str:
    """What all spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
