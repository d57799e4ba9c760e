"""Loudness density: a short-time form of Stevens' Mark VII, as used by Kochanski et al."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segmentation.acoustics.frames import HOP, RATE_HZ, Floats, raised_cosine

_LENGTH = 768
# Few enough for the transforms to stay in the processor's cache.
_BLOCK_FRAMES = 64
# 6000 units of 16-bit audio stand for 68 dB SPL.
_WINDOW = (raised_cosine(_LENGTH) / np.linalg.norm(raised_cosine(_LENGTH)) * 32768 / 6000).astype(np.float32)
_SENSITIVITY = (0.729, 1.33, 2.28, 2.92, 3.65, 4.47, 5.40, 6.40, 7.48, 8.64, 8.64, 8.64)
_GAINS = np.interp(np.arange(23) / 2, range(len(_SENSITIVITY)), _SENSITIVITY).astype(np.float32)
_SHARE_OF_OTHER_BANDS = 0.23 * (1 + 2.1) / 2


def _band_weights() -> Floats:
    """From the squared real and imaginary parts of a one-sided spectrum to the power of 23 bands."""
    frequency_hz = np.fft.rfftfreq(2 * _LENGTH, 1 / RATE_HZ)[:, None]
    centre_hz = 50 * 2 ** (0.35 * np.arange(len(_GAINS)))
    half_width_hz = centre_hz * (2**0.35 - 2**-0.35) / 2
    weights = 2 / (1 + ((frequency_hz - centre_hz) / half_width_hz) ** 6) ** 2
    weights[0] = 0
    weights[-1] /= 2
    # Such weights add nothing but denormal products, which are very slow.
    weights[weights < 1e-14] = 0
    return np.repeat(weights, 2, axis=0).astype(np.float32)


_BAND_WEIGHTS = _band_weights()


def measure_loudness(samples: Floats) -> Floats:
    """Loudness (frames,) of 16 kHz samples, before any normalisation. It grows as amplitude^(2/3)."""
    from scipy.fft import rfft

    frames = len(samples) // HOP
    samples = np.pad(samples, (0, max(_LENGTH - len(samples), 0)))
    starts = np.clip(np.arange(frames) * HOP - _LENGTH // 2, 0, len(samples) - _LENGTH)
    stretches, powers = sliding_window_view(samples, _LENGTH), []
    padded = np.zeros((_BLOCK_FRAMES, 2 * _LENGTH), np.float32)
    for first in range(0, frames, _BLOCK_FRAMES):
        block = starts[first : first + _BLOCK_FRAMES]
        np.multiply(stretches[block], _WINDOW, out=padded[: len(block), :_LENGTH])
        parts = rfft(padded[: len(block)]).view(np.float32)
        powers.append(np.square(parts, out=parts) @ _BAND_WEIGHTS)
    bands = _GAINS * np.cbrt(np.concatenate(powers))
    loudest = bands.max(axis=1)
    return loudest + _SHARE_OF_OTHER_BANDS * (2 * bands.sum(axis=1) - loudest)
