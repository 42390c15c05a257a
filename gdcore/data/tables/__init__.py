"""Tables as people really save them: bytes -> `Table` of text cells -> `Selection` of two numeric columns."""

from gdcore.data.tables.reading import Table, read_table
from gdcore.data.tables.selection import Selection, select

__all__ = ["Selection", "Table", "read_table", "select"]
