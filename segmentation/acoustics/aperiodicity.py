"""Aperiodicity: how badly the waveform matches itself at the best delay between 2 and 20 ms.

Trying every delay at every sample is slow. A Gaussian window scores all delays at once by FFT,
and the definition is then evaluated exactly at the most promising few.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segmentation.acoustics.frames import HOP, RATE_HZ, Floats, cut_frames, smoothing_weights

HALF_WIDTH_S = 0.02025
_LAGS = np.arange(32, 321)
_CANDIDATES = 3
_RINGING = RATE_HZ // 5
# Rounding in the filters leaves about this share of the power in digital silence.
_ROUNDING = 1e-13


def _emphasise(samples: Floats) -> Floats:
    """A zero-phase high-pass at 50 Hz, then a causal first-order one at 500 Hz."""
    from scipy.fft import irfft, next_fast_len, rfft

    size = next_fast_len(len(samples) + _RINGING, real=True)
    angle = np.linspace(0, 2 * np.pi * (size // 2) / size, size // 2 + 1)
    ratio = np.square(np.square(np.square(angle * RATE_HZ / (2 * np.pi * 50))))
    delay = np.cos(angle) - 1j * np.sin(angle)
    pole = 1 / (1 + 2 * np.pi * 500 / RATE_HZ)
    response = np.sqrt(ratio / (1 + ratio)) * pole * (1 - delay) / (1 - pole * delay)
    emphasised = irfft(rfft(samples.astype(np.float64), size) * response, size)[: len(samples)]
    # At a peak of 1 and with no dust, squares stay clear of denormal numbers whatever the gain.
    emphasised /= np.abs(emphasised).max() or 1
    return np.where(np.abs(emphasised) > 1e-12, emphasised, 0).astype(np.float32)


@cache
def _gaussian(half_width_s: float) -> tuple[Floats, int, np.ndarray, Floats]:
    """The window, its FFT size and conjugate spectrum, and its overlap with itself at each lag.

    The product of two copies a lag apart is a Gaussian about their middle, whatever the lag.
    """
    from scipy.fft import irfft, next_fast_len, rfft

    reach = int(0.95 * (half_width_s * RATE_HZ + _LAGS[-1] / 2))
    window = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (0.51 * half_width_s * RATE_HZ)) ** 2)
    size = next_fast_len(len(window) + int(_LAGS[-1]), real=True)
    spectrum = rfft(window, size)
    overlap = irfft(np.abs(spectrum) ** 2, size)[_LAGS]
    return window.astype(np.float32), size, spectrum.conj().astype(np.complex64), overlap.astype(np.float32)


def _estimate_mismatch(signal: Floats, half_width_s: float) -> Floats:
    """Half the mean squared difference (frames, lags) under the Gaussian window."""
    from scipy.fft import irfft, rfft

    window, size, conjugate, overlap = _gaussian(half_width_s)
    frames = cut_frames(signal, len(window))
    windowed = np.zeros((len(frames), size), np.float32)
    np.multiply(frames, window, out=windowed[:, : len(window)])
    spectrum = rfft(windowed)
    windowed[:, : len(window)] *= frames
    energies = rfft(windowed)
    energies *= conjugate
    energies.real -= spectrum.real**2 + spectrum.imag**2
    energies.imag = 0
    return irfft(energies, size)[:, _LAGS[0] : _LAGS[-1] + 1] / overlap


def _choose_period(mismatch: Floats, power: Floats) -> Floats:
    """The shortest lag that fits nearly as well as the best, since every multiple of a period fits too."""
    is_close = mismatch <= (1.2 * np.abs(mismatch.min(axis=1)) + 0.05 * power)[:, None]
    is_close[:, :-1] &= mismatch[:, :-1] <= mismatch[:, 1:]
    return _LAGS[is_close.argmax(axis=1)] / RATE_HZ


def measure_aperiodicity(samples: Floats, half_width_s: float = HALF_WIDTH_S) -> Floats:
    """(frames, 2) for 16 kHz samples: the aperiodicity, and the period in seconds.

    Aperiodicity is 0 for a periodic wave, about 0.93 for white noise and 1 for digital silence.
    The period means little where the aperiodicity is high.
    """
    signal = _emphasise(samples)
    weights = smoothing_weights(half_width_s * RATE_HZ).astype(np.float32)
    weights = cut_frames(np.ones_like(signal), len(weights)) * (weights / weights.sum())
    power = np.einsum("ij,ij->i", cut_frames(signal**2, weights.shape[1]), weights)
    mismatch = _estimate_mismatch(signal, half_width_s)
    period_s = _choose_period(mismatch, power)

    longest = int(_LAGS[-1])
    stretches = sliding_window_view(np.pad(signal, weights.shape[1] // 2 + longest), weights.shape[1])
    frames = np.arange(len(power))
    least = np.full(len(power), np.inf, np.float32)
    for _ in range(_CANDIDATES):
        best = mismatch.argmin(axis=1)
        mismatch[frames, best] = np.inf
        later = frames * HOP + longest + _LAGS[best] // 2
        difference = stretches[later]
        difference -= stretches[later - _LAGS[best]]
        least = np.minimum(least, np.einsum("ij,ij,ij->i", difference, difference, weights))
    is_heard = power > _ROUNDING * power.max()
    squared = np.divide(least, 2 * power, out=np.ones_like(power), where=is_heard)
    return np.column_stack([np.sqrt(squared), period_s])
