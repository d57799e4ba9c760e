import csv
import json
from dataclasses import replace

import pytest

from analysis.rhythm.methods_text import write_methods
from analysis.rhythm.pipeline import analyse_rhythm
from analysis.rhythm.selection import apply_paper_filter, parse_group
from analysis.rhythm.settings import METHODS, Settings
from analysis.rhythm.simulation import Simulation
from analysis.rhythm.tables import TABLES, write_table
from tests.analysis.rhythm.referee import make_recording
from workspace.errors import InputError


@pytest.fixture(scope="module")
def recordings():
    verse = Simulation(speakers=2, texts=5, r2=0.25, style="=verse").run(0)
    return verse + Simulation(speakers=2, texts=5).run(1)


@pytest.fixture(scope="module")
def result(recordings):
    return analyse_rhythm(recordings)


def test_groups_are_analysed_apart_and_compared_unasked(result):
    assert [group["name"] for group in result["groups"]] == ["sim, =verse", "sim, prose"]
    assert len(result["regressions"]) == 2 * 217
    assert [row["long_range"] for row in result["means"] if (row["by"], row["order"]) == ("all", 7)] == [
        10,
        0,
    ]
    assert result["comparisons"][0]["confounded_with_speaker"] is False
    assert "“sim, =verse” is more predictable than “sim, prose”" in result["findings"][2]


def test_the_order_of_the_recordings_changes_nothing(recordings, result):
    progress = []
    assert analyse_rhythm(recordings[::-1], on_progress=progress.append) == result
    assert progress == sorted(progress) and progress[-1] == pytest.approx(1)


def test_tables_hold_every_row_and_keep_labels_as_text(result):
    tables = {
        name: list(csv.DictReader(write_table(result, name).decode("utf-8-sig").splitlines()))
        for name in TABLES
    }
    sizes = [
        len(tables[name]) for name in ("regressions", "coefficients", "comparisons", "asymmetry", "metrics")
    ]
    assert sizes == [434, 2 * 10 * 35, 224, 448, 2 + 4 + 20]
    assert tables["regressions"][0]["style"] == "'=verse"
    assert float(tables["regressions"][76]["r2"]) == result["regressions"][76]["r2"]
    assert [row["speaker"] for row in tables["metrics"][:3]] == ["", "sim00", "sim01"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", ["S", "V", "SCVS", "CV" * 300, "CVS" * 300])
def test_odd_recordings_give_reasons_and_valid_json(method, classes):
    found = analyse_rhythm([make_recording(classes)], Settings(method=method, class_indicator=True))
    json.dumps(found, allow_nan=False)
    assert len(found["regressions"]) == 217
    assert all((row["r2"] is None) == bool(row["reason"]) for row in found["regressions"])
    assert "No speaker is named" in found["warnings"][0]


def test_playing_backwards_turns_final_rows_into_initial_ones():
    recording = make_recording("S" + "CVCVCVCVS" * 20)
    found = analyse_rhythm([recording], Settings(method="paper", backwards=True))
    assert {row["context"] for row in found["regressions"] if row["n"]} == {
        "S,V,C",
        "V,C,S",
        "V,C,V",
        "C,V,C",
        "S",
    }
    assert "segments after it" in write_methods(found, "hand", "1")


def test_perceived_edges_change_the_contexts_but_not_the_metrics():
    recording = make_recording("CV" * 100)
    plain, edged = (analyse_rhythm([recording], phrase_edges_s=edges) for edges in (None, {"a": [2.0, 4.0]}))
    finals = [
        next(row["n"] for row in each["regressions"] if row["context"] == "C,V,S") for each in (plain, edged)
    ]
    assert (finals, edged["perceived_edges"], edged["metrics"]) == ([0, 2], 2, plain["metrics"])


def test_the_papers_filter_keeps_the_middle_of_each_language():
    english = [make_recording("CV" * count, name=f"e{count}", language="eng") for count in range(1, 12)]
    english[5] = replace(english[5], text_syllables=100)
    french = [make_recording("CV" * 50, name=f"f{number}", language="fra") for number in range(2)]
    kept = [recording.name for recording in apply_paper_filter(english + french)]
    assert kept == ["e2", "e3", "e4", "e5", "e7", "e8", "e9", "e10", "f0", "f1"]


def test_a_group_is_named_by_its_labels():
    recordings = [make_recording("V", speaker="de", language="de", style="verse")]
    assert parse_group("verse, language=de", recordings) == {"style": "verse", "language": "de"}
    for text, message in (("de", "Say which"), ("prose", "No recording has")):
        with pytest.raises(InputError, match=message):
            parse_group(text, recordings)


def test_overlapping_groups_are_not_compared(recordings):
    with pytest.raises(InputError, match="recordings in common"):
        analyse_rhythm(recordings, Settings(compare=(({"style": "prose"}, {"language": "sim"}),)))
