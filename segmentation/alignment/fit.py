"""How far to trust each word's times, and whether a transcript belongs to its audio."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segmentation.alignment.lattice import Evidence, pass_word, start_at_first_edge
from segmentation.alignment.search import Window, Word

Floats = NDArray[np.float64]


def _measure_match(word: Word, start: float, end: float, evidence: Evidence) -> float:
    """How much better the word explains its frames than an aside does."""
    heard = evidence.between(max(round(start), 0), min(max(round(end), 0), len(evidence)))
    return pass_word(start_at_first_edge(len(heard)), word.sounds, heard)[-1]


def judge_fit(
    words: Sequence[Word], posteriors: Sequence[tuple[Window, Window]], edges: Floats, evidence: Evidence
) -> tuple[Floats, str]:
    """Each word's confidence, and why the transcript does not fit, if it does not."""
    matches = np.array(
        [_measure_match(word, *pair, evidence) for word, pair in zip(words, edges, strict=True)]
    )
    confidence = 1 / (1 + np.exp(-np.clip(matches, -20, 20)))
    return confidence, "" if confidence.mean() > 0.5 else "Most of the transcript was not found in the audio."
