import re
from pathlib import Path

from analysis.votes import Panel, measure_agreement
from analysis.votes.tables import write_votes
from listening.screening.simulation import simulate_panel

MANUAL = Path(__file__).parents[3] / "docs/results.md"


def test_the_notebook_example_runs_as_written(tmp_path, monkeypatch, capsys):
    matrix = simulate_panel(6, 10).matrix
    (tmp_path / "votes.csv").write_bytes(b"".join(write_votes(Panel(matrix))))
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1], {})
    assert f"kappa {measure_agreement(matrix).fleiss_kappa.value:.2f} (" in capsys.readouterr().out
