import errno
from datetime import timedelta

import pytest
from django.core.files.storage import FileSystemStorage, InMemoryStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from corpus import importing
from corpus.models import Upload
from tests.corpus.samples import as_bytes, wav, zipped
from workspace.errors import JobInterruptedError
from workspace.storage import list_stored_files

FILES = {"s1/a.txt": "The boat.", "s1/a.wav": wav(), "s1/empty.txt": "", "s2/a.wav": wav(300)}
PART_SIZE = 10_000


class RemoteStorage(InMemoryStorage):
    """Like S3, it has no paths on this machine."""

    def _relative_path(self, name):
        return name

    def path(self, name):
        raise NotImplementedError


@pytest.fixture
def base(project):
    return f"/api/projects/{project.pk}/uploads/"


@pytest.fixture
def announce(api, base):
    def post(files, modified=1):
        listed = [
            {"path": path, "size": len(as_bytes(data)), "modified": modified} for path, data in files.items()
        ]
        upload_id = api.post(base, {"files": listed}).json()["id"]
        Upload.objects.update(part_size=PART_SIZE)
        return api.get(f"{base}{upload_id}/").json()

    return post


@pytest.fixture
def put(api, base):
    def put_part(upload, files, number):
        part = b"".join(map(as_bytes, files.values()))[number * PART_SIZE :][:PART_SIZE]
        return api.put(f"{base}{upload['id']}/parts/{number}/", part, content_type="application/octet-stream")

    return put_part


@pytest.fixture
def send(api, base, announce, put, run_jobs):
    def send_files(files):
        upload = announce(files)
        for number in reversed(upload["missing_parts"]):
            assert put(upload, files, number).status_code == 204
        assert api.post(f"{base}{upload['id']}/import/").status_code == 202
        run_jobs()
        return api.get(f"{base}{upload['id']}/").json()

    return send_files


@pytest.mark.parametrize("files", [FILES, {"corpus.zip": zipped(FILES)}], ids=["folder", "zip"])
def test_files_sent_in_parts_are_imported_from_a_storage_without_paths(project, send, files, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": f"{__name__}.RemoteStorage"}}
    upload = send(files)
    assert (upload["state"], upload["outcomes"]["added"], upload["outcomes"]["unpaired"]) == ("done", 2, 1)
    assert dict(project.recordings.values_list("name", "words")) == {"s1/a": ["The", "boat"], "s2/a": []}
    assert project.recordings.get(name="s2/a").originals.get().file.read() == wav(300)
    assert list(list_stored_files(f"{project.folder}/uploads")) == []


def test_several_zips_keep_their_names_apart_and_a_bad_one_stops_nothing(project, send):
    upload = send(
        {"anna.zip": zipped({"1.wav": wav()}), "ben.zip": zipped({"1.wav": wav(300)}), "c.zip": b"PK"}
    )
    assert dict(project.recordings.values_list("name", "speaker")) == {"anna/1": "anna", "ben/1": "ben"}
    assert upload["outcomes"]["refused"] == 1


def test_an_interrupted_upload_asks_only_for_what_is_missing(api, base, announce, put):
    upload = announce(FILES)
    for number in (0, 2, 2):
        put(upload, FILES, number)
    assert "5 of 7 parts" in api.post(f"{base}{upload['id']}/import/").json()["detail"]
    assert announce(FILES)["missing_parts"] == [1, 3, 4, 5, 6]
    assert len(list(list_stored_files())) == 2
    assert announce(FILES, modified=2)["id"] != upload["id"]


def test_an_interrupted_import_goes_on_and_reports_everything_once(
    project, api, base, announce, put, monkeypatch
):
    def stop_halfway(fraction):
        if project.recordings.exists():
            raise JobInterruptedError

    upload = announce(FILES)
    for number in upload["missing_parts"]:
        put(upload, FILES, number)
    api.post(f"{base}{upload['id']}/import/")
    monkeypatch.setattr(importing, "_BATCH_SIZE", 1)
    with pytest.raises(JobInterruptedError):
        importing.import_upload(Upload.objects.get(), stop_halfway)
    importing.import_upload(Upload.objects.get(), lambda fraction: None)
    report = api.get(f"{base}{upload['id']}/report/").json()["results"]
    assert [line["outcome"] for line in report] == ["added", "unpaired", "added"]


def test_a_part_of_the_wrong_length_is_refused(announce, put):
    assert "must hold 10000 bytes" in put(announce(FILES), {"a": b"short"}, 0).json()["detail"]


@pytest.mark.parametrize(
    ("path", "size", "cause"), [("../a.wav", 1, "leads out"), ("a.zip", 10**11, "50 GB")]
)
def test_an_upload_beyond_the_limits_is_refused_before_it_is_sent(api, base, path, size, cause):
    assert cause in api.post(base, {"files": [{"path": path, "size": size}]}).json()["detail"]


def test_a_full_disk_is_named_and_leaves_no_half_part(announce, put, monkeypatch):
    save = FileSystemStorage._save

    def fill_up(*arguments):
        save(*arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "_save", fill_up)
    response = put(announce(FILES), FILES, 0)
    assert (response.status_code, list(list_stored_files())) == (507, [])
    assert "disk is full" in response.json()["detail"]
    assert 0 in announce(FILES)["missing_parts"]


def test_abandoned_parts_go_after_a_week(announce, put):
    put(announce(FILES), FILES, 3)
    Upload.objects.update(created_at=timezone.now() - timedelta(days=8))
    announce({"other.wav": wav()})
    assert list(list_stored_files()) == []


@pytest.mark.parametrize(("choice", "durations_s"), [("keep", [1]), ("replace", [2]), ("add", [1, 2])])
def test_a_conflict_is_settled_without_sending_again(project, api, base, send, run_jobs, choice, durations_s):
    send({"a.wav": wav()})
    upload = send({"a.wav": wav(300, 2)})
    api.post(f"{base}{upload['id']}/settle/", {"on_conflict": choice})
    run_jobs()
    assert sorted(project.recordings.values_list("duration_s", flat=True)) == durations_s
    assert api.get(f"{base}{upload['id']}/").json()["outcomes"]["conflict"] == 0
    assert list(list_stored_files(f"{project.folder}/uploads")) == []


def test_one_request_is_enough_for_a_script(project, api, base, run_jobs):
    response = api.post(
        f"{base}whole/", {"file": SimpleUploadedFile("c.zip", zipped(FILES))}, format="multipart"
    )
    run_jobs()
    assert (response.status_code, project.recordings.count()) == (202, 2)
