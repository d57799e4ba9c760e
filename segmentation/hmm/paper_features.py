"""The 41 features of the paper's recogniser.

The paper does not list them. They are rebuilt from the parts of Kochanski's published front end.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segmentation.acoustics.frames import (
    FRAME_S,
    HOP,
    Floats,
    convolve_frames,
    padded_frames,
    raised_cosine,
    smooth,
)
from segmentation.acoustics.properties import frication
from segmentation.acoustics.signals import Signals
from segmentation.acoustics.spectrum import (
    COMPRESSION,
    SMOOTHING_S,
    average_frames,
    centre_frequencies_hz,
    erb_hz,
    gammatone_response,
    is_component,
    local_normaliser,
)

FEATURES = 41
_CENTRES_HZ = centre_frequencies_hz(80)
_EDGE_BANDS = np.searchsorted([700, 1500, 2500, 4000], _CENTRES_HZ)
_VOICING_HOP = 100
_VOICING_LAGS = range(25, 201)
_ROUGHNESS_HOP = 20
_RECENT_FRAMES = 25


def _measure_voicing(bands: Floats, frames: int) -> Floats:
    """How much better the bands (bands, samples at 10 kHz) match themselves at the best lag than at any."""
    length, longest = frames * _VOICING_HOP, _VOICING_LAGS[-1]
    bands = np.pad(bands[:, :length], ((0, 0), (0, longest)))
    ones = np.ones(len(bands), np.float32)
    # |a - b| = a + b - 2 min(a, b), which takes one pass over the bands for each lag and not two.
    mismatch = np.empty((len(_VOICING_LAGS), length), np.float32)
    for start in range(0, length, 2000):
        stop = min(start + 2000, length)
        piece = bands[:, start : stop + longest].copy()
        flat, least = piece.ravel(), np.zeros_like(piece)
        for row, lag in enumerate(_VOICING_LAGS):
            np.minimum(flat[:-lag], flat[lag:], out=least.ravel()[:-lag])
            mismatch[row, start:stop] = (ones @ least)[: stop - start]
    totals = sliding_window_view(ones @ bands, length)
    mismatch *= -2
    mismatch += totals[0]
    mismatch += totals[_VOICING_LAGS[0] :]
    smoothed = smooth(mismatch, 0.0112, round(_VOICING_HOP / FRAME_S))
    return smoothed.mean(axis=0) - smoothed.min(axis=0)


def measure_hearing(samples: Floats) -> Floats:
    """(frames, 42): the 40 bands, then voicing and roughness, all before normalisation."""
    from scipy.fft import irfft, rfft

    frames, padded = len(samples) // HOP, padded_frames(len(samples))
    frequency_hz = np.arange(padded * HOP // 2 + 1) / (padded * FRAME_S)
    filtered = rfft(samples, padded * HOP) * gammatone_response(frequency_hz, _CENTRES_HZ[:, None])
    rectified = np.maximum(irfft(filtered, padded * HOP), np.float32(1e-30)) ** COMPRESSION
    spectra = rfft(rectified)
    voicing = _measure_voicing(irfft(spectra, padded * _VOICING_HOP) * (_VOICING_HOP / HOP), frames)
    slow_hz = frequency_hz[: padded * _ROUGHNESS_HOP // 2 + 1]
    low_pass = 1 / np.sqrt(1 + (slow_hz / np.minimum(erb_hz(_CENTRES_HZ) / 4, 250)[:, None]) ** 8)
    response = low_pass * 1j * slow_hz / (30 + 1j * slow_hz) * (_ROUGHNESS_HOP / HOP)
    ripple = np.abs(irfft(spectra[:, : len(slow_hz)] * response, padded * _ROUGHNESS_HOP)).mean(axis=0)
    roughness = smooth(ripple[: frames * _ROUGHNESS_HOP], SMOOTHING_S, round(_ROUGHNESS_HOP / FRAME_S))
    return np.vstack([smooth(rectified[:, : len(samples)], SMOOTHING_S), voicing, roughness]).T


def _mean_of_recent(values: Floats) -> Floats:
    return np.convolve(values, np.r_[0, np.ones(_RECENT_FRAMES)] / _RECENT_FRAMES)[: len(values)]


def _entropy(bands: Floats) -> Floats:
    totals, weighted_logs = np.zeros((2, len(bands)))
    for band in bands.T:
        level = average_frames(band, 3).astype(np.float64)
        totals += level
        weighted_logs += level * np.log(level)
    return np.log(totals) - weighted_logs / totals


def assemble_features(hearing: Floats, signals: Signals) -> Floats:
    """(frames, 41), written over `hearing`, the `measure_hearing` of a whole recording.

    The columns are 30 spectral components, 5 edges, spectral entropy, voicing, roughness, log running
    duration, and the loudness and the frication of the last 250 ms.
    """
    bands, voicing, roughness = hearing[:, :-2], hearing[:, -2], hearing[:, -1]
    normalisers = {width: local_normaliser(bands.mean(axis=1), width) for width in (1, 2, 6, 8)}
    edge_kernel = np.linspace(-7 / 8, 7 / 8, 8) * raised_cosine(8)
    others = [
        *(
            convolve_frames(bands.mean(axis=1, where=group == _EDGE_BANDS), edge_kernel) / normalisers[8]
            for group in np.unique(_EDGE_BANDS)
        ),
        _entropy(bands),
        average_frames(voicing, 2) / normalisers[2],
        average_frames(roughness, 6) / normalisers[6],
        np.log(signals.running_duration_s / 0.1),
        _mean_of_recent(signals.loudness),
        _mean_of_recent(frication(signals)),
    ]
    components = np.flatnonzero(is_component(_CENTRES_HZ))
    for column, band in enumerate(components):
        hearing[:, column] = 0.75 * bands[:, band] / normalisers[1]
    for column, values in enumerate(others, len(components)):
        hearing[:, column] = values
    return hearing[:, :FEATURES]
