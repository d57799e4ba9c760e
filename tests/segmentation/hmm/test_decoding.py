from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.hmm import viterbi
from segmentation.hmm.recognition import C, N, S, V, find_changes, split_sonorants, time_intervals
from segmentation.hmm.viterbi import Chain, best_path
from segmentation.phones import merge_neighbours


def make_chain(rng):
    return Chain(rng.random(3), rng.random((3, 3)) * (1 - np.eye(3, k=2)), np.array([True, False, True]))


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_the_best_of_all_legal_paths(seed):
    rng = np.random.default_rng(seed)
    chain, scores = make_chain(rng), rng.normal(size=(6, 3))

    def weigh(path):
        arcs = np.prod([chain.transitions[pair] for pair in pairwise(path)])
        return chain.start[path[0]] * arcs * np.exp(scores[range(6), path].sum()) * chain.is_final[path[-1]]

    found = best_path(chain, lambda frames: scores[frames].copy(), 6)
    assert tuple(found) == max(product(range(3), repeat=6), key=weigh)


def test_decoding_in_stretches_finds_the_same_path(monkeypatch):
    rng = np.random.default_rng(0)
    chain, scores = make_chain(rng), rng.normal(size=(2000, 3))
    whole = best_path(chain, lambda frames: scores[frames].copy(), 2000)
    monkeypatch.setattr(viterbi, "_STRETCH", 170)
    monkeypatch.setattr(viterbi, "_SETTLED", 50)
    assert best_path(chain, lambda frames: scores[frames].copy(), 2000).tolist() == whole.tolist()


def test_sonorants_are_split_inside_their_runs_and_never_below_the_minimum():
    classes = np.array([C, C, V, V, V, V, V, V, V, C, C, V, V, V])
    odds = np.array([-9, -9, -5, -5, 5, -1, 5, 5, 5, -9, -9, -5, 1, -5.0])
    found = split_sonorants(classes, odds, np.zeros((len(classes), 2)))
    assert found.tolist() == [C, C, N, N, V, V, V, V, V, C, C, N, N, N]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_moving_edges_between_frames_never_breaks_a_minimum(seed):
    rng = np.random.default_rng(seed)
    runs = [[S] * 11, [C] * 2, [V] * 3, [N] * 3, [N] * 2 + [V] * 3]
    classes = np.concatenate([runs[index] for index in rng.integers(len(runs), size=8)])
    changes = find_changes(classes)
    found = time_intervals(classes, changes + rng.uniform(-2, 2, len(changes)), len(classes) / 100)
    assert found[0][1:] == pytest.approx(changes / 100, abs=0.026)
    for sonorants in "VC":
        for start_s, end_s, name in merge_neighbours(zip(*found, strict=True), sonorants):
            assert end_s - start_s > {"C": 0.02, "V": 0.03, "S": 0.11}[name] - 1e-9


def test_a_pause_cut_short_by_the_recording_keeps_its_length():
    classes = np.array([S] * 3 + [V] * 20 + [S] * 4)
    assert time_intervals(classes, find_changes(classes), 0.27)[1].tolist() == [0.025, 0.225, 0.27]
