from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.votes import read_votes
from benchmarks.screening import FAULTY, count_outcomes, share_flagged
from listening.matrix import Slot, Vote, VoteMatrix
from listening.screening import Check, screen_votes
from listening.screening.cheats import CARELESS_KINDS, CHEAT_KINDS, add_cheats
from listening.screening.layout import list_slots_as_heard
from listening.screening.simulation import simulate_panel

REAL_PANELS = ["de_prominence_geco", "de_prominence_rpt", "en_boundary_1", "en_boundary_2", "en_boundary_3"]


def checks(matrix):
    return {name: [flag.check for flag in flags] for name, flags in screen_votes(matrix).flags.items()}


def with_listeners(matrix, **votes):
    return VoteMatrix(
        (*matrix.listeners, *votes),
        matrix.slots,
        np.vstack([matrix.votes, *votes.values()]).astype(np.int8),
        np.vstack([matrix.order, *[matrix.order[0]] * len(votes)]),
    )


def assert_rates(flagged, present):
    assert share_flagged(flagged, present, *CARELESS_KINDS) >= 0.97
    assert share_flagged(flagged, present, "copier") >= 0.9
    assert share_flagged(flagged, present, "sound") <= 0.02


@pytest.mark.parametrize("name", REAL_PANELS)
def test_real_panels_have_only_the_known_fault_and_added_cheats_are_caught(shared, name):
    matrix = read_votes(shared / "votes" / "panels" / f"{name}.csv").panel.matrix
    faulty = FAULTY.get(name, [])
    assert list(checks(matrix)) == faulty
    assert_rates(*count_outcomes(lambda seed: matrix, range(8), 2, faulty))


@pytest.mark.parametrize(("listeners", "items_each"), [(5, None), (40, None), (103, None), (103, 30)])
def test_cheats_are_caught_in_simulated_panels(listeners, items_each):
    def make_panel(seed):
        return simulate_panel(listeners, seed=seed, items_each=items_each).matrix

    assert_rates(*count_outcomes(make_panel, range(5), 2))


@pytest.mark.parametrize(
    ("kind", "check", "words"),
    [
        ("random", Check.UNRELATED, "little to do with"),
        ("nothing", Check.MARKS_NOTHING, "where the others mark about"),
        ("everything", Check.MARKS_EVERYTHING, "only about"),
        ("periodic", Check.PERIODIC, "every"),
        ("early", Check.SHIFTED, "one word early"),
        ("late", Check.SHIFTED, "one word late"),
        ("gives_up", Check.GAVE_UP, "from about item"),
    ],
)
def test_each_kind_of_carelessness_is_named(kind, check, words):
    matrix, _ = add_cheats(simulate_panel(20).matrix, [kind], seed=2)
    ((name, (flag,)),) = screen_votes(matrix).flags.items()
    assert (name, flag.check) == ("C001", check)
    assert words in flag.reason


def test_correlations_are_with_the_mean_of_the_others():
    matrix = simulate_panel(8, 30).matrix
    marks = matrix.marked
    expected = [np.corrcoef(marks[row], np.delete(marks, row, 0).mean(0))[0, 1] for row in range(8)]
    assert list(screen_votes(matrix).correlations.values()) == pytest.approx(expected, abs=1e-4)


def test_every_member_of_a_ring_of_copiers_is_flagged_with_the_source():
    matrix, random = simulate_panel(7).matrix, np.random.default_rng(0)
    copies = {f"C{n}": 2 * (matrix.marked[2] ^ (random.random(1063) < 0.08)) for n in range(5)}
    flags = screen_votes(with_listeners(matrix, **copies)).flags
    assert set(flags) == {"L003", *copies}
    assert {flag.partner for flag in flags["L003"]} == set(copies)


def test_copying_most_of_the_test_is_enough():
    matrix = simulate_panel(30).matrix
    matrix.votes[1, :800] = matrix.votes[0, :800]
    assert checks(matrix) == {"L001": [Check.COPIED], "L002": [Check.COPIED]}


def test_two_excellent_listeners_are_no_copiers():
    matrix, random = simulate_panel(30).matrix, np.random.default_rng(0)
    share = matrix.marked.mean(axis=0)
    experts = {name: 2 * (share + random.normal(0, 0.05, 1063) > 0.5) for name in "AB"}
    assert np.mean(experts["A"] == experts["B"]) > 0.95
    assert checks(with_listeners(matrix, **experts)) == {}


@pytest.mark.parametrize("pattern", ["periodic", "one random list"])
def test_a_majority_of_cheats_who_agree_do_not_set_the_standard(pattern):
    random = np.random.default_rng(0)
    if pattern == "periodic":
        rows = [(np.arange(1063) % 4 == 3) ^ (random.random(1063) < 0.02) for _ in range(12)]
    else:
        rows = [random.random(1063) < 0.25] * 12
    cheats = {f"C{number}": 2 * row for number, row in enumerate(rows)}
    assert set(checks(with_listeners(simulate_panel(7).matrix, **cheats))) == set(cheats)


def test_verse_with_a_boundary_every_fourth_word_is_not_cheating():
    random = np.random.default_rng(0)
    slots = tuple(Slot(f"stanza {index // 16}", index % 16, "la") for index in range(480))
    votes = 2 * ((np.arange(480) % 4 == 3) ^ (random.random((10, 480)) < 0.03))
    matrix = VoteMatrix(tuple("ABCDEFGHIJ"), slots, votes.astype(np.int8), np.zeros(votes.shape, np.int32))
    assert checks(matrix) == {}


def test_giving_up_is_found_in_the_order_heard_but_dropping_out_is_no_fault():
    matrix = simulate_panel(20).matrix
    for row, vote in enumerate([Vote.NONE, Vote.MISSING]):
        matrix.votes[row, matrix.order[row] >= 70] = vote
    ((name, (flag,)),) = screen_votes(matrix).flags.items()
    assert name == "L001"
    assert any(f"from about item {item} of 100" in flag.reason for item in range(67, 75))


def test_a_careless_first_half_is_found_too():
    matrix = simulate_panel(20).matrix
    first_half = list_slots_as_heard(matrix, 0)[:530]
    matrix.votes[0, first_half] = np.random.default_rng(0).permutation(matrix.votes[0, first_half])
    assert checks(matrix) == {"L001": [Check.GAVE_UP]}


def test_becoming_more_sparing_is_not_giving_up():
    matrix = simulate_panel(20).matrix
    matrix.votes[0, (matrix.order[0] >= 50) & (matrix.marked.mean(axis=0) < 0.7)] = Vote.NONE
    assert checks(matrix) == {}


def test_a_table_whose_column_slipped_by_three_rows_is_recognised():
    matrix = simulate_panel(10).matrix
    matrix.votes[0] = np.roll(matrix.votes[0], 3)
    assert "3 words late" in screen_votes(matrix).flags["L001"][0].reason


@pytest.mark.parametrize(("listeners", "items", "cause"), [(1, 50, "3 listeners"), (20, 2, "it takes 30")])
def test_too_little_evidence_is_said_instead_of_flagging(listeners, items, cause):
    matrix, _ = add_cheats(simulate_panel(listeners, items).matrix, ["random"])
    screening = screen_votes(matrix)
    assert screening.flags == {}
    assert set(screening.unjudged) == set(matrix.listeners)
    assert cause in screening.unjudged["C001"]


def test_a_panel_that_does_not_agree_accuses_nobody():
    matrix = simulate_panel(12).matrix
    screening = screen_votes(replace(matrix, votes=np.random.default_rng(0).permuted(matrix.votes, axis=1)))
    assert screening.flags == {}
    assert all("hardly agrees" in screening.unjudged[name] for name in matrix.listeners)


def test_a_panel_of_identical_listeners_is_said_to_be_so():
    matrix = simulate_panel(4).matrix
    matrix.votes[:] = matrix.votes[0]
    assert ["same answers" in doubt for doubt in screen_votes(matrix).unjudged.values()] == [True] * 4


def test_the_order_of_listeners_does_not_matter():
    matrix, _ = add_cheats(simulate_panel(15).matrix, CHEAT_KINDS)
    assert checks(matrix) == checks(matrix.select_listeners(np.arange(23)[::-1]))


@pytest.mark.filterwarnings("error")
@given(
    rates=st.lists(st.sampled_from([0, 0.02, 0.3, 1]), max_size=7),
    slot_count=st.sampled_from([0, 1, 4, 11, 60, 300]),
    item_length=st.sampled_from([1, 7, 1000]),
    missing=st.sampled_from([0, 0.3, 0.9, 1]),
    alike=st.booleans(),
)
def test_any_table_is_screened_without_a_fault(rates, slot_count, item_length, missing, alike):
    random, shape = np.random.default_rng(0), (len(rates), slot_count)
    votes = 2 * (random.random(slot_count if alike else shape) < np.array(rates)[:, None])
    votes[random.random(shape) < missing] = Vote.MISSING
    slots = tuple(Slot(str(index // item_length), index % item_length, "") for index in range(slot_count))
    names = tuple(map(str, range(len(rates))))
    screening = screen_votes(VoteMatrix(names, slots, votes.astype(np.int8), np.zeros(shape, np.int32)))
    assert screening.flags.keys().isdisjoint(screening.unjudged)
    assert all(abs(correlation) < 1.001 for correlation in screening.correlations.values())
    assert "nan" not in repr(screening)
