import pytest

from corpus.formats.documents import read_document
from tests.corpus.samples import aligned, elan
from workspace.errors import InputError

BOAT = [(0.2, 0.5, "blue"), (0.5, 1.0, "boat")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.lab", "2000000 5000000 blue\n5000000 10000000 boat\n"),
        ("a.rec", "2000000 5000000 blue -41.5\n5000000 10000000 boat -7\n"),
        ("a.mlf", '#!MLF!#\n"*/a.lab"\n2000000 5000000 blue\n5000000 10000000 boat\n.\n'),
        ("a.lab", "0.2 0.5 blue\n\n0.5 1 boat"),
        ("a.lab", "separator ;\nnfields 1\n#\n 0.2 121\n 0.5 121 blue ; score 3\n 1.0 121 boat\n"),
        ("a.txt", "0,200000\t0,500000\tblue\r\n\\\t300,0\t900,0\r\n0,500000\t1,000000\tboat\r\n"),
        ("a.wrd", "3200 8000 blue\n8000 16000 boat\n"),
        (
            "a.srt",
            "1\n00:00:00,200 --> 00:00:00,500\nblue\n\n2\n00:00:00,500 --> 00:00:01,000\n<i>boat</i>\n",
        ),
    ],
)
def test_label_files_give_seconds(name, text):
    assert [tier.items for tier in read_document(text.encode(), name).tiers] == [BOAT]


def test_a_forced_alignment_gives_phones_and_words():
    text = (
        b"0 1000000 t -5 t\\305\\231i\n1000000 2000000 i -5\n2000000 3000000 sp -1\n3000000 4000000 a -2 a\n"
    )
    phones, words = read_document(text, "a.rec").tiers
    assert [item.label for item in phones.items] == ["t", "i", "sp", "a"]
    assert words.items == [(0, 0.2, "tři"), (0.3, 0.4, "a")]


@pytest.mark.parametrize("text", ["10 20 thirty", "1 2 three\n4 5 six", "2.5 3.5 times more", "# one\ntwo"])
def test_a_transcript_that_begins_with_numbers_is_no_label_file(text):
    assert read_document(text.encode(), "a.txt").words == text.replace("#", "").split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("200 500 blue\n500 1000 boat", "milliseconds or samples"),
        ("0.2\t0.5\tblue\n0.5\t1.0\tboat\n1.0", "line 3"),
        ("0.2\t0.5\tblue\n0.9\t0.6\tboat", "ends .* before it starts"),
        ("0,2;0,5;blue\n0,5;1,0;boat", "saved by a spreadsheet"),
        ("{\\rtf1 blue}", "rich text"),
        ("<!DOCTYPE html><p>blue", "web page"),
        (" … ", "no words"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=rf"a\.txt.*{cause}"):
        read_document(text.encode(), "a.txt")


def test_elan_takes_the_offset_of_the_audio_and_not_of_the_video():
    media = (
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="5000"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="200"/>'
    )
    data = elan(f'<TIER TIER_ID="A">{aligned("a", 0, 1, "blue")}</TIER>', [0, 300], media)
    assert read_document(data, "a.eaf").tiers[0].items == BOAT[:1]
    assert read_document(data, "a.eaf", audio_name="s1/a.mp4").tiers[0].items == [(5, 5.3, "blue")]


def test_elan_times_that_were_not_measured_are_spread_and_marked():
    def referring(name, label, previous=""):
        return (
            f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}" ANNOTATION_REF="w1" {previous}>'
            f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        )

    morphs = referring("m2", "ue", 'PREVIOUS_ANNOTATION="m1"') + referring("m1", "bl")
    tiers = (
        f'<TIER TIER_ID="morphs" PARENT_REF="words">{morphs}</TIER>'
        f'<TIER TIER_ID="words" PARENT_REF="A">{aligned("w1", 0, 1, "blue")}{aligned("w2", 1, 2, "boat")}</TIER>'
        f'<TIER TIER_ID="A">{aligned("s", 0, 2, "blue boat")}</TIER>'
    )
    annotation = read_document(elan(tiers, [200, None, 1000]), "a.eaf")
    assert [(tier.items, tier.estimated) for tier in annotation.tiers] == [
        ([(0.2, 0.4, "bl"), (0.4, 0.6, "ue")], True),
        ([(0.2, 0.6, "blue"), (0.6, 1.0, "boat")], True),
        ([(0.2, 1.0, "blue boat")], False),
    ]
    assert len(annotation.warnings) == 2


def test_xml_entities_are_refused():
    data = elan("&a;", []).replace(b"?><", b'?><!DOCTYPE ANNOTATION_DOCUMENT [<!ENTITY a "aaaa">]><')
    with pytest.raises(InputError, match="entities"):
        read_document(data, "a.eaf")
