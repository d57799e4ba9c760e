from itertools import combinations

import numpy as np
import pytest

from analysis.votes import compare_groups, compare_pairs
from analysis.votes.groups import split_listeners
from tests.analysis.votes.panels import matrix_of, planted_panel


def first_are_trained(matrix, trained):
    return {name: "yes" if row < trained else "no" for row, name in enumerate(matrix.listeners)}


def test_a_group_that_agrees_more_is_found():
    matrix, _ = planted_panel([0.95] * 8 + [0.7] * 16, [0.97] * 8 + [0.88] * 16, slots=600, missing=0.2)
    comparison = compare_groups(matrix, first_are_trained(matrix, 8))
    untrained, trained = comparison.groups
    assert (trained.answer, trained.listeners, untrained.listeners) == ("yes", 8, 16)
    assert trained.fleiss_kappa > untrained.fleiss_kappa + 0.3
    assert comparison.p_values["a2"] < 0.002


def test_groups_that_mark_other_words_differ_though_each_agrees_as_well():
    matrix = matrix_of(np.vstack([planted_panel([0.9] * 8, [0.9] * 8, 300, seed=s)[0].votes for s in (1, 2)]))
    comparison = compare_groups(matrix, first_are_trained(matrix, 8))
    assert comparison.kappa_between == pytest.approx(0, abs=0.1)
    assert comparison.p_within_above_between < 0.002


def test_the_p_value_is_that_of_trying_every_assignment():
    matrix, _ = planted_panel(np.linspace(0.9, 0.7, 8), [0.9] * 8, slots=200)
    a2 = compare_pairs(matrix).m1.a2

    def difference(members):
        others = sorted({*range(8)} - {*members})
        return abs(np.nanmean(a2[np.ix_(members, members)]) - np.nanmean(a2[np.ix_(others, others)]))

    exact = np.mean([difference(members) >= difference((0, 1, 2)) for members in combinations(range(8), 3)])
    found = compare_groups(matrix, first_are_trained(matrix, 3), permutations=20_000).p_values["a2"]
    assert found == pytest.approx(exact, abs=0.01)


def test_groups_that_do_not_differ_are_rarely_said_to():
    p_values = []
    for seed in range(150):
        skill = np.random.default_rng(seed).uniform(0.5, 0.95, 16)
        matrix, _ = planted_panel(skill, [0.92] * 16, slots=100, seed=seed)
        p_values.append(compare_groups(matrix, first_are_trained(matrix, 5), permutations=99).p_values["a2"])
    assert np.mean(np.array(p_values) <= 0.05) < 0.1
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.08)


def test_typed_answers_are_grouped_whatever_their_case_and_rare_ones_pooled():
    answers = dict(zip("abcdefg", ["Czech", " czech", "CZECH ", "Greek", "Polish", "", "Thai"], strict=True))
    assert split_listeners("abcdefgh", answers) == {"Czech": [0, 1, 2], "(other answers)": [3, 4, 6]}


def test_ages_are_split_at_their_median():
    answers = {str(age): str(age) for age in range(20, 30)}
    assert split_listeners(list(answers), answers) == {
        "up to 24.5": [*range(5)],
        "over 24.5": [*range(5, 10)],
    }


def test_one_answer_makes_no_comparison():
    assert compare_groups(matrix_of(["20", "02", "22"]), dict.fromkeys(["L1", "L2", "L3"], "no")) is None
