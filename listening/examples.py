"""The tutorial's own examples, for a study that has none: nonsense syllables in a synthetic voice.

They belong to no language, and unlike a marked recording from the study they cannot sway its votes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RATE_HZ = 16_000
WORD = "mama"

_PITCH_HZ = 190.0
_NASAL_S, _VOWEL_S, _EDGE_S = 0.075, 0.125, 0.25
# Centre, bandwidth (both Hz) and weight of each resonance.
_NASAL = ((260, 90, 0.9), (1100, 200, 0.04), (2300, 250, 0.02))
_VOWEL = ((250, 150, 0.35), (820, 110, 1.0), (1280, 130, 0.6), (2800, 200, 0.14), (3900, 260, 0.05))


class Word(NamedTuple):
    pitch_st: tuple[float, float] = (1.0, 0.0)
    """Semitones on the two syllables."""
    stretch: tuple[float, float] = (1.0, 1.0)
    pause_s: float = 0.0
    gain: float = 1.0


class Example(NamedTuple):
    layer: str
    marks: str
    words: tuple[Word, ...]


_PLAIN = Word()
_FINAL = Word((0.0, -5.0), (1.1, 1.8))
EXAMPLES = (
    Example(
        "boundary", "0020", (_PLAIN, _PLAIN, Word((0.0, 5.0), (1.1, 2.0), 0.4), Word((2.0, 1.0)), _FINAL)
    ),
    Example("boundary", "0100", (_PLAIN, Word((0.0, 2.5), (1.0, 1.5)), Word((1.5, 0.5)), _PLAIN, _FINAL)),
    Example(
        "prominence", "0200", (_PLAIN, Word((7.0, 0.0), (1.6, 1.0), gain=1.7), Word((-1.0, -1.5)), _FINAL)
    ),
)


def synthesise(example: Example) -> NDArray[np.float64]:
    """Mono samples at `RATE_HZ`: harmonics of a gliding pitch, shaped into [m] and [a] in turn."""
    # Each point is a time, a pitch in semitones, an openness from [m] to [a], and a gain.
    points = [(0.0, 0.0, 0.0, 0.0)]
    now_s = _EDGE_S
    for index, word in enumerate(example.words):
        if points[-1][3] == 0:
            points.append((now_s - 0.02, word.pitch_st[0], 0.0, 0.0))
        for pitch_st, stretch, gain in zip(word.pitch_st, word.stretch, (word.gain, 0.85), strict=True):
            before_st = (points[-1][1] + pitch_st) / 2
            end_s = now_s + _NASAL_S + _VOWEL_S * stretch
            points += [(now_s + 0.01, before_st, 0.0, 1.0), (now_s + _NASAL_S - 0.01, before_st, 0.0, 1.0)]
            points += [(now_s + _NASAL_S + 0.015, before_st, 1.0, gain), (end_s - 0.02, pitch_st, 1.0, gain)]
            now_s = end_s
        if word.pause_s or index == len(example.words) - 1:
            points.append((now_s + 0.06, word.pitch_st[1], 1.0, 0.0))
            now_s += word.pause_s

    time_s = np.arange(round((now_s + _EDGE_S) * RATE_HZ)) / RATE_HZ
    point_s, *tracks = zip(*points, strict=True)
    semitones, openness, level = (np.interp(time_s, point_s, track) for track in tracks)
    pitch_hz = _PITCH_HZ * 2 ** ((semitones - 0.6 * time_s) / 12)
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE_HZ
    voice = np.zeros_like(time_s)
    for harmonic in range(1, 24):
        nasal, vowel = (_resonate(harmonic * pitch_hz, formants) for formants in (_NASAL, _VOWEL))
        voice += (nasal + openness * (vowel - nasal)) * np.sin(harmonic * phase + harmonic**2 / 8)
    return 0.1 * level * voice


def _resonate(frequency_hz: NDArray[np.float64], formants: tuple[tuple[int, int, float], ...]) -> NDArray:
    return np.sum(
        [weight / (1 + ((frequency_hz - centre) / width) ** 2) for centre, width, weight in formants], 0
    )
