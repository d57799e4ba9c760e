"""From a row per vote to a panel."""

import re
from collections.abc import Iterable
from typing import Any
from warnings import warn

import numpy as np
from numpy.typing import NDArray

from analysis.votes.panel import ItemWord, Layer, Panel
from analysis.votes.reading import cells
from analysis.votes.reading.long_table import (
    DERIVED_COLUMNS,
    MOST_EXAMPLES,
    OPTIONAL_COLUMNS,
    REQUIRED_COLUMNS,
    Codes,
    LongTable,
)
from listening.matrix import Slot, Vote, VoteMatrix
from workspace.errors import InputError

MOST_LISTENERS = 5000
MOST_CELLS = 200_000_000


def sort_names(names: Iterable[str]) -> list[str]:
    """As people would: L2 comes before L10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))


def from_long_table(table: Any, layer: Layer | str = Layer.BOUNDARY) -> Panel:
    """The panel in a data frame, or a dict of columns, with item, word_index, listener and vote.

    Repeated and empty votes are reported through Python's `warnings`.
    """
    panel, notes = build_panel(LongTable({name: table[name] for name in table}), Layer(layer))
    for note in notes:
        warn(note, stacklevel=2)
    return panel


def build_panel(table: LongTable, layer: Layer = Layer.BOUNDARY) -> tuple[Panel, list[str]]:
    """The panel, with items in order of appearance and listeners in order of name, and any warnings."""
    if missing := [name for name in REQUIRED_COLUMNS if name not in table.columns]:
        raise InputError(f"The table of votes has no column {' or '.join(missing)}.")
    source = ", ".join(list(dict.fromkeys(table.files or ["The table"]))[:3])
    values = _read_values(table)
    is_vote = values != Vote.MISSING.value
    if not is_vote.any():
        raise InputError(f"{source} holds no votes.")
    rows, listeners = table.parse_labels("listener", cells.parse_name, sort_names)
    columns, places = _find_slots(table)
    if len(listeners) > MOST_LISTENERS or len(listeners) * len(places) > MOST_CELLS:
        raise InputError(
            f"{source} has {len(listeners):,} listeners and {len(places):,} slots. The limits are "
            f"{MOST_LISTENERS:,} listeners and {MOST_CELLS:,} listeners times slots: split the table."
        )

    warnings = []
    questionnaire, order = _read_questionnaire(table, rows, listeners), _rank_order(table, is_vote)
    cell_numbers = np.add(np.multiply(rows, len(places), out=rows), columns, out=rows)
    if not is_vote.all():
        blank = np.flatnonzero(~is_vote)
        warnings.append(
            f"Empty votes ({len(blank):,}) count as missing, not as “none”: {table.name_rows(blank)}."
        )
        cell_numbers, values, order = cell_numbers[is_vote], values[is_vote], order[is_vote]
    shape = len(listeners), len(places)
    if len(cell_numbers) == shape[0] * shape[1] and (cell_numbers[1:] > cell_numbers[:-1]).all():
        votes, heard = values.reshape(shape), order.reshape(shape)  # Complete and sorted, as exports are.
    else:
        votes, heard = np.full(shape, Vote.MISSING.value, np.int8), np.zeros(shape, np.int32)
        # NumPy assigns in order, so of repeated votes the last one stays.
        votes.ravel()[cell_numbers], heard.ravel()[cell_numbers] = values, order

    words = _read_words(table, columns, places, warnings)
    slots = tuple(map(Slot._make, zip(*zip(*places, strict=True), words, strict=True)))
    matrix = VoteMatrix(tuple(listeners), slots, votes, heard)
    if np.count_nonzero(matrix.answered) < len(cell_numbers):
        warnings.append(_describe_repeats(table, matrix, cell_numbers, np.flatnonzero(is_vote)))
    if not is_vote.all():
        matrix = matrix.select_listeners(matrix.answered.any(axis=1))
    pauses_s = _read_by_slot(table, "pause_s", columns, places)
    word_counts = {
        item: int(n) for (item, _), n in _read_by_slot(table, "words_in_item", columns, places).items()
    }
    if max(word_counts.values(), default=0) > 10**6:
        raise InputError(f"{source}: words_in_item is over a million.")
    return Panel(matrix, layer, pauses_s, word_counts, questionnaire), warnings


def _read_values(table: LongTable) -> NDArray[np.int8]:
    if (yes_or_no := table.whole_numbers("vote", limit=1)) is not None:
        return yes_or_no.astype(np.int8) * np.int8(Vote.SURE)
    return table.parse_numbers("vote", cells.parse_vote, np.int8)


def _find_slots(table: LongTable) -> tuple[Codes, list[ItemWord]]:
    """Each row's column in the matrix, and each column's item and word index."""
    keys, items = table.parse_labels("item", cells.parse_name, list)
    if (indices := table.whole_numbers("word_index", cells.LARGEST_COUNT)) is None:
        indices = table.parse_numbers("word_index", cells.parse_count, np.intp)
    stride = int(indices.max()) + 1
    keys *= stride  # In place, since fetching fresh memory costs more than the arithmetic.
    keys += indices
    if len(items) * stride <= 4 * len(keys):  # Ticking off is quicker than sorting, where the list is short.
        present = np.zeros(len(items) * stride, bool)
        present[keys] = True
        distinct, columns = np.flatnonzero(present), (present.cumsum() - 1).take(keys)
    else:
        distinct, columns = np.unique(keys, return_inverse=True)
    item_codes, word_indices = (part.tolist() for part in np.divmod(distinct, stride))
    return columns, list(zip(map(items.__getitem__, item_codes), word_indices, strict=True))


def _rank_order(table: LongTable, is_vote: NDArray[np.bool_]) -> NDArray[np.int32]:
    if "order" in table.columns:
        codes, moments = table.parse("order", cells.parse_order)
        unknown = np.isnan(moments)[codes] & is_vote
        if not unknown.any():
            return np.unique(moments, return_inverse=True)[1].astype(np.int32)[codes]
        if unknown.sum() < is_vote.sum():
            place = table.name_rows(np.flatnonzero(unknown))
            raise InputError(f"{place}: the order is empty. Give it for every vote, or delete that column.")
    return np.arange(len(is_vote), dtype=np.int32)


def _read_words(table: LongTable, columns: Codes, places: list[ItemWord], warnings: list[str]) -> list[str]:
    """Each slot's first spelling. Another word in the same slot suggests that rows have slipped."""
    if "word" not in table.columns:
        return [""] * len(places)
    codes, spellings = table.parse_labels("word", cells.parse_text, lambda found: ["", *filter(None, found)])
    spelt = np.flatnonzero(codes)
    first = np.zeros(len(places), np.intp)
    first[columns[spelt[::-1]]] = codes[spelt[::-1]]
    if len(odd := spelt[codes[spelt] != first[columns[spelt]]]):
        column = columns[odd[0]]
        warnings.append(
            f"Word {places[column][1]} of {places[column][0]} is both "
            f"“{spellings[first[column]]}” and “{spellings[codes[odd[0]]]}”. Votes were matched by item and "
            f"word_index, so check that these have not slipped: {table.name_rows(odd)}."
        )
    return [spellings[code] for code in first.tolist()]


def _read_by_slot(
    table: LongTable, name: str, columns: Codes, places: list[ItemWord]
) -> dict[ItemWord, float]:
    if name not in table.columns:
        return {}
    numbers = table.parse_numbers(name, cells.parse_number)
    known = ~np.isnan(numbers)
    by_slot = np.full(len(places), np.nan)
    by_slot[columns[known]] = numbers[known]
    return {places[column]: float(by_slot[column]) for column in np.flatnonzero(~np.isnan(by_slot))}


def _read_questionnaire(table: LongTable, rows: Codes, listeners: list[str]) -> dict[str, dict[str, str]]:
    """Any other column that sorts listeners into groups. One that tells everyone apart may be an ID."""
    questionnaire = {}
    for name in table.columns:
        if not name or name in (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS, *DERIVED_COLUMNS):
            continue
        codes, answers = table.parse_labels(name, cells.parse_text, list)
        by_listener = np.zeros(len(listeners), np.intp)
        by_listener[rows] = codes
        if 1 < len(answers) < len(listeners) and np.array_equal(by_listener[rows], codes):
            questionnaire[name] = {
                who: answers[code] for who, code in zip(listeners, by_listener, strict=True)
            }
    return questionnaire


def _describe_repeats(table: LongTable, matrix: VoteMatrix, cell_numbers: Codes, rows: Codes) -> str:
    distinct, firsts, counts = np.unique(cell_numbers, return_index=True, return_counts=True)
    repeated = distinct[counts > 1][np.argsort(firsts[counts > 1])]
    # A raw LMEDS row holds a whole item, so many slots can share the same rows.
    examples: dict[str, str] = {}
    named = 0
    for cell in repeated[: 20 * MOST_EXAMPLES]:
        place = table.name_rows(rows[cell_numbers == cell])
        if place not in examples and len(examples) == MOST_EXAMPLES:
            break
        listener, column = divmod(int(cell), len(matrix.slots))
        examples.setdefault(place, f"{matrix.listeners[listener]} on {matrix.slots[column].item}")
        named += 1
    listed = "; ".join(f"{place} ({who})" for place, who in examples.items())
    rest = f"; and {len(repeated) - named:,} more" if named < len(repeated) else ""
    return f"Of repeated votes ({len(repeated):,}) the last counts: {listed}{rest}."
