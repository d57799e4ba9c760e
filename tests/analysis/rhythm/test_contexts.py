import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.rhythm.contexts import POSITIONS, TARGETS, count_history, find_rows
from analysis.rhythm.edges import add_phrase_edges
from analysis.rhythm.simulation import Simulation
from analysis.rhythm.stream import join_segments
from analysis.rhythm.surprise import fit_medial, residuals
from segmentation.segments import Segments
from tests.analysis.rhythm.referee import list_rows, make_recording

phrases = st.builds(
    lambda first, length: ("CV" * 9)[first : first + length], st.integers(0, 1), st.integers(1, 12)
)
recordings = st.builds(
    lambda before, middle, after: before + "S".join(middle) + after,
    st.sampled_from(["", "S"]),
    st.lists(phrases, min_size=1, max_size=4),
    st.sampled_from(["", "S"]),
)


def rows_of(stream, context, order):
    rows = find_rows(stream, context)
    return rows[count_history(stream)[rows] >= order].tolist()


def test_there_are_31_cells():
    assert sum(map(len, TARGETS.values())) == 31


@given(st.lists(recordings, min_size=1, max_size=3), st.integers(1, 7), st.booleans())
def test_rows_are_those_of_a_plain_loop_in_either_direction(texts, order, backwards):
    stream = join_segments([make_recording(text).segments for text in texts])
    if backwards:
        stream, texts = stream.played_backwards(), [text[::-1] for text in texts[::-1]]
    starts = np.cumsum([0, *map(len, texts)])
    for context in POSITIONS:
        expected = [
            start + row
            for start, text in zip(starts, texts, strict=False)
            for row in list_rows(text, context, order)
        ]
        assert rows_of(stream, context, order) == expected


def test_no_history_crosses_missing_rows_or_a_missing_property():
    whole = make_recording("CV" * 6).segments
    assert rows_of(join_segments([whole]), "C,V,C", 3) == [3, 5, 7, 9]
    cut = Segments(*(np.delete(values, [4, 5], axis=0) for values in vars(whole).values()))
    assert rows_of(join_segments([cut]), "C,V,C", 3) == [7]
    whole.properties[5, 2] = np.nan
    assert rows_of(join_segments([whole]), "C,V,C", 3) == [3, 9]


def test_a_perceived_edge_makes_final_and_initial_segments_but_no_pause_to_predict():
    edged = add_phrase_edges(make_recording("SCVCVCVCVSCVS"), [0.52, 0.86, 0.49, 1.3]).segments
    assert "".join(edged.classes) == "SCVCVSCVCVSCVS"
    stream = join_segments([edged])
    assert [rows_of(stream, context, 1) for context in ("C,V,S", "S,C,V", "S")] == [[4, 9, 12], [6, 11], [10]]


def test_residuals_lose_the_variance_that_was_planted():
    cuts = [recording.segments for recording in Simulation(speakers=2, lag=2, r2=0.5).run(0)]
    coefficients = fit_medial(cuts)
    left = np.concatenate([residuals(cut, coefficients) for cut in cuts])
    values = np.concatenate([cut.properties for cut in cuts])
    known = np.isfinite(left[:, 0])
    assert not known[np.concatenate([cut.classes for cut in cuts]) == "S"].any()
    np.testing.assert_allclose(left[known].var(axis=0) / values[known].var(axis=0), 0.5, atol=0.05)
