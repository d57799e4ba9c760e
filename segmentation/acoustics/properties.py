"""The five properties of a segment, after Kochanski, Loukina, Keane, Shih and Rosner."""

import numpy as np
from numpy.typing import ArrayLike

from segmentation.acoustics.frames import FRAME_S, Floats
from segmentation.acoustics.signals import Signals
from segmentation.segments import PROPERTIES, Segments, Sonorants

# Added to a duration before dividing by it, since short sounds are heard as less loud.
_INTEGRATION_S = 0.1


def frication(signals: Signals) -> Floats:
    """Loudness times how far the aperiodicity exceeds its loudness-weighted mean, for each frame."""
    loudness = signals.loudness.astype(np.float64)
    return loudness * (signals.aperiodicity - loudness @ signals.aperiodicity / (loudness.sum() or 1))


def _measure_properties(signals: Signals, start_s: Floats, end_s: Floats) -> Floats:
    """Integrals over each segment, taking a frame's value to hold for the 10 ms around its centre."""
    frame_edges_s = (np.arange(1, len(signals.loudness)) - 0.5) * FRAME_S
    cuts_s = np.unique(np.concatenate([frame_edges_s, start_s, end_s]))
    middles_s = (cuts_s[:-1] + cuts_s[1:]) / 2
    segment = np.searchsorted(start_s, cuts_s[:-1], side="right") - 1
    is_covered = (segment >= 0) & (cuts_s[1:] <= end_s[segment])
    segment, middles_s, lengths_s = segment[is_covered], middles_s[is_covered], np.diff(cuts_s)[is_covered]
    frame = np.searchsorted(frame_edges_s, middles_s)

    def integrate(values: Floats) -> Floats:
        return np.bincount(segment, values * lengths_s, len(start_s)).astype(np.float64)

    duration_s = end_s - start_s
    loudness = signals.loudness[frame]
    columns = {
        "log_dur": np.log(duration_s),
        "ldur": integrate(loudness) / (_INTEGRATION_S + duration_s),
        "fdur": integrate(frication(signals)[frame]) / (_INTEGRATION_S + duration_s),
        "lskew": integrate(loudness * (middles_s - (start_s + end_s)[segment] / 2))
        / (_INTEGRATION_S + duration_s),
        "dsdt": np.log(integrate(1 / signals.running_duration_s[frame]) / duration_s),
    }
    return np.column_stack([columns[name] for name in PROPERTIES])


def measure_segments(
    signals: Signals, start_s: ArrayLike, end_s: ArrayLike, classes: ArrayLike, sonorants: Sonorants = "V"
) -> Segments:
    """Segments with their properties, from consecutive intervals of the classes C, N, V and S.

    N is counted as `sonorants`, empty intervals are dropped, and neighbours of one class are joined.
    """
    starts, ends = np.asarray(start_s, np.float64), np.asarray(end_s, np.float64)
    has_length = ends > starts
    starts, ends, names = starts[has_length], ends[has_length], np.asarray(classes, np.str_)[has_length]
    if not len(names):
        return Segments(starts, ends, names, np.empty((0, len(PROPERTIES))))
    names = np.where(names == "N", sonorants, names)
    differs = names[1:] != names[:-1]
    is_first, is_last = np.r_[True, differs], np.r_[differs, True]
    starts, ends = starts[is_first], ends[is_last]
    return Segments(
        starts, ends, names[is_first], _measure_properties(signals, starts, ends).astype(np.float64)
    )
