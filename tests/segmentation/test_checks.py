import numpy as np
import pytest
from scipy.stats import linregress

from segmentation.checks import PhoneTally, fit_counts, summarise_phones
from segmentation.phones import classify_phones


def test_accuracy_and_consistency_match_a_worked_example():
    # Four tokens of [t], recognised as V for 0, 10, 20 and 100% of their time: the median is 15%.
    phones = [(0, 1, "t"), (1, 2, "t"), (2, 3, "t"), (3, 4, "t"), (4, 6, "n"), (6, 7, "spn"), (7, 8, "")]
    found = [(0, 1.9, "C"), (1.9, 2.2, "V"), (2.2, 3, "C"), (3, 4, "V"), (4, 5.5, "N"), (5.5, 8, "S")]
    classes = classify_phones([label for _, _, label in phones], "ipa")

    as_v, as_c = PhoneTally("V"), PhoneTally("C")
    for tally in (as_v, as_c):
        tally.add(phones, classes, found)
    t, n = as_v.check()

    assert (t.tokens, t.median_v, t.accuracy, t.consistency) == pytest.approx((4, 0.15, 2.7 / 4, 0.75))
    assert (n.expected, n.median_v, n.median_s) == ("V", 0.75, 0.25)
    assert summarise_phones([t, n]) == pytest.approx({"tokens": 5, "accuracy": 4.2 / 6, "consistency": 0.8})
    assert as_c.check()[1].median_c == pytest.approx(0.75)


def test_figure_1_equals_scipy():
    generator = np.random.default_rng(1)
    expected = generator.integers(20, 200, 50)
    found = generator.poisson(0.9 * expected)
    fit, referee = fit_counts(expected.tolist(), found.tolist()), linregress(expected, found)
    assert (fit.slope, fit.intercept, fit.r2) == pytest.approx((*referee[:2], referee.rvalue**2))


@pytest.mark.parametrize("expected", [[], [3, 9], [5, 5, 5]])
def test_too_few_different_recordings_give_no_r2(expected):
    assert fit_counts(expected, [4, 8, 6][: len(expected)]).r2 is None
