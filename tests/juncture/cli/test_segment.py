import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from corpus.formats.textgrid import read_textgrid
from juncture.cli import main
from tests.segmentation.recordings import write_recording


def segment(*arguments):
    return CliRunner().invoke(main, ["segment", *map(str, arguments)])


@pytest.mark.parametrize("model", ["default", "paper"])
def test_each_recording_gets_a_textgrid_that_agrees_with_the_table(tmp_path, model):
    write_recording(tmp_path / "in", "říp/take.1", "sasa")
    result = segment(tmp_path / "in", "--out", tmp_path / "out", "--model", model, "--json")
    assert json.loads(result.stdout)["recordings"] == 1
    (tier,) = read_textgrid((tmp_path / "out/říp/take.1.TextGrid").read_bytes(), "take")
    with (tmp_path / "out/segments.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert tier.name == "segments"
    assert tier.items == [(float(row["start_s"]), float(row["end_s"]), row["class"]) for row in rows]
    assert {(row["recording"], row["speaker"]) for row in rows} == {("říp/take.1", "říp")}
    assert "VCV" in "".join(row["class"] for row in rows)


def test_a_bad_recording_is_named_after_the_others_are_done(tmp_path):
    write_recording(tmp_path / "in", "good")
    (tmp_path / "in/bad.wav").write_bytes(b"")
    result = segment(tmp_path / "in", "--out", tmp_path / "out")
    assert (result.exit_code, "bad.wav" in result.stderr) == (1, True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["good.TextGrid", "segments.csv"]


def test_a_researchers_textgrid_is_never_overwritten_but_an_earlier_result_is(tmp_path):
    write_recording(tmp_path / "in", "a", phones=True)
    labels = (tmp_path / "in/a.TextGrid").read_bytes()
    result = segment(tmp_path / "in", "--out", tmp_path / "in")
    assert (result.exit_code, "would be overwritten" in result.stderr) == (1, True)
    assert (tmp_path / "in/a.TextGrid").read_bytes() == labels
    assert [
        segment(tmp_path / "in", "--out", tmp_path / "out", "--sonorants", k).exit_code for k in "Vc"
    ] == [0, 0]


@pytest.mark.parametrize(("sonorants", "accuracy", "onset_f1"), [("V", 0.91, 0.86), ("C", 0.86, 0.78)])
def test_unheard_speakers_are_segmented_as_the_manual_says(shared, tmp_path, sonorants, accuracy, onset_f1):
    speech = shared / "speech/test/de_emodb"
    assert segment(speech, "--out", tmp_path, "--sonorants", sonorants).exit_code == 0
    command = [
        sys.executable,
        shared / "tools/score.py",
        "segments",
        speech,
        tmp_path,
        "--sonorants",
        sonorants,
    ]
    figures = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert figures["frame_accuracy"] >= accuracy
    assert figures["onset_f1"] >= onset_f1
