"""CSV that opens safely, and in the right encoding, in Excel as well as in R."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


def protect_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def restore_text(cell: str) -> str:
    """Undo `protect_text`, for reading one of Juncture's own tables back."""
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell) else cell


def _format_cell(value: object) -> object:
    if isinstance(value, str):
        return protect_text(value)
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float) and math.isnan(value):
        return None
    return value


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A table as UTF-8 with a byte-order mark. None and NaN become empty cells, booleans 0 and 1."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_format_cell, header))
    writer.writerows(map(_format_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")
