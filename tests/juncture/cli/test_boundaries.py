import json

import numpy as np
from click.testing import CliRunner

from juncture.cli import main
from tests.analysis.boundaries.planted import plant_times
from tests.segmentation.recordings import write_recording
from workspace.spreadsheets import write_csv


def boundaries(*arguments):
    return CliRunner().invoke(main, ["boundaries", *map(str, arguments)])


def write_table(path, seed):
    random, rows = np.random.default_rng(seed), []
    for item in range(20):
        times_s, targets = plant_times(random)
        rows += [
            (f"s{item}", "sama", *span, int(label))
            for span, label in zip(times_s.tolist(), [*targets, 1], strict=True)
        ]
    path.write_bytes(write_csv(["item", "word", "start", "end", "label"], rows))
    return sum(row[-1] for row in rows) - 20


def test_a_classifier_is_evaluated_trained_and_applied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "heard.csv", 0)
    planted = write_table(tmp_path / "rest.csv", 1)
    figures = json.loads(boundaries("evaluate", "heard.csv", "--json").stdout)
    assert figures["slots"] == 180
    assert (
        min(figures[name] for name in ("f1", "precision", "recall", "recall_without_pause"))
        > figures["pause_rule_f1"]
    )
    assert "--model" in boundaries("apply", "rest.csv").stderr
    assert "would be overwritten" in boundaries("train", "heard.csv", "--out", "rest.csv").stderr
    assert boundaries("train", "heard.csv").exit_code == 0
    assert (
        abs(
            json.loads(boundaries("apply", "rest.csv", "--out", "out", "--json").stdout)["boundaries"]
            - planted
        )
        < 5
    )
    assert len(list((tmp_path / "out").iterdir())) == 20 + 3


def test_a_missing_tier_is_named_beside_those_that_exist(tmp_path):
    write_recording(tmp_path, "a", word_times=True)
    assert (
        'no tier called "phrase". Its tiers are: words'
        in boundaries("evaluate", tmp_path, "--tier", "phrase").stderr
    )


def test_on_real_speech_it_far_outdoes_the_pause_rule(shared):
    figures = json.loads(
        boundaries("evaluate", shared / "speech/test/zh_baker", "--tier", "breaks", "--json").stdout
    )
    assert (figures["slots"], round(figures["pause_rule_f1"], 2)) == (832, 0.33)
    assert figures["f1"] >= 0.87
