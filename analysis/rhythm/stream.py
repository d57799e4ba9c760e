"""The segments of many recordings laid end to end, so that a whole group is handled by array operations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentation.segments import Segments
from segmentation.table import Intervals, SegmentedRecording

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]

C, V, S = range(3)

# A table that skips more time than rounding explains has had rows taken out.
_LONGEST_SEAM_S = 0.015


@dataclass(frozen=True)
class Timeline:
    """One entry per segment. `joined` says that it directly follows the one before, in the same recording."""

    classes: Integers
    duration_s: Floats
    recording: Integers
    joined: Booleans

    @property
    def joined_to_next(self) -> Booleans:
        return np.append(self.joined[1:], False)

    @property
    def edge_silence(self) -> Booleans:
        """Silence at either end of a recording, whose true length nobody knows."""
        return (self.classes == S) & ~(self.joined & self.joined_to_next)


@dataclass(frozen=True)
class Stream(Timeline):
    """`properties` is (segments, 5). Only a `usable` segment may be a target or a predictor."""

    properties: Floats
    usable: Booleans

    def played_backwards(self) -> Stream:
        # Loudness skew would change its sign too, which no r² can see.
        flipped = {name: values[::-1].copy() for name, values in vars(self).items()}
        return replace(Stream(**flipped), joined=self.joined_to_next[::-1])


def join_intervals(cuts: Sequence[Segments | Intervals]) -> Timeline:
    labels = np.concatenate([cut.classes for cut in cuts])
    start_s = np.concatenate([cut.start_s for cut in cuts])
    end_s = np.concatenate([cut.end_s for cut in cuts])
    recording = np.repeat(np.arange(len(cuts)), [len(cut.classes) for cut in cuts])
    follows = (recording[1:] == recording[:-1]) & (start_s[1:] - end_s[:-1] <= _LONGEST_SEAM_S)
    classes = V * (labels == "V") + S * (labels == "S")
    return Timeline(classes, end_s - start_s, recording, np.append(False, follows))


def join_segments(cuts: Sequence[Segments]) -> Stream:
    timeline = join_intervals(cuts)
    properties = np.concatenate([cut.properties for cut in cuts], dtype=np.float64)
    usable = np.isfinite(properties).all(axis=1) & ~timeline.edge_silence
    properties[~usable] = 0
    return Stream(**vars(timeline), properties=properties, usable=usable)


def standardise(stream: Stream) -> Stream:
    """Give each property mean 0 and SD 1 over the whole stream: no r² changes, and the sums stay accurate."""
    values = stream.properties[stream.usable]
    if not len(values):
        return stream
    spread = values.std(axis=0)
    spread[spread < 1e-12] = 1
    return replace(stream, properties=(stream.properties - values.mean(axis=0)) / spread)


def centre_by_speaker(stream: Stream, recordings: Sequence[SegmentedRecording]) -> Stream:
    """Subtract each speaker's mean for each class, separately for each language and style that they speak."""
    voices = [(recording.speaker, recording.language, recording.style) for recording in recordings]
    numbers = {voice: number for number, voice in enumerate(dict.fromkeys(voices))}
    speaker = np.array([numbers[voice] for voice in voices])[stream.recording]
    unit = 3 * speaker + stream.classes
    centred = stream.properties - _average(stream.properties, unit, stream.usable, 3 * len(numbers))[0][unit]
    unnamed = np.array([not recording.speaker for recording in recordings])[stream.recording]
    for label in (C, V, S):
        chosen = unnamed & stream.usable & (stream.classes == label)
        if chosen.any():
            centred[chosen] -= _unnamed_speaker_offsets(centred[chosen], stream.recording[chosen])
    return replace(stream, properties=centred)


def _average(values: Floats, unit: Integers, counted: Booleans, units: int) -> tuple[Floats, Floats]:
    counts = np.bincount(unit, counted, units)[:, None].astype(float)
    sums = np.column_stack([np.bincount(unit, column * counted, units) for column in values.T])
    return sums / np.maximum(counts, 1), counts


def _unnamed_speaker_offsets(values: Floats, recording: Integers) -> Floats:
    """What to subtract where each recording may or may not have a speaker of its own.

    Subtracting nothing leaves speakers' differences in, and subtracting a short recording's whole mean makes
    its segments correlate negatively. The random-effects share in between does neither.
    """
    _, first, unit, sizes = np.unique(recording, return_index=True, return_inverse=True, return_counts=True)
    early = np.arange(len(unit)) - first[unit] < sizes[unit] / 2
    means, counts = _average(values, unit, np.ones_like(early), len(sizes))
    halves = _average(values, unit, early, len(sizes))[0] * _average(values, unit, ~early, len(sizes))[0]
    between = np.maximum(np.average(halves, axis=0, weights=sizes), 0)
    within = np.maximum(values.var(axis=0) - between, 1e-12)
    return ((1 - np.sqrt(within / (within + counts * between))) * means)[unit]
