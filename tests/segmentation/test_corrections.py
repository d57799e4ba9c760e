import io
import unicodedata
import zipfile

import parselmouth
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from parselmouth.praat import call

from corpus.cutting import cut_into_sentences
from corpus.formats.textgrid import read_textgrid, write_textgrid
from corpus.formats.tiers import Tier
from corpus.importing import import_corpus
from corpus.tasks import delete_recordings
from segmentation import store
from segmentation.choosing import change_segmenter
from segmentation.corrections import RecordingNames, correct_segments, import_textgrid
from segmentation.exports import describe_segments, export_textgrid
from segmentation.round_trip import read_phone_table
from tests.segmentation.recordings import write_recording
from workspace.errors import InputError


def address(recording, ending=""):
    return f"/api/projects/{recording.project_id}/recordings/{recording.pk}/segments/{ending}"


def test_a_correction_puts_results_out_of_date_until_it_is_undone(project, labelled, api):
    before = store.fingerprint(project)
    answer = api.post(address(labelled, "corrections/"), {"stretches": [[0.425, 0.45, "C"]]}).json()

    assert answer["segments"][1:3] == answer["corrected"] == [[0.3, 0.45, "C"], [0.45, 0.55, "V"]]
    assert next(store.load_segmented_recordings(project)).segments.end_s[1] == 0.45
    assert store.fingerprint(project) != before
    assert (
        api.delete(address(labelled, f"corrections/{answer['last_correction']['id']}/")).json()["corrected"]
        == []
    )
    assert store.fingerprint(project) == before


def test_corrections_survive_a_change_of_model(project, owner, labelled, run_jobs):
    correct_segments(labelled, [(0.425, 0.4777, "C")], owner)
    change_segmenter(project, owner, source="paper")
    run_jobs()
    segments = next(store.load_segmented_recordings(project)).segments
    assert segments.classes[segments.end_s == 0.4777].tolist() == ["C"]


@pytest.fixture
def sentence(labelled, run_jobs, django_capture_on_commit_callbacks):
    """The second word of `labelled`, from 0.7 s with its margin."""
    labelled.tiers.append(Tier("sentences", "interval", [(0.8, 1.3, "sasa")]).to_json())
    labelled.tier_roles["sentences"] = len(labelled.tiers) - 1
    labelled.save()
    with django_capture_on_commit_callbacks(execute=True):
        cut_into_sentences(labelled)
    run_jobs()
    return labelled.sentences.get()


def test_correcting_a_sentence_corrects_the_recording_that_is_analysed(project, labelled, sentence, api):
    before = store.fingerprint(project)
    answer = api.post(address(sentence, "corrections/"), {"stretches": [[0.35, 0.38, "V"]]}).json()
    (analysed,) = store.load_segmented_recordings(project)
    assert analysed.name == "one" and 1.08 in analysed.segments.end_s
    assert describe_segments(labelled)["corrected"] == [(0.925, 1.08, "V"), (1.08, 1.175, "C")]

    api.delete(address(sentence, f"corrections/{answer['last_correction']['id']}/"))
    assert store.fingerprint(project) == before and not labelled.corrections.exists()


def test_a_sentences_correction_stays_in_the_long_recording_when_it_is_deleted(
    project, owner, labelled, sentence
):
    correct_segments(sentence, [(0.35, 0.38, "V")], owner)
    delete_recordings(project, [sentence.pk], owner)
    assert describe_segments(labelled)["corrected"]


def test_a_sentences_correction_does_not_go_to_other_audio(project, owner, labelled, sentence, tmp_path):
    write_recording(tmp_path / "other", "one", "masa masa")
    import_corpus(project, tmp_path / "other", on_conflict="replace")
    sentence.refresh_from_db()
    assert correct_segments(sentence, [(0.35, 0.38, "V")], owner)
    assert not labelled.corrections.exists()


def test_only_the_latest_correction_can_be_undone(labelled, api):
    first = api.post(address(labelled, "corrections/"), {"stretches": [[0.1, 0.2, "V"]]}).json()[
        "last_correction"
    ]
    api.post(address(labelled, "corrections/"), {"stretches": [[0, 0.3, ""]]})
    assert api.delete(address(labelled, f"corrections/{first['id']}/")).status_code == 400
    assert api.get(address(labelled)).json()["corrected"] == []


@pytest.mark.parametrize(
    "stretches",
    [
        [],
        [[0.2, 0.1, "V"]],
        [[-1, 0.1, "V"]],
        [[5, 6, "V"]],
        [[0, 1, "x"]],
        [[0, 1, "V"], [0.5, 1.2, "C"]],
        ["abc"],
    ],
)
def test_a_bad_correction_is_refused(labelled, api, stretches):
    assert api.post(address(labelled, "corrections/"), {"stretches": stretches}).status_code == 400
    assert not labelled.corrections.exists()


def test_a_viewer_can_look_but_not_correct(labelled, viewer, client_of):
    client = client_of(viewer)
    assert client.get(address(labelled)).status_code == 200
    body = {"stretches": [[0.1, 0.2, "V"]]}
    assert client.post(address(labelled, "corrections/"), body, "application/json").status_code == 403


@pytest.mark.parametrize("saving", ["Save as text file", "Save as short text file", "Save as binary file"])
def test_a_textgrid_edited_in_praat_comes_back(labelled, api, tmp_path, saving):
    path = tmp_path / "one.TextGrid"
    path.write_bytes(api.get(address(labelled, "textgrid/?sonorants=N")).content)
    textgrid = parselmouth.read(str(path))
    call(textgrid, "Set interval text", 1, 4, "v")
    call(textgrid, "Insert boundary", 1, 1.4)
    call(textgrid, "Set interval text", 1, 10, "C")
    call(textgrid, "Set interval text", 1, 11, "S")
    call(textgrid, saving, str(path))

    with path.open("rb") as file:
        answer = api.post(address(labelled, "textgrid/"), {"textgrid": file}, format="multipart").json()
    assert answer["corrected"] == [[0.425, 0.8, "V"], [1.3, 1.4, "C"], [1.4, 1.6, "S"]]


def test_an_unedited_textgrid_corrects_nothing(labelled, owner):
    assert [import_textgrid(labelled, export_textgrid(labelled, kind), "one", owner) for kind in "NVC"] == [
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("name", "items", "cause"),
    [
        ("words", [(0, 1.6, "S")], "no filled interval tier"),
        ("classes", [(0, 1, "S"), (1, 1.6, "CV")], 'at 1.000 s is labelled "CV"'),
        ("classes", [(0, 1, "S"), (1.1, 1.6, "V")], "at 1.000 s has no label"),
        ("segments", [(0, 1, "S"), (1, 3, "V")], "the recording lasts 1.600 s"),
    ],
)
def test_a_faulty_textgrid_names_its_fault_and_changes_nothing(labelled, owner, name, items, cause):
    with pytest.raises(InputError, match=cause):
        import_textgrid(labelled, write_textgrid([Tier(name, "interval", items)], items[-1][1]), "one", owner)
    assert not labelled.corrections.exists()


def test_textgrids_go_out_in_a_zip_and_come_back_by_name(project, labelled, add_recordings, owner_client):
    add_recordings("s1/two", "s2/two", phones=True)
    zipped = owner_client.get(f"/projects/{project.pk}/segments/download/?file=textgrids").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(zipped))
    assert archive.namelist() == ["one.TextGrid", "s1/two.TextGrid", "s2/two.TextGrid"]
    assert [tier.name for tier in read_textgrid(archive.read("one.TextGrid"))] == [
        "segments",
        "phones",
        "words",
    ]

    edited = archive.read("one.TextGrid").replace(b"1.3", b"1.35")
    files = [SimpleUploadedFile(name, edited) for name in ("one.TextGrid", "two.TextGrid")]
    page = owner_client.post(f"/projects/{project.pk}/segments/textgrids/", {"textgrid": files}, follow=True)
    assert "two.TextGrid fits 2 recordings" in page.text
    assert describe_segments(labelled)["corrected"] == [(1.175, 1.35, "V"), (1.35, 1.6, "S")]


@pytest.mark.parametrize("sonorants", "VCN")
def test_the_zip_holds_what_each_recordings_page_gives(project, labelled, owner, api, sonorants):
    correct_segments(labelled, [(0.425, 0.45, "N")], owner)
    zipped = api.get(f"/api/projects/{project.pk}/segments/textgrids/?sonorants={sonorants}").getvalue()
    assert zipfile.ZipFile(io.BytesIO(zipped)).read("one.TextGrid") == export_textgrid(labelled, sonorants)


def test_a_textgrid_from_before_a_correction_says_that_it_replaced_it(labelled, owner, owner_client):
    def bring_back(content):
        address = f"/projects/{labelled.project_id}/recordings/{labelled.pk}/segments/textgrid/"
        file = SimpleUploadedFile("one.TextGrid", content)
        return owner_client.post(address, {"textgrid": file}, follow=True).text

    old = export_textgrid(labelled, "N")
    correct_segments(labelled, [(0.425, 0.45, "C")], owner)
    edited = export_textgrid(labelled, "N").replace(b'text = "N"', b'text = "C"', 1)
    page = bring_back(edited)
    assert "corrected." in page and "replaced earlier" not in page
    assert "replaced earlier corrections, the first at 0.425 s" in bring_back(old)


def test_a_textgrid_finds_its_recording_under_the_name_that_praat_gives_it(project):
    for name in ("anna/řeč 1.2", "a b", "a_b"):
        project.recordings.create(name=name, duration_s=1, rate_hz=16_000)
    textgrid = call("Create TextGrid", 0, 1, "classes", "")
    _, renamed = parselmouth.praat.run(
        textgrid, 'Rename: "řeč 1.2"\nwriteInfo: selected$("TextGrid")', capture_output=True
    )
    names = RecordingNames(project.recordings.all())
    assert renamed != "řeč 1.2"
    for stem in (renamed, "řeč 1.2", unicodedata.normalize("NFD", "řeč 1.2")):
        assert names.match(f"{stem}.TextGrid").name == "anna/řeč 1.2"
    assert names.match("a b.TextGrid").name == "a b"
    with pytest.raises(InputError, match="fits 2 recordings"):
        names.match("a_b.TextGrid")


def test_a_phone_table_is_read_as_a_spreadsheet_saves_it():
    table = "Phone;Class\r\n'@;v\r\nř;Obstruent\r\nq;\r\n".encode("utf-16")
    assert read_phone_table(table, "table.csv") == {"@": "V", "ř": "C"}
    with pytest.raises(InputError, match='row 3: "a" already has the class V'):
        read_phone_table(b"phone,class\na,V\na,C\n", "table.csv")
