"""What a cell's text means: a number with a decimal point, one with a decimal comma, a label, or nothing."""

import re

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "?", ".", "missing"}

SPACES = " \t\r\n\u00a0\u202f\u2009"
ORNAMENT = f"^[{SPACES}']+|[{SPACES}]*[$€£¥₹%][{SPACES}]*|[{SPACES}]+$"  # dropped before a number is read
GROUPERS = " \u00a0\u202f\u2009'’"  # between thousands, besides the mark that is not the decimal one


def number_pattern(decimal: str) -> str:
    between = f"[{GROUPERS}{',' if decimal == '.' else '.'}]"
    whole = (
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+|[1-9][0-9]?(?:{between}[0-9]{{2}})+{between}[0-9]{{3}})"
    )
    fraction = r"\.[0-9]*" if decimal == "." else ",[0-9]+"
    return rf"^[-+−]?(?:{whole}(?:{fraction})?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


PATTERNS = {decimal: number_pattern(decimal) for decimal in ".,"}


def marks_that_fit(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number: none for text, both for 12 and for 1.234."""
    bare = re.sub(ORNAMENT, "", cell) if len(cell) < 100 else ""
    return {decimal for decimal, pattern in PATTERNS.items() if re.match(pattern, bare)}


def is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def is_text(cell: str) -> bool:
    return cell.strip().lower() not in MISSING and not is_number(cell)
