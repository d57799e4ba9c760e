"""Word times, each with a confidence, and whether the transcript fits its audio at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.formats.words import display_form, is_tag
from segmentation.acoustics.frames import FRAME_S
from segmentation.alignment.evidence import weigh_evidence
from segmentation.alignment.fit import judge_fit
from segmentation.alignment.lattice import Word
from segmentation.alignment.search import EDGE_PAUSE_CHANCE, find_edges
from segmentation.alignment.sounds import HESITATION, HUM, NOISE, SILENCE
from segmentation.alignment.spelling import choose_spelling, pronounce
from segmentation.hmm import Recognition

_PAUSE_CHANCE, _LIKELY_PAUSE_CHANCE = 0.1, 0.6
_PUNCTUATION = set(".,;:!?…—–»”)。，、；：！？،؟।")
_KEPT_SILENCE_FRAMES = 30
_SHORTEST_GAP_S = 0.04
_SHORTEST_WORD_S = 0.01


@dataclass(frozen=True)
class Alignment:
    """Times in seconds and a confidence from 0 to 1, one for each word and in order.

    A confidence is the chance that both edges lie within 100 ms of the truth.
    `reason` tells a researcher why the transcript does not fit, or is empty.
    """

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    confidence: NDArray[np.float64]
    reason: str

    @property
    def fits(self) -> bool:
        return not self.reason


def _shorten_silences(log_posteriors: NDArray[np.floating]) -> NDArray[np.intp]:
    """The frames to search. The middle of a long silence is left out, so that a pause may be any length."""
    sounding = np.concatenate([[0], np.cumsum(log_posteriors[:, SILENCE] < np.log(0.8))])
    frames = np.arange(len(log_posteriors))
    before = sounding[np.maximum(frames - _KEPT_SILENCE_FRAMES, 0)]
    after = sounding[np.minimum(frames + _KEPT_SILENCE_FRAMES + 1, len(frames))]
    return np.flatnonzero((after > before) | (frames < _KEPT_SILENCE_FRAMES))


def _spell_out(words: Sequence[str], spelling: str, language: str | None) -> list[Word]:
    sounds = [pronounce(display_form(word), spelling, language) for word in words]
    stands_apart = [own[0] in (NOISE, HESITATION, HUM) for own in sounds]
    chances = [
        _LIKELY_PAUSE_CHANCE if word[-1:] in _PUNCTUATION or any(stands_apart[i : i + 2]) else _PAUSE_CHANCE
        for i, word in enumerate(words[:-1])
    ]
    return list(map(Word, sounds, [EDGE_PAUSE_CHANCE, *chances], strict=False))


def _tidy(times_s: NDArray[np.float64], duration_s: float) -> NDArray[np.float64]:
    """Close the gaps too short to be pauses, and give even a word that was left out a little time."""
    abutting = np.flatnonzero(times_s[1:, 0] - times_s[:-1, 1] < _SHORTEST_GAP_S)
    times_s[abutting, 1] = times_s[abutting + 1, 0] = (times_s[abutting, 1] + times_s[abutting + 1, 0]) / 2
    shortest_s = min(_SHORTEST_WORD_S, duration_s / len(times_s))
    reserved_s = shortest_s * ((np.arange(times_s.size) + 1) // 2)
    slack_s = np.clip(np.maximum.accumulate(times_s.ravel() - reserved_s), 0, duration_s - reserved_s[-1])
    tidy_s = (slack_s + reserved_s).reshape(-1, 2)
    tidy_s[abutting + 1, 0] = tidy_s[abutting, 1]
    return np.clip(tidy_s.round(6), 0, duration_s)


def align_recording(recognition: Recognition, words: Sequence[str], language: str | None = None) -> Alignment:
    """Time one word or more, given with their punctuation, from the default recogniser's output."""
    log_posteriors, onset_logits = recognition.log_posteriors, recognition.phone_onset_logits
    if log_posteriors is None or onset_logits is None:
        raise ValueError("The paper's recogniser does not tell phones apart.")
    if not len(log_posteriors):  # Audio shorter than a frame is as good as one frame that could be anything.
        log_posteriors, onset_logits = (
            np.zeros((1, log_posteriors.shape[1]), np.float32),
            np.zeros(1, np.float32),
        )
    kept = _shorten_silences(log_posteriors)
    evidence = weigh_evidence(log_posteriors[kept], onset_logits[kept])
    spelled = _spell_out(words, choose_spelling(words, language), language)
    edges, spreads, scores = find_edges(spelled, evidence)
    is_spelled = np.array(
        [not is_tag(word) and any(map(str.isalpha, word)) for word in map(display_form, words)]
    )
    confidence, reason = judge_fit(edges, spreads, scores, evidence, is_spelled)
    # Frame j is centred on j * 10 ms, so the edge before it lies half a frame earlier.
    times_s = (np.interp(edges, np.arange(len(kept) + 1), [*kept, len(log_posteriors)]) - 0.5) * FRAME_S
    times_s = _tidy(times_s, float(recognition.end_s[-1]))
    return Alignment(times_s[:, 0], times_s[:, 1], confidence, reason)
