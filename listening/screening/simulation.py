"""Simulated panels of sound listeners, for tests, demonstrations and benchmarks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from listening.matrix import Slot, Vote, VoteMatrix
from listening.screening.layout import number_items

# A signal-detection model, with values at which it reproduces the agreement in Romportl's Table 4.
BOUNDARY_SHARE = 0.227
BOUNDARY_STRENGTH = 2.376
STRENGTH_SD = 1.086
THRESHOLD_MEAN = 1.856
THRESHOLD_SD = 0.453
SURE_MARGIN = 0.39
SLOTS_PER_ITEM = 10.63


class SimulatedPanel(NamedTuple):
    matrix: VoteMatrix
    boundaries: NDArray[np.bool_]


def simulate_panel(
    listeners: int = 103,
    items: int = 100,
    seed: int = 0,
    *,
    slots: Sequence[Slot] | None = None,
    boundaries: ArrayLike | None = None,
    items_each: int | None = None,
    strength_sd: float = STRENGTH_SD,
) -> SimulatedPanel:
    """Listeners who hear each slot's strength through noise and mark it above a threshold of their own.

    The defaults give the paper's size, 103 x 1,063. `slots` replaces the made-up items, and `boundaries`
    (one bool a slot) the random truth. With `items_each`, everyone hears that many items, evenly shared.
    Each listener hears the items in an order of their own. `strength_sd` is how much slots differ
    beyond the truth, in a way that all listeners share.
    """
    random = np.random.default_rng(seed)
    slots = _make_slots(items, random) if slots is None else tuple(slots)
    truth = random.random(len(slots)) < BOUNDARY_SHARE if boundaries is None else np.asarray(boundaries, bool)
    strength = BOUNDARY_STRENGTH * truth + random.normal(0, strength_sd, len(slots))
    thresholds = random.normal(THRESHOLD_MEAN, THRESHOLD_SD, (listeners, 1))
    heard = strength + random.standard_normal((listeners, len(slots)), np.float32) - thresholds
    votes = (heard > 0).astype(np.int8) + (heard > SURE_MARGIN)

    item_of_slot = number_items(slots)
    item_count = int(item_of_slot.max(initial=-1)) + 1
    if items_each is not None:
        for row, dealt in enumerate(_deal_items(listeners, item_count, items_each, random)):
            votes[row, ~np.isin(item_of_slot, dealt)] = Vote.MISSING
    order = np.array([random.permutation(item_count)[item_of_slot] for _ in range(listeners)], np.int32)
    names = tuple(f"L{number:03}" for number in range(1, listeners + 1))
    return SimulatedPanel(VoteMatrix(names, slots, votes, order.reshape(votes.shape)), truth)


def _make_slots(items: int, random: np.random.Generator) -> tuple[Slot, ...]:
    shortest = 4
    spare = round(items * (SLOTS_PER_ITEM - shortest))
    lengths = shortest + random.multinomial(spare, np.full(items, 1 / items))
    return tuple(
        Slot(f"s{item + 1:03}", index, f"w{index + 1}")
        for item, length in enumerate(lengths)
        for index in range(length)
    )


def _deal_items(listeners: int, items: int, each: int, random: np.random.Generator) -> list[NDArray[np.intp]]:
    """Give each listener the items heard least so far, ties broken at random."""
    times_heard = np.zeros(items)
    hands = []
    for _ in range(listeners):
        hands.append(np.argsort(times_heard + random.random(items))[:each])
        times_heard[hands[-1]] += 1
    return hands
