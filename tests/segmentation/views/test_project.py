import csv
import gzip
import io
from functools import partial

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from segmentation import own_models, store
from segmentation.hmm import load_model
from segmentation.models import Segmentation
from workspace.models import Project


@pytest.fixture
def pages(project):
    return f"/projects/{project.pk}/segments/"


@pytest.fixture
def segmenter_api(project):
    return f"/api/projects/{project.pk}/segmenter/"


def test_an_empty_project_explains_itself(pages, owner_client, run_jobs):
    owner_client.get(pages + "checks/")
    run_jobs()
    texts = {
        "": "No recordings yet",
        "checks/": "Nothing to check",
        "phones/": "No phone labels",
        "model/": "Train on",
    }
    for tab, text in texts.items():
        assert text in owner_client.get(pages + tab).text
    assert owner_client.get(pages + "download/").status_code == 400


def test_pages_make_no_more_queries_for_more_recordings(
    pages, labelled, add_recordings, owner_client, run_jobs
):
    def count_queries():
        owner_client.get(pages + "checks/")
        run_jobs()
        with CaptureQueriesContext(connection) as queries:
            for tab in ("", "checks/", "model/", "phones/", "download/", "download/?file=textgrids"):
                assert owner_client.get(pages + tab).getvalue()
        return len(queries)

    few = count_queries()
    add_recordings("two", "three", phones=True)
    assert count_queries() == few


def test_the_table_has_each_segment_with_its_properties(pages, labelled, owner_client):
    table = owner_client.get(pages + "download/?sonorants=C").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert "".join(row["class"] for row in rows) == "SCVCVCVCVS"
    assert float(rows[1]["log_dur"]) == pytest.approx(np.log(0.125))


def test_downloads_are_sent_a_recording_at_a_time(pages, add_recordings, owner_client):
    add_recordings("one", "two")
    header, *pieces = owner_client.get(pages + "download/").streaming_content
    assert [piece[:4] for piece in pieces] == [b"one,", b"two,"]
    packed = owner_client.get(pages + "download/", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.getvalue()) == b"".join([header, *pieces])
    first, *_ = owner_client.get(pages + "download/?file=textgrids").streaming_content
    assert b"one.TextGrid" in first and b"two.TextGrid" not in first


def test_checks_judge_the_recogniser_against_phones_or_letters(
    segmenter_api, labelled, add_recordings, api, run_jobs
):
    add_recordings("spelt", text="sasa sasa sa")
    Segmentation.objects.update(recognised=[[0, 0.55, "C"], [0.55, 1.6, "V"]])
    assert api.get(segmenter_api + "checks/").status_code == 202
    run_jobs()

    results = api.get(segmenter_api + "checks/").json()["results"]
    points = [
        (point["expected_from"], point["expected"], point["found"])
        for point in results["V"]["counts"]["recordings"]
    ]
    assert points == [("phones", 3, 1), ("letters", 5, 1)]
    accuracy = {row["label"]: row["accuracy"] for row in results["V"]["phones"]["by_phone"]}
    assert accuracy == pytest.approx({"a": 3 / 4, "s": 1 / 3, "m": 1})

    api.patch(segmenter_api, {"phone_table": {"m": "C"}})
    assert api.get(segmenter_api + "checks/").status_code == 202


def test_the_phone_table_is_set_on_the_page_or_by_a_file(project, pages, labelled, owner_client, run_jobs):
    owner_client.post(pages + "phones/", {"alphabet": "sampa", "class:m": "C", "class:a": ""})
    owner_client.post(pages + "phones/", {"table": SimpleUploadedFile("table.csv", b"phone,class\n@,X\n")})
    run_jobs()
    segmenter = store.find_segmenter(project)
    assert (segmenter.alphabet, segmenter.phone_table) == ("sampa", {"m": "C", "@": "X"})
    downloaded = owner_client.get(pages + "phones/?download").content
    owner_client.post(pages + "phones/", {"table": SimpleUploadedFile("table.csv", downloaded)})
    assert store.find_segmenter(project).phone_table == segmenter.phone_table


def test_a_trained_model_is_scored_used_and_checked_on_other_recordings(
    project, pages, segmenter_api, add_recordings, owner_client, api, run_jobs, monkeypatch
):
    monkeypatch.setattr(own_models, "train_model", partial(own_models.train_model, steps=2))
    add_recordings(*"abcde", phones=True, word_times=True)
    for _ in range(2):
        owner_client.post(pages + "model/", {"name": "Ours", "method": "adapt"})
        run_jobs()
    (model,) = api.get(segmenter_api + "models/").json()["results"]
    assert (len(model["recording_ids"]), model["scores"]["trained"]["tokens"]) == (4, 8)
    trained = load_model(api.get(segmenter_api + f"models/{model['id']}/").content)
    assert trained.to_bytes() != load_model().to_bytes()

    owner_client.post(pages + "model/", {"model": model["id"]})
    run_jobs()
    assert {row.settings["name"] for row in store.current_segmentations(project)} == {"Ours"}
    assert api.delete(segmenter_api + f"models/{model['id']}/").status_code == 400
    owner_client.get(pages + "checks/")
    run_jobs()
    assert owner_client.get(pages + "checks/").context["phones"]["tokens"] == 8
    project.delete()


def test_training_without_labels_says_what_is_missing(project, segmenter_api, api, run_jobs):
    job = api.post(segmenter_api + "models/", {"name": "Ours"}).json()
    assert api.post(segmenter_api + "models/", {"name": "Again"}).status_code == 400
    run_jobs(allow_failure=True)
    assert "No recording has phone labels" in project.jobs.get(pk=job["id"]).error


def test_another_projects_model_cannot_be_chosen(pages, segmenter_api, neighbour, api, owner_client):
    theirs = Project.objects.get(name="Elsewhere").trained_models.create(name="Theirs", recording_ids=[])
    assert api.patch(segmenter_api, {"source": "trained", "trained_model": theirs.pk}).status_code == 400
    assert owner_client.post(pages + "model/", {"model": theirs.pk}).status_code == 400
    assert api.get(segmenter_api + f"models/{theirs.pk}/").status_code == 404
