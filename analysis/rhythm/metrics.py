"""The classical rhythm metrics (Ramus et al. 1999; Grabe and Low 2002), from durations alone."""

from typing import Any

import numpy as np
from scipy import special

from analysis.rhythm.names import METRIC_COLUMNS, METRICS
from analysis.rhythm.selection import Recordings, group_recordings
from analysis.rhythm.settings import Group
from analysis.rhythm.stream import C, Floats, Integers, S, Timeline, V, join_intervals

# A recording's interval comes from how much its fifths differ.
_BLOCKS = 5


def compute_metrics(group: Group, recordings: Recordings) -> list[dict[str, Any]]:
    """A row for the group, then for each speaker, then for each recording; each metric has `_low` and `_high`.

    A speaker's figure is the mean of their recordings, and a group's the mean of its speakers.
    """
    by_speaker = [members for _, members in group_recordings(recordings, ["speaker"])]
    ordered = [recording for members in by_speaker for recording in members]
    of_recordings = _measure_recordings(ordered)
    parts = np.split(of_recordings, np.cumsum([len(members) for members in by_speaker])[:-1], axis=1)
    of_speakers = np.stack([_pool(part) for part in parts], axis=1)

    def row(level: str, members: Recordings, figures: Floats) -> dict[str, Any]:
        value, margin = figures
        limits = np.column_stack([value, np.maximum(value - margin, 0), value + margin]).ravel()
        return {
            "level": level,
            "group": group,
            "speaker": None if level == "group" else members[0].speaker,
            "recording": members[0].name if level == "recording" else None,
            "recordings": len(members),
            "sonorants": describe_sonorants(members),
            **dict(
                zip(METRIC_COLUMNS, [None if each != each else each for each in limits.tolist()], strict=True)
            ),
        }

    return [
        row("group", ordered, _pool(of_speakers)),
        *(row("speaker", members, of_speakers[:, index]) for index, members in enumerate(by_speaker)),
        *(row("recording", [recording], of_recordings[:, index]) for index, recording in enumerate(ordered)),
    ]


def describe_sonorants(recordings: Recordings) -> str:
    """The class that sonorant consonants have in these recordings' metrics: C, V, unknown or mixed."""
    classes = {"C" if recording.with_sonorants_as_c else recording.sonorants for recording in recordings}
    return classes.pop() if len(classes) == 1 else "mixed"


def _measure_recordings(recordings: Recordings) -> Floats:
    """(value and margin, recordings, metrics)."""
    timeline = _merge_neighbours(join_intervals([r.with_sonorants_as_c or r.segments for r in recordings]))
    recording, count = timeline.recording, len(recordings)
    position = np.arange(len(recording)) - np.searchsorted(recording, recording)
    block = recording * _BLOCKS + position * _BLOCKS // np.bincount(recording)[recording]
    by_block = _measure(timeline, block.astype(np.intp), count * _BLOCKS).reshape(count, _BLOCKS, -1)
    return np.stack([_measure(timeline, recording, count), _mean_and_margin(by_block.swapaxes(0, 1))[1]])


def _pool(figures: Floats) -> Floats:
    """(value and margin, metrics) of the mean of several. Where only one has a value, its own margin stands."""
    values, margins = figures
    mean, margin = _mean_and_margin(values)
    alone = np.isfinite(values).sum(axis=0) == 1
    return np.stack(
        [mean, np.where(alone, np.fmax.reduce(np.where(np.isfinite(values), margins, np.nan)), margin)]
    )


def _mean_and_margin(values: Floats) -> tuple[Floats, Floats]:
    """Along the first axis, leaving NaN out: the mean, and half the width of its 95% t interval."""
    count = np.isfinite(values).sum(axis=0)
    mean = _divide(np.nansum(values, axis=0), count)
    variance = _divide(np.nansum((values - mean) ** 2, axis=0), count * (count - 1))
    return mean, special.stdtrit(np.arange(len(values) + 1) - 1, 0.975)[count] * np.sqrt(variance)


def _merge_neighbours(timeline: Timeline) -> Timeline:
    """A table from elsewhere may list the consonants of a cluster one by one."""
    first = np.flatnonzero(~timeline.joined | (timeline.classes != np.roll(timeline.classes, 1)))
    duration_s = np.add.reduceat(timeline.duration_s, first)
    return Timeline(timeline.classes[first], duration_s, timeline.recording[first], timeline.joined[first])


def _measure(timeline: Timeline, unit: Integers, units: int) -> Floats:
    """(units, metrics), where `unit` says which unit each interval counts towards."""
    duration_ms, classes = 1000 * timeline.duration_s, timeline.classes
    phrase = np.cumsum(~timeline.joined | (classes == S))
    figures: dict[str, Floats] = {}
    count, total_ms = {}, {}
    for label, chosen in ((C, classes == C), (V, classes == V), (S, (classes == S) & ~timeline.edge_silence)):
        count[label] = np.bincount(unit[chosen], minlength=units)
        total_ms[label] = np.bincount(unit[chosen], duration_ms[chosen], units)
    for label, name in ((C, "c"), (V, "v")):
        chosen = classes == label
        mean_ms = _divide(total_ms[label], count[label])
        squares = np.bincount(unit[chosen], (duration_ms[chosen] - mean_ms[unit[chosen]]) ** 2, units)
        figures[f"delta_{name}"] = np.sqrt(_divide(squares, count[label] - 1))
        figures[f"varco_{name}"] = _divide(100 * figures[f"delta_{name}"], mean_ms)
        figures |= _pairwise_variability(name, duration_ms[chosen], phrase[chosen], unit[chosen], units)
    onsets = np.flatnonzero((classes == C) & (np.roll(classes, -1) == V) & timeline.joined_to_next)
    syllable_ms = duration_ms[onsets] + duration_ms[onsets + 1]
    figures |= _pairwise_variability("cv", syllable_ms, phrase[onsets], unit[onsets], units)
    sounding_ms = total_ms[C] + total_ms[V]
    figures |= {
        "percent_v": _divide(100 * total_ms[V], sounding_ms),
        "speech_rate": _divide(1000 * count[V], sounding_ms + total_ms[S]),
        "articulation_rate": _divide(1000 * count[V], sounding_ms),
        "pause_rate": _divide(60_000 * count[S], sounding_ms + total_ms[S]),
        "pause_length": _divide(total_ms[S], count[S]),
    }
    return np.column_stack([figures[name] for name in METRICS])


def _pairwise_variability(
    name: str, duration_ms: Floats, phrase: Integers, unit: Integers, units: int
) -> dict[str, Floats]:
    paired = phrase[1:] == phrase[:-1]
    earlier, later, unit = duration_ms[:-1][paired], duration_ms[1:][paired], unit[:-1][paired]
    count = np.bincount(unit, minlength=units)
    figures = {}
    for index, steps in (
        ("rpvi", abs(earlier - later)),
        ("npvi", 200 * abs(earlier - later) / (earlier + later)),
    ):
        figures[f"{index}_{name}"] = _divide(np.bincount(unit, steps, units), count)
        ranked = np.append(steps[np.lexsort((steps, unit))], np.nan)
        start = np.cumsum(count) - count
        middle = (ranked[start + (count - 1) // 2] + ranked[start + count // 2]) / 2
        figures[f"median_{index}_{name}"] = np.where(count > 0, middle, np.nan)
    return figures


def _divide(numerator: Floats | Integers, denominator: Floats | Integers) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
