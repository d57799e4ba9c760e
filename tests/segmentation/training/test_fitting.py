from dataclasses import replace

import numpy as np
import pytest

from segmentation.hmm import load_model, recognise
from segmentation.phones import classify_phones, merge_neighbours
from segmentation.training import descent, make_example, train_model
from segmentation.training.realign import realign
from tests.segmentation.speech import agreement, classes_at, intervals_of, sentence
from workspace.errors import InputError

CLASSES = classify_phones("VNCSX", "classes")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(descent, "_BATCH_FRAMES", 1200)


def label_by_model(number, edit=lambda intervals: intervals):
    return make_example(
        sentence(number), edit(intervals_of(recognise(sentence(number), load_model()))), CLASSES
    )


def test_adapting_learns_a_planted_habit_and_applies_it_to_a_new_sentence():
    def delay(intervals):
        return [(start_s + 0.03, end_s + 0.03, name) for start_s, end_s, name in intervals]

    examples = (label_by_model(number, delay) for number in (2, 3, 4))
    adapted = load_model(train_model(examples, start_from=load_model()).to_bytes())
    before, after = (recognise(sentence(), model) for model in (load_model(), adapted))
    wanted = replace(before, start_s=before.start_s + 0.03)
    assert agreement(wanted, after) > agreement(wanted, before) + 0.08


def test_a_new_network_learns_and_the_same_seed_gives_the_same_model():
    examples = [label_by_model(number) for number in (2, 3, 4)]
    fresh = train_model(examples, steps=60)
    assert agreement(recognise(sentence(), load_model()), recognise(sentence(), fresh)) > 0.6
    first, again, other = (train_model(examples, steps=2, seed=seed).digest for seed in (1, 1, 2))
    assert first == again != other


def test_labels_without_sonorant_consonants_do_not_erase_them():
    examples = [label_by_model(number, lambda found: merge_neighbours(found, "V")) for number in (2, 3)]
    adapted = train_model(examples, start_from=load_model(), steps=40)
    before, after = (np.sum(recognise(sentence(), model).classes == "N") for model in (load_model(), adapted))
    assert after >= 0.7 * before > 0


def test_speech_that_nobody_labelled_is_not_learnt_as_silence():
    examples = [label_by_model(number, lambda found: found[:25]) for number in (2, 3)]
    adapted = train_model(examples, start_from=load_model(), steps=40)
    times_s = np.arange(3, 5, 0.01)
    before, after = (
        classes_at(recognise(sentence(2), model), times_s) == "S" for model in (load_model(), adapted)
    )
    assert after.mean() < before.mean() + 0.1


def test_the_papers_model_learns_from_a_few_sentences():
    fractions = []
    model = train_model(map(label_by_model, range(2, 10)), kind="paper", on_progress=fractions.append)
    assert load_model(model.to_bytes()).kind == "paper"
    assert agreement(recognise(sentence(), load_model()), recognise(sentence(), model)) > 0.7
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    ("intervals", "kind", "message"),
    [
        ([], "default", "Only 0.0 s of speech"),
        ([(0, 5, "X")], "default", "Only 0.0 s of speech"),
        ([(0, 5, "V")], "default", "both consonants and vowels"),
        ([(0, 2, "V"), (2, 5, "C")], "paper", "the paper's model needs 8"),
    ],
)
def test_too_few_labels_are_refused_with_the_reason(intervals, kind, message):
    with pytest.raises(InputError, match=message):
        train_model([make_example(sentence(), intervals, CLASSES)], kind=kind)


def test_realigning_brings_back_edges_that_were_moved():
    right = label_by_model(1)
    moved = replace(right, edges_s=np.r_[0, np.maximum(right.edges_s[1:-1] - 0.04, 0.001), right.edges_s[-1]])
    found = realign(moved, load_model())
    assert np.median(np.abs(found.edges_s[:, None] - right.edges_s).min(axis=0)) < 0.007
