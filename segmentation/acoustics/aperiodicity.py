"""Aperiodicity: how badly the waveform matches itself at the best delay between 2 and 20 ms.

Trying every delay at every sample is slow. A Gaussian window scores all delays at once by FFT,
and the definition is then evaluated exactly at the most promising two. The window misleads
next to an abrupt onset, so there, and at the ends of the recording, every delay is tried.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segmentation.acoustics.frames import HOP, RATE_HZ, Floats, cut_frames, padded_frames, smoothing_weights

HALF_WIDTH_S = 0.02025
_LAGS = np.arange(32, 321)
# Where estimate and definition differ by more than this factor, every lag is tried.
_MOST_DISAGREEMENT = 1.4
# So it is where the mismatch exceeds the power by this factor, which only a sudden change of level brings about.
_MOST_MISMATCH = 1.1
_BLOCK_FRAMES = 64
# Digital silence: input this far below the loudest frame, in power. Only the filters' ringing is left.
_SILENCE = 1e-13


@lru_cache(maxsize=32)
def _emphasis_response(size: int) -> np.ndarray:
    """A zero-phase high-pass at 50 Hz, then a causal first-order one at 500 Hz."""
    frequency_hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    ratio, delay = (frequency_hz / 50) ** 8, np.exp(-2j * np.pi * frequency_hz / RATE_HZ)
    pole = 1 / (1 + 2 * np.pi * 500 / RATE_HZ)
    return np.sqrt(ratio / (1 + ratio)) * pole * (1 - delay) / (1 - pole * delay)


def _emphasise(samples: Floats) -> Floats:
    from scipy.fft import irfft, rfft

    size = padded_frames(len(samples)) * HOP
    spectrum = rfft(samples.astype(np.float64), size)
    spectrum *= _emphasis_response(size)
    emphasised = irfft(spectrum, size)[: len(samples)]
    # At a peak of 1 and with no dust, squares stay clear of denormal numbers whatever the gain.
    emphasised /= np.abs(emphasised).max() or 1
    return (emphasised * (np.abs(emphasised) > 1e-12)).astype(np.float32)


class _GaussianSearch:
    """Estimates the mismatch at every lag. Two copies of a Gaussian window, a lag apart, multiply to a
    Gaussian about their middle, and one of this width is close to the raised cosine of the definition.
    """

    def __init__(self, half_width_s: float) -> None:
        from scipy.fft import next_fast_len

        reach = int(0.95 * (half_width_s * RATE_HZ + _LAGS[-1] / 2))
        window = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (0.51 * half_width_s * RATE_HZ)) ** 2)
        # The window's tails are so low that the transform may wrap them round.
        self._size = next_fast_len(int(1.09 * len(window)), real=True)
        around = np.tile(np.pad(window, (0, self._size - len(window))), 2)
        shifted = sliding_window_view(around, len(window))
        pair_weights = window * (shifted[_LAGS] + shifted[self._size - _LAGS])
        totals = pair_weights.sum(axis=1)
        # The energy under those weights changes so smoothly with the lag that eight patterns describe it.
        patterns = np.linalg.qr(pair_weights[:: len(_LAGS) // 7].T)[0]
        self.window, self._patterns, self._mixtures, self._scales = (
            values.astype(np.float32)
            for values in (window, patterns, (pair_weights @ patterns).T / totals, 2 / totals)
        )

    def estimate(self, frames: Floats) -> Floats:
        """Half the mean squared difference (frames, lags), for frames as long as the window."""
        from scipy.fft import irfft, rfft

        windowed = np.zeros((len(frames), self._size), np.float32)
        np.multiply(frames, self.window, out=windowed[:, : len(self.window)])
        spectrum = rfft(windowed)
        spectrum *= spectrum.conj()
        products = irfft(spectrum, self._size)[:, _LAGS[0] : _LAGS[-1] + 1]
        return np.square(frames) @ self._patterns @ self._mixtures - products * self._scales


_search = cache(_GaussianSearch)


def _choose_period(mismatch: Floats, power: Floats) -> Floats:
    """The shortest lag that fits nearly as well as the best, since every multiple of a period fits too."""
    is_close = mismatch <= (1.2 * np.abs(mismatch.min(axis=1)) + 0.05 * power)[:, None]
    is_close[:, :-1] &= mismatch[:, :-1] <= mismatch[:, 1:]
    return _LAGS[is_close.argmax(axis=1)] / RATE_HZ


def _least_mismatch(stretches: Floats, centres: np.ndarray, lags: np.ndarray, weights: Floats) -> Floats:
    """Half the least weighted mean squared difference (frames,) over lags (frames, any), by the definition."""
    later = centres[:, None] + lags // 2
    difference = stretches[later]
    difference -= stretches[later - lags]
    return (np.square(difference, out=difference) @ weights[:, :, None]).min(axis=(1, 2)) / 2


def measure_aperiodicity(samples: Floats, half_width_s: float = HALF_WIDTH_S) -> Floats:
    """(frames, 2) for 16 kHz samples: the aperiodicity, and the period in seconds.

    Aperiodicity is 0 for a periodic wave, about 0.93 for white noise and 1 for digital silence.
    The period means little where the aperiodicity is high.
    """
    signal = _emphasise(samples)
    kernel = smoothing_weights(half_width_s * RATE_HZ).astype(np.float32)
    kernel /= kernel.sum()
    is_inside = cut_frames(np.ones_like(signal), len(kernel))
    power = np.einsum("ij,j->i", cut_frames(signal**2, len(kernel)), kernel)
    input_power = np.einsum("ij,j->i", cut_frames(samples**2, len(kernel)), kernel)
    is_heard = (input_power > _SILENCE * input_power.max()) & (power > 0)
    is_cut = (is_inside[:, 0] == 0) | (is_inside[:, -1] == 0)
    windows = cut_frames(signal, len(_search(half_width_s).window))
    stretches = sliding_window_view(np.pad(signal, len(kernel) // 2 + _LAGS[-1]), len(kernel))
    centres = np.arange(len(power)) * HOP + _LAGS[-1]

    least, estimate, period_s = np.empty((3, len(power)), np.float32)
    # A block at a time, so that the transforms stay in the processor's cache.
    for start in range(0, len(power), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        mismatch = _search(half_width_s).estimate(windows[block])
        estimate[block], period_s[block] = mismatch.min(axis=1), _choose_period(mismatch, power[block])
        best = mismatch.argmin(axis=1)
        mismatch[np.arange(len(best)), best] = np.inf
        lags = _LAGS[np.column_stack([best, mismatch.argmin(axis=1)])]
        least[block] = _least_mismatch(stretches, centres[block], lags, is_inside[block] * kernel)
    is_doubtful = (
        np.maximum(estimate, least) > _MOST_DISAGREEMENT * np.minimum(estimate, least) + 0.02 * power
    )
    for frame in np.flatnonzero(is_heard & (is_doubtful | is_cut | (least > _MOST_MISMATCH * power))):
        one = slice(frame, frame + 1)
        least[one] = _least_mismatch(stretches, centres[one], _LAGS[None], is_inside[one] * kernel)
    squared = np.divide(least, power, out=np.ones_like(power), where=is_heard)
    return np.column_stack([np.sqrt(squared), period_s])
