import numpy as np
import pytest
from statsmodels.regression.linear_model import OLS

from analysis.rhythm.contexts import Design, list_designs
from analysis.rhythm.paper import _resample_rows, expected_noise_r2, fit_paper
from analysis.rhythm.simulation import Simulation
from analysis.rhythm.stream import join_segments, standardise
from segmentation.segments import PROPERTIES
from tests.analysis.rhythm.referee import build_design, list_rows, make_recording


def fit(recordings, designs=None):
    stream = standardise(join_segments([recording.segments for recording in recordings]))
    return fit_paper(stream, designs or list_designs(), np.random.default_rng(0))


@pytest.fixture(scope="module")
def recordings():
    return Simulation(speakers=3, texts=12, r2=0.25, speaker_share=0.2).run(0)


def test_all_217_regressions_equal_statsmodels(recordings):
    regressions = fit(recordings).regressions
    assert len(regressions) == 217
    designs = {key: build_design(recordings, *key) for key in {(r.context, r.order) for r in regressions}}
    for ours in regressions:
        predictors, targets, _ = designs[ours.context, ours.order]
        theirs = OLS(targets[:, PROPERTIES.index(ours.target)], predictors).fit()
        assert ours.n == theirs.nobs
        assert (ours.r2_fit, ours.f, ours.f_p) == pytest.approx(
            (theirs.rsquared, theirs.fvalue, theirs.f_pvalue), rel=1e-5
        )


def test_a_resample_is_the_gram_matrix_of_the_rows_drawn():
    matrix = np.random.default_rng(1).normal(size=(700, 9))
    drawn = np.random.default_rng(2).integers(700, size=(25, 700))
    expected = [rows.T @ rows for rows in (matrix, *matrix[drawn])]
    np.testing.assert_allclose(_resample_rows(matrix, np.random.default_rng(2)), expected, atol=1e-3)


def test_t_is_the_mean_over_the_sd_of_the_resampled_coefficients(recordings):
    (detail, *_) = fit(recordings, [Design("V,C,V")]).details
    predictors, targets, _ = build_design(recordings, "V,C,V", 7)
    theirs = OLS(targets[:, 0], predictors).fit()
    standardised = theirs.params * predictors.std(axis=0) / targets[:, 0].std()
    np.testing.assert_allclose(np.ravel(detail.coefficients), standardised[1:], atol=0.02)
    assert np.polyfit(theirs.tvalues[1:], np.ravel(detail.coefficients_t), 1)[0] == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize(("n", "in_noise"), [(77, 0.76), (200, 0.33), (562, 0.12), (2000, 0.04)])
def test_the_noise_level_is_what_the_procedure_finds_in_noise(n, in_noise):
    runs = [fit([make_recording("CV" * (n + 4), seed=seed)], [Design("V,C,V")]) for seed in range(6)]
    found = [each for run in runs for each in run.regressions if each.order == 7]
    assert {each.n for each in found} == {n}
    assert found[0].r2_noise == expected_noise_r2(n, 36) == pytest.approx(in_noise, abs=0.015)
    assert np.mean([each.r2 for each in found]) == pytest.approx(found[0].r2_noise, rel=0.08)


def test_the_marker_goes_to_a_planted_gain(recordings):
    marked = {
        (r.order, r.long_range) for r in fit(recordings, [Design("V,C,V")]).regressions if r.order in (1, 7)
    }
    assert marked == {(1, False), (7, True)}


def test_a_constant_or_repeated_property_spoils_nothing_else():
    recording = make_recording("CV" * 200)
    recording.segments.properties[:, 1] = 0.3
    recording.segments.properties[:, 3] = 2 * recording.segments.properties[:, 2]
    at_7 = [each for each in fit([recording], [Design("V,C,V")]).regressions if each.order == 7]
    predictors, targets, _ = build_design([recording], "V,C,V", 7)
    independent = predictors[:, [0, *(1 + 5 * lag + column for lag in range(7) for column in (0, 2, 4))]]
    assert at_7[0].f == pytest.approx(OLS(targets[:, 0], independent).fit().fvalue, rel=1e-4)
    assert (at_7[1].r2, "same in every row" in at_7[1].reason) == (None, True)


@pytest.mark.parametrize(("context", "lag"), [("S,C,V", 2), ("S", 1)])
def test_the_class_indicator_is_one_more_predictor(recordings, context, lag):
    (design,) = (each for each in list_designs(class_indicator=True) if each.context == context)
    ours = fit(recordings, [design]).regressions[2]
    predictors, targets, _ = build_design(recordings, context, 3)
    cuts = [recording.segments.classes for recording in recordings]
    is_vowel = [classes[row - lag] == "V" for classes in cuts for row in list_rows(classes, context, 3)]
    assert ours.r2_fit == pytest.approx(
        OLS(targets[:, 0], np.column_stack([predictors, is_vowel])).fit().rsquared
    )
