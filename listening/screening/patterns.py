"""Marks that follow a pattern instead of the speech: none, all, every nth word, or beside the right word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from listening.screening.evidence import Floats, correlate, correlate_sums
from listening.screening.flags import Check, Flag
from listening.screening.reference import CORE_SHARE, Reference

# "Nothing" is at most this share of the panel's marks, and "everything" the same for slots left unmarked.
FLAT_SHARE = 0.15
# The chance, at most, that a listener with half the panel's rate is taken for one who marks nothing.
FLAT_RISK = 0.01
PERIODS = range(2, 11)
MIN_REPEATS = 8
PERIODIC_CORRELATION = 0.55
SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)
STANDARD_ERRORS = 4


class Periodicity(NamedTuple):
    """Each listener's strongest period in words, and the correlation of marks that far apart in an item."""

    period: NDArray[np.intp]
    correlation: Floats


def measure_periodicity(
    marked: NDArray[np.bool_], answered: NDArray[np.bool_], items: NDArray[np.intp]
) -> Periodicity:
    by_distance = np.zeros((PERIODS.stop - 1, len(marked)))
    for index, period in enumerate(range(1, PERIODS.stop)):
        both = answered[:, period:] & answered[:, :-period] & (items[period:] == items[:-period])
        earlier, later = marked[:, :-period] & both, marked[:, period:] & both
        count, first, second, repeats = (
            np.bitwise_count(np.packbits(cells, axis=1)).sum(axis=1)
            for cells in (both, earlier, later, earlier & later)
        )
        by_distance[index] = correlate_sums(count, first, second, second, repeats) * (repeats >= MIN_REPEATS)
    # Long runs of marks repeat at every distance, the next word included; counting does not.
    by_period = by_distance[1:] - by_distance[0].clip(0)
    # Twice a period repeats as well as the period itself, so take the shortest of the near-best.
    best = np.argmax(by_period >= 0.85 * by_period.max(axis=0), axis=0)
    return Periodicity(np.array(PERIODS)[best], by_period.max(axis=0))


def check_flat(marks: int, slots: int, expected: float) -> Flag | None:
    """`expected` is the number of marks that the others, on average, put in the same slots."""
    if _is_next_to_none(marks, expected):
        reason = f"Marks {marks:,} of {slots:,} words, where the others mark about {expected:,.0f}."
        return Flag(Check.MARKS_NOTHING, reason)
    if _is_next_to_none(slots - marks, slots - expected):
        reason = f"Marks {marks:,} of {slots:,} words, where the others mark only about {expected:,.0f}."
        return Flag(Check.MARKS_EVERYTHING, reason)
    return None


def _is_next_to_none(count: int, expected: float) -> bool:
    # Chernoff's bound on the lower tail of a Poisson count.
    sparing = expected / 2
    if count > FLAT_SHARE * expected or sparing <= 0:
        return False
    return bool(sparing - count + count * np.log(max(count, 1) / sparing) > -np.log(FLAT_RISK))


def check_periodic(
    reference: Reference, row: int, periodicity: Periodicity, items: NDArray[np.intp]
) -> Flag | None:
    period, correlation = int(periodicity.period[row]), float(periodicity.correlation[row])
    if correlation < PERIODIC_CORRELATION:
        return None
    # Verse and lists really are periodic, and then so is the panel.
    both = _pair_slots(reference.compared[row], items, period)
    shares = reference.shares[row]
    if correlate(shares[both] > 0.5, shares[both + period]) > correlation / 2:
        return None
    if reference.correlations[row] >= 0.75 * reference.typical > 0:
        return None
    return Flag(
        Check.PERIODIC,
        f"Puts a mark every {period} words whatever is said, a pattern that the others do not show.",
    )


def check_shifted(reference: Reference, row: int, items: NDArray[np.intp]) -> Flag | None:
    in_place = reference.correlations[row]
    if in_place >= 0.75 * reference.typical:
        return None
    best, best_shift = max(in_place, CORE_SHARE * reference.typical), 0
    for shift in SHIFTS:
        left = _pair_slots(reference.compared[row], items, abs(shift))
        own, others = (left + shift, left) if shift > 0 else (left, left - shift)
        moved = correlate(reference.marked[row, own], reference.shares[row, others])
        if moved > best and (moved - max(in_place, 0)) * np.sqrt(len(left)) > STANDARD_ERRORS:
            best, best_shift = moved, shift
    if not best_shift:
        return None
    distance = "one word" if abs(best_shift) == 1 else f"{abs(best_shift)} words"
    cause = (
        "misunderstood where to tap"
        if abs(best_shift) == 1
        else "marked by position, or had rows shifted in an imported table"
    )
    return Flag(
        Check.SHIFTED,
        f"Marks {distance} {'late' if best_shift > 0 else 'early'}: the marks correlate {in_place:.2f} with "
        f"the others' as they stand and {best:.2f} when moved, so they may have {cause}.",
    )


def _pair_slots(compared: NDArray[np.bool_], items: NDArray[np.intp], distance: int) -> NDArray[np.intp]:
    """The slots that have a partner `distance` further on in the same item."""
    same_item = items[distance:] == items[:-distance]
    return np.flatnonzero(compared[distance:] & compared[:-distance] & same_item)
