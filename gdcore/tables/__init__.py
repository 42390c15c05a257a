"""Tables as people really save them: bytes -> `Table` of text cells -> `Selection` of two numeric columns."""

from gdcore.tables.reading import Table, read_table
from gdcore.tables.selection import Selection, select

__all__ = ["Selection", "Table", "read_table", "select"]
