import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from corpus.formats.collection import open_corpus
from corpus.formats.inspection import inspect_path
from juncture.cli import main
from tests.corpus.samples import WORDS, aligned, elan, encode, saved, textgrid, tone, wav, workbook, zipped
from workspace.errors import InputError

SOUND_FILES = {
    **{
        f"a.{kind}": encode(tone(duration_s=0.2), container=kind)
        for kind in ("wav", "flac", "ogg", "mp3", "nist")
    },
    "a.TextGrid": textgrid(words=WORDS),
    "a.eaf": elan(
        f'<TIER TIER_ID="A">{aligned("a", 0, 1, "b")}{aligned("b", 1, 2, "c")}</TIER>', [0, None, 90]
    ),
    "a.lab": b"#\n0.2 121 the\n0.4 121 boat\n",
    "a.txt": "0.1\t0.2\ttři\n0.2\t0.3\tlodě\n".encode("utf-16"),
    "a.csv": b'file;text\na.wav;"yes; no"\n',
    "a.xlsx": saved(workbook(Data=[["file", "text"], ["a.wav", 7]])),
    "a.zip": zipped({"a.wav": wav(duration_s=0.01), "a.txt": "yes", "manifest.csv": "file,style\na,prose"}),
}
injuries = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 4, 10**6]), st.binary(max_size=4)),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", SOUND_FILES)
@given(injuries=injuries)
def test_a_damaged_file_gives_a_reading_or_a_message_but_no_traceback(tmp_path_factory, name, injuries):
    data = bytearray(SOUND_FILES[name])
    for place, length, replacement in injuries:
        start = int(place * len(data))
        data[start : start + length] = replacement
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(data)
    described = inspect_path(str(path))
    json.dumps(described, allow_nan=False)
    assert described["kind"] or name in described["error"]
    if described["kind"] == "corpus":
        try:
            with open_corpus(path) as corpus:
                corpus[0].audio(), corpus[0].words()
        except InputError:
            pass


def test_inspect_reports_every_path_even_after_a_failure(tmp_path):
    (tmp_path / "a.txt").write_text("The boat.")
    paths = [str(tmp_path / "missing.wav"), str(tmp_path / "a.txt")]
    result = CliRunner().invoke(main, ["inspect", "--json", *paths])
    missing, transcript = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, missing["path"], transcript["words"]) == (1, paths[0], ["The", "boat"])
    assert "does not exist" in missing["error"]
    assert "The | boat" in CliRunner().invoke(main, ["inspect", paths[1]]).stdout


def test_the_reference_files_are_all_read_right(shared):
    command = [
        sys.executable,
        shared / "tools/check_files.py",
        shared / "files",
        sys.executable,
        "-m",
        "juncture",
    ]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
