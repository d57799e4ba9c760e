"""Manifests and vote tables, from CSV, TSV or a workbook. Every cell stays text, as it was typed."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from corpus.formats.limits import MAX_TEXT_BYTES
from corpus.formats.text import decode_text
from corpus.formats.workbooks import is_workbook, read_sheets
from workspace.errors import InputError

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_HEADER_SEARCH_ROWS = 50
_USUAL_COLUMNS = (
    *("file", "speaker", "language", "style", "text_id", "text"),
    *("item", "word_index", "word", "listener", "vote", "order", "recording", "start_s", "end_s"),
)

# A quoted stretch that opens a cell, with what follows it if the cell does not end there.
_QUOTED_CELL = re.compile(r'(?:^|\t)"(?:[^"]|"")*+"([^\t\n])?', re.MULTILINE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

_Rows = list[tuple[int, list[str]]]
_RowStream = Iterator[tuple[int, list[str]]]


def column_key(heading: str) -> str:
    """What is left of a heading when letter case, spaces, hyphens and underscores do not count."""
    return re.sub(r"[\s_\-.\u200b]+", "", heading).casefold()


@dataclass(frozen=True)
class Table:
    """Each row is as long as the header. `row_numbers` are those that an editor or a spreadsheet shows."""

    name: str
    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    warnings: list[str] = field(default_factory=list)

    def find(self, column: str) -> int | None:
        """A column's position. "Word Index" is found as "word_index"."""
        found = [i for i, heading in enumerate(self.header) if column_key(heading) == column_key(column)]
        if len(found) > 1:
            raise InputError(f'{self.name} has {len(found)} columns called "{column}". Keep one of them.')
        return found[0] if found else None

    def require(self, *columns: str) -> list[int]:
        positions = [self.find(column) for column in columns]
        if missing := [column for column, at in zip(columns, positions, strict=True) if at is None]:
            raise InputError(
                f"{self.name} has no column called {' or '.join(missing)}. "
                f"Its header reads: {', '.join(self.header)[:200]}. Rename or add the column."
            )
        return [at for at in positions if at is not None]

    def column(self, column: str) -> list[str]:
        (position,) = self.require(column)
        return [row[position] for row in self.rows]


def read_table(data: bytes, name: str, columns: Collection[str] = _USUAL_COLUMNS) -> Table:
    """The table in a file, without titles above it, empty rows or columns, or spaces around cells.

    `columns` are headings that the caller expects. They help to find the header, the separator and the sheet.
    """
    return _collect(*stream_table(data, name, columns))


def stream_table(
    data: bytes, name: str, columns: Collection[str] = _USUAL_COLUMNS
) -> tuple[Table, _RowStream]:
    """For a million rows: a Table that has only its header, and the (row number, cells) one by one."""
    keys = {column_key(column) for column in columns}
    return (
        _stream_workbook(data, name, keys)
        if is_workbook(data)
        else _stream_text(decode_text(data, name), name, keys)
    )


def parse_table(text: str, name: str) -> Table:
    return _collect(*_stream_text(text, name, {column_key(column) for column in _USUAL_COLUMNS}))


def _stream_text(text: str, name: str, keys: set[str]) -> tuple[Table, _RowStream]:
    if text.startswith("```"):  # Pasted from a chat or a README.
        text = re.sub(r"(?m)^```.*", "", text)
    if not re.search(r"[^\s,;|]", text):
        text = ""
    if declared := re.match(r'"?sep=([^\n"])"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(",;\t|", key=lambda candidate: _fit(_first_rows(text, candidate), keys))
    # Many programs never quote between tabs, so there a cell may begin with a quotation mark of its own.
    quoting = not (separator == "\t" and '"' in text and any(_QUOTED_CELL.findall(text)))
    return _below_header(_split(text, separator, name, quoting=quoting), name, keys)


def looks_like_table(text: str, *, by_header_only: bool = False) -> bool:
    """Whether a text with no telling file name has a header of our columns, or three columns of tabs."""
    keys = {column_key(column) for column in _USUAL_COLUMNS}
    for separator in "\t,;":
        known, regular, width = _fit(rows := _first_rows(text, separator), keys)
        is_grid = separator == "\t" and regular == 1 and width > (1 if known else 2)
        if len(rows) > 1 and ((known > 1 and regular >= 0.5) or (is_grid and not by_header_only)):
            return True
    return False


def _split(text: str, separator: str, name: str, *, quoting: bool = True, strict: bool = True) -> _RowStream:
    csv.field_size_limit(MAX_TEXT_BYTES)
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=strict,
    )
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quotation mark is not closed where its cell ends. "
            'Put the whole cell in quotes and double those inside it (""), or save the table as .xlsx.'
        ) from error


def _first_rows(text: str, separator: str) -> _Rows:
    return list(islice(_split(text[:200_000], separator, "", strict=False), _HEADER_SEARCH_ROWS))


def _width(cells: list[str]) -> int:
    return max((i for i, cell in enumerate(cells, 1) if cell), default=0)


def _known(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(column_key, cells)))


def _header_position(rows: _Rows, keys: set[str]) -> int:
    top = rows[:_HEADER_SEARCH_ROWS]
    filled = [sum(map(bool, cells)) for _, cells in top]
    usual = sorted(filled)[len(filled) // 2]
    by_shape = 0
    for position in range(len(top) - 1):
        stands_apart = (
            top[position + 1][0] > top[position][0] + 1 and filled[position] < filled[position + 1] - 1
        )
        is_comment = top[position][1][0].startswith("# ")
        if not (filled[position] == 1 < max(usual, filled[-1]) or stands_apart or is_comment):
            break
        by_shape = position + 1
    known = [_known(cells, keys) for _, cells in top]
    by_name = known.index(max(known))
    # One familiar word further down is more likely a value than a heading.
    return (
        by_name if max(known) > 1 or (max(known) == 1 and (by_name <= by_shape or usual == 1)) else by_shape
    )


def _fit(rows: _Rows, keys: set[str]) -> tuple[int, float, int]:
    """How well rows make a table: expected headings, the share of rows as wide as the header, its width."""
    if not rows:
        return 0, 0, 0
    header, *body = [cells for _, cells in rows[_header_position(rows, keys) :]]
    known = _known(header, keys)
    regular = sum(len(cells) == len(header) for cells in body) / len(body) if body else 1
    return known, regular if known or len(header) > 1 else 0, len(header)


def _stream_workbook(data: bytes, name: str, keys: set[str]) -> tuple[Table, _RowStream]:
    sheets = read_sheets(data, name)
    if not sheets:
        raise InputError(f"{name} is empty. Fill in a header and at least one row.")

    def rank(title: str) -> tuple[int, bool]:
        known, _, _ = _fit(sheets[title][:_HEADER_SEARCH_ROWS], keys)
        return known, len(sheets[title]) > 1 and any(sum(map(bool, row)) > 1 for _, row in sheets[title])

    best = max(sheets, key=rank)
    if rank(best)[0] > 1 and (
        twins := [title for title in sheets if title != best and rank(title) == rank(best)]
    ):
        raise InputError(
            f'{name}: the sheets "{best}" and "{twins[0]}" both hold such a table. '
            "Put all rows on one sheet, or save the sheet that you mean as a file of its own."
        )
    # In a grid no cell can slip into the next column, so notes beside the table do no harm.
    table, rows = _below_header(iter(sheets[best]), name, keys, is_grid=True)
    if len(sheets) > 1:
        table.warnings.append(f'{name} has several sheets. Only "{best}" was read.')
    return table, rows


def _below_header(
    rows: _RowStream, name: str, keys: set[str], *, is_grid: bool = False
) -> tuple[Table, _RowStream]:
    top = list(islice(rows, _HEADER_SEARCH_ROWS))
    if not top:
        raise InputError(f"{name} is empty. Fill in a header and at least one row.")
    (_, header), *below = top[_header_position(top, keys) :]
    width = len(header) if is_grid else _width(header)
    header = header[:width]

    def body() -> _RowStream:
        for number, cells in chain(below, rows):
            if len(cells) != width:
                if any(cells[width:]):
                    raise InputError(
                        f"{name}, line {number} has {_width(cells)} cells, but the header has {width}. "
                        "Put quotes around a cell that holds the separator, or give every column a heading."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            if cells != header or width == 1:  # Joined files repeat their header.
                yield number, cells

    return Table(name, header, [], []), body()


def _collect(table: Table, rows: _RowStream) -> Table:
    for number, cells in rows:
        table.row_numbers.append(number)
        table.rows.append(cells)
    used = [i for i, heading in enumerate(table.header) if heading or any(cells[i] for cells in table.rows)]
    if len(used) < len(table.header):
        for cells in (table.header, *table.rows):
            cells[:] = [cells[i] for i in used]
    return table
