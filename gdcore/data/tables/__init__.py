"""Tables as people really save them: bytes -> `Grid` of text -> `Table` with a header -> `Selection` of columns.

Every line that is not empty is the header, is used, or is listed with its reason. docs/formats.md states the rules.
"""

from gdcore.data.tables.grid import Grid, read_grid
from gdcore.data.tables.selection import Selection, select
from gdcore.data.tables.table import Choices, Table

__all__ = ["Choices", "Grid", "Selection", "Table", "read_grid", "select"]
