"""Reasons to look at a recording before trusting its segments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import Floats
from segmentation.phones import Interval

FRAMES_PER_S = 100

# Unclipped speech reaches its peak in one or two frames, whatever the gain.
CLIPPED_LEVEL = 0.995
CLIPPED_FRAMES = 5
CLIPPED_SHARE = 0.01
# The training recordings have 40 dB or more of contrast, and about 22 dB with noise added at 15 dB SNR.
NOISY_BELOW_DB = 25
LEAST_SPEECH_S = 0.1
# The default model has about 0.95 on clean speech.
UNSURE_BELOW = 0.85


@dataclass(frozen=True)
class Envelope:
    """The lowest and highest sample and the mean square of each 10 ms; full scale is 1."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    power: NDArray[np.float32]

    @property
    def peak(self) -> NDArray[np.float32]:
        return np.maximum(self.high, -self.low)


@dataclass(frozen=True)
class Doubt:
    """`weight` runs from 0 to 1 and only orders the recordings."""

    weight: float
    reason: str


def _in_whole_seconds(blocks: Iterable[NDArray[np.float32]], rate_hz: int) -> Iterator[NDArray[np.float32]]:
    """At 22,050 Hz a frame is no whole number of samples, but a second always is."""
    rest = np.empty(0, np.float32)
    for block in blocks:
        joined = np.concatenate([rest, block])
        whole, rest = np.split(joined, [len(joined) - len(joined) % rate_hz])
        if len(whole):
            yield whole
    if len(rest):
        yield rest


def trace_envelope(blocks: Iterable[NDArray[np.float32]], rate_hz: int) -> Envelope:
    """The envelope of a recording that comes in blocks of any length."""
    parts = []
    for block in _in_whole_seconds(blocks, rate_hz):
        starts = np.arange(-(-len(block) * FRAMES_PER_S // rate_hz)) * rate_hz // FRAMES_PER_S
        lengths = np.diff(starts, append=len(block)).astype(np.float32)
        power = np.add.reduceat(block**2, starts) / lengths
        parts.append([np.minimum.reduceat(block, starts), np.maximum.reduceat(block, starts), power])
    return Envelope(*np.concatenate(parts, axis=1))


def measure_contrast_db(envelope: Envelope) -> float:
    """How far the loud frames stand above the quiet ones. Closures serve where there are no pauses."""
    sounding = envelope.power[envelope.power > 0]
    if not len(sounding):
        return 0.0
    quiet, loud = np.percentile(sounding, [3, 97])
    return float(10 * np.log10(loud / quiet))


def find_doubts(envelope: Envelope, recognised: Sequence[Interval], confidence: float | None) -> list[Doubt]:
    """What is suspicious about a recording, gravest first."""
    speech_s = sum(end_s - start_s for start_s, end_s, label in recognised if label != "S")
    if speech_s < LEAST_SPEECH_S:
        return [Doubt(1.0, "No speech was found.")]
    doubts = []
    clipped_frames = int(np.sum(envelope.peak >= CLIPPED_LEVEL * envelope.peak.max()))
    clipped_share = min(clipped_frames / (speech_s * FRAMES_PER_S), 1.0)
    if clipped_frames >= CLIPPED_FRAMES and clipped_share >= CLIPPED_SHARE:
        reason = f"Clipped in {clipped_share:.0%} of the speech, which distorts loudness."
        doubts.append(Doubt(min(0.2 + 2 * clipped_share, 0.9), reason))
    contrast_db = measure_contrast_db(envelope)
    if contrast_db < NOISY_BELOW_DB:
        reason = f"Noisy: the loudest speech is only {contrast_db:.0f} dB above the background."
        doubts.append(Doubt(0.9 - 0.6 * contrast_db / NOISY_BELOW_DB, reason))
    if confidence is not None and confidence < UNSURE_BELOW:
        reason = f"The recogniser's confidence is low ({confidence:.2f})."
        doubts.append(Doubt(0.9 - 0.6 * confidence / UNSURE_BELOW, reason))
    return sorted(doubts, key=lambda doubt: -doubt.weight)


def draw_overview(envelope: Envelope, loudness: Floats, aperiodicity: Floats) -> bytes:
    """What the recording page shows at any zoom: four rows of one byte for each 10 ms.

    The rows are the lowest and highest sample (signed, scaled to the peak), loudness (scaled to
    its own peak) and aperiodicity (255 is 1.2).
    """
    scale = 127 / max(float(envelope.peak.max()), 1e-6)
    rows = [np.round(side * scale).astype(np.int8).tobytes() for side in (envelope.low, envelope.high)]
    # One click should not flatten the curve.
    loudest = max(float(np.percentile(loudness, 99.9)), 1e-6) if len(loudness) else 1.0
    for curve in (loudness / loudest, aperiodicity / 1.2):
        row = (255 * np.clip(curve, 0, 1)).astype(np.uint8).tobytes()
        rows.append(row.ljust(len(envelope.low), row[-1:] or b"\0")[: len(envelope.low)])
    return b"".join(rows)
