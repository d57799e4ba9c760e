import pytest
from click.testing import CliRunner

from juncture.cli import main
from segmentation.hmm import load_model
from tests.segmentation.recordings import write_recording


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def corpus(tmp_path):
    for number in range(3):
        write_recording(tmp_path / "in", f"s{number}", phones=True, seed=number)
    return tmp_path / "in"


def test_a_trained_model_can_segment_and_unlabelled_recordings_are_named(corpus, tmp_path):
    write_recording(corpus, "bare")
    result = run("train", corpus, "--out", tmp_path / "mine", "--steps", 2)
    assert (result.exit_code, "bare" in result.stderr) == (0, True)
    assert load_model(tmp_path / "mine").digest != load_model().digest
    assert run("segment", corpus, "--out", tmp_path / "out", "--model", tmp_path / "mine").exit_code == 0


def test_private_symbols_need_a_table(corpus, tmp_path):
    for path in corpus.glob("*.TextGrid"):
        path.write_text(path.read_text().replace('"a"', '"Ж1"').replace('"s"', '"Ж2"'))
    arguments = ("train", corpus, "--out", tmp_path / "mine.npz", "--steps", 1)
    refusal = run(*arguments)
    assert (refusal.exit_code, "Ж1" in refusal.stderr, "--phone-table" in refusal.stderr) == (1, True, True)
    (tmp_path / "table.csv").write_text("phone,class\nЖ1,V\nЖ2,C\n", encoding="utf-8")
    assert run(*arguments, "--phone-table", tmp_path / "table.csv").exit_code == 0


def test_a_missing_tier_is_named_and_nothing_is_written(corpus, tmp_path):
    result = run("train", corpus, "--out", tmp_path / "mine.npz", "--tier", "MAU")
    assert (result.exit_code, 'a tier "MAU"' in result.stderr) == (1, True)
    assert not (tmp_path / "mine.npz").exists()


def test_a_file_that_is_no_model_is_not_overwritten(corpus):
    result = run("train", corpus, "--out", corpus / "s0.txt")
    assert (result.exit_code, (corpus / "s0.txt").read_text()) == (1, "sama sasa")
