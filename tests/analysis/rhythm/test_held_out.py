from dataclasses import replace

import numpy as np
import pytest
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests

from analysis.rhythm.clusters import assign_clusters
from analysis.rhythm.contexts import Design, list_designs
from analysis.rhythm.held_out import fit_held_out
from analysis.rhythm.long_range import adjust_false_discovery, claim_long_range
from analysis.rhythm.ridge import held_out_r2, measure_design_effect
from analysis.rhythm.sample import Speech
from analysis.rhythm.simulation import Simulation
from tests.analysis.rhythm.referee import build_design, centre, make_recording

MEDIAL = [Design("V,C,V"), Design("C,V,C")]
EFFECTS = {"speaker_share": 0.2, "text_share": 0.3}
STRUCTURES = {
    "shared texts": (Simulation(speakers=5, texts=20, **EFFECTS), {}),
    "few texts": (Simulation(speakers=12, texts=8, **EFFECTS), {}),
    "one text": (Simulation(speakers=8, texts=1, phrases=100, **EFFECTS), {}),
    "one recording": (Simulation(speakers=1, texts=1, phrases=600), {}),
    "short, unknown texts": (Simulation(speakers=1, texts=400, phrases=2), {"text_id": ""}),
    "unnamed speakers": (Simulation(speakers=10, texts=8, speaker_share=0.3), {"speaker": "", "text_id": ""}),
}


def prepare(recordings):
    return Speech.prepare(recordings, assign_clusters(recordings))


def fit(recordings, designs):
    fits = fit_held_out(prepare(recordings), designs, 1000, np.random.default_rng(0), lambda fraction: None)
    claim_long_range([fits.regressions])
    return fits


def simulate(structure, r2, seed, designs):
    simulation, labels = STRUCTURES[structure]
    recordings = [replace(recording, **labels) for recording in replace(simulation, r2=r2).run(seed)]
    return [each for each in fit(recordings, designs).regressions if each.r2 is not None]


@pytest.mark.parametrize("structure", STRUCTURES)
def test_speakers_and_shared_texts_are_not_mistaken_for_rhythm(structure):
    at_7 = [each for each in simulate(structure, 0, 1, list_designs()) if each.order == 7]
    assert len(at_7) >= 20
    assert -0.05 < np.mean([each.r2 for each in at_7]) <= 0.02
    assert sum(each.long_range for each in at_7) <= 1


@pytest.mark.parametrize("structure", STRUCTURES)
def test_a_dependence_four_segments_back_is_found_from_order_4(structure):
    regressions = simulate(structure, 0.25, 2, MEDIAL)
    for order in range(1, 8):
        own = [each for each in regressions if each.order == order]
        assert np.mean([each.r2 for each in own]) == pytest.approx(0.25 * (order >= 4), abs=0.025)
    assert all(each.long_range for each in regressions if each.order >= 4)
    # The promise is a false discovery rate, so a stray claim at order 2 or 3 is within it.
    claimed = [each.order for each in regressions if each.long_range]
    assert np.mean([order < 4 for order in claimed]) <= 0.05


@pytest.mark.parametrize("texts", [2, 8, 30])
def test_intervals_cover_the_truth_without_being_vacuous(texts):
    simulation = Simulation(speakers=3, texts=texts, phrases=120 // texts, r2=0.25, **EFFECTS)
    found = [each for seed in range(8) for each in fit(simulation.run(seed), MEDIAL).regressions]
    for order, truth in ((1, 0), (4, 0.25), (7, 0.25)):
        own = [each for each in found if each.order == order]
        assert np.mean([each.r2_low <= truth <= each.r2_high for each in own]) >= 0.9
        assert np.mean([each.r2_high - each.r2_low for each in own]) < 0.15
    assert all(each.r2_low <= each.r2 <= each.r2_high for each in found)


def test_a_recording_that_is_slow_or_loud_throughout_shows_no_long_range_effect():
    at_7 = [r for r in fit(Simulation(recording_share=0.2).run(0), MEDIAL).regressions if r.order == 7]
    assert min(each.gain for each in at_7) > 0.01
    assert not any(each.long_range for each in at_7)


def test_a_dependence_on_the_last_segment_alone_is_not_long_range():
    regressions = fit(Simulation(lag=1, r2=0.4).run(0), MEDIAL).regressions
    assert [each.r2 for each in regressions] == pytest.approx([0.4] * 70, abs=0.04)
    assert not any(each.long_range for each in regressions)


def test_the_plain_fit_and_coefficients_equal_statsmodels_on_the_same_centred_rows():
    recordings = Simulation(speakers=3, texts=10, r2=0.25, **EFFECTS).run(0)
    fits = fit(recordings, MEDIAL[:1])
    predictors, targets, _ = build_design(centre(recordings), "V,C,V", 7)
    for ours in fits.regressions[:7]:
        theirs = OLS(targets[:, 0], predictors[:, : 1 + 5 * ours.order]).fit()
        assert (ours.n, ours.r2_fit) == (theirs.nobs, pytest.approx(theirs.rsquared, abs=1e-8))
    standardised = theirs.params * predictors.std(axis=0) / targets[:, 0].std()
    np.testing.assert_allclose(np.ravel(fits.details[0].coefficients), standardised[1:], atol=1e-4)
    assert fits.details[0].coefficients_low[3][0] > 0.4


def test_held_out_r2_equals_ridge_fitted_row_by_row_without_each_text():
    recordings = Simulation(speakers=2, texts=10, r2=0.25, **EFFECTS).run(0)
    sample = prepare(recordings).sample(MEDIAL[0])
    design_effect = measure_design_effect(sample)[0]
    predictors, targets, owners = build_design(centre(recordings), "V,C,V", 7)
    texts, errors = np.array([owner.text_id for owner in owners]), np.zeros(8)
    for text in set(texts):
        x, y = predictors[texts != text], targets[texts != text, 0]
        orthogonal, triangle = np.linalg.qr(x)
        explained = ((orthogonal.T @ y)[1:].reshape(7, 5) ** 2).sum(axis=1)
        noise = 5 * OLS(y, x[:, :6]).fit().scale * design_effect
        penalties = np.append(0, np.repeat(noise / np.maximum(explained - noise, 1e-9 * noise), 5))
        held_out = predictors[texts == text] @ np.linalg.inv(triangle)
        for order in range(8):
            used = orthogonal[:, : 1 + 5 * order]
            ridge = np.linalg.solve(used.T @ used + np.diag(penalties[: used.shape[1]]), used.T @ y)
            errors[order] += ((targets[texts == text, 0] - held_out[:, : used.shape[1]] @ ridge) ** 2).sum()
    np.testing.assert_allclose(held_out_r2(sample)[:, 0], 1 - errors[1:] / errors[0], atol=1e-6)


def test_the_design_effect_counts_how_often_rows_repeat():
    once = Simulation(speakers=1, texts=40).run(0)
    thrice = [replace(recording, name=f"{recording.name}-{copy}") for recording in once for copy in range(3)]
    effects = [measure_design_effect(prepare(each).sample(MEDIAL[0])).mean() for each in (once, thrice)]
    assert effects == pytest.approx([1, 3], rel=0.08)


def test_false_discovery_adjustment_equals_statsmodels():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(adjust_false_discovery(p), multipletests(p, method="fdr_by")[1])


def test_too_few_rows_say_how_much_more_speech_is_needed():
    (short, *_) = fit([make_recording("CV" * 64, [0.5] * 128)], MEDIAL[:1]).regressions
    assert (short.n, short.r2, short.more_speech_s) == (60, None, 128)
    assert short.reason == "Too few rows: 60 of the 180 needed. That takes about 3 min more of such speech."
    assert fit([make_recording("CV" * 184)], MEDIAL[:1]).regressions[0].r2 is not None


def test_a_passage_stays_in_one_cluster_whoever_reads_it():
    readings = [make_recording("CV" * count, name=str(count), text_id="poem") for count in (10, 20)]
    assert assign_clusters(readings).tolist() == [*np.repeat(range(10), 2), *np.repeat(range(10), 4)]
    texts = [
        make_recording("CV", name=f"{text}{reader}", text_id=text) for text in "abcdefg" for reader in "12"
    ]
    assert assign_clusters(texts).tolist() == np.repeat(range(7), 4).tolist()
