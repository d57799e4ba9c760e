import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.phones import (
    BROAD_CLASSES,
    classify_phones,
    describe_phone,
    fill_gaps,
    guess_alphabet,
    merge_neighbours,
)


@pytest.mark.parametrize(
    ("alphabet", "labels", "classes"),
    [
        ("ipa", "ˈaː ɛ̃ ã aɪ ɑɹ t͡ʃ ʧ kʰ ç ᵐb ŋ͡m l̥ j ʁ r cat", "VVVVVCCCCCNNNCNX"),
        ("sampa", r"aI 6 { a~ tS ? C R R\ r\ N= J t_h t_S <p:> <usb>", "VVVVCCCCNNNNCCSX"),
        ("arpabet", "AH0 er1 Y NG HH JH tcl IY1_B T D h# SIL_S spn", "VVNNCCCVCCSSX"),
        ("classes", "C v N S # C V C V C V t", "CVNSSCVCVCVX"),
    ],
)
def test_labels_get_the_class_of_their_alphabet(alphabet, labels, classes):
    assert "".join(describe_phone(label, alphabet).broad for label in labels.split()) == classes
    assert guess_alphabet(labels.split()) == alphabet


def test_the_same_letter_differs_between_alphabets():
    assert [describe_phone("V", name).broad for name in ("sampa", "arpabet")] == ["V", "C"]


def test_manner_tells_stops_affricates_and_fricatives_apart():
    manners = [describe_phone(label, "ipa").manner for label in ("c", "ç", "ts", "th")]
    assert manners == ["stop", "fricative", "affricate", "stop"]


def test_a_table_overrules_the_alphabet():
    phones = classify_phones(["a", "r", "ur"], table={"r": "C", "ur": "V"})
    assert {label: phone.broad for label, phone in phones.items()} == {"": "S", "a": "V", "r": "C", "ur": "V"}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=6), st.sampled_from(["ipa", "sampa", "arpabet", "classes"]))
def test_any_text_gets_a_class(label, alphabet):
    assert describe_phone(label, alphabet).broad in BROAD_CLASSES


def test_sonorants_join_either_side():
    intervals = [(0, 1, "C"), (1, 2, "N"), (2, 3, "V")]
    assert merge_neighbours(intervals, "V") == [(0, 1, "C"), (1, 3, "V")]
    assert merge_neighbours(intervals, "C") == [(0, 2, "C"), (2, 3, "V")]


def test_gaps_are_filled_but_rounding_is_no_gap():
    intervals = [(0.5, 1.0, "a"), (1.0001, 1.5, "b"), (1.4, 9.0, "c")]
    assert fill_gaps(intervals, 2.0) == [(0, 0.5, ""), (0.5, 1.0, "a"), (1.0, 1.5, "b"), (1.5, 2.0, "c")]
