import json

import pytest
from click.testing import CliRunner

from analysis.votes import Panel
from analysis.votes.tables import write_votes
from juncture.cli import main
from listening.screening.cheats import add_cheats
from listening.screening.simulation import simulate_panel


def run(*arguments):
    return CliRunner().invoke(main, ["consensus", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def with_cheat(tmp_path):
    matrix, cheats = add_cheats(simulate_panel(12, 40).matrix, ["random"], 0)
    path = tmp_path / "votes.csv"
    path.write_bytes(b"".join(write_votes(Panel(matrix))))
    return path, cheats[0].listener


def test_the_json_has_the_documented_figures_and_warnings_go_to_standard_error(tmp_path):
    rows = [
        f"s1,{index},w{index},L{n},{vote}" for n in range(3) for index, vote in enumerate(["sure", "none"])
    ]
    (path := tmp_path / "votes.csv").write_text(
        "\n".join(["item,word_index,word,listener,vote", *rows, "s1,0,w0,L2,maybe"])
    )
    result = run(path, "--json")
    figures = json.loads(result.stdout)
    assert (result.exit_code, figures["listeners"], figures["slots"], figures["flags"]) == (0, 3, 2, {})
    word = {"item": "s1", "word_index": 0, "word": "w0", "share": 1, "majority": True, "em": True}
    assert figures["words"][0].items() >= word.items()
    assert figures["em"]["listeners"]["L2"] == pytest.approx({"sensitivity": 1, "specificity": 1})
    assert figures["agreement"]["M2"]["A2"] == pytest.approx(
        {"mean": 1 / 3, "sd": 3**-0.5, "min": 0, "max": 1, "pairs": 3}
    )
    assert (figures["fleiss_kappa"], figures["krippendorff_alpha"]) == (1, 1)
    assert "rows 6, 8" in result.stderr


def test_flagged_listeners_are_left_out_only_on_request(with_cheat):
    path, cheat = with_cheat
    counted, without = (json.loads(run(path, "--json", *more).stdout) for more in ([], ["--exclude-flagged"]))
    assert list(counted["flags"]) == list(without["flags"]) == without["excluded"] == [cheat]
    assert (counted["listeners"], without["listeners"]) == (13, 12)
    assert without["fleiss_kappa"] > counted["fleiss_kappa"]


def test_the_summary_counts_one_item_in_the_singular(tmp_path):
    (path := tmp_path / "votes.csv").write_text("item,word,L001,L002,L003\ns1,today,1,maybe,0\ns1,is,0,0,0")
    assert run(path).stdout.startswith("3 listeners, 1 item, 2 slots.")


def test_the_summary_and_the_tables_follow_the_options(with_cheat, tmp_path):
    path, cheat = with_cheat
    result = run(path, "--weight", cheat, 0, "--threshold", 0.3, "--out", tmp_path / "out")
    assert "13 listeners, 40 items" in result.stdout
    assert f"{cheat} (unrelated)" in result.stdout
    assert (tmp_path / "out/listeners.csv").read_text().splitlines()[1].endswith(",0.0")
    assert len((tmp_path / "out/pairs.csv").read_text().splitlines()) == 1 + 13 * 12 // 2


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--exclude", "L999"], "has no listener L999"), (["--threshold", "50"], "threshold must be")],
)
def test_a_mistake_gives_one_message(with_cheat, options, message):
    result = run(with_cheat[0], "--json", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
