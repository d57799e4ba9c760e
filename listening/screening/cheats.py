"""Simulated cheats to add to a real or simulated panel, for measuring the checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from listening.matrix import Vote, VoteMatrix
from listening.screening.layout import list_slots_as_heard, number_items

CARELESS_KINDS = ("random", "nothing", "everything", "periodic", "early", "late", "gives_up")
CHEAT_KINDS = (*CARELESS_KINDS, "copier")

Votes = NDArray[np.int8]


class Cheat(NamedTuple):
    listener: str
    kind: str
    source: str | None  # Whom a copier copied.


def add_cheats(matrix: VoteMatrix, kinds: Sequence[str], seed: int = 0) -> tuple[VoteMatrix, list[Cheat]]:
    """The panel with one more listener, C001 and so on, for each entry of `kinds`.

    Each cheat gets the items and order of a random member. How they cheat is drawn from a range:

    - random: marks 10 to 50% of slots; nothing, everything: all alike, or with up to 2% of stray taps;
    - periodic: every 2nd to 7th word, counting on or afresh in each item, with up to 5% of slips;
    - early, late: honest votes moved by one word;
    - gives_up: honest votes, then nothing, everything or random marks for the last 20 to 70%;
    - copier: that member's votes, with none, 2, 5 or 10% of them reversed.
    """
    random = np.random.default_rng(seed)
    item_of_slot = number_items(matrix.slots)
    models = random.integers(len(matrix.listeners), size=len(kinds))
    votes = np.full((len(kinds), len(matrix.slots)), Vote.MISSING, np.int8)
    cheats = []
    for row, (kind, model) in enumerate(zip(kinds, models.tolist(), strict=True)):
        heard = list_slots_as_heard(matrix, model)
        if kind == "copier":
            votes[row, heard] = _slip(matrix.votes[model, heard], random.choice([0, 0.02, 0.05, 0.1]), random)
        else:
            honest = _borrow_votes(matrix, heard, random)
            votes[row, heard] = _vote_carelessly(kind, honest, item_of_slot[heard], random)
        cheats.append(Cheat(f"C{row + 1:03}", kind, matrix.listeners[model] if kind == "copier" else None))
    names = matrix.listeners + tuple(cheat.listener for cheat in cheats)
    order = np.vstack([matrix.order, matrix.order[models]])
    return VoteMatrix(names, matrix.slots, np.vstack([matrix.votes, votes]), order), cheats


def _borrow_votes(matrix: VoteMatrix, columns: NDArray[np.intp], random: np.random.Generator) -> Votes:
    """An honest listener who resembles nobody in particular: each slot's vote is a random member's."""
    votes = matrix.votes[:, columns]
    lenders = np.argmax(random.random(votes.shape, np.float32) + (votes != Vote.MISSING.value), axis=0)
    return votes[lenders, np.arange(len(columns))]


def _vote_carelessly(kind: str, honest: Votes, items: NDArray[np.intp], random: np.random.Generator) -> Votes:
    count = len(honest)
    match kind:
        case "random":
            return _as_votes(random.random(count) < random.uniform(0.1, 0.5))
        case "nothing" | "everything":
            return _slip(_as_votes(np.full(count, kind == "everything")), random.choice([0, 0.02]), random)
        case "periodic":
            position = np.arange(count)
            if random.random() < 0.5:
                position -= np.maximum.accumulate(position * (items != np.roll(items, 1)))
            period = random.integers(2, 8)
            return _slip(_as_votes(position % period == period - 1), random.choice([0, 0.05]), random)
        case "early" | "late":
            step = 1 if kind == "late" else -1
            return np.roll(honest, step) * (np.roll(items, step) == items)
        case "gives_up":
            style = str(random.choice(["nothing", "everything", "random"]))
            kept = round(count * random.uniform(0.3, 0.8))
            return np.concatenate([honest[:kept], _vote_carelessly(style, honest, items, random)[kept:]])
    raise ValueError(f"Unknown kind of cheat: {kind}")


def _as_votes(marked: NDArray[np.bool_]) -> Votes:
    return np.where(marked, Vote.SURE, Vote.NONE).astype(np.int8)


def _slip(votes: Votes, share: float, random: np.random.Generator) -> Votes:
    return np.where(random.random(len(votes)) < share, _as_votes(votes == Vote.NONE), votes)
