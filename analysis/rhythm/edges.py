"""Phrase edges that listeners perceive where there is no pause."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segmentation.segments import PROPERTIES, Segments
from segmentation.table import SegmentedRecording

# A word's end is known to a few tens of milliseconds, so an edge this near a pause is that pause.
_SAME_EDGE_S = 0.1
_ONE_FRAME_S = 0.01


def add_phrase_edges(recording: SegmentedRecording, times_s: Sequence[float]) -> SegmentedRecording:
    """Put a pause of no length at the segment boundary nearest to each time, unless a pause is there already.

    It makes its neighbours final and initial. As a predictor it is one silent frame, and it is never a target.
    """
    segments = recording.segments
    if len(segments.classes) < 2 or not len(times_s):
        return recording
    times = np.asarray(times_s, dtype=float)[:, None]
    pause = segments.classes == "S"
    near_pause = (times > segments.start_s[pause] - _SAME_EDGE_S) & (
        times < segments.end_s[pause] + _SAME_EDGE_S
    )
    places = np.unique(1 + abs(times[~near_pause.any(axis=1)] - segments.start_s[1:]).argmin(axis=1))
    places = places[~pause[places] & ~pause[places - 1]]

    silence = np.zeros((len(places), len(PROPERTIES)))
    silence[:, PROPERTIES.index("log_dur")] = np.log(_ONE_FRAME_S)
    spectral_change = segments.properties[:, PROPERTIES.index("dsdt")]
    silence[:, PROPERTIES.index("dsdt")] = (spectral_change[places - 1] + spectral_change[places]) / 2
    with_edges = Segments(
        start_s=np.insert(segments.start_s, places, segments.start_s[places]),
        end_s=np.insert(segments.end_s, places, segments.start_s[places]),
        classes=np.insert(segments.classes, places, "S"),
        properties=np.insert(segments.properties, places, silence, axis=0),
    )
    return replace(recording, segments=with_edges)
