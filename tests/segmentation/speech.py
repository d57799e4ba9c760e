"""Sentences in the demo's synthetic voice, for tests that need something like real speech."""

from functools import cache
from pathlib import Path

import numpy as np

import juncture
from corpus.formats.audio import read_audio

RATE_HZ = 16_000


@cache
def sentence(number=1):
    path = Path(juncture.__file__).parent / "demo" / "corpus" / f"prose-{number:02}.opus"
    return read_audio(path, RATE_HZ).samples


def paragraph(sentences):
    return np.concatenate([sentence(number) for number in range(1, sentences + 1)])


def intervals_of(found):
    return list(zip(found.start_s.tolist(), found.end_s.tolist(), found.classes.tolist(), strict=True))


def classes_at(found, times_s):
    return found.classes[np.searchsorted(found.start_s[1:], times_s, side="right")]


def agreement(first, second):
    times_s = np.arange(0, first.end_s[-1], 0.002)
    return np.mean(classes_at(first, times_s) == classes_at(second, times_s))
