"""Run every check that needs only the votes."""

import numpy as np

from listening.matrix import VoteMatrix
from listening.screening import copying, patterns, relatedness
from listening.screening.flags import Check, Flag, Screening
from listening.screening.layout import list_slots_as_heard, number_items
from listening.screening.reference import CORE_SHARE, Reference, build_reference, count_by_level

MIN_LISTENERS = 3
MIN_SLOTS = 30
# Below this typical correlation there is no common judgement to depart from.
MIN_TYPICAL = 0.25
UNANIMOUS = 0.999
# Simulated copiers are nearly all caught at 200 slots, but only three in four at 100.
FEW_SLOTS = 150


def screen_votes(matrix: VoteMatrix) -> Screening:
    """Flag listeners whose votes suggest cheating, carelessness or misunderstanding.

    "Maybe" counts as a mark, and missing votes are left out. A listener gets the one flag that describes
    their carelessness best, and one for each person whose votes they share. Nothing is random. Whoever
    cannot be judged, or only in part, is listed in `unjudged` with the cause.

    >>> from listening.screening.cheats import add_cheats
    >>> from listening.screening.simulation import simulate_panel
    >>> matrix, _ = add_cheats(simulate_panel(20).matrix, ["late"])
    >>> {name: flags[0].check.value for name, flags in screen_votes(matrix).flags.items()}
    {'C001': 'shifted'}
    """
    if np.count_nonzero(matrix.answered.any(axis=1)) < MIN_LISTENERS:
        cause = f"Too little evidence: comparing votes takes at least {MIN_LISTENERS} listeners."
        return Screening({}, dict.fromkeys(matrix.listeners, cause))
    items = number_items(matrix.slots)
    periodicity = patterns.measure_periodicity(matrix.marked, matrix.answered, items)
    reference = build_reference(matrix, periodicity.correlation >= patterns.PERIODIC_CORRELATION)
    marks, slots = count_by_level(reference)
    evidence = relatedness.weigh_against_listening(marks, slots, reference.core)
    counts = slots.sum(axis=1)

    flags: dict[int, list[Flag]] = {}
    may_copy = counts >= copying.MIN_SHARED_SLOTS
    judged = np.flatnonzero(counts >= MIN_SLOTS).tolist()
    for row in judged:
        flag = patterns.check_flat(int(marks[row].sum()), int(counts[row]), reference.shares[row].sum())
        flag = flag or patterns.check_periodic(reference, row, periodicity, items)
        if flag is None and reference.typical >= MIN_TYPICAL:
            heard = list_slots_as_heard(matrix, row)
            flag = (
                patterns.check_shifted(reference, row, items)
                or relatedness.check_gave_up(reference, row, heard[reference.compared[row, heard]], items)
                or relatedness.check_unrelated(reference, row, evidence[row])
            )
        if flag:
            flags[row] = [flag]
            # Two people who both mark nothing are alike without any copying.
            may_copy[row] &= flag.check == Check.UNRELATED
    for row, flag in copying.find_copies(matrix, reference, may_copy):
        flags.setdefault(row, []).append(flag)

    doubts = {
        row: _explain_doubt(reference, row, counts[row]) for row in range(len(counts)) if row not in flags
    }
    return Screening(
        {matrix.listeners[row]: flags[row] for row in sorted(flags)},
        {matrix.listeners[row]: f"Too little evidence: {cause}." for row, cause in doubts.items() if cause},
        {matrix.listeners[row]: float(reference.correlations[row]) for row in judged},
    )


def _explain_doubt(reference: Reference, row: int, slots: int) -> str | None:
    if not reference.core.any():
        return "nobody marked some words and left others, so there is nothing to compare with"
    if slots < MIN_SLOTS:
        return f"{slots} of their votes can be compared with a sound listener's, and it takes {MIN_SLOTS}"
    if reference.typical < MIN_TYPICAL:
        return f"the panel itself hardly agrees (typical correlation {reference.typical:.2f})"
    if reference.typical > UNANIMOUS:
        return "the whole panel gives the same answers, so copying cannot be told from agreeing"
    if reference.correlations[row] < CORE_SHARE * reference.typical:
        return (
            f"their correlation with the others is low ({reference.correlations[row]:.2f}, against a typical "
            f"{reference.typical:.2f}), but over {slots:,} words that could be chance"
        )
    if slots < FEW_SLOTS:
        return f"nothing stands out, but {slots} words are too few to rule out copying or giving up"
    return None
