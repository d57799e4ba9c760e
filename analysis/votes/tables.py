"""Votes and results as CSV. Text that a spreadsheet would run as a formula stays text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from analysis.tables import join_cells, write_rows
from analysis.votes.arrays import Floats
from analysis.votes.pairs import PairAgreement
from analysis.votes.panel import Panel
from analysis.votes.reading.long_table import DERIVED_COLUMNS, OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from workspace.spreadsheets import write_csv

Facts = Mapping[str, Mapping[str, object]]  # Column -> item or listener -> value.


_VOTE_CELLS = ["none,0,0", "maybe,1,0", "sure,1,1"]
_SLOTS_AT_ONCE = 100


def rename_clashes[Values](facts: Mapping[str, Values], taken: Sequence[str]) -> dict[str, Values]:
    """A researcher can call a question anything, even what another column is called."""
    return {
        f"{name} (answer)" if name.casefold() in taken else name: values for name, values in facts.items()
    }


def write_votes(panel: Panel, item_facts: Facts | None = None) -> Iterator[bytes]:
    """The long table, in pieces: a row per vote, as `lme4` wants it and `read_votes` reads it."""
    matrix, item_facts = panel.matrix, item_facts or {}
    taken = [*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS, *DERIVED_COLUMNS, *item_facts]
    answers = rename_clashes(panel.questionnaire, taken)
    yield write_csv(
        [
            "item",
            "word_index",
            "word",
            "listener",
            "vote",
            "marked",
            "sure",
            "order",
            "slot",
            "words_in_item",
            "pause_s",
            *item_facts,
            *answers,
        ],
        [],
    )
    # Quoting each name once, and not in every row, makes this twenty times as fast.
    names = [join_cells(listener) for listener in matrix.listeners]
    endings = [
        join_cells("", *(values.get(name) for values in answers.values())) for name in matrix.listeners
    ]
    for start in range(0, len(matrix.slots), _SLOTS_AT_ONCE):
        lines = []
        for column, (item, index, word) in enumerate(matrix.slots[start : start + _SLOTS_AT_ONCE], start):
            head = join_cells(item, index, word)
            known = panel.word_counts.get(item), panel.pauses_s.get((item, index))
            tail = join_cells(
                f"{item}:{index}", *known, *(values.get(item) for values in item_facts.values())
            )
            votes, order = matrix.votes[:, column].tolist(), matrix.order[:, column].tolist()
            lines += [
                f"{head},{name},{_VOTE_CELLS[vote]},{rank + 1},{tail}{ending}\r\n"
                for name, vote, rank, ending in zip(names, votes, order, endings, strict=True)
                if vote >= 0
            ]
        yield "".join(lines).encode()


def write_listeners(rows: Sequence[Mapping[str, Any]], facts: Facts) -> bytes:
    """`by_listener`, with a column for each other thing that is known of listeners."""
    facts = rename_clashes(facts, list(rows[0]) if rows else [])
    return write_rows(
        [{**row, **{name: values.get(row["listener"]) for name, values in facts.items()}} for row in rows]
    )


def write_pairs(listeners: Sequence[str], pairs: PairAgreement) -> bytes:
    """A row for every two listeners who share a slot."""
    first, second = np.nonzero(np.triu(pairs.shared_slots, 1))
    measures = {
        "m1_a1": pairs.m1.a1,
        "m1_a2": pairs.m1.a2,
        "m2_a1": pairs.m2.a1,
        "m2_a2": pairs.m2.a2,
        "m3_a2": pairs.m3.a2,
        "m1_cohen_kappa": pairs.m1.cohen_kappa,
        "m2_cohen_kappa": pairs.m2.cohen_kappa,
    }
    names = np.array([join_cells(listener) for listener in listeners], object)
    columns = [
        names[first].tolist(),
        names[second].tolist(),
        _format_numbers(pairs.shared_slots[first, second], lambda count: f"{count:.0f}"),
        *(_format_numbers(values[first, second].round(6)) for values in measures.values()),
    ]
    lines = "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""])
    return write_csv(["listener_1", "listener_2", "slots", *measures], []) + lines.encode()


def _format_numbers(values: Floats, show: Callable[[float], str] = repr) -> list[str]:
    """Half a million pairs have few distinct figures, so each is formatted once."""
    bits, codes = np.unique(values.view(np.int64), return_inverse=True)
    distinct = bits.view(float)
    cells = np.array([*map(show, distinct.tolist())], object)
    cells[np.isnan(distinct)] = ""
    return cells[codes].tolist()
