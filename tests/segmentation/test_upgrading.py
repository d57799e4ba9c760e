"""A project that was segmented before the shipped model's weights changed."""

import numpy as np
import pytest

from analysis.rhythm_runs.inputs import load_corpus
from analysis.rhythm_runs.models import Run
from corpus.editing import correct_words
from segmentation import cutting, store
from segmentation.corrections import correct_segments
from segmentation.exports import describe_segments
from segmentation.hmm import NetworkModel, load_model, recogniser
from segmentation.models import WordTiming
from segmentation.tasks import request_segmentation


@pytest.fixture(params=["new weights", "new weights and version"])
def upgrade(request, monkeypatch, settings):
    def install():
        generator = np.random.default_rng(0)
        arrays = {
            name: (values * generator.uniform(0.7, 1.3, values.shape)).astype(np.float32)
            for name, values in load_model().arrays.items()
        }
        model = NetworkModel(arrays)
        monkeypatch.setattr(recogniser, "_load_shipped", lambda kind: model)
        cutting._load_model.cache_clear()
        if "version" in request.param:
            settings.VERSION = "99.0"
        return model.digest

    yield install
    cutting._load_model.cache_clear()


def test_nothing_changes_until_the_researcher_asks(
    project, owner, add_recordings, upgrade, run_jobs, django_capture_on_commit_callbacks
):
    edited, untouched = add_recordings("edited", "untouched")
    correct_segments(edited, [(0.05, 0.1, "V")], owner)

    def read():
        timing = WordTiming.objects.values().get(recording=untouched)
        return store.fingerprint(project), describe_segments(edited), timing

    before = read()
    upgrade()
    with django_capture_on_commit_callbacks(execute=True):
        correct_words(edited, "sa ma sasa")
    request_segmentation(project.recordings.all())
    run_jobs()
    assert read() == before
    assert len(store.load_word_times([edited])[edited.pk].end_s) == 3


def test_the_pages_name_the_earlier_weights_and_renew_them(
    project, owner, add_recordings, upgrade, run_jobs, owner_client, api
):
    (old,) = add_recordings("old")
    correct_segments(old, [(0.05, 0.1, "V")], owner)
    before, pages = describe_segments(old), f"/projects/{project.pk}/segments/"
    sha256 = upgrade()
    assert store.warn_of_mixed_weights(project) == []
    add_recordings("new")
    owner_client.get(pages + "checks/")
    run_jobs()

    text, weights = owner_client.get(pages).text, before["model_sha256"][:8]
    assert (
        f"1 recording was cut by Juncture {before['program_version']}, with the weights <code>{weights}"
        in text
    )
    assert "different versions of the model" in text
    assert "different versions of the model" in load_corpus(project, Run.Edges.PAUSES).warnings[0]
    assert weights in owner_client.get(f"/projects/{project.pk}/recordings/{old.pk}/segments/").text

    owner_client.post(pages)
    run_jobs()
    after = describe_segments(old)
    assert (after["model_sha256"], after["corrected"]) == (sha256, before["corrected"])
    assert WordTiming.objects.get(recording=old).settings["model_sha256"] == sha256
    assert "cut by Juncture" not in owner_client.get(pages).text
    assert api.get(f"/api/projects/{project.pk}/segmenter/checks/").status_code == 202
