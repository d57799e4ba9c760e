import unicodedata

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from corpus.formats.textgrid import parse_textgrid, read_textgrid, write_textgrid
from corpus.formats.tiers import Tier
from tests.corpus.samples import WORDS, textgrid
from workspace.errors import InputError

letters = st.sampled_from('"\n !=[]<>\\1e.') | st.characters(categories=["L", "M", "N", "P", "S"])
labels = st.text(letters, min_size=1, max_size=8).map(lambda text: unicodedata.normalize("NFC", text).strip())
times = st.lists(st.integers(-50_000, 10**8), unique=True, max_size=8).map(
    lambda steps: [step / 48_000 for step in sorted(steps)]
)


@st.composite
def tiers(draw):
    edges = draw(times)
    if draw(st.booleans()):
        return Tier(draw(labels), "point", [(t, label) for t in edges if (label := draw(labels))])
    spans = [span for span in zip(edges, edges[1:], strict=False) if draw(st.booleans())]  # noqa: RUF007
    return Tier(draw(labels), "interval", [(*span, label) for span in spans if (label := draw(labels))])


def read_in_praat(grid):
    def items(tier):
        if not call(grid, "Is interval tier", tier):
            points = range(1, call(grid, "Get number of points", tier) + 1)
            return [
                tuple(call(grid, f"Get {what} of point", tier, n) for what in ("time", "label"))
                for n in points
            ]
        intervals = range(1, call(grid, "Get number of intervals", tier) + 1)
        asked = ("start time", "end time", "label")
        found = [tuple(call(grid, f"Get {what} of interval", tier, n) for what in asked) for n in intervals]
        return [item for item in found if item[2]]

    return [items(tier) for tier in range(1, call(grid, "Get number of tiers") + 1)]


@given(st.lists(tiers(), min_size=1, max_size=3))
def test_a_written_textgrid_reads_back_the_same_here_and_in_praat(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "written.TextGrid"
    path.write_bytes(write_textgrid(written, 2.0))
    assert read_textgrid(path.read_bytes()) == written
    grid = parselmouth.read(str(path))
    assert read_in_praat(grid) == [tier.items for tier in written]
    for form in ("text", "short text", "binary", "chronological text"):
        call(grid, f"Save as {form} file", str(path))
        read = read_textgrid(path.read_bytes())
        assert [(tier.kind, tier.items) for tier in read] == [(tier.kind, tier.items) for tier in written], (
            form
        )


def test_labels_that_praat_would_drop_go_to_tiers_of_their_own(tmp_path):
    (path := tmp_path / "a.TextGrid").write_bytes(
        textgrid(A=[(0, 0.5, "a"), (0.4, 0.6, "b"), (0.7, 0.7, "c")])
    )
    assert read_in_praat(parselmouth.read(str(path))) == [[(0, 0.5, "a")], [(0.4, 0.6, "b")], [(0.7, "c")]]


def test_a_textgrid_saved_together_with_its_sound_is_found(tmp_path):
    (path := tmp_path / "a.TextGrid").write_bytes(textgrid(words=WORDS))
    call([parselmouth.read(str(path)), parselmouth.Sound([0.0] * 50, 16_000)], "Save as text file", str(path))
    assert read_textgrid(path.read_bytes()) == [Tier("words", "interval", WORDS)]


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("cp1250", "přečetla"),
        ("cp1251", "лодка"),
        ("latin-1", "fermé"),
        ("utf-16", "bluː"),
        ("gbk", "小船明天出发"),
    ],
)
def test_labels_survive_old_encodings(encoding, label):
    data = textgrid(words=[(0.1, 0.5, label)]).decode().encode(encoding)
    assert read_textgrid(data)[0].items == [(0.1, 0.5, label)]


@pytest.mark.parametrize(("old", "new"), [(" = ", "="), ("0.", "0,"), ("\n", "\r"), ("    ", "\t")])
def test_what_scripts_write_differently_reads_the_same(old, new):
    assert read_textgrid(textgrid(words=WORDS).replace(old.encode(), new.encode()))[0].items == WORDS


@pytest.mark.parametrize("count", [3, 9])
def test_a_wrong_count_loses_nothing_and_warns(count):
    text = (
        textgrid(words=WORDS, notes=[]).decode().replace("intervals: size = 5", f"intervals: size = {count}")
    )
    annotation = parse_textgrid(text, "a.TextGrid")
    assert annotation.tiers[0].items == WORDS
    assert f"announces {count} intervals and holds 5" in annotation.warnings[0]


def test_a_file_cut_anywhere_is_refused():
    text = textgrid(words=WORDS, phones=WORDS).decode()
    for length in range(len(text) - 1):
        with pytest.raises(InputError, match=r"a\.TextGrid"):
            parse_textgrid(text[:length], "a.TextGrid")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"blue"', '"say "blue" now"', "line 26.*doubled"),
        ("xmax = 0.6", "xmax = 0.2", "ends .* before it starts"),
        ("xmax = 0.6", "xmax = --undefined--", "line 26"),
        ('"TextGrid"', '"Pitch 1"', "holds a Praat Pitch"),
    ],
)
def test_a_fault_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_textgrid(textgrid(words=WORDS).replace(old.encode(), new.encode()))
