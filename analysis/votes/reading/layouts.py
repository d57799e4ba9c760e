"""Tables with a row per vote (long) or a column per listener (wide)."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter

from analysis.votes.reading import cells
from analysis.votes.reading.long_table import (
    OPTIONAL_COLUMNS,
    REQUIRED_COLUMNS,
    LongTable,
    NumberedRows,
    VoteRow,
)
from corpus.formats.tables import Table
from listening.matrix import Vote
from workspace.errors import InputError

# Another name counts only where the column's own is absent.
_OTHER_NAMES = {
    "item": ["item_id", "sentence", "sentence_id", "stimulus", "stimulus_id", "utterance", "recording"],
    "word_index": ["word_number", "word_no", "word_id", "position", "index"],
    "listener": ["listener_id", "participant", "participant_id", "subject", "rater", "annotator"],
    "vote": ["response", "answer", "mark", "label"],
    "word": ["token"],
}
# Columns of a wide table that can hold nothing but 0 and 1, and still be no listener.
_NO_LISTENER = re.compile(
    r"(sum|total|count|mean|average|share|[bp]?[-_. ]?score|majority|consensus|em|posterior|truth|gold"
    r"|pause|start|end|speaker|condition|notes?|comments?)([-_. ].*)?"
)
HEADER_NAMES = (
    *REQUIRED_COLUMNS,
    "word",
    "stimulusid",
    *(n for names in _OTHER_NAMES.values() for n in names),
)
_ROWS_AT_ONCE = 250
_LAYOUTS = (
    "A table of votes has the columns item, word_index, listener and vote, or else item, word and a column "
    "for each listener."
)


def _find_columns(table: Table) -> dict[str, int]:
    found = {}
    for role in (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS):
        for name in (role, *_OTHER_NAMES.get(role, ())):
            if (column := table.find(name)) is not None:
                found[role] = column
                break
    return found


def read_layout(file: str, table: Table, stream: NumberedRows, warnings: list[str]) -> LongTable:
    """A long or a wide table, whichever its header shows it to be."""
    roles = _find_columns(table)
    others = {column: name for column, name in enumerate(table.header) if column not in roles.values()}
    is_long = "listener" in roles or "vote" in roles
    missing = [role for role in (REQUIRED_COLUMNS if is_long else ["item"]) if role not in roles]
    if missing:
        found = ", ".join(name[:30] for name in table.header[:12])
        raise InputError(f"{file} has no column {' or '.join(missing)}; its columns are {found}. {_LAYOUTS}")
    columns, numbers = _collect_columns(stream, len(table.header))
    if not numbers:
        raise InputError(f"{file} has a header but no votes.")
    if not is_long:
        return _read_wide(file, list(zip(*columns, strict=True)), numbers, roles, others, warnings)
    places = {cells.parse_text(name): column for column, name in others.items()} | roles
    return LongTable(
        {name: columns[column] for name, column in places.items()}, [file] * len(numbers), numbers
    )


def _collect_columns(stream: NumberedRows, width: int) -> tuple[list[list[str]], list[int]]:
    """Equal cells share one string, which saves most of the memory of a million votes."""
    columns: list[list[str]] = [[] for _ in range(width)]
    numbers: list[int] = []
    shared: dict[str, str] = {}
    while batch := list(islice(stream, _ROWS_AT_ONCE)):
        batch_numbers, rows = zip(*batch, strict=True)
        numbers += batch_numbers
        for column, part in zip(columns, zip(*rows, strict=True), strict=True):
            column += map(shared.setdefault, part, part, strict=False)
    return columns, numbers


def _read_wide(
    file: str,
    rows: Sequence[Sequence[str]],
    numbers: list[int],
    roles: dict[str, int],
    others: dict[int, str],
    warnings: list[str],
) -> LongTable:
    listeners = _find_listeners(file, rows, numbers, others, warnings)
    votes = []
    item, lengths = "", Counter[str]()
    for number, row in zip(numbers, rows, strict=True):
        # People write a sentence's name beside its first word only, or merge the cells.
        item = row[roles["item"]] or item
        index = row[roles["word_index"]] if "word_index" in roles else lengths[item]
        word = row[roles["word"]] if "word" in roles else ""
        lengths[item] += 1
        votes += [
            VoteRow(file, number, item, index, name, row[column], word) for column, name in listeners.items()
        ]
    given = {cells.parse_vote(cell) for cell in {vote.vote for vote in votes}}
    if Vote.MISSING in given and Vote.NONE not in given:
        raise InputError(
            f"{file} has marks and empty cells but no 0, so an empty cell could mean “no mark” or "
            "“not heard”. Put 0 wherever a listener heard the word and did not mark it."
        )
    table = LongTable.from_rows(votes)
    extras = {
        role: [row[roles[role]] for row in rows for _ in listeners]
        for role in OPTIONAL_COLUMNS
        if role in roles
    }
    return LongTable({**table.columns, **extras}, table.files, table.row_numbers)


def _is_vote(cell: str) -> bool:
    try:
        cells.parse_vote(cell)
    except ValueError:
        return False
    return True


def _find_listeners(
    file: str, rows: Sequence[Sequence[str]], numbers: list[int], others: dict[int, str], warnings: list[str]
) -> dict[int, str]:
    listeners: dict[int, str] = {}
    ignored = []
    for column, name in others.items():
        counts = Counter(map(itemgetter(column), rows))
        filled = {cell: count for cell, count in counts.items() if not cells.is_blank(cell)}
        strays = {cell: count for cell, count in filled.items() if not _is_vote(cell)}
        if _NO_LISTENER.fullmatch(name.casefold()) or 2 * sum(strays.values()) >= sum(filled.values()):
            ignored += [name] if name else []
        elif strays:
            number, cell = next(
                (n, row[column]) for n, row in zip(numbers, rows, strict=True) if row[column] in strays
            )
            raise InputError(
                f"{file}, row {number}: column {name} holds “{cell[:40]}”, but {cells.VOTE_SPELLINGS}. "
                "Correct it or, if that column is no listener, delete the column."
            )
        elif not name or name in listeners.values():
            fault = f"two columns called {name}" if name else f"votes but no name in column {column + 1}"
            raise InputError(f"{file} has {fault}. Give every listener's column a name of its own.")
        else:
            listeners[column] = name
    if not listeners:
        raise InputError(f"{file} has no column of votes ({cells.VOTE_SPELLINGS}). {_LAYOUTS}")
    if ignored:
        warnings.append(f"{file}: these columns were not read as listeners: {', '.join(ignored)}.")
    return listeners
