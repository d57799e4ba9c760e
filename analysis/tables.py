"""What the analyses' CSV files share, on top of `workspace.spreadsheets`."""

from collections.abc import Mapping, Sequence
from typing import Any

from workspace.spreadsheets import write_csv


def write_rows(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Rows that all have the same keys, in the same order."""
    return write_csv(list(rows[0]) if rows else [], (list(row.values()) for row in rows))


def join_cells(*values: object) -> str:
    """Part of a row as `write_csv` would write it, for a table too long to format cell by cell."""
    # The last cell keeps an only, empty one from being quoted.
    return write_csv([], [[*values, ""]]).decode("utf-8-sig")[2:].removesuffix(",\r\n")
