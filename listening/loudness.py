"""Bringing recordings to one loudness, so that no listener has to reach for the volume."""

import numpy as np
from numpy.typing import NDArray

# Low enough to leave the peaks of ordinary speech, some 20 dB higher, below full scale.
TARGET_DB = -25.0
PEAK_LIMIT = 0.97

_BLOCK_S, _HOP_S = 0.4, 0.1
_RELATIVE_GATE = 0.1
_SILENT_POWER = 1e-9


def measure_loudness_db(samples: NDArray[np.floating], rate_hz: int) -> float | None:
    """The level of mono `samples` (full scale 1) in the manner of ITU-R BS.1770, or None for silence.

    Hum is discounted, treble counts 4 dB more, and 400 ms blocks 10 dB below the mean (pauses) are left out.
    """
    size = 1 << len(samples).bit_length()
    squared_hz = np.fft.rfftfreq(size, 1 / rate_hz) ** 2
    high_pass = squared_hz / (squared_hz + 38.0**2)
    treble = (squared_hz / 1500.0**2) ** 2
    shelf = np.sqrt((1 + 10**0.4 * treble / 10**0.2) / (1 + treble / 10**0.2))
    weighted = np.fft.irfft(np.fft.rfft(samples, size) * high_pass * shelf, size)[: len(samples)]

    energy = np.concatenate([[0.0], np.cumsum(weighted**2)])
    block = min(len(samples), round(_BLOCK_S * rate_hz))
    starts = np.arange(0, len(samples) - block + 1, round(_HOP_S * rate_hz))
    power = (energy[starts + block] - energy[starts]) / max(block, 1)
    power = power[power > _SILENT_POWER]
    if not power.size:
        return None
    return float(10 * np.log10(power[power > _RELATIVE_GATE * power.mean()].mean()) - 0.691)


def match_loudness(samples: NDArray[np.floating], rate_hz: int) -> NDArray[np.floating]:
    """Scale to `TARGET_DB` by one gain, which stops short where it would clip. Silence is left alone."""
    level_db = measure_loudness_db(samples, rate_hz)
    if level_db is None:
        return samples
    return samples * min(10 ** ((TARGET_DB - level_db) / 20), PEAK_LIMIT / float(np.abs(samples).max()))
