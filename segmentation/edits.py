"""Corrections as labelled stretches of time, laid over whatever the recogniser finds.

A correction names times and never a segment's number, which is why it outlives a change of model.
Every list here is sorted and free of overlaps; a segmentation also has no gaps.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from segmentation.phones import Interval, merge_neighbours
from segmentation.segments import Sonorants

CLASSES = ("C", "N", "V", "S")
# A stretch with this label hands its time back to the recogniser.
RESTORE = ""
# Praat and its scripts round times; a boundary that moved less than this was not moved by anyone.
SAME_TIME_S = 0.0006
# The recogniser's shortest segment.
SLIVER_S = 0.02


def _find_overlap(intervals: Sequence[Interval], start_s: float, end_s: float) -> slice:
    return slice(
        bisect_right(intervals, start_s, key=itemgetter(1)), bisect_left(intervals, end_s, key=itemgetter(0))
    )


def cut_out(intervals: Sequence[Interval], start_s: float, end_s: float) -> list[Interval]:
    """The parts of the intervals that lie between two times."""
    parts = list(intervals[_find_overlap(intervals, start_s, end_s)])
    for edge in (0, -1) if parts else ():
        parts[edge] = (max(parts[edge][0], start_s), min(parts[edge][1], end_s), parts[edge][2])
    return parts


def paint(below: Sequence[Interval], above: Iterable[Interval]) -> list[Interval]:
    """All of `above`, and what it leaves visible of `below`."""
    painted: list[Interval] = []
    reached_s = 0.0
    for interval in above:
        if interval[0] > reached_s:
            painted += cut_out(below, reached_s, interval[0])
        painted.append(interval)
        reached_s = interval[1]
    return painted + cut_out(below, reached_s, float("inf"))


def combine_corrections(corrections: Iterable[Iterable[Interval]]) -> list[Interval]:
    """The stretches that stand after a series of corrections, oldest first."""
    standing: list[Interval] = []
    for stretches in corrections:
        for stretch in stretches:
            covered = _find_overlap(standing, *stretch[:2])
            standing[covered] = paint(standing[covered], [stretch])
    return [stretch for stretch in standing if stretch[2] != RESTORE]


def apply_corrections(found: Sequence[Interval], corrected: Sequence[Interval]) -> list[Interval]:
    """Lay corrected stretches over a segmentation.

    Where they cut one of its segments down to a sliver, the sliver joins its neighbour, since
    neither the researcher nor the recogniser meant it.
    """
    if not corrected:
        return merge_neighbours(found)
    painted = paint(found, corrected)
    meant = {*found, *corrected}
    for index, (start_s, end_s, label) in enumerate(painted):
        if end_s - start_s < SLIVER_S and painted[index] not in meant:
            neighbours = painted[max(index - 1, 0) : index] + painted[index + 1 : index + 2]
            if neighbours and all(label != neighbour[2] for neighbour in neighbours):
                is_after_correction = index > 0 and cut_out(corrected, *painted[index - 1][:2])
                painted[index] = (start_s, end_s, neighbours[-1 if is_after_correction else 0][2])
    return merge_neighbours(painted)


def snap_to_boundaries(intervals: Iterable[Interval], segments: Sequence[Interval]) -> list[Interval]:
    """Move times that differ from a boundary only by rounding onto it, and keep all inside the recording."""
    boundaries_s = [0.0, *(end_s for _, end_s, _ in segments)]

    def snap(time_s: float) -> float:
        index = bisect_left(boundaries_s, time_s - SAME_TIME_S)
        if index == len(boundaries_s):
            return boundaries_s[-1]
        return boundaries_s[index] if boundaries_s[index] <= time_s + SAME_TIME_S or not index else time_s

    snapped = [(snap(start_s), snap(end_s), label) for start_s, end_s, label in intervals]
    return [interval for interval in snapped if interval[1] > interval[0]]


def find_changes(segments: Sequence[Interval], edits: Iterable[Interval]) -> list[Interval]:
    """The whole segments that the edits alter or create.

    Whole segments, because a moved boundary must stay put wherever the next model would place it.
    """
    before = set(segments)
    after = merge_neighbours(paint(segments, snap_to_boundaries(edits, segments)))
    return [segment for segment in after if segment not in before]


def restore_sonorants(
    edited: Sequence[Interval], segments: Sequence[Interval], sonorants: Sonorants
) -> list[Interval]:
    """Put N back into a C/V/S tier, wherever `segments` has one and the tier does not contradict it."""
    return [
        (start_s, end_s, "N" if (was, label) == ("N", sonorants) else label)
        for edit_start_s, edit_end_s, label in snap_to_boundaries(edited, segments)
        for start_s, end_s, was in cut_out(segments, edit_start_s, edit_end_s)
    ]


def guess_sonorants(edited: Sequence[Interval], segments: Sequence[Interval]) -> Sonorants:
    """Whether a C/V/S tier counts sonorants as V or as C: whichever it mostly calls them."""
    seconds = dict.fromkeys(CLASSES, 0.0)
    for sonorant in (segment for segment in segments if segment[2] == "N"):
        for start_s, end_s, label in cut_out(edited, *sonorant[:2]):
            seconds[label] += end_s - start_s
    return "C" if seconds["C"] > seconds["V"] else "V"
