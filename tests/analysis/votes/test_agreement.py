from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.votes import arrays, compare_pairs, measure_agreement, read_votes, summarise_pairs
from analysis.votes.pairs import cluster_listeners
from listening.screening.simulation import simulate_panel
from tests.analysis.votes.panels import any_panel, matrix_of, planted_panel


def by_the_papers_equations(first, second, maybe_value):
    """A1 and A2 of one pair, a slot at a time (eq. 15 to 20)."""
    value = {0: 0, 1: maybe_value, 2: 1}
    both = [(value[a], value[b]) for a, b in zip(first, second, strict=True) if a >= 0 and b >= 0]
    same = [round(a) == round(b) for a, b in both]
    counted = [equal for equal, (a, b) in zip(same, both, strict=True) if 1 in (a, b) or a == b == 0.6]
    return [np.mean(agreements) if agreements else np.nan for agreements in (same, counted)]


@given(any_panel(2))
def test_table_4_equals_a_plain_loop_over_pairs(matrix):
    pairs = compare_pairs(matrix)
    for measures, maybe_value in [(pairs.m1, 1), (pairs.m2, 0), (pairs.m3, 0.6)]:
        looped = np.array(
            [by_the_papers_equations(*pair, maybe_value) for pair in combinations(matrix.votes, 2)]
        )
        for values, expected in zip((measures.a1, measures.a2), looped.T, strict=True):
            assert values[np.triu_indices(len(values), 1)] == pytest.approx(expected, nan_ok=True)
            spread, known = summarise_pairs(values), expected[~np.isnan(expected)]
            assert spread.pairs == len(known)
            if len(known) > 1:
                figures = known.mean(), known.std(ddof=1), known.min(), known.max()
                assert (spread.mean, spread.sd, spread.min, spread.max) == pytest.approx(figures)


@pytest.mark.parametrize("sparse", [False, True])
def test_cohens_kappa_equals_scikit_learns_on_the_shared_slots(sparse, monkeypatch):
    monkeypatch.setattr(arrays, "_SPARSE_CELLS", 0)
    monkeypatch.setattr(arrays, "_SPARSE_FILL", sparse)
    matrix = simulate_panel(4, 20, items_each=15).matrix
    pairs = compare_pairs(matrix)
    for i, j in combinations(range(4), 2):
        first, second = matrix.votes[[i, j]][:, matrix.answered[i] & matrix.answered[j]]
        assert pairs.m1.cohen_kappa[i, j] == pytest.approx(cohen_kappa_score(first > 0, second > 0))
        assert pairs.m2.cohen_kappa[j, i] == pytest.approx(cohen_kappa_score(first > 1, second > 1))


def test_fleiss_kappa_equals_statsmodels():
    matrix = simulate_panel(9, 30).matrix
    for maybe, marks in [("mark", matrix.votes > 0), ("drop", matrix.votes > 1)]:
        expected = fleiss_kappa(aggregate_raters(marks.T.astype(int))[0])
        assert measure_agreement(matrix, maybe=maybe).fleiss_kappa.value == pytest.approx(expected)


@given(any_panel(2))
def test_alpha_equals_the_krippendorff_package_with_missing_votes(matrix):
    alpha = measure_agreement(matrix, resamples=0).krippendorff_alpha.value
    marks = np.where(matrix.answered, matrix.marked, np.nan)[:, matrix.answered.sum(axis=0) > 1]
    if len(set(marks[~np.isnan(marks)])) < 2:
        assert np.isnan(alpha)
    else:
        assert alpha == pytest.approx(krippendorff.alpha(marks, level_of_measurement="nominal"))


def test_kappa_averages_each_slots_own_agreement():
    # Agreement is 1, 1/3 and 1, and the shares 1, 1/3 and 0; the last slot has one vote and is left out.
    kappa = measure_agreement(matrix_of(["2202", "200-", "-00-"])).fleiss_kappa.value
    chance = (4 / 9) ** 2 + (5 / 9) ** 2
    assert kappa == pytest.approx((7 / 9 - chance) / (1 - chance))


def test_intervals_cover_the_planted_kappa():
    rate = 0.25 * 0.8 + 0.75 * 0.1
    true_kappa = 0.25 * 0.75 * 0.7**2 / (rate * (1 - rate))
    intervals = [
        measure_agreement(planted_panel([0.8] * 6, [0.9] * 6, 120, seed=seed)[0], resamples=400).fleiss_kappa
        for seed in range(200)
    ]
    assert 0.91 <= np.mean([kappa.low < true_kappa < kappa.high for kappa in intervals]) <= 0.99


def test_repeating_words_inside_items_does_not_narrow_the_interval():
    votes = planted_panel([0.8] * 6, [0.9] * 6, slots=60)[0].votes
    once = measure_agreement(matrix_of(votes, 2)).fleiss_kappa
    repeated = measure_agreement(matrix_of(votes.repeat(5, axis=1), 10)).fleiss_kappa
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.1)


def test_clustering_puts_each_camp_together():
    camps = [planted_panel([0.9] * 4, [0.9] * 4, 300, seed=seed)[0].votes for seed in (1, 2)]
    interleaved = matrix_of(np.stack(camps, axis=1).reshape(8, -1))
    order = cluster_listeners(compare_pairs(interleaved).m1.cohen_kappa)
    assert np.count_nonzero(np.diff(order % 2)) == 1


@pytest.mark.parametrize(
    ("name", "kappa", "alpha", "a1", "a2"),
    [
        ("de_prominence_rpt", 0.529689, 0.529719, 0.8690, 0.4435),
        ("de_prominence_geco", None, 0.505119, 0.8253, 0.4548),
        ("en_boundary_1", 0.687436, 0.687452, 0.9040, 0.5929),
        ("en_boundary_2", 0.750441, 0.750453, 0.9144, 0.6903),
        ("en_boundary_3", 0.590299, 0.590319, 0.8483, 0.5689),
    ],
)
def test_real_panels_give_their_reference_figures(shared, name, kappa, alpha, a1, a2):
    matrix = read_votes(shared / f"votes/panels/{name}.csv").panel.matrix
    found, pairs = measure_agreement(matrix), compare_pairs(matrix).m1
    assert kappa is None or found.fleiss_kappa.value == pytest.approx(kappa, abs=1e-6)
    assert found.krippendorff_alpha.value == pytest.approx(alpha, abs=1e-6)
    assert (summarise_pairs(pairs.a1).mean, summarise_pairs(pairs.a2).mean) == pytest.approx(
        (a1, a2), abs=5e-5
    )
