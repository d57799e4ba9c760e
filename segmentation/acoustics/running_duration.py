"""Running duration: roughly how long the spectrum stays close to what it is at each moment."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from segmentation.acoustics.frames import FRAME_S, Floats
from segmentation.acoustics.spectrum import CENTRES_HZ, average_frames, is_component, local_normaliser

_WIDTH = 4
_CHANGE_PER_FRAME = 10.2 * FRAME_S
_MOST_CHANGE = 8
_LONGEST_WALK = 200
_BLOCK = 200


def _walk(change: Floats, is_inside: np.ndarray) -> Floats:
    """The length in frames of each walk, from the change (starts, steps) met at each step."""
    change = np.maximum(change, np.float32(1e-20))
    so_far = np.cumsum(change, axis=1) - change
    lengths = np.exp(-np.minimum(so_far, _MOST_CHANGE)) * np.expm1(-change) / -change
    return 0.5 + np.einsum("ij,ij->i", lengths, is_inside & (so_far < _MOST_CHANGE))


def _diagonals(matrix: np.ndarray, row_step: int) -> np.ndarray:
    """A view whose row j holds the 2 * _LONGEST_WALK + 1 entries from column j on."""
    return as_strided(
        matrix, (matrix.shape[-1] - 2 * _LONGEST_WALK, 2 * _LONGEST_WALK + 1), (row_step, matrix.itemsize)
    )


def measure_running_duration(bands: Floats) -> Floats:
    """Running duration (frames,) in seconds, from `measure_bands` of a whole recording.

    It lies between 10.3 ms and, since a walk stops after 2 s either way, 4.13 s.
    """
    scale = 0.75 * np.sqrt(_CHANGE_PER_FRAME, dtype=np.float32) / local_normaliser(bands.mean(axis=1), _WIDTH)
    duration_s = np.empty(len(bands), np.float32)
    for start in range(0, len(bands), _BLOCK):
        stop = min(start + _BLOCK, len(bands))
        reached = np.arange(start - _LONGEST_WALK, stop + _LONGEST_WALK)
        low = max(start - _LONGEST_WALK - _WIDTH, 0)
        nearby = average_frames(bands[low : reached[-1] + _WIDTH, is_component(CENTRES_HZ)], _WIDTH)
        clipped = np.clip(reached, 0, len(bands) - 1)
        spectra = nearby[clipped - low] * scale[clipped, None]
        starts = slice(_LONGEST_WALK, -_LONGEST_WALK)
        norms = np.einsum("ij,ij->i", spectra, spectra)
        distances = norms[starts, None] + norms - 2 * spectra[starts] @ spectra.T
        change = _diagonals(distances, sum(distances.strides))
        is_inside = _diagonals(clipped == reached, 1)
        ways = (slice(_LONGEST_WALK + 1, None), slice(_LONGEST_WALK - 1, None, -1))
        duration_s[start:stop] = (
            1.03 * FRAME_S * sum(_walk(change[:, way], is_inside[:, way]) for way in ways)
        )
    return duration_s
