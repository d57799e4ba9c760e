import numpy as np
import pytest

from listening.matrix import Slot
from listening.screening.cheats import CHEAT_KINDS, add_cheats
from listening.screening.simulation import simulate_panel


def test_the_default_panel_has_the_size_of_the_paper_and_follows_its_truth():
    matrix, boundaries = simulate_panel()
    assert matrix.votes.shape == (103, 1063)
    assert boundaries.mean() == pytest.approx(0.227, abs=0.04)
    assert matrix.marked[:, boundaries].mean() > 4 * matrix.marked[:, ~boundaries].mean()
    assert np.array_equal(matrix.votes, simulate_panel().matrix.votes)


def test_partial_lists_are_balanced_and_cheats_get_a_list_too():
    slots = [Slot(f"s{item}", index, "word") for item in range(20) for index in range(3)]
    matrix = simulate_panel(12, slots=slots, items_each=5).matrix
    assert set(matrix.answered.sum(axis=0)) == {3}
    assert set(add_cheats(matrix, CHEAT_KINDS)[0].answered.sum(axis=1)) == {15}
