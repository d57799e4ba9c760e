"""What a fallible segmenter would make of words whose times are known."""

import numpy as np

from segmentation.hmm import Recognition
from segmentation.hmm.classes import PHONE_CLASSES

_SYLLABLES = [consonant + vowel for consonant in "pbtdkfsmnl" for vowel in "aiou"]


def make_words(count, seed=0):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(_SYLLABLES, random.integers(1, 4))) for _ in range(count)]


def speak(script, seed=0):
    """`script` holds words, each letter a phone class, and pauses in seconds. Also gives the words' times."""
    random = np.random.default_rng(seed)
    classes, times = [], []
    for step in script:
        if isinstance(step, str):
            start = len(classes)
            classes += [PHONE_CLASSES.index(phone) for phone in step for _ in range(random.integers(5, 11))]
            times.append([start, len(classes)])
        else:
            classes += [PHONE_CLASSES.index("sil")] * round(100 * step)
    logits = 5 * np.eye(len(PHONE_CLASSES))[classes] + random.normal(size=(len(classes), len(PHONE_CLASSES)))
    logits[:, 0] += np.where(np.equal(classes, 0), 4, -2)
    log_posteriors = (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)
    onsets = np.where(np.diff(classes, prepend=0) != 0, 1, -4).astype(np.float32)
    end_s = np.array([len(classes) / 100])
    recognition = Recognition(np.zeros(1), end_s, np.array(["S"]), 1, log_posteriors, onsets)
    return recognition, (np.reshape(times, (-1, 2)) - 0.5) / 100
