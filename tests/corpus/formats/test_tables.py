import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.formats.tables import read_table
from tests.corpus.samples import saved, workbook
from workspace.errors import InputError

HEADER, ROWS = ["file", "speaker", "text"], [["a.wav", "007", "tři lodě"], ["b.wav", "null", "yes"]]
cells = st.text('aé1 ,;\t|"\n', max_size=6).map(str.strip)


@given(
    rows=st.lists(st.tuples(cells.filter(bool), cells, cells).map(list), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from(
        [[], [["My corpus"]], [["Recorded", "May"], []], [["A, b; c", "", ""], ["", "", ""]]]
    ),
    padding=st.integers(0, 2),
)
def test_a_table_reads_the_same_however_it_was_saved(rows, separator, encoding, above, padding):
    padded = [row + [""] * padding for row in (HEADER, *rows)]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([*above, *padded, []])
    table = read_table(file.getvalue().encode(encoding), "manifest.csv")
    assert (table.header, table.rows) == (HEADER, rows)


def test_columns_are_found_in_any_spelling_and_rows_keep_their_numbers():
    table = read_table(b"Votes\n\n ITEM ;Word Index\ns1;0,5\n;\nITEM;Word Index\ns2;1\n", "votes.csv")
    assert (table.column("item"), table.column("word_index")) == (["s1", "s2"], ["0,5", "1"])
    assert table.row_numbers == [4, 7]


def test_a_title_is_skipped_above_headings_that_we_do_not_know():
    assert read_table(b"Results\nx;y\n1,5;2,5\n3,5;4\n", "a.csv").header == ["x", "y"]


def test_a_quoted_cell_between_tabs_may_hold_lines_that_start_with_quotation_marks():
    table = read_table(b'file\ttext\na\t"One\n""Go"" two"\n', "a.tsv")
    assert table.column("text") == ['One\n"Go" two']


def test_quotation_marks_between_tabs_may_be_plain_text():
    assert read_table(b'file\ttext\na\t"Go," she said\n', "a.tsv").column("text") == ['"Go," she said']


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,text\na.wav,well, yes\n", "line 2 has 3 cells"),
        ('file,text\na.wav,"well\nb.wav,yes\n', "line 2: a quotation mark"),
        ("name,text\na.wav,yes\n", "no column called file"),
        ("file,File\na,b\n", '2 columns called "file"'),
        ("\n,,\n", "is empty"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text.encode(), "a.csv").require("file")


def test_a_workbook_gives_text_from_the_sheet_that_has_the_table():
    book = workbook(
        Notes=[["Read me"], ["twice"]], Data=[["Title"], [], [None, *HEADER], [None, 101, 7.5, True]]
    )
    table = read_table(saved(book), "manifest.csv")
    assert (table.header, table.rows, table.row_numbers) == (HEADER, [["101", "7.5", "TRUE"]], [4])
    assert '"Data"' in table.warnings[0]


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = workbook(Data=[HEADER, *ROWS])
    book["Data"].merge_cells("B2:B3")
    assert read_table(saved(book), "a.xlsx").column("speaker") == ["007", "007"]


def test_rows_on_a_second_sheet_are_not_silently_left_out():
    with pytest.raises(InputError, match='"May" and "June"'):
        read_table(saved(workbook(May=[HEADER, ROWS[0]], June=[HEADER, ROWS[1]])), "a.xlsx")


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory():
    book = workbook(Data=[HEADER])
    book["Data"]["ZZ100000"] = "x"
    with pytest.raises(InputError, match="ZZ100000"):
        read_table(saved(book), "a.xlsx")
