import io
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.labelling import edges
from analysis.labelling.models import ModelLabels
from analysis.labelling.training import label_rest
from corpus.models import Recording
from corpus.signals import recordings_changed
from listening.models import Study
from segmentation.models import WordTiming
from segmentation.store import describe_transcript
from tests.analysis.labelling.conftest import HEARD, UNHEARD, find_boundaries
from tests.listening.factories import make_study, visitor
from workspace.models import Job


@pytest.fixture
def address(project):
    return f"/api/projects/{project.pk}/classifier/"


@pytest.fixture
def train_and_label(api, address, run_jobs):
    def run(**source):
        for path, body in (("", source), ("labels/", {})):
            assert api.post(address + path, body, format="json").status_code == 202
            run_jobs()
        return api.get(address).json()

    return run


def planted_edges(recordings):
    return {
        each.pk: [
            end_s for (_, end_s), ends in zip(each.word_times, find_boundaries(each), strict=False) if ends
        ]
        for each in recordings
    }


def test_from_a_consensus_to_labels_edges_and_a_new_study(
    project, corpus, study, api, address, train_and_label
):
    assert edges.available_sources(project) == ["consensus"]
    before = edges.edges_fingerprint(project, "model")
    status = train_and_label(studies=[study.pk])
    assert (status["figures"]["f1"], status["figures"]["slots"], status["labelled"]) == (
        1,
        8 * HEARD,
        UNHEARD,
    )
    assert status["figures"]["single_listener"]["recall"] == pytest.approx(3.5 / 4, abs=0.02)
    assert status["is_current"]

    rows = api.get(address + "labels/").json()["results"]
    assert [(row["name"], row["labelled_by"], [p > 0.5 for p in row["probabilities"]]) for row in rows] == [
        (recording.name, "model", find_boundaries(recording)) for recording in corpus[HEARD:]
    ]
    archive = zipfile.ZipFile(io.BytesIO(api.get(address + "download/?file=textgrids").getvalue()))
    assert archive.namelist() == [f"{recording.name}.TextGrid" for recording in corpus[HEARD:]]
    assert edges.perceived_edges(project, "consensus") == planted_edges(corpus[:HEARD])
    assert edges.perceived_edges(project, "model") == planted_edges(corpus)
    assert edges.edges_fingerprint(project, "model") != before

    by_doubt = [row["name"] for row in sorted(rows, key=lambda row: -row["doubt"])]
    for expected in (by_doubt[:2], by_doubt[2:]):
        draft = Study.objects.get(pk=api.post(address + "follow-up/", {"sentences": 2}).json()["id"])
        assert ({item.name for item in draft.test_items}, draft.state, draft.min_plays) == (
            {*expected},
            "draft",
            2,
        )
    assert api.post(address + "follow-up/").status_code == 400

    study.participants.filter(code="d").update(use_in_analysis=False)
    assert not api.get(address).json()["is_current"]


def test_changed_and_misfitting_recordings_are_kept_out(
    project, corpus, study, api, address, train_and_label
):
    changed, misfit, labelled = corpus[0], corpus[-1], corpus[-2]
    Recording.objects.filter(pk=changed.pk).update(words=changed.words[::-1])
    Recording.objects.filter(pk=misfit.pk).update(word_times=None)
    words = [[*span, 0.1] for span in misfit.word_times]
    WordTiming.objects.create(
        recording=misfit, fingerprint=describe_transcript(misfit), words=words, fits=False
    )
    status = train_and_label(studies=[study.pk])
    assert (status["figures"]["left_out"], status["untimed"]) == ([changed.name], 1)
    assert not ModelLabels.objects.filter(recording=misfit).exists()

    recordings_changed.send(Recording, recording_ids=[labelled.pk])
    assert api.get(address).json()["unlabelled"] == 1
    assert labelled.name.encode() not in api.get(address + "download/?file=txt").content


def test_a_tier_trains_it_and_a_failure_keeps_what_was_there(
    project, corpus, api, address, train_and_label, run_jobs, viewer, client_of
):
    status = train_and_label(tier="Breaks")
    assert (status["figures"]["f1"], status["figures"]["single_listener"]) == (1, None)
    assert edges.perceived_edges(project, "model") == planted_edges(corpus)

    api.post(address, {"tier": "tones"}, format="json")
    run_jobs(allow_failure=True)
    assert "tier called “tones”" in Job.objects.get(task="labelling.train").error
    assert api.get(address).json() == status

    client, counts = client_of(viewer), []
    index = client.get(reverse("labelling:index", args=[project.pk])).text
    assert ("labelled by the model" in index, "Train on the tier" in index) == (True, False)
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("labelling:labels", args=[project.pk]))
        counts.append(len(queries))
        ModelLabels.objects.last().delete()
    assert counts[0] == counts[1]

    recordings_changed.send(Recording, recording_ids=[corpus[0].pk])
    assert not api.get(address).json()["is_current"]


def test_without_data_it_says_what_is_needed(project, neighbour, owner_client, api, address):
    assert "Nothing to learn from yet" in owner_client.get(reverse("labelling:index", args=[project.pk])).text
    assert api.get(address).status_code == 404
    elsewhere = make_study(neighbour.memberships.get().project)
    visitor(elsewhere).start().finish()
    for body in ({}, {"studies": [elsewhere.pk]}, {"studies": [1], "tier": "breaks"}):
        assert api.post(address, body, format="json").status_code == 400
    assert api.post(address + "labels/").json() == {"detail": "Train a classifier first."}
    assert not project.jobs.exists()


def test_labelling_carries_on_while_another_process_writes(
    project, corpus, train_and_label, contested_progress
):
    train_and_label(tier="breaks")
    recording = corpus[-1]
    segmentation, acoustics = recording.segmentation, recording.segmentation.acoustics
    for number in range(60):  # More than are fetched at once.
        recording.pk = segmentation.pk = acoustics.pk = None
        recording.name = f"copy-{number}"
        recording.save()
        segmentation.recording = recording
        segmentation.save()
        acoustics.segmentation = segmentation
        acoustics.save()
    label_rest(project.classifier, contested_progress)
    assert ModelLabels.objects.count() == UNHEARD + 60
