"""A row per vote. Every other layout is first turned into this one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.votes.reading import cells
from workspace.errors import InputError

REQUIRED_COLUMNS = ("item", "word_index", "listener", "vote")
OPTIONAL_COLUMNS = ("word", "order", "words_in_item", "pause_s")
DERIVED_COLUMNS = ("marked", "sure", "slot")  # Exported for R, and of no use when reading.
MOST_EXAMPLES = 20

Codes = NDArray[np.intp]
NumberedRows = Iterator[tuple[int, list[str]]]


class VoteRow(NamedTuple):
    file: str
    row: int
    item: str
    word_index: int | str
    listener: str
    vote: str
    word: str
    order: int | str = ""


@dataclass(frozen=True)
class LongTable:
    """Columns of equal length and, for messages, the file and the row that each vote came from."""

    columns: Mapping[str, Any]
    files: Sequence[str] | None = None
    row_numbers: Sequence[int] | None = None

    @classmethod
    def from_rows(cls, rows: Sequence[VoteRow]) -> LongTable:
        columns = {name: list(map(itemgetter(number), rows)) for number, name in enumerate(VoteRow._fields)}
        files, row_numbers = columns.pop("file"), columns.pop("row")
        return cls(columns, files, row_numbers)

    @classmethod
    def join(cls, tables: Sequence[LongTable]) -> LongTable:
        """One after the other. A column that a table lacks is empty there."""
        if len(tables) == 1:
            return tables[0]
        names = dict.fromkeys(name for table in tables for name in table.columns)
        blanks = [[""] * len(table.columns["vote"]) for table in tables]
        return cls(
            {n: [*chain(*(t.columns.get(n, b) for t, b in zip(tables, blanks, strict=True)))] for n in names},
            [*chain(*(table.files or () for table in tables))],
            [*chain(*(table.row_numbers or () for table in tables))],
        )

    def name_rows(self, rows: Iterable[int]) -> str:
        by_file = defaultdict(list)
        for row in rows:
            number = self.row_numbers[row] if self.row_numbers else row + 1
            by_file[self.files[row] if self.files else "the table"].append(str(number))
        return " and ".join(
            f"{file}, row{'s' * (len(numbers) > 1)} {', '.join(numbers[:MOST_EXAMPLES])}"
            + ", …" * (len(numbers) > MOST_EXAMPLES)
            for file, numbers in by_file.items()
        )

    def parse(self, name: str, parser: Callable[[object], Any]) -> tuple[Codes, list]:
        """A column as a code per row and a value per code. Each distinct cell is parsed only once."""
        column = self.columns[name]
        if hasattr(column, "factorize"):  # A data frame's column knows a quicker way.
            codes, found = column.factorize()
            distinct = found.tolist()
            if codes.min(initial=0) < 0:  # Its code for a missing value.
                codes, distinct = codes + 1, [None, *distinct]
        else:
            seen: dict[object, int] = defaultdict(count().__next__)
            codes = np.fromiter(map(seen.__getitem__, column), np.intp, len(column))
            distinct = list(seen)
        values = []
        for code, cell in enumerate(distinct):
            try:
                values.append(parser(cell))
            except ValueError as error:
                found = f"is “{text[:40]}”" if (text := cells.parse_text(cell)) else "is empty"
                place = self.name_rows([int(np.argmax(codes == code))])
                raise InputError(f"{place}: the {name} {found}, but {error}.") from None
        return codes, values

    def parse_numbers(self, name: str, parser: Callable[[object], float], dtype: type = float) -> NDArray:
        codes, values = self.parse(name, parser)
        return np.array(values, dtype).take(codes)

    def whole_numbers(self, name: str, limit: int) -> Codes | None:
        """A data frame's column as it is, if it holds only integers from 0 to `limit` and needs no parsing."""
        column = self.columns[name]
        if getattr(column, "dtype", None) != np.dtype(np.intp):
            return None
        numbers = np.asarray(column)
        # Seen as unsigned, a negative number is a huge one.
        return numbers if numbers.view(np.uintp).max(initial=0) <= limit else None

    def parse_labels(
        self, name: str, parser: Callable[[object], Any], arrange: Callable
    ) -> tuple[Codes, list]:
        """As `parse`, with equal values (such as "s1" and "s1 ") merged and put in order by `arrange`."""
        codes, values = self.parse(name, parser)
        labels = arrange(dict.fromkeys(values))
        if labels == values:
            return codes, labels
        position = {label: code for code, label in enumerate(labels)}
        return np.array([position[value] for value in values])[codes], labels
