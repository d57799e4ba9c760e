import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.analysis.consensus.studies import imported_study
from tests.analysis.votes.test_reading import WIDE


def test_votes_are_imported_analysed_and_downloaded(api, project, run_jobs):
    studies = f"/api/projects/{project.pk}/studies"
    made = api.post(
        f"{studies}/import/", {"files": [SimpleUploadedFile("a.csv", WIDE.encode())]}, format="multipart"
    )
    assert (made.status_code, made.json()["layers"], made.json()["warnings"]) == (201, ["boundary"], [])
    results = f"{studies}/{made.json()['id']}/results/"
    waiting = api.get(results)
    assert (waiting.status_code, waiting.json()["state"]) == (202, "queued")
    run_jobs()
    assert [word["majority"] for word in api.get(results).json()["words"]] == [True, False]

    assert api.patch(f"{results}settings/", {"threshold": 0.4}).json()["threshold"] == 0.4
    assert api.get(f"{results}words.csv").status_code == 202
    assert api.get(results, {"stale": "true"}).json()["is_current"] is False
    run_jobs()
    assert "007,1,žába,2,0.5,0.0,0.5,1," in api.get(f"{results}words.csv").text


@pytest.mark.parametrize(
    "change", [{"threshold": 1}, {"maybe": "x"}, {"weights": {"nobody": 1}}, {"seed": 2**40}, []]
)
def test_bad_settings_are_a_client_error(api, project, change):
    study = imported_study(project)
    assert (
        api.patch(f"/api/projects/{project.pk}/studies/{study.pk}/results/settings/", change).status_code
        == 400
    )


def test_an_unreadable_file_is_a_client_error_that_names_it(api, project):
    files = [SimpleUploadedFile("notes.csv", b"a,b\n1,2\n")]
    response = api.post(f"/api/projects/{project.pk}/studies/import/", {"files": files}, format="multipart")
    assert response.status_code == 400
    assert "notes.csv has no column item" in response.json()["detail"]
