import csv
import io

import numpy as np
import pytest
from defusedxml import ElementTree

from analysis.boundaries import outputs
from analysis.boundaries.files import Reading, read_timed_table
from analysis.boundaries.targets import read_targets
from corpus.formats.textgrid import read_textgrid
from corpus.formats.tiers import Tier
from workspace.errors import InputError

TIMES_S = np.array([[0, 0.4], [0.4, 0.8], [1.2, 1.5], [1.5, 2]])
SPEECH = outputs.LabelledSpeech(
    "=a\tb", 2.5, ["So,", "<laugh>", "a|b", "=1+1"], TIMES_S.tolist(), [0.2, 0.9, 0.5]
)


@pytest.mark.parametrize(
    ("kind", "items", "labels"),
    [
        ("interval", [(0, 0.4, "0"), (0.4, 0.8, "1"), (1.2, 1.5, "0"), (1.5, 2, "1")], None),
        ("interval", [(0.45, 0.83, "1")], None),
        ("point", [(1.0, "1"), (2.0, "1")], None),
        ("point", [(0.4, "1"), (0.8, "4"), (1.5, "1")], ["3", "4"]),
    ],
)
def test_labels_on_words_or_at_gaps_read_the_same(kind, items, labels):
    assert read_targets(Tier("breaks", kind, items), TIMES_S, labels, "a").tolist() == [0, 1, 0]


def test_a_scale_of_breaks_is_not_taken_for_ones_and_zeros():
    with pytest.raises(InputError, match='a: tier "breaks" has the label "4"'):
        read_targets(Tier("breaks", "point", [(0.4, "1"), (0.8, "4")]), TIMES_S, None, "a")


def test_a_table_may_be_unsorted_with_decimal_commas_and_unknown_labels():
    text = "Item;Word;Start;End;Label\ns;b;0,5;1;\ns;a;0;0,5;1\ns;c;1;2;1\n"
    (transcript,) = read_timed_table(text.encode(), "t.csv", Reading("label")).transcripts
    assert transcript.speech.words == ["a", "b", "c"]
    np.testing.assert_array_equal(transcript.targets, [1, np.nan])
    with pytest.raises(InputError, match=r"t\.csv, row 2"):
        read_timed_table(text.replace("0,5;1;", "nan;1;").encode(), "t.csv", Reading("label"))


def test_every_export_says_that_it_is_the_models_and_keeps_text_as_text():
    _, marks, chances = read_textgrid(outputs.write_labelled_textgrid(SPEECH), "a")
    assert (marks.name, [item.label for item in marks.items]) == ("boundary (model)", ["0", "1", "0"])
    assert chances.items[1] == (0.4, 0.8, "0.900")
    rows = list(csv.DictReader(io.StringIO(outputs.write_labels_csv([SPEECH]).decode("utf-8-sig"))))
    assert [(row["boundary"], row["source"]) for row in rows] == [
        (mark, "model") for mark in ("0", "1", "0", "")
    ]
    assert rows[3]["word"] == "'=1+1"
    credit, line = outputs.write_marked_text([SPEECH]).decode().splitlines()
    assert ("model" in credit, line) == (True, "=a b\tSo, <laugh> | a¦b =1+1")
    ((mark, pause),) = ElementTree.fromstring(outputs.write_ssml([SPEECH]))
    assert (mark.tail, pause.tail) == ("So, <laugh> ", " a|b =1+1")
