import shutil
from itertools import pairwise

import numpy as np
import pytest

from segmentation.hmm import load_model, recognise
from segmentation.training.examples import BROAD_OF_LABEL, LABELS, SILENT, SKIPPED, Example
from segmentation.training.excerpts import string_together
from segmentation.training.forcing import force_alignment, pronounce
from tests.segmentation.speech import RATE_HZ, classes_at, sentence

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs eSpeak NG")

SAID = "When the ferry finally left the harbour, most of the passengers were already asleep below deck."


def labels_at(example, times_s):
    return example.labels[np.searchsorted(example.edges_s[1:-1], times_s)]


@needs_espeak
def test_a_text_becomes_phone_classes_with_a_possible_pause_between_words():
    steps = pronounce("-My, chips!", "en-us")
    assert " ".join(LABELS[label] for label, _ in steps) == "sil m a i sil ch i p s sil"
    assert [index for index, (_, starts_phone) in enumerate(steps) if not starts_phone] == [3]


@needs_espeak
def test_the_right_text_keeps_its_phones_and_the_pause_planted_in_it():
    found = recognise(sentence(), load_model())
    comma_s = (found.start_s + found.end_s)[1:][found.classes[1:] == "S"][0] / 2
    cut = round(comma_s * RATE_HZ)
    samples = np.insert(sentence(), cut, np.zeros(RATE_HZ))
    steps = pronounce(SAID, "en-us")

    example = force_alignment(samples, steps, load_model())

    expected = np.array([label for label, _ in steps if label != SILENT])
    spoken = example.labels[example.labels != SILENT]
    assert np.all((spoken == expected) | (spoken == SKIPPED))
    assert np.mean(spoken == SKIPPED) < 0.1
    assert set(labels_at(example, comma_s + np.linspace(0.05, 0.95))) == {SILENT}
    times_s = np.arange(0, example.duration_s, 0.01)
    heard = classes_at(recognise(samples, load_model()), times_s)
    assert np.mean(BROAD_OF_LABEL[labels_at(example, times_s)] == heard) > 0.85


@needs_espeak
@pytest.mark.parametrize("text", ["", "When the ferry", f"{SAID} {SAID}", SAID * 9, SAID[::-1]])
def test_a_text_that_was_not_said_gives_no_example(text):
    steps = pronounce(text, "en-us")
    assert len(steps) > len(text) / 2
    assert force_alignment(sentence(), steps, load_model()) is None


@pytest.mark.parametrize("seed", range(10))
def test_utterances_strung_together_keep_each_label_over_its_own_samples(seed):
    rng, utterances = np.random.default_rng(seed), []
    for _ in range(4):
        labels = np.r_[[SILENT] * rng.integers(2), rng.integers(1, 9, 3), [SILENT] * rng.integers(2)].astype(
            int
        )
        lengths = rng.integers(300, 9000, len(labels))
        samples = np.repeat(labels, lengths).astype(np.float32)
        utterances.append(Example(samples, np.r_[0, lengths.cumsum()] / RATE_HZ, labels, labels >= 0))

    string = string_together(utterances)

    for label, (start, end) in zip(string.labels, pairwise(np.round(string.edges_s * RATE_HZ)), strict=True):
        assert set(string.samples[int(start) + 1 : int(end) - 1]) == {label}
    assert np.count_nonzero(string.samples) == sum(np.count_nonzero(each.samples) for each in utterances)
    pauses_s = np.diff(string.edges_s)[1:-1][string.labels[1:-1] == SILENT]
    assert len(pauses_s) == 3
    assert np.all((pauses_s > 0.11) & (pauses_s < 0.5))
