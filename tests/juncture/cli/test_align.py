import json

import numpy as np
import pytest
from click.testing import CliRunner

from corpus.formats.textgrid import read_textgrid
from corpus.formats.tiers import tier_named
from juncture.cli import main
from tests.segmentation.recordings import write_recording


def align(corpus, out, *options):
    return CliRunner().invoke(
        main, ["align", str(corpus), "--out", str(out), "--cores", "1", "--json", *options]
    )


def read_words(path):
    return tier_named(read_textgrid(path.read_bytes(), path.name), "words").items


def test_own_times_win_and_one_bad_file_stops_no_other(tmp_path):
    write_recording(tmp_path / "in", "s1/plain", "sama sasa")
    write_recording(tmp_path / "in", "timed", "sama sasa", word_times=True)
    (tmp_path / "in/broken.wav").write_bytes(b"RIFF")
    result = align(tmp_path / "in", tmp_path / "out")
    assert (result.exit_code, json.loads(result.stdout)["own_times"]) == (1, 1)
    assert "broken.wav" in result.stderr
    truth = read_words(tmp_path / "in/timed.TextGrid")
    assert read_words(tmp_path / "out/timed.TextGrid") == truth
    found = read_words(tmp_path / "out/s1/plain.TextGrid")
    assert [word.label for word in found] == ["sama", "sasa"]
    assert found[0].end_s == pytest.approx(truth[0].end_s, abs=0.04)


def test_a_researchers_textgrid_is_never_overwritten(tmp_path):
    write_recording(tmp_path, "timed", word_times=True)
    before = (tmp_path / "timed.TextGrid").read_bytes()
    assert "would be overwritten" in align(tmp_path, tmp_path, "--realign").stderr
    assert (tmp_path / "timed.TextGrid").read_bytes() == before


@pytest.mark.parametrize(("name", "most_error_s"), [("en_emu_ae", 0.02), ("fr_ca_sppas", 0.045)])
def test_real_speech_is_aligned_closely(shared, tmp_path, name, most_error_s):
    corpus = shared / "speech/test" / name
    assert json.loads(align(corpus, tmp_path, "--realign").stdout)["own_times"] == 0
    errors_s = [
        np.subtract(found[:2], truth[:2])
        for path in corpus.glob("*.TextGrid")
        for found, truth in zip(read_words(tmp_path / path.name), read_words(path), strict=True)
    ]
    assert np.abs(errors_s).mean() < most_error_s
