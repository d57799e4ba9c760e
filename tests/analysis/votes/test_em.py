import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from analysis.votes import Maybe, arrays, fit_em, read_votes, vote_by_majority
from listening.screening.simulation import simulate_panel
from tests.analysis.votes.panels import any_panel, matrix_of, planted_panel

SENSITIVITY = [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.85]
SPECIFICITY = [0.8, 0.99, 0.9, 0.95, 0.85, 0.97, 0.7]


@pytest.mark.parametrize("missing", [0, 0.3])
def test_planted_rates_are_recovered(missing):
    matrix, truth = planted_panel(SENSITIVITY, SPECIFICITY, slots=20_000, missing=missing)
    fit = fit_em(matrix)
    assert fit.converged
    assert fit.sensitivity == pytest.approx(SENSITIVITY, abs=0.025)
    assert fit.specificity == pytest.approx(SPECIFICITY, abs=0.015)
    assert fit.boundary_prior == pytest.approx(0.25, abs=0.015)
    assert np.mean(fit.marks == truth) > np.mean(vote_by_majority(matrix).marks == truth)


@given(any_panel(3), st.sampled_from(Maybe))
def test_the_likelihood_falls_at_no_step(matrix, maybe):
    fit = fit_em(matrix, maybe=maybe, max_iterations=80)
    assert np.all(np.diff(fit.log_likelihoods) >= -1e-9)
    assert not np.any((fit.posterior < 0) | (fit.posterior > 1))


def test_the_fit_is_the_maximum_that_a_general_optimiser_finds():
    matrix, _ = planted_panel(SENSITIVITY[2:6], [0.8, 0.9, 0.85, 0.9], slots=600, missing=0.1)

    def joint(logits):
        prior, sensitivity, specificity = expit(logits[0]), expit(logits[1:5, None]), expit(logits[5:, None])
        given = [np.where(matrix.marked, rate, 1 - rate) for rate in (1 - specificity, sensitivity)]
        return np.where(matrix.answered, given, 1).prod(axis=1) * [[1 - prior], [prior]]

    best = minimize(lambda logits: -np.log(joint(logits).sum(axis=0)).sum(), np.r_[-1, np.ones(8)])
    fit, heard = fit_em(matrix), matrix.answered.any(axis=0)
    assert fit.log_likelihoods[-1] == pytest.approx(-best.fun, abs=1e-4)
    assert fit.sensitivity == pytest.approx(expit(best.x[1:5]), abs=1e-3)
    assert fit.posterior[heard] == pytest.approx(
        (joint(best.x)[1] / joint(best.x).sum(axis=0))[heard], abs=2e-3
    )


def test_a_boundary_is_the_class_that_people_mark_from_any_start():
    matrix, truth = planted_panel([0.9] * 5, [0.9] * 5, slots=500, prior=0.85)
    for seed in range(5):
        assert np.mean(fit_em(matrix, seed=seed, starts=20).marks == truth) > 0.97


def test_a_thousand_listeners_do_not_underflow():
    matrix, truth = planted_panel([0.9] * 1000, [0.95] * 1000, slots=100)
    assert np.array_equal(fit_em(matrix).posterior.round(6), truth)


def test_sparse_and_dense_products_give_the_same_fit(monkeypatch):
    matrix, _ = planted_panel([0.8] * 12, [0.9] * 12, slots=400, missing=0.5)
    dense = fit_em(matrix)
    monkeypatch.setattr(arrays, "_SPARSE_CELLS", 0)
    monkeypatch.setattr(arrays, "_SPARSE_FILL", 1)
    assert fit_em(matrix).posterior == pytest.approx(dense.posterior, abs=1e-6, nan_ok=True)


def test_maybe_as_its_own_level_labels_small_panels_better():
    errors = {Maybe.MARK: 0, Maybe.LEVEL: 0}
    for seed in range(6):
        panel = simulate_panel(4, 300, seed)
        for maybe in errors:
            errors[maybe] += np.sum(fit_em(panel.matrix, maybe=maybe).marks != panel.boundaries)
    assert errors[Maybe.LEVEL] < errors[Maybe.MARK]


def test_two_listeners_give_no_estimate():
    fit = fit_em(matrix_of(["2020", "2000"]))
    assert np.isnan([*fit.posterior, *fit.sensitivity, fit.boundary_prior]).all()
    assert "three listeners" in fit.limitation


def test_without_marks_there_is_no_boundary_and_no_sensitivity():
    fit = fit_em(matrix_of(["000-", "000-", "000-"]))
    assert fit.posterior == pytest.approx([0, 0, 0, np.nan], nan_ok=True)
    assert np.isnan(fit.sensitivity).all()
    assert list(fit.specificity) == [1, 1, 1]


def test_the_majority_is_strict_weighted_and_among_those_who_answered():
    matrix = matrix_of(["2212-", "2010-", "000--", "00---"])
    assert list(vote_by_majority(matrix).marks) == [False, False, True, False, False]
    assert vote_by_majority(matrix, maybe="drop").share[2] == 0
    assert list(vote_by_majority(matrix, threshold=0.3).marks) == [True, False, True, True, False]
    weighted = vote_by_majority(matrix, weights=[0.2, 0.1, 0.3, 0])
    assert weighted.share == pytest.approx([0.5, 1 / 3, 0.5, 2 / 3, np.nan], nan_ok=True)
    assert list(weighted.marks) == [False, False, False, True, False]


def test_mean_accuracy_on_the_crowd_labelling_benchmarks(shared):
    accuracies = []
    for folder in (shared / "votes/crowd").iterdir():
        matrix = read_votes(folder / "votes.csv").panel.matrix
        marks = dict(zip((slot.item for slot in matrix.slots), fit_em(matrix).marks, strict=True))
        truth = csv.DictReader((folder / "truth.csv").read_text().splitlines())
        accuracies.append(np.mean([marks[row["item"]] == int(row["label"]) for row in truth]))
    assert len(accuracies) == 10
    assert np.mean(accuracies) >= 0.865
