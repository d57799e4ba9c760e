import pytest

from analysis.votes import count_listeners_needed, measure_reliability
from tests.analysis.votes.panels import matrix_of, planted_panel

# The share of one listener's variance that the truth explains, for sensitivity 0.7 and specificity 0.9.
SINGLE = 0.25 * 0.75 * 0.6**2 / (0.25 * 0.75)


@pytest.mark.parametrize(("listeners", "missing"), [(12, 0), (48, 0.75)])
def test_the_curve_follows_the_planted_reliability(listeners, missing):
    matrix, _ = planted_panel([0.7] * listeners, [0.9] * listeners, missing=missing)
    reliability = measure_reliability(matrix)
    assert reliability.listeners_per_word == 12
    assert [point.listeners for point in reliability.curve] == [1, 2, 3, 4, 5, 6]
    for point in reliability.curve:
        expected = SINGLE / (SINGLE + (1 - SINGLE) / point.listeners)
        assert point.correlation == pytest.approx(expected, abs=0.025)
    assert reliability.panel == pytest.approx(SINGLE / (SINGLE + (1 - SINGLE) / 12), abs=0.015)


def test_the_listeners_needed_just_reach_the_target():
    assert count_listeners_needed(0.5, 0.9) == 9
    assert count_listeners_needed(0.36, 0.95) == 34
    assert count_listeners_needed(1, 0.9) == 1
    assert count_listeners_needed(0, 0.9) is None


@pytest.mark.parametrize("votes", [["2020" * 5], ["0000" * 5] * 4, ["20", "20"]])
def test_one_listener_no_marks_or_few_words_give_no_reliability(votes):
    assert measure_reliability(matrix_of(votes)) is None
