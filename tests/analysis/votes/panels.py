"""Small panels for tests."""

import numpy as np
from hypothesis import strategies as st

from listening.matrix import Slot, VoteMatrix


def matrix_of(votes, words_per_item=4):
    """From an array, or a string per listener: 0 none, 1 maybe, 2 sure, - missing."""
    if isinstance(votes[0], str):
        votes = [[-1 if mark == "-" else int(mark) for mark in row] for row in votes]
    votes = np.array(votes, np.int8)
    slots = tuple(Slot(f"s{n // words_per_item}", n % words_per_item, f"w{n}") for n in range(votes.shape[1]))
    order = np.tile(np.arange(len(slots), dtype=np.int32), (len(votes), 1))
    return VoteMatrix(tuple(f"L{n + 1}" for n in range(len(votes))), slots, votes, order)


def planted_panel(sensitivity, specificity, slots=4000, prior=0.25, missing=0.0, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(slots) < prior
    chance = np.where(truth, np.array(sensitivity)[:, None], 1 - np.array(specificity)[:, None])
    votes = 2 * (random.random(chance.shape) < chance)
    return matrix_of(np.where(random.random(votes.shape) < missing, -1, votes), 10), truth


def any_panel(least_listeners=1):
    def rows(slots):
        row = st.lists(st.sampled_from([-1, 0, 0, 0, 1, 2, 2]), min_size=slots, max_size=slots)
        return st.lists(row, min_size=least_listeners, max_size=7)

    return st.integers(1, 24).flatmap(rows).map(matrix_of)
