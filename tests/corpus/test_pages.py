import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from corpus.models import Recording, Upload
from tests.corpus.samples import WORDS, textgrid, wav, write_folder

FILES = {
    "anna/1.wav": wav(200),
    "anna/1.txt": "Žena čte <b>7</b> řádků.",
    "ben/1.wav": wav(300, 2),
    "ben/1.TextGrid": textgrid(2, X=WORDS, Y=[]),
}


def fill(project, count):
    start = project.recordings.count()
    Recording.objects.bulk_create(
        Recording(project=project, name=f"r{n}", speaker=f"s{n % 2}", duration_s=1, rate_hz=16_000)
        for n in range(start, start + count)
    )


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "ZENA řádků"}, ["anna/1"]),
        ({"q": "%"}, []),
        ({"speaker": "ben"}, ["ben/1"]),
        ({"language": "(none)", "sort": "longest"}, ["ben/1", "anna/1"]),
        ({"show": "no_words"}, ["ben/1"]),
        ({"show": "warnings", "sort": "nonsense", "page": "x"}, ["anna/1", "ben/1"]),
        ({"show": "edited"}, []),
        ({"show": "timed"}, []),
        ({"show": "sentences"}, []),
    ],
)
def test_search_and_filters(project, bring, owner_client, query, names):
    bring(FILES)
    response = owner_client.get(reverse("corpus:index", args=[project.pk]), query)
    assert [recording.name for recording in response.context["recordings"]] == names
    assert b"<b>" not in response.content


def test_doubtful_recordings_come_first_unless_another_order_is_chosen(project, owner_client):
    fill(project, 3)
    project.recordings.filter(name="r2").update(doubt=0.5, doubt_reasons=["It is clipped."])
    for query, names in (({}, ["r2", "r0", "r1"]), ({"sort": "name"}, ["r0", "r1", "r2"])):
        response = owner_client.get(reverse("corpus:index", args=[project.pk]), query)
        assert [recording.name for recording in response.context["recordings"]] == names


def test_the_list_asks_no_more_of_the_database_as_it_grows(project, owner_client):
    counts = []
    for more in (2, 300):
        fill(project, more)
        with CaptureQueriesContext(connection) as queries:
            owner_client.get(reverse("corpus:index", args=[project.pk]))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_deletion_takes_exactly_what_its_confirmation_counted(project, owner_client):
    fill(project, 120)
    address = reverse("corpus:delete", args=[project.pk])
    asked = owner_client.post(address, {"all_found": "on", "query": "speaker=s1"})
    assert (b"Delete 60 recordings?" in asked.content, project.recordings.count()) == (True, 120)
    fill(project, 2)
    owner_client.post(address, {"ids": asked.context["ids"], "confirmed": ""})
    assert list(project.recordings.filter(speaker="s1").values_list("name", flat=True)) == ["r121"]


def test_a_viewer_can_listen_and_read_but_change_nothing(project, bring, viewer, client_of):
    bring(FILES)
    client, recording = client_of(viewer), project.recordings.get(name="ben/1")
    audio = client.get(
        reverse("corpus:audio", args=[project.pk, recording.pk]), headers={"Range": "bytes=0-3"}
    )
    assert (audio.status_code, audio.getvalue()) == (206, b"fLaC")
    original = recording.originals.get(is_audio=True)
    assert (
        client.get(reverse("corpus:original", args=[project.pk, original.pk])).getvalue()
        == FILES["ben/1.wav"]
    )
    for page in (recording, Upload.objects.get()):
        assert client.get(page.get_absolute_url()).status_code == 200
    assert client.post(recording.get_absolute_url(), {"save": "words", "text": "x"}).status_code == 403


@pytest.mark.django_db(transaction=True)
def test_a_researcher_uploads_listens_and_edits(project, owner_page, run_jobs, tmp_path):
    from playwright.sync_api import expect

    page = owner_page
    page.goto(reverse("corpus:upload", args=[project.pk]))
    page.route("**/parts/0/", lambda route: route.abort(), times=1)  # The connection drops once.
    page.set_input_files("#folder", write_folder(tmp_path / "set", FILES | {"broken.wav": b""}))
    page.wait_for_url("**/uploads/*/")
    run_jobs()
    expect(page.locator("#import-summary")).to_have_text("2 recordings added.")
    expect(page.locator(".report")).to_contain_text("set/broken.wav is empty")

    page.get_by_role("link", name="Go to the recordings").click()
    page.get_by_role("searchbox").fill("ben")
    expect(page.locator(".recordings tbody tr")).to_have_count(1)
    page.get_by_role("button", name="Play set/ben/1").click()
    expect(page.locator("audio")).to_have_js_property("duration", 2)
    page.get_by_label("Tick all on this page").check()
    page.get_by_role("button", name="Set details").click()
    page.get_by_label("Style").fill("verse")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Edit set/ben/1").click()
    page.locator("#id_words").select_option(label="1. X")
    page.get_by_role("button", name="Save tiers").click()
    expect(page.locator(".split-words span")).to_have_text(["the", "blue", "boat"])
    page.get_by_role("textbox", name="Transcript").fill("The blue-boat!")
    expect(page.locator(".split-words span")).to_have_text(["The", "blue-boat"])
    page.get_by_role("button", name="Save words").click()
    expect(page.get_by_text("The words are saved.")).to_be_visible()
    assert list(project.recordings.order_by("name").values_list("style", "word_times")) == [
        ("", None),
        ("verse", [[0.1, 0.3], [0.3, 0.9]]),
    ]


def test_the_pages_cut_a_recording_and_settle_a_conflict(project, bring, owner_client, run_jobs):
    bring({"a.wav": wav(), "a.TextGrid": textgrid(sentences=[(0.1, 0.9, "The boat.")])})
    ticked = {"ids": project.recordings.get().pk}
    assert b"Margin in seconds" in owner_client.post(reverse("corpus:cut", args=[project.pk]), ticked).content
    owner_client.post(reverse("corpus:cut", args=[project.pk]), ticked | {"confirmed": "", "margin_s": 0})
    file = SimpleUploadedFile("a.wav", wav(300))
    upload = owner_client.post(f"/api/projects/{project.pk}/uploads/whole/", {"file": file}).json()
    run_jobs()
    assert b"Keep both recordings" in owner_client.get(upload["page"]).content
    owner_client.post(reverse("corpus:settle", args=[project.pk, upload["id"]]), {"on_conflict": "add"})
    run_jobs()
    assert set(project.recordings.values_list("name", flat=True)) == {"a", "a_001", "a (2)"}
