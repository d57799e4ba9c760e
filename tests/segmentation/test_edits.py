from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.edits import (
    RESTORE,
    apply_corrections,
    combine_corrections,
    find_changes,
    guess_sonorants,
    restore_sonorants,
)
from segmentation.phones import merge_neighbours

FOUND = [(0.0, 0.2, "S"), (0.2, 0.3, "C"), (0.3, 0.5, "V"), (0.5, 0.6, "N"), (0.6, 1.0, "S")]


def test_a_moved_boundary_stays_where_it_was_put_under_another_model():
    correction = find_changes(FOUND, [(0.3, 0.33, "C")])
    assert correction == [(0.2, 0.33, "C"), (0.33, 0.5, "V")]
    other_model = [(0.0, 0.2, "S"), (0.2, 0.4, "C"), (0.4, 0.7, "V"), (0.7, 1.0, "S")]
    assert apply_corrections(other_model, correction)[1:3] == [(0.2, 0.33, "C"), (0.33, 0.7, "V")]


def test_a_sliver_left_beside_a_correction_joins_the_uncorrected_side():
    corrected = apply_corrections(FOUND, [(0.3, 0.59, "C")])
    assert corrected == [(0.0, 0.2, "S"), (0.2, 0.59, "C"), (0.59, 1.0, "S")]


def test_rounding_is_no_change():
    assert find_changes(FOUND, [(start + 0.0004, end + 0.0004, label) for start, end, label in FOUND]) == []


def test_restoring_gives_a_stretch_back_to_the_recogniser():
    assert combine_corrections([[(0.2, 0.6, "V")], [(0.2, 0.3, RESTORE)]]) == [(0.3, 0.6, "V")]


def test_an_unedited_tier_without_sonorants_changes_nothing():
    for sonorants in "VC":
        tier = merge_neighbours(FOUND, sonorants)
        assert guess_sonorants(tier, FOUND) == sonorants
        assert find_changes(FOUND, restore_sonorants(tier, FOUND, sonorants)) == []


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 199), st.integers(1, 60), st.sampled_from("CNVS")), max_size=8))
def test_edits_equal_painting_by_numbers(edits):
    cells = [label for start, end, label in FOUND for _ in range(round((end - start) * 200))]
    segments, history = FOUND, []
    for first, length, label in edits:
        cells[first : first + length] = [label] * len(cells[first : first + length])
        history.append(find_changes(segments, [(first / 200, (first + length) / 200, label)]))
        segments = apply_corrections(FOUND, combine_corrections(history))
    assert [label for start, end, label in segments for _ in range(round((end - start) * 200))] == cells
    assert all(one[1] == other[0] and one[2] != other[2] for one, other in pairwise(segments))
