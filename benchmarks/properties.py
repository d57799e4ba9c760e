"""Loudness, aperiodicity and running duration, against a plain NumPy transcription of their definitions.

The plain version is the referee of the tests. Both take a minute of the demo's sentences, one by one, on
one core. The correlations are the lowest over those sentences.
"""

from typing import Any

import numpy as np

from benchmarks._speech import race, read_demo_speech
from segmentation.acoustics import compute_signals
from segmentation.acoustics.frames import Floats
from tests.segmentation.acoustics import referee

_SIGNALS = {
    "loudness": referee.loudness,
    "aperiodicity": referee.aperiodicity,
    "running_duration_s": referee.running_duration,
}


def _compute_plainly(samples: Floats) -> dict[str, Floats]:
    return {name: measure(samples.astype(np.float64)) for name, measure in _SIGNALS.items()}


def run() -> dict[str, Any]:
    recordings = read_demo_speech(60)
    lowest = dict.fromkeys(_SIGNALS, 1.0)
    for samples in recordings:
        ours = compute_signals(samples)
        for name, plain in _compute_plainly(samples).items():
            lowest[name] = min(lowest[name], round(float(np.corrcoef(plain, getattr(ours, name))[0, 1]), 5))
    figures = race(compute_signals, _compute_plainly, recordings, rounds=3)
    return {"headline": figures.pop("ratio"), **figures, "lowest_correlation": lowest}
