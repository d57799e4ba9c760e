import json

import numpy as np
import pytest
from click.testing import CliRunner

from analysis.rhythm.simulation import Simulation
from juncture.cli import main
from segmentation.table import write_segments_csv


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    recordings = Simulation(speakers=1, texts=8, r2=0.25, style="verse").run(0) + Simulation(
        speakers=1, texts=8
    ).run(1)
    (tmp_path / "segments.csv").write_bytes(write_segments_csv(recordings))
    return tmp_path / "segments.csv"


def test_json_lists_every_regression_of_every_group_by_the_held_out_method(table):
    result = json.loads(run("rhythm", table, "--json").stdout)
    assert (result["method"], len(result["regressions"])) == ("held-out", 434)
    cells = {
        (row["group"]["style"], row["context"], row["target"], row["order"]): row
        for row in result["regressions"]
    }
    found, short = cells["verse", "V,C,V", "ldur", 7], cells["verse", "S", "log_dur", 7]
    assert found["r2_low"] < found["r2"] < found["r2_fit"] < found["r2_high"] and found["long_range"] is True
    assert (short["r2"], short["long_range"], short["reason"][:12]) == (None, False, "Too few rows")


def test_people_get_the_noise_level_a_comparison_and_tables(table, tmp_path):
    shown = run(
        "rhythm",
        table,
        "--method",
        "paper",
        "--group-by",
        "none",
        "--compare",
        "verse",
        "prose",
        "--out",
        tmp_path / "out",
    )
    assert "noise at 7" in shown.stdout and "217 regressions" in shown.stdout
    assert "“verse” is more predictable than “prose”" in shown.stdout
    assert len((tmp_path / "out" / "regressions.csv").read_bytes().splitlines()) == 218


def test_a_mistake_gets_one_message(table):
    failed = run("rhythm", table, "--group-by", "dialect")
    assert (failed.exit_code, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert "not by “dialect”" in failed.stderr


def test_a_corpus_gives_what_its_table_of_segments_gives(shared, tmp_path):
    corpus = shared / "speech" / "unlabelled" / "en_verse"
    run("segment", corpus, "--out", tmp_path)
    direct, through_table = (
        json.loads(run("rhythm", source, "--method", "paper", "--json").stdout)
        for source in (corpus, tmp_path / "segments.csv")
    )
    assert direct["sonorants"] == through_table["sonorants"] == {"regressions": "V", "metrics": "C"}
    for key, part in (("r2_fit", "regressions"), ("npvi_v", "metrics"), ("percent_v", "metrics")):
        ours, theirs = (np.array([row[key] for row in each[part]], float) for each in (direct, through_table))
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)
