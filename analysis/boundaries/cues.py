"""What can be measured at the gap after a word, in one recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from segmentation.acoustics import Signals
from segmentation.acoustics.frames import FRAME_S
from segmentation.alignment.spelling import choose_spelling, pronounce
from segmentation.segments import Segments
from segmentation.syllables import estimate_syllables

Floats = NDArray[np.float64]

PAUSE_S = 0.1  # The usual threshold of the pause rule.

_EDGE_FRAMES, _SLOPE_FRAMES = 8, 20
_VOICED_BELOW, _AUDIBLE_ABOVE, _QUIET_BELOW = 0.72, 0.1, 0.25
_OCTAVE_ERROR_SEMITONES, _PITCH_CONTEXT_FRAMES = 7, 15


@dataclass(frozen=True)
class Speech:
    """A recording's words with their times (words, 2), and its sound where there is audio.

    `segments` count sonorant consonants as C, so that a V segment is a syllable's nucleus.
    """

    words: Sequence[str]
    times_s: Floats
    language: str = ""
    signals: Signals | None = None
    segments: Segments | None = None


class Measurement(NamedTuple):
    """Cues by name, each (gaps,) and NaN where it cannot be measured; and what later steps need.

    `vowels` (gaps, 2) numbers the V segments on either side of each gap, or is -1.
    """

    cues: dict[str, Floats]
    pause_s: Floats
    segments: Segments | None
    vowels: NDArray[np.intp]


def _shift(values: Floats, by: int) -> Floats:
    """Each gap's neighbour, `by` gaps later."""
    padded = np.pad(values, abs(by), constant_values=np.nan)
    return padded[abs(by) + by :][: len(values)]


@lru_cache(maxsize=50_000)
def _size_word(word: str, spelling: str, language: str) -> tuple[float, int]:
    """How long its letters should take, and its syllables."""
    expected_s = sum(sound.presence * sound.duration_s for sound in pronounce(word, spelling, language))
    return expected_s, max(estimate_syllables([word], language), 1)


def _measure_timing(speech: Speech, pause_s: Floats) -> dict[str, Floats]:
    start_s, end_s = speech.times_s.T
    spelling = choose_spelling(speech.words, speech.language)
    expected_s, syllables = np.array([_size_word(word, spelling, speech.language) for word in speech.words]).T
    duration_s = np.maximum(end_s - start_s, 0.02)
    # Half by letters and half by syllables: a language lengthens by one or the other.
    stretch = np.log(duration_s) - 0.5 * np.log(expected_s * syllables * 0.2)
    nearby = [np.convolve(values, np.ones(9))[4:-4] for values in (stretch, np.ones(len(stretch)))]
    paused = np.concatenate([[True], pause_s >= PAUSE_S, [True]])
    run_start_s = np.maximum.accumulate(np.where(paused[:-1], start_s, -np.inf))
    run_end_s = np.minimum.accumulate(np.where(paused[1:], end_s, np.inf)[::-1])[::-1]
    return {
        "pause": paused[1:-1].astype(float),
        "word_stretch": stretch[:-1],
        "word_stretch_local": (stretch - nearby[0] / nearby[1])[:-1],
        "previous_word_stretch": _shift(stretch, -1)[:-1],
        "next_word_stretch": stretch[1:],
        "word_syllables": np.log(syllables[:-1]),
        "next_word_syllables": np.log(syllables[1:]),
        "word_duration": np.log(duration_s[:-1]),
        "next_word_duration": np.log(duration_s[1:]),
        "since_pause": np.log(np.clip(end_s - run_start_s, 0.05, 4))[:-1],
        "until_pause": np.log(np.clip(run_end_s - start_s, 0.05, 4))[1:],
    }


def _track_pitch(signals: Signals) -> Floats:
    """Semitones from the recording's median; NaN where there is no voice or the period is off by an octave."""
    voiced = np.flatnonzero((signals.aperiodicity < _VOICED_BELOW) & (signals.loudness > _AUDIBLE_ABOVE))
    pitch = np.full(len(signals.loudness), np.nan)
    if len(voiced):
        semitones = -12 * np.log2(signals.period_s[voiced], dtype=np.float64)
        padded = np.pad(semitones, _PITCH_CONTEXT_FRAMES, mode="median")
        nearby = np.median(sliding_window_view(padded, 2 * _PITCH_CONTEXT_FRAMES + 1), axis=1)
        is_sound = np.abs(semitones - nearby) < _OCTAVE_ERROR_SEMITONES
        pitch[voiced[is_sound]] = semitones[is_sound] - np.median(semitones)
    return pitch


def _fit_slope(values: Floats, frames: NDArray[np.intp]) -> float:
    centred = frames - frames.mean()
    return float(centred @ values / (centred @ centred)) if len(frames) > 3 else np.nan


def _describe_pitch(pitch: Floats) -> list[float]:
    """A word's pitch at its start and end, their slopes, and its mean, top and bottom."""
    frames = np.flatnonzero(~np.isnan(pitch))
    if len(frames) < 2:
        return [np.nan] * 7
    voiced = pitch[frames]
    ranked = np.sort(voiced)
    return [
        voiced[:_EDGE_FRAMES].mean(),
        voiced[-_EDGE_FRAMES:].mean(),
        _fit_slope(voiced[:_SLOPE_FRAMES], frames[:_SLOPE_FRAMES]),
        _fit_slope(voiced[-_SLOPE_FRAMES:], frames[-_SLOPE_FRAMES:]),
        voiced.mean(),
        ranked[-1 - len(ranked) // 10],
        ranked[len(ranked) // 10],
    ]


def _measure_pitch(signals: Signals, frames: NDArray[np.intp]) -> dict[str, Floats]:
    pitch = _track_pitch(signals)
    described = np.array([_describe_pitch(pitch[first:last]) for first, last in frames])
    start, end, start_slope, end_slope, mean, top, bottom = described.T
    return {
        "pitch_end": end[:-1],
        "pitch_mean": mean[:-1],
        "pitch_bottom": bottom[:-1],
        "pitch_end_slope": end_slope[:-1],
        "pitch_next_slope": start_slope[1:],
        "pitch_next_start": start[1:],
        "pitch_next_top": top[1:],
        "pitch_reset": start[1:] - end[:-1],
        "pitch_top_reset": np.diff(top),
        "pitch_bottom_reset": np.diff(bottom),
        "pitch_range": (top - bottom)[:-1],
        "pitch_next_range": (top - bottom)[1:],
    }


def _average(values: NDArray[np.generic], first: NDArray[np.intp], last: NDArray[np.intp]) -> Floats:
    totals = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    first, last = np.clip(first, 0, len(values)), np.clip(last, 0, len(values))
    return (totals[last] - totals[first]) / np.where(last > first, last - first, np.nan)


def _measure_loudness(signals: Signals, frames: NDArray[np.intp]) -> dict[str, Floats]:
    loudness, (first, last) = signals.loudness, frames.T
    end, start = last[:-1], first[1:]
    level = np.log(loudness + 0.05)
    word = _average(level, first, last)
    around = np.clip(end[:, None] + np.arange(-5, 9), 0, len(level) - 1)
    return {
        "quiet_time": np.log1p((loudness[around] < _QUIET_BELOW).sum(axis=1)),
        "loudness_dip": level[around].min(axis=1).astype(float),
        "loudness_end": _average(level, end - 6, end),
        "loudness_fall": _average(level, end - 8, end) - _average(level, end - 20, end - 8),
        "loudness_next_start": _average(level, start, start + 6),
        "loudness_reset": _average(level, start + 5, start + 20) - _average(level, end - 15, end),
        "loudness_word_reset": np.diff(word),
        "creak_end": _average(signals.aperiodicity, end - 8, end),
        "creak_next_start": _average(signals.aperiodicity, start, start + 6),
        "steadiness_end": _average(np.log(signals.running_duration_s), end - 15, end),
    }


def _measure_syllables(segments: Segments, times_s: Floats) -> tuple[dict[str, Floats], NDArray[np.intp]]:
    """Lengths around the last vowel of each word and the first of the next, and those vowels' numbers."""
    vowels = np.flatnonzero(segments.classes == "V")
    onset_s, offset_s = (np.append(edges[vowels], np.nan) for edges in (segments.start_s, segments.end_s))
    start_s, end_s = times_s.T
    # A vowel that only reaches a frame or two into a word belongs to its neighbour.
    last = np.searchsorted(onset_s[:-1], end_s - 0.03) - 1
    first = np.searchsorted(offset_s[:-1], start_s + 0.03)
    last[~(offset_s[last] > start_s)] = -1
    first[~(onset_s[first] < end_s)] = -1

    def log_s(duration_s: Floats) -> Floats:
        return np.log(np.maximum(duration_s, 0) + 0.03)

    rhyme_s = end_s - np.maximum(onset_s[last], start_s)
    rhyme = log_s(rhyme_s)
    previous = np.maximum(last - 1, -1)
    cues = {
        "final_rhyme": rhyme[:-1],
        "final_vowel": log_s(np.minimum(offset_s[last], end_s) - np.maximum(onset_s[last], start_s))[:-1],
        "final_syllable": log_s(end_s - np.fmax(offset_s[previous], start_s))[:-1],
        "vowel_to_vowel": log_s(np.minimum(rhyme_s[:-1] + np.maximum(onset_s[first], start_s)[1:] - end_s[:-1], 0.8)),
        "penultimate_syllable": log_s(np.minimum(onset_s[last] - onset_s[previous], 0.5))[:-1],
        "previous_rhyme": _shift(rhyme, -1)[:-1],
        "next_rhyme": rhyme[1:],
        "next_onset": log_s(onset_s[first] - start_s)[1:],
        "next_vowel": log_s(np.minimum(offset_s[first], end_s) - np.maximum(onset_s[first], start_s))[1:],
    }  # fmt: skip
    return cues, np.append(vowels, -1)[np.column_stack([last[:-1], first[1:]])]


def measure_cues(speech: Speech) -> Measurement:
    """The raw cues at the gap after every word but the last. Needs one word or more."""
    pause_s = np.maximum(speech.times_s[1:, 0] - speech.times_s[:-1, 1], 0).round(6)
    cues = _measure_timing(speech, pause_s)
    vowels = np.full((len(pause_s), 2), -1)
    if speech.signals is not None and len(speech.signals.loudness):
        frames = np.maximum(np.rint(speech.times_s / FRAME_S), 0).astype(np.intp)
        cues |= _measure_pitch(speech.signals, frames) | _measure_loudness(speech.signals, frames)
    if speech.segments is not None:
        lengths, vowels = _measure_syllables(speech.segments, speech.times_s)
        cues |= lengths
    return Measurement(cues, pause_s, speech.segments, vowels)
