import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.votes import Layer, Maybe, Panel, Settings, analyse_panel, describe_results, document
from analysis.votes import paper_tables as paper
from tests.analysis.votes.panels import any_panel, matrix_of, planted_panel
from workspace.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def describe(votes, options=None, **facts):
    return describe_results(analyse_panel(Panel(matrix_of(votes), **facts), options))


@settings(max_examples=30)
@given(any_panel(), st.sampled_from(Maybe), st.sampled_from(["equal", "em"]))
def test_any_panel_gives_json_without_nan_and_tables(matrix, maybe, weighting):
    answers = {name: "ab"[row % 2] for row, name in enumerate(matrix.listeners)}
    results = analyse_panel(
        Panel(matrix, questionnaire={"q": answers}), Settings(maybe=maybe, weighting=weighting)
    )
    figures = describe_results(results)
    json.dumps([figures, document.describe_heat_map(results)], allow_nan=False)
    tables = [paper.tabulate_pair_agreement(figures), paper.tabulate_coefficients(figures)]
    assert "nan" not in str(
        [*tables, paper.tabulate_phrase_lengths(figures), paper.tabulate_listeners(figures)]
    )


def test_phrases_run_to_the_end_of_an_item_whether_or_not_its_last_word_is_a_slot():
    votes = ["0202" + "0000"] * 3
    as_given = describe(votes)["phrase_lengths"]["majority"]
    assert (as_given["histogram"], as_given["mean"]) == ([0, 2, 0, 1], pytest.approx(8 / 3))
    with_last_words = describe(votes, word_counts={"s0": 5, "s1": 5})["phrase_lengths"]["em"]
    assert with_last_words["histogram"] == [1, 2, 0, 0, 1]


def test_boundaries_are_typed_by_their_pause_and_item_ends_are_not_counted():
    pauses_s = {("s0", 0): 1.21 - 1.1, ("s0", 1): 0.109, ("s0", 3): 0.5}
    figures = describe(["2202" + "0200"] * 3, pauses_s=pauses_s)
    assert figures["boundary_types"]["majority"] == {"b1": 1, "b2": 1, "untimed": 1}
    shorter = describe(["2202"] * 3, Settings(shortest_pause_s=0.05), pauses_s=pauses_s)
    assert shorter["boundary_types"]["em"] == {"b1": 0, "b2": 2, "untimed": 0}


def test_prominence_has_no_phrases():
    assert describe(["0202"] * 3, layer=Layer.PROMINENCE)["phrase_lengths"] == {}


def test_em_weights_silence_those_who_guess():
    matrix, _ = planted_panel([0.95] * 4 + [0.5] * 3, [0.97] * 4 + [0.5] * 3)
    weights = analyse_panel(Panel(matrix), Settings(weighting="em")).weights
    assert weights == pytest.approx([0.92] * 4 + [0] * 3, abs=0.05)


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        (["2020"], ["three listeners", "no word has two listeners"]),
        (["2020", "2000"], ["three listeners", "no intervals"]),
        (["0000"] * 2, ["three listeners", "all the votes to compare are the same"]),
        (["0000"] * 3, ["no marks"]),
        (["2222"] * 3, ["every word"]),
    ],
)
def test_what_cannot_be_estimated_is_said(votes, expected):
    notes = describe(votes)["limitations"]
    assert all(phrase in note for phrase, note in zip(expected, notes, strict=True))


def test_a_large_heat_map_is_averaged_in_blocks(monkeypatch):
    monkeypatch.setattr(document, "HEAT_MAP_SIDE", 2)
    heat_map = document.describe_heat_map(analyse_panel(Panel(matrix_of(["2200", "0022", "2200", "0022"]))))
    assert sorted(sorted(label.split(", ")) for label in heat_map["labels"]) == [["L1", "L3"], ["L2", "L4"]]
    assert heat_map["cohen_kappa"] == [[1, -1], [-1, 1]]


@pytest.mark.parametrize(
    "choice", [{"threshold": 1}, {"threshold": float("nan")}, {"weights": {"L1": -1}}, {"seed": -1}]
)
def test_impossible_settings_are_refused(choice):
    with pytest.raises(InputError):
        Settings(**choice)
