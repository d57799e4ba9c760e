import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.segments import PROPERTIES, Segments
from segmentation.table import COLUMNS, Intervals, SegmentedRecording, write_segments_csv
from segmentation.table_reader import read_segments_csv
from workspace.errors import InputError
from workspace.spreadsheets import write_csv

HEADER = ",".join(COLUMNS)


def cut(edges_s, classes):
    return np.array(edges_s[:-1], float), np.array(edges_s[1:], float), np.array(list(classes))


RECORDING = SegmentedRecording(
    "s1/a",
    Segments(*cut([0, 0.2, 0.3, 0.7, 1], "SCVS"), np.arange(20).reshape(4, 5) / 8 - 1),
    speaker="007",
    sonorants="V",
    with_sonorants_as_c=Intervals(*cut([0, 0.2, 0.35, 0.5, 0.7, 1], "SCVCS")),
    text_syllables=1,
)


def as_plain(value):
    if isinstance(value, np.ndarray):
        return value.tolist()
    return (
        {name: as_plain(part) for name, part in vars(value).items()} if hasattr(value, "__dict__") else value
    )


def read(text):
    return read_segments_csv(text.encode(), "segments.csv")


@given(st.text("ab=+-'\",;ж7", min_size=1, max_size=6))
def test_a_table_reads_back_as_it_was_written(label):
    recordings = [
        replace(RECORDING, name=f"{label}1", style=label),
        replace(RECORDING, with_sonorants_as_c=None),
    ]
    assert list(map(as_plain, read_segments_csv(write_segments_csv(recordings), "a.csv"))) == list(
        map(as_plain, recordings)
    )


@given(st.lists(st.floats(-1e4, 1e4) | st.just(np.nan), min_size=20, max_size=20))
def test_numbers_are_written_as_in_every_other_table(values):
    properties = np.reshape(values, (4, 5))
    recording = replace(RECORDING, segments=replace(RECORDING.segments, properties=properties))
    _, *rows = csv.reader(write_segments_csv([recording]).decode().splitlines())
    _, *expected = csv.reader(write_csv(PROPERTIES, properties.round(9).tolist()).decode().splitlines())
    assert [row[8:13] for row in rows] == expected


def test_a_spreadsheets_semicolons_decimal_commas_and_sorting_change_nothing():
    header, *rows = csv.reader(write_segments_csv([RECORDING]).decode().splitlines())
    saved = io.StringIO()
    localised = ([cell if "@" in cell else cell.replace(".", ",") for cell in row] for row in rows[::-1])
    csv.writer(saved, delimiter=";").writerows([header, *localised])
    assert as_plain(read(saved.getvalue())[0]) == as_plain(RECORDING)


def test_a_bare_table_does_not_pretend_to_know_its_sonorants():
    (recording,) = read("recording,start_s,end_s,class,log_dur,ldur,fdur,lskew,dsdt\na,0,1,v,0,1,NA,,2\n")
    assert (recording.sonorants, recording.with_sonorants_as_c, recording.speaker) == ("unknown", None, "")
    np.testing.assert_equal(recording.segments.properties, [[0, 1, np.nan, np.nan, 2]])


def test_rows_that_were_taken_out_are_missing_from_both_cuts():
    lines = write_segments_csv([RECORDING]).decode().splitlines()
    (recording,) = read("\n".join(lines[:3] + lines[4:]))
    assert as_plain(recording.with_sonorants_as_c) == {
        "start_s": [0, 0.2, 0.7],
        "end_s": [0.2, 0.3, 1],
        "classes": list("SCS"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no segments"),
        ("recording,start_s,end_s\na,0,1", "no column called class"),
        (f"{HEADER}\na,,,,,0,1,N,0,0,0,0,0", "line 2: the class is “N”"),
        (f"{HEADER}\na,,,,,0,1,V,0,loud,0,0,0", "line 2: ldur is “loud”"),
        (f"{HEADER}\na,,,,,0,1,V,0,1e300,0,0,0", "line 2: ldur is 1e300, which is too large"),
        (f"{HEADER}\na,,,,,1,1,V,0,0,0,0,0", "line 2: a segment needs a start_s and a later end_s"),
        (f"{HEADER}\na,,,,,0,1,V,0,0,0,0,0\na,,,,,0,1,V,0,0,0,0,0", "line 3: this segment overlaps"),
        (f"{HEADER}\na,s1,,,,0,1,V,0,0,0,0,0\na,,,,,1,2,C,0,0,0,0,0", "a speaker on some rows only"),
        (f"{HEADER}\na,,,,,0,1,V,0,0,0,0,0\n,,,,,1,2,C,0,0,0,0,0", "line 3: the recording has no name"),
        (
            f"{HEADER},with_sonorants_as_c\na,,,,,0,1,V,0,0,0,0,0,C@4",
            "line 2: with_sonorants_as_c does not fit",
        ),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=f"segments.csv.*{message}"):
        read(text)
