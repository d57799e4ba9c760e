"""The perceptual spectrum: gammatone filters, rectified, compressed and normalised for level."""

from functools import lru_cache
from math import gamma

import numpy as np

from segmentation.acoustics.frames import (
    HOP,
    RATE_HZ,
    Floats,
    convolve_frames,
    padded_frames,
    raised_cosine,
    smooth,
    typical_level,
)

COMPRESSION = 0.666
SMOOTHING_S = 0.01
# The mean over one cycle of a rectified, compressed sine of amplitude 1.
_CYCLE_MEAN = gamma((COMPRESSION + 1) / 2) / gamma(COMPRESSION / 2 + 1) / (2 * np.sqrt(np.pi))


def erb_hz(centre_hz: Floats) -> Floats:
    """The equivalent rectangular bandwidth of the ear at each frequency."""
    return 24.7 * (1 + 0.00437 * centre_hz)


def centre_frequencies_hz(lowest_hz: float, highest_hz: float = 6000) -> Floats:
    """Band centres 0.71 ERB apart."""
    low, high = 21.4 * np.log10(1 + 0.00437 * np.array([lowest_hz, highest_hz]))
    return (10 ** (np.arange(low, high, np.sqrt(0.5)) / 21.4) - 1) / 0.00437


def is_component(centre_hz: Floats) -> np.ndarray:
    """Which bands are kept as spectral components."""
    return (centre_hz > 200) & (centre_hz < 4000)


def gammatone_response(frequency_hz: Floats, centre_hz: Floats) -> np.ndarray:
    """The response of a causal fourth-order gammatone, divided by the threshold of hearing at its centre."""
    width_hz = 1.019 * erb_hz(centre_hz)
    response = sum(
        np.square(np.square(1 / (1 + 1j * ((frequency_hz - side) / width_hz).astype(np.float32))))
        for side in (centre_hz, -centre_hz)
    )
    threshold = np.sqrt((200 / centre_hz) ** 4 + 1 + (centre_hz / 8000) ** 16)
    return np.asarray(response / threshold.astype(np.float32))


CENTRES_HZ = centre_frequencies_hz(100)
# Samples a frame that hold each band's envelope. High bands hear the first formant through their skirts.
_ENVELOPE_HOPS = np.array([5, 10, 20, 40])[np.searchsorted([500, 1300, 2900], CENTRES_HZ)]


@lru_cache(maxsize=32)
def _band_groups(frames: int) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """For the bands of each envelope rate: that rate, each band's first bin, and its response from there."""
    groups = []
    bin_hz = RATE_HZ / (frames * HOP)
    for hop in np.unique(_ENVELOPE_HOPS).tolist():
        centre_hz, bins = CENTRES_HZ[hop == _ENVELOPE_HOPS], frames * hop
        first = np.clip((centre_hz / bin_hz - 0.55 * bins).astype(int), 0, frames * HOP // 2 + 1 - bins)
        response = gammatone_response((first[:, None] + np.arange(bins)) * bin_hz, centre_hz[:, None])
        groups.append((hop, first, response * np.float32(2 * hop / HOP)))
    return groups


def measure_bands(samples: Floats) -> Floats:
    """The smoothed output (frames, 39) of the bands at CENTRES_HZ, for 16 kHz samples.

    Smoothing removes the carrier of a rectified band and leaves its envelope. So only the envelope is
    computed, from the band's part of the spectrum, at a fraction of the sampling rate.
    """
    from scipy.fft import ifft, rfft

    frames = padded_frames(len(samples))
    spectrum = rfft(samples, frames * HOP)
    bands = []
    for hop, first, response in _band_groups(frames):
        parts = np.lib.stride_tricks.sliding_window_view(spectrum, frames * hop)[first]
        parts *= response
        envelopes = np.abs(ifft(parts, overwrite_x=True)[:, : len(samples) * hop // HOP])
        envelopes **= COMPRESSION
        bands.append(smooth(envelopes, SMOOTHING_S, hop * RATE_HZ // HOP))
    return np.concatenate(bands).T * np.float32(_CYCLE_MEAN)


def average_frames(values: Floats, width: int) -> Floats:
    """The raised-cosine mean over `width` frames, along the first axis."""
    return convolve_frames(values, raised_cosine(width) / raised_cosine(width).sum())


def local_normaliser(band_mean: Floats, width: int) -> Floats:
    """What to divide by (frames,) so that neither the gain nor, in loud parts, the local level matters."""
    local = average_frames(band_mean, width)
    return np.hypot(local, 0.75 * typical_level(local))
