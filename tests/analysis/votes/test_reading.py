import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.votes import Layer, Panel, from_long_table, parse_votes, read_votes
from analysis.votes.tables import write_votes
from listening.matrix import Slot, VoteMatrix
from tests.analysis.votes.panels import any_panel
from workspace.errors import InputError

HEADER = "item,word_index,word,listener,vote\n"
LONG = HEADER + "007,0,null,L2,sure\n007,1,žába,L2,none\n007,0,null,L10,maybe\n007,1,žába,L10,1\n"
WIDE = "item,word,L10,L2\n007,null,maybe,1\n007,žába,sure,0\n"


def read(text, name="votes.csv"):
    return parse_votes({name: text.encode() if isinstance(text, str) else text})


def as_workbook(text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([int(cell) if cell in "01" else cell for cell in line.split(",")])
    book.save(file)
    return file.getvalue()


def as_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        WIDE,
        as_workbook(LONG),
        as_workbook(WIDE),
        "Pilot study\n\n"
        + LONG.replace(",", ";").replace("word_index", "Word Index").replace("sure", " SURE"),
        LONG.replace(",", "\t").replace("listener", "Participant").encode("utf-16"),
        LONG.replace(",1,", ",1.0,").replace("L10,1", "L10,TRUE"),
        WIDE.replace("007,ž", ",ž").replace(",1\n", ",1.00e+00\n"),
        as_zip(
            {
                "a.csv": "".join(LONG.splitlines(True)[:3]),
                "b.csv": HEADER + "".join(LONG.splitlines(True)[3:]),
                "__MACOSX/._a.csv": "\0",
            }
        ),
    ],
    ids=["long", "wide", "long xlsx", "wide xlsx", "title", "utf-16", "typed cells", "merged cells", "zip"],
)
def test_every_way_of_saving_gives_the_same_panel(content):
    found = read(content)
    matrix = found.panel.matrix
    assert matrix.listeners == ("L2", "L10")
    assert matrix.slots == (Slot("007", 0, "null"), Slot("007", 1, "žába"))
    assert (matrix.votes.tolist(), found.warnings) == ([[2, 0], [1, 2]], [])


def test_of_repeated_votes_the_last_counts_and_the_rows_are_named():
    found = read(LONG + "007,0,null,L2,none\n")
    assert found.panel.matrix.votes[0, 0] == 0
    assert found.warnings == ["Of repeated votes (1) the last counts: votes.csv, rows 2, 6 (L2 on 007)."]


def test_an_empty_vote_is_missing_and_overwrites_nothing():
    found = read(LONG + "007,0,null,L2,\n007,2,leap,L3,NA\n")
    assert found.panel.matrix.votes.tolist() == [[2, 0, -1], [1, 2, -1]]
    assert "rows 6, 7" in found.warnings[0]


@pytest.mark.parametrize("orders", [("10", "9"), ("2,5", "2,25"), ("2025-03-02 09:00", "2025-03-01 10:00")])
def test_order_is_a_number_or_a_time(orders):
    text = "item;word_index;listener;vote;order\na;0;L1;1;{}\nb;0;L1;0;{}\n".format(*orders)
    assert read(text).panel.matrix.order.tolist() == [[1, 0]]


def test_two_words_in_one_slot_are_reported():
    assert "“žába” and “leap”" in read(LONG + "007,1,leap,L3,0\n").warnings[0]


def test_a_column_that_sorts_listeners_is_a_questionnaire_answer_and_an_id_is_not():
    rows = [f"s,{word},L{n},0,{'yes' if n < 2 else 'no'},id{n},{word}" for n in range(3) for word in range(2)]
    panel = read("item,word_index,listener,vote,trained,prolific,rt\n" + "\n".join(rows)).panel
    assert panel.questionnaire == {"trained": {"L0": "yes", "L1": "yes", "L2": "no"}}


def test_totals_and_notes_in_a_wide_table_are_no_listeners():
    found = read("item,word,A,B,Sum,remark\ns,a,1,0,1,odd\ns,b,0,0,0,\n")
    assert found.panel.matrix.listeners == ("A", "B")
    assert "Sum, remark" in found.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LONG + "007,2,x,L2,2\n", "votes.csv, row 6: the vote is “2”"),
        (LONG + "007,two,x,L2,1\n", "row 6: the word_index is “two”"),
        (LONG + "007,2,x,,1\n", "row 6: the listener is empty"),
        (LONG.replace("vote\n", "score\n"), "no column vote"),
        (HEADER, "no votes"),
        ("", "empty"),
        ("item,word,A,B\ns,a,1,\ns,b,,1\n", "an empty cell could mean"),
        ("item,word,A,A\ns,a,1,0\n", "two columns called A"),
        ("item,word,A\ns,a,1\ns,b,0\ns,c,l\n", "row 4: column A holds “l”"),
        ("item,word_index,listener,vote,order\na,0,L1,1,1\nb,0,L1,0,\n", "row 3: the order is empty"),
        (as_zip({"a.csv": LONG})[:60], "damaged"),
        (as_zip({"juncture.json": "[]"}), "changed or lost"),
    ],
    ids=range(12),
)
def test_a_faulty_file_is_refused_with_its_place_and_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@given(st.sampled_from([LONG, WIDE]), st.integers(0, 120), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_table_is_read_or_refused(text, place, lost, noise):
    content = text.encode()
    try:
        assert read(content[:place] + noise + content[place + lost :]).panel.matrix.answered.any()
    except InputError as error:
        assert "votes.csv" in str(error)


@given(any_panel(), st.sampled_from(["=1+1", "-ish", "@home", 'a "b", c', "'=x", "ü", "1,000"]))
def test_an_exported_table_reads_back_and_holds_no_formula(matrix, text):
    matrix = matrix.without_unanswered()
    if not matrix.slots:
        return
    slots = tuple(Slot(text + slot.item, slot.word_index, text) for slot in matrix.slots)
    matrix = VoteMatrix(tuple(text + name for name in matrix.listeners), slots, matrix.votes, matrix.order)
    panel = Panel(matrix, pauses_s={slots[0][:2]: 0.125}, word_counts={slots[0].item: 9})
    content = b"".join(write_votes(panel))
    again = read(content).panel
    assert (again.matrix.listeners, again.matrix.slots) == (matrix.listeners, slots)
    assert np.array_equal(again.matrix.votes, matrix.votes)
    assert (again.pauses_s, again.word_counts) == (panel.pauses_s, panel.word_counts)
    assert not any(
        str(cell).startswith(tuple("=+-@")) for cell in pd.read_csv(io.BytesIO(content)).to_numpy().flat
    )


def test_a_data_frame_reads_like_its_file():
    frame = pd.DataFrame(
        {"item": "s", "word_index": [1, 0, 0], "listener": [7, 7, 8], "vote": [1, 0, np.nan]}
    )
    with pytest.warns(UserWarning, match="Empty votes"):
        matrix = from_long_table(frame).matrix
    assert (matrix.listeners, matrix.votes.tolist()) == (("7",), [[0, 2]])


RAW = (
    "login,[],None,None,0,0;,[]\n"
    "boundary_and_prominence,[rain,rain,-1,-1,b_instr,p_instr,true],2,2,0:20.0,3;,0,1,0,1,0,0\n"
    "boundary,[wind,wind,1,2,b_instr,true],2,None,0:6.9,3;,1,0\n"
)


def test_raw_lmeds_files_give_both_layers_with_words_dropouts_and_resumed_pages():
    files = {
        "ann.csv": RAW + RAW.splitlines()[2].replace(";,1,0", ";,0,1"),
        "bob.csv": "\r\n".join(RAW.splitlines()[:2]),
        "cat.csv": RAW.splitlines()[0],
        "rain.txt": "it rained\n1,000",
    }
    found = parse_votes({name: text.encode() for name, text in files.items()})
    boundaries, prominences = (found.panels[layer].matrix for layer in Layer)
    assert [slot.word for slot in boundaries.slots] == ["it", "rained", "1,000", "", ""]
    assert boundaries.votes.tolist() == [[0, 2, 0, 0, 2], [0, 2, 0, -1, -1]]
    assert prominences.votes.tolist() == [[2, 0, 0]] * 2
    assert all(
        part in " ".join(found.warnings) for part in ["cat.csv has no", "wind.txt", "ann.csv, rows 3, 4"]
    )


@pytest.mark.parametrize(
    "text", [RAW.replace(";", "\t"), RAW.replace("\n", ",,,\r\n"), "Pilot\n" + RAW.replace(";", "; ")]
)
def test_a_raw_file_saved_by_a_spreadsheet_reads_the_same(text):
    assert read(text).panel.matrix.votes.tolist() == [[0, 2, 0, 2, 0]]


def test_a_raw_row_that_is_cut_short_is_named():
    with pytest.raises(InputError, match=r"c\.csv, row 3 has 1 marks for wind"):
        parse_votes({"a.csv": RAW.encode(), "b.csv": RAW.encode(), "c.csv": RAW[:-3].encode()})


def test_an_aggregate_lmeds_file_is_read_by_its_column_names():
    text = (
        "StimulusID,txtKey,Word,sum.b,sum.p,a.b.b,bob.b,a.b.p,bob.p,a.b.seq,bob.seq\n"
        "StimulusID,txtKey,Word,sum.b,sum.p,t1.b,t2.b,t1.p,t2.p,t1.seq,t2.seq\n"
        "s_1,rain,it,0.5,0.0,1,0,0,0,2,1\ns_2,wind,so,0.0,1.0,0,0,1,1,1,2\n"
    )
    boundaries, prominences = (read(text).panels[layer].matrix for layer in Layer)
    assert (boundaries.listeners, boundaries.slots[1]) == (("a.b", "bob"), Slot("s_2", 0, "so"))
    assert (boundaries.votes.tolist(), prominences.votes.tolist()) == ([[2, 0], [0, 0]], [[0, 2], [0, 2]])
    assert boundaries.order.tolist() == [[1, 0], [0, 1]]


def test_real_raw_lmeds_files_hold_the_votes_of_their_aggregates(shared):
    folder = shared / "votes/lmeds"
    raw, aggregates = read_votes(folder), read_votes(*folder.glob("boundary*.csv"))

    def by_item(matrix):
        return sorted(part.tolist() for part in np.split(matrix.votes, matrix.item_starts[1:], axis=1))

    assert by_item(raw.panel.matrix) == by_item(aggregates.panel.matrix)
    assert len(raw.panel.matrix.slots) == 40
