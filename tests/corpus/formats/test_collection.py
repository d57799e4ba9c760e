import pickle
import struct
import unicodedata
import zipfile

import pytest

from corpus.formats import members
from corpus.formats.collection import open_corpus
from corpus.formats.inspection import inspect_path
from corpus.formats.pairing import pair_files
from tests.corpus.samples import WORDS, textgrid, wav, write_folder, zipped
from workspace.errors import InputError


@pytest.fixture(params=["folder", "zip"])
def corpus_of(request, tmp_path):
    def make(files):
        if request.param == "folder":
            return write_folder(tmp_path / "corpus", files)
        return write_folder(tmp_path, {"corpus.zip": zipped(files)}) / "corpus.zip"

    return make


@pytest.mark.parametrize(
    ("audio", "texts", "pairs"),
    [
        ("s1/01.wav s2/01.wav", "s2/01.txt s1/01.txt", ["s1/01.txt", "s2/01.txt"]),
        ("a.wav A.wav", "A.txt a.txt", ["a.txt", "A.txt"]),
        ("take.1.WAV take.2.wav", "Take.1.txt take.2.wav.txt", ["Take.1.txt", "take.2.wav.txt"]),
        ("wav48/s1/a.wav wav48/s2/a.wav", "txt/s2/a.txt", ["", "txt/s2/a.txt"]),
        ("s1/audio/a.wav", "s1/TextGrids/a.TextGrid s1/txt/a.txt", ["s1/TextGrids/a.TextGrid s1/txt/a.txt"]),
        ("Aufnahmen/s1/a.wav Aufnahmen/s2/a.wav", "Texte/s1/a.txt", ["Texte/s1/a.txt", ""]),
        ("s1/a.wav s2/a.wav", "prompts/a.txt s2/a.txt", ["prompts/a.txt", "s2/a.txt"]),
        ("wav/s1/a.wav wav/s2/b.wav", "grids/a.TextGrid", ["grids/a.TextGrid", ""]),
        ("s1/a.wav s2/a.wav", "a.TextGrid", ["", ""]),
        ("s1/a.wav", "s2/a.txt", [""]),
        ("anna/a.wav ben/b.wav", "ben/a.txt", ["", ""]),
    ],
)
def test_texts_go_to_their_own_recording_or_to_none(audio, texts, pairs):
    assert [" ".join(found) for found in pair_files(audio.split(), texts.split()).values()] == pairs


def test_a_corpus_from_a_mac_reads_like_a_clean_one(corpus_of):
    files = {
        unicodedata.normalize("NFD", "s1/café.wav"): wav(),
        "s1/café.txt": "The blue boat.",
        "s1/café.TextGrid": textgrid(words=WORDS),
        "s1/no_ending": wav(),
        "s1/orphan.txt": "nobody says this",
        **dict.fromkeys(
            ["__MACOSX/s1/._café.wav", "s1/.DS_Store", "Thumbs.db", "~$manifest.xlsx"], b"\0junk"
        ),
    }
    with open_corpus(corpus_of(files)) as corpus:
        assert [(entry.name, entry.speaker) for entry in corpus] == [
            ("s1/café", "s1"),
            ("s1/no_ending", "s1"),
        ]
        assert list(corpus.unused) == ["s1/orphan.txt"]
        entry = pickle.loads(pickle.dumps(corpus[0]))
        assert (entry.words(), entry.audio().duration_s) == (["The", "blue", "boat"], 1)
        assert entry.content().word_times[0] == [0.1, 0.3]


def test_a_manifest_finds_files_as_people_name_them(corpus_of):
    manifest = "File;Speaker;Text\ns1\\a.wav;007;Yes, sir\nB;null;\nC:\\data\\s2\\a.WAV;x;\ngone.wav;y;\n"
    files = {f"set/{name}.wav": wav() for name in ("s1/a", "s1/b", "s2/a", "s3/c")}
    with open_corpus(corpus_of(files | {"set/Manifest.CSV": manifest})) as corpus:
        assert [entry.speaker for entry in corpus] == ["007", "null", "x", "s3"]
        assert corpus[0].words() == ["Yes", "sir"]
        assert '"gone.wav" (row 5)' in corpus.warnings[0]
        assert "no row for set/s3/c.wav" in corpus.warnings[1]


def test_a_folder_is_no_speaker_where_the_manifest_names_another(corpus_of):
    files = {f"{name}.wav": wav() for name in ("anna/a", "anna/b", "story/c", "story/d", "story/e")}
    with open_corpus(corpus_of(files | {"manifest.csv": "file,speaker\na,anna\nc,ben\nd,\n"})) as corpus:
        assert [entry.speaker for entry in corpus] == ["anna", "anna", "ben", "", ""]
        assert "No speaker is known for story/d.wav, story/e.wav" in corpus.warnings[-1]


@pytest.mark.parametrize(
    ("rows", "cause"), [("a.wav,x", "could be s1/a.wav or s2/a.wav"), ("s1/a,x\ns1/a,y", "one row for each")]
)
def test_an_ambiguous_manifest_is_refused(corpus_of, rows, cause):
    path = corpus_of({"s1/a.wav": wav(), "s2/a.wav": wav(), "manifest.csv": f"file,speaker\n{rows}"})
    with pytest.raises(InputError, match=cause), open_corpus(path):
        pass


def test_one_file_brings_the_texts_beside_it(tmp_path):
    write_folder(tmp_path, {"a.wav": wav(), "a.txt": "yes", "b.wav": wav()})
    with open_corpus(tmp_path / "a.wav") as corpus:
        assert [(entry.name, entry.words()) for entry in corpus] == [("a", ["yes"])]


def test_a_folder_that_links_to_itself_is_read_once(tmp_path):
    write_folder(tmp_path, {"s1/a.wav": wav()})
    (tmp_path / "s1/loop").symlink_to(tmp_path)
    with open_corpus(tmp_path) as corpus:
        assert [entry.name for entry in corpus] == ["s1/a"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("grün", "cp437"),
        ("élève", "cp850"),
        ("příliš", "cp852"),
        ("запись", "cp866"),
        ("录音文件", "gbk"),
        ("é", "utf-8"),
    ],
)
def test_names_that_windows_and_macos_write_without_saying_how(tmp_path, name, encoding):
    raw = name.encode(encoding)
    data = zipped({"s1\\" + "#" * len(raw) + ".wav": b""}).replace(b"#" * len(raw) + b".wav", raw + b".wav")
    with open_corpus(write_folder(tmp_path, {"a.zip": data}) / "a.zip") as corpus:
        assert corpus[0].name == f"s1/{name}"


def claiming(size):
    data = bytearray(zipped({"a.wav": b"\0" * 1000}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"../a.wav": b""}), "leads out"),
        (zipped({"s1\\..\\..\\a.wav": b""}), "leads out"),
        (zipped({"a.wav": wav()})[:-30], "incomplete"),
        (zipped({"a.wav": b""}, zipfile.ZIP_BZIP2), "bzip2"),
        (zipped({f"{n}.wav": b"" for n in range(4)}), "more than 3 files"),
        (claiming(10**9), "times its size"),
        (claiming(3 * 10**9), "more than 2 GB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_unopened(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(members, "MAX_FILES", 3)
    monkeypatch.setattr(members, "MAX_UNPACKED_BYTES", 2 * 10**9)
    assert cause in inspect_path(str(write_folder(tmp_path, {"a.zip": data}) / "a.zip"))["error"]
