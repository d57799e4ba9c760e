import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from analysis.boundaries.classifier import read_classifier, train_classifier
from analysis.boundaries.evaluation import evaluate_classifier
from analysis.boundaries.logistic import expit, fit_logistic
from analysis.boundaries.scores import score_marks, score_single_listeners
from analysis.boundaries.transcripts import gather_training, label_transcripts
from listening.matrix import Slot, VoteMatrix
from tests.analysis.boundaries.planted import plant_corpus
from workspace.errors import InputError


def test_the_fit_equals_scikit_learns_with_rows_weighted_by_the_posterior():
    random = np.random.default_rng(0)
    columns = random.normal(size=(400, 6))
    posterior = expit(columns[:, :2] @ [2, -1] + random.normal(size=400))
    weights, penalties = fit_logistic(columns, posterior, np.array([0, 0, 1, 1, 1, 1]))
    scale = penalties**-0.5
    design = np.column_stack([np.ones(400), columns]) * scale
    referee = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=1000)
    referee.fit(np.vstack([design, design]), np.repeat([1, 0], 400), np.r_[posterior, 1 - posterior])
    assert weights == pytest.approx(referee.coef_[0] * scale, abs=1e-3)
    assert penalties[3] > 20 * penalties[1]


def test_scores_equal_scikit_learns_or_are_undefined():
    marks, truth = np.random.default_rng(0).random((2, 200)) < 0.3
    expected = precision_recall_fscore_support(truth, marks, average="binary")[:3]
    assert [score_marks(marks, truth)[name] for name in ("precision", "recall", "f1")] == pytest.approx(
        expected
    )
    assert score_marks(marks & False, truth)["precision"] is None


def test_planted_lengthening_is_found_where_the_pause_rule_fails():
    figures = evaluate_classifier(*gather_training(plant_corpus()))
    assert (figures["slots"], figures["held_out"], figures["pause_rule"]["precision"]) == (
        270,
        "recordings",
        1,
    )
    assert figures["f1_interval"][0] < figures["f1"] <= figures["f1_interval"][1]
    assert figures["pause_rule_f1"] < 0.6
    assert min(figures["f1"], figures["recall_without_pause"]) > 0.9
    assert figures["families"][0]["family"] == "Final lengthening"
    assert "little data" in figures["cautions"][0]
    assert sum(each["slots"] for each in figures["calibration"]) == 270


def test_labels_that_no_cue_predicts_score_as_chance_and_shared_texts_stay_together():
    figures = evaluate_classifier(*gather_training(plant_corpus(lengthening=1, texts=6)))
    assert (figures["held_out"], figures["folds"]) == ("texts", 6)
    assert figures["f1"] < 0.3


def test_a_stored_classifier_serves_a_much_slower_speaker():
    stored = train_classifier(*gather_training(plant_corpus(speaker="quick"))).to_bytes()
    slow = plant_corpus(seed=1, speaker="slow", pace=1.6)
    marks = (
        np.concatenate([each.probabilities for each in label_transcripts(read_classifier(stored), slow)])
        > 0.5
    )
    assert score_marks(marks, np.concatenate([each.targets for each in slow]) > 0.5)["f1"] > 0.85
    for damaged in (b"", b"[]", stored[:-9], json.dumps(json.loads(stored) | {"first": [1]}).encode()):
        with pytest.raises(InputError, match="damaged"):
            read_classifier(damaged)


def test_too_little_data_is_said_to_be_so():
    with pytest.raises(InputError, match="too little data"):
        gather_training(plant_corpus(4))


def test_a_listener_is_scored_against_the_others_alone():
    votes = np.array([[2, 0, 2, 0]] * 4 + [[2, 2, 0, 0]], np.int8)
    matrix = VoteMatrix(
        tuple("abcde"), tuple(Slot("s", i, "w") for i in range(4)), votes, votes.astype(np.int32)
    )
    scores = score_single_listeners([(matrix, np.ones(4, bool))])
    assert (scores["f1"], scores["f1_range"]) == (pytest.approx(0.9), [0.5, 1])
    assert score_single_listeners([(matrix.select_listeners([0]), np.ones(4, bool))]) is None
