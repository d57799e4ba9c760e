"""What the network hears: a mel spectrogram relative to the level of the speech around it."""

import numpy as np

from segmentation.acoustics.frames import RATE_HZ, Floats, cut_frames, raised_cosine

WINDOW = raised_cosine(400).astype(np.float32)
BIN_HZ = np.fft.rfftfreq(len(WINDOW), 1 / RATE_HZ)
BANDS = 48
FRAMES_PER_STEP = 2
# The surroundings are described more coarsely than the frames are, by groups of this many bands.
_GROUP = 3
INPUTS = FRAMES_PER_STEP * BANDS + 2 * BANDS // _GROUP

SURROUNDINGS_FRAMES = 400
_NEPERS_PER_DB = np.log(10) / 10
_DEPTH = np.float32(75 * _NEPERS_PER_DB)
# A long pause is turned up by no more than this, so that its faint noises stay faint.
_MOST_GAIN = np.float32(20 * _NEPERS_PER_DB)


def mel_filters(bin_hz: Floats = BIN_HZ) -> Floats:
    """Triangular filters (bins, BANDS) from 60 Hz to 7.6 kHz."""
    position = np.log1p(bin_hz / 700)
    edges, spacing = np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), BANDS + 2, retstep=True)
    return np.maximum(1 - np.abs(position[:, None] - edges[1:-1]) / spacing, 0).astype(np.float32)


_FILTERS = mel_filters()
# Squared real and imaginary parts lie side by side, so doubled rows sum them for free.
_PAIRED_FILTERS = np.repeat(_FILTERS, 2, axis=0)


def mel_power(samples: Floats) -> Floats:
    """Power (frames, BANDS) in 25 ms windows."""
    from scipy.fft import rfft

    parts = rfft(cut_frames(samples, len(WINDOW)) * WINDOW).view(np.float32)
    return np.square(parts, out=parts) @ _PAIRED_FILTERS


def _log(power: Floats) -> Floats:
    return np.log(power + np.float32(1e-24))


def _speech_level(total_power: Floats) -> Floats:
    amplitude = np.sqrt(total_power) + np.float32(1e-12)
    return amplitude @ _log(total_power) / amplitude.sum()


def _relative_log(power: Floats, level: Floats) -> Floats:
    """Roughly -2 to 2, from the deepest silence to the level of the speech."""
    return np.maximum(_log(power) - level, -_DEPTH) * np.float32(0.25) + np.float32(2)


def _describe_window(power: Floats, lowest_level: Floats) -> Floats:
    """The level of the speech, then its mean spectrum and that of the quietest tenth of the frames."""
    total = power.sum(axis=1)
    level = np.maximum(_speech_level(total), lowest_level)
    coarse = _relative_log(sum(power[:, k::_GROUP] for k in range(1, _GROUP)) + power[:, ::_GROUP], level)
    amplitude = np.sqrt(total) + np.float32(1e-12)
    quietest = np.argpartition(total, len(total) // 10)[: len(total) // 10 + 1]
    return np.concatenate([[level], amplitude @ coarse / amplitude.sum(), coarse[quietest].mean(axis=0)])


class NetworkInput:
    """A recording's input to the network, made a stretch at a time. No change of gain alters it."""

    def __init__(self, power: Floats) -> None:
        self._power = power
        lowest_level = _speech_level(power.sum(axis=1)) - _MOST_GAIN
        last_start = max(len(power) - SURROUNDINGS_FRAMES, 0)
        gaps = -(-2 * last_start // SURROUNDINGS_FRAMES)
        self._spacing = last_start / gaps if gaps else 1.0
        starts = [round(index * self._spacing) for index in range(gaps + 1)]
        self._windows = np.stack(
            [_describe_window(power[start : start + SURROUNDINGS_FRAMES], lowest_level) for start in starts]
        )

    def _interpolate_windows(self, frames: Floats) -> Floats:
        last = len(self._windows) - 1
        if not last:
            return self._windows
        position = np.clip((frames - SURROUNDINGS_FRAMES / 2) / self._spacing, 0, last)
        before = np.minimum(position.astype(int), last - 1)
        share = (position - before).astype(np.float32)[:, None]
        return self._windows[before] * (1 - share) + self._windows[before + 1] * share

    def steps(self, start: int = 0, stop: int | None = None) -> Floats:
        """(steps, INPUTS) for the frames from `start` to `stop`; an odd last frame is repeated."""
        power = self._power[start:stop]
        if len(power) % FRAMES_PER_STEP:
            power = np.concatenate([power, power[-1:]])
        power = power.reshape(-1, FRAMES_PER_STEP * BANDS)
        surroundings = self._interpolate_windows(start + FRAMES_PER_STEP * np.arange(float(len(power))))
        inputs = np.empty((len(power), INPUTS), np.float32)
        inputs[:, : power.shape[1]] = _relative_log(power, surroundings[:, :1])
        inputs[:, power.shape[1] :] = surroundings[:, 1:]
        return inputs
