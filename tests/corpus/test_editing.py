from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from django.apps import apps
from django.db import connection

from corpus import editing
from corpus.cutting import cut_into_sentences
from listening.studies import create_study, open_study
from tests.corpus.samples import WORDS, textgrid, tone, wav
from workspace.storage import list_stored_files

SENTENCES = [(0.1, 0.9, "The blue boat."), (0.9, 1.0, "<noise>"), (1.0, 1.9, "It left!")]
STORY = {"s1/story.wav": wav(duration_s=2), "manifest.csv": "file,language,text_id\nstory,eng,t"}


@pytest.fixture
def base(project):
    return f"/api/projects/{project.pk}/recordings/"


def test_corrected_words_keep_their_times_only_while_the_tier_agrees(project, bring, api, base):
    bring({"a.wav": wav(), "a.txt": "the blew boat", "a.TextGrid": textgrid(words=WORDS)})
    address = f"{base}{project.recordings.get().pk}/"
    assert api.get(address).json()["word_times"] is None
    corrected = api.patch(address, {"text": "The blue boat."}).json()
    assert (corrected["word_times"][1], corrected["warnings"]) == ([0.3, 0.6], [])
    joined = api.patch(address, {"text": "the | blue boat"}).json()
    assert (joined["words"], joined["word_times"]) == (["the", "blue boat"], [[0.1, 0.3], [0.3, 0.9]])
    assert "no words" in api.patch(address, {"text": "?!"}).json()["detail"]


@pytest.mark.parametrize("typed", ["Yes, sir.", "in | New York", "小船 |"])
def test_saving_the_editor_untouched_changes_no_word(project, bring, typed):
    bring({"a.wav": wav(), "a.txt": "the boat | left today ||"})
    recording = project.recordings.get()
    assert editing.read_typed_words(editing.editable_text(recording))[1] == ["the", "boat", "left", "today"]
    editing.correct_words(recording, typed)
    assert editing.read_typed_words(editing.editable_text(recording))[1] == recording.words


def test_tiers_are_chosen_by_name_for_many_and_those_that_lack_one_are_named(
    project, bring, api, base, run_jobs
):
    grids = {"a": textgrid(X=[], Y=WORDS), "b": textgrid(Y=WORDS[:2], X=[]), "c": textgrid(Z=WORDS)}
    bring({f"{n}.wav": wav() for n in grids} | {f"{n}.TextGrid": grid for n, grid in grids.items()})
    api.post(f"{base}tiers/", {"ids": list(project.recordings.values_list("pk", flat=True)), "words": "Y"})
    run_jobs(allow_failure=True)
    assert dict(project.recordings.values_list("name", "word_count")) == {"a": 3, "b": 2, "c": 0}
    assert "stayed as before: c." in project.jobs.get().error


def test_a_tier_replaces_a_transcript_only_on_request(project, bring, api, base):
    bring({"a.wav": wav(), "a.txt": "other words", "a.TextGrid": textgrid(X=WORDS)})
    address = f"{base}{project.recordings.get().pk}/"
    assert api.patch(address, {"tier_roles": {"words": 0}}).json()["words"] == ["other", "words"]
    assert api.patch(address, {"take_words": True}).json()["words"] == ["the", "blue", "boat"]
    assert api.patch(address, {"tier_roles": {"words": 5}}).status_code == 400


def test_a_long_recording_is_cut_by_its_sentences_once(project, bring, api, base, run_jobs):
    words = [*WORDS, (1.0, 1.4, "it"), (1.4, 1.9, "left")]
    bring(STORY | {"s1/story.TextGrid": textgrid(2, sentences=SENTENCES, words=words)})
    story = project.recordings.get()
    for _ in range(2):
        api.post(f"{base}cut/", {"ids": [story.pk], "margin_s": 0.2})
        run_jobs()
    first, second = story.sentences.order_by("name")
    assert (first.name, first.text, first.duration_s) == ("s1/story_001", "The blue boat.", 1.0)
    assert (second.speaker, second.language, second.text_id) == ("s1", "eng", "t_002")
    assert (second.words, second.word_times) == (["It", "left"], [[0.1, 0.5], [0.5, 1.0]])
    np.testing.assert_allclose(soundfile.read(second.audio.path)[0], tone(duration_s=2)[14_400:], atol=1e-4)


def test_sentences_that_an_earlier_version_cut_find_their_place(project, bring):
    twins = [(2.0, 2.5, "Yes."), (3.0, 3.5, "Yes.")]
    bring({"story.wav": wav(duration_s=4), "story.TextGrid": textgrid(4, sentences=SENTENCES + twins)})
    cut_into_sentences(project.recordings.get(), margin_s=0.05)
    starts_s = (
        project.recordings.exclude(cut_from=None).order_by("name").values_list("cut_start_s", flat=True)
    )
    assert list(starts_s.all()) == [0.05, 0.95, 1.95, 2.95]
    project.recordings.update(cut_start_s=None)
    import_module("corpus.migrations.0002_cut_start").find_starts(
        apps, SimpleNamespace(connection=connection)
    )
    assert list(starts_s.all()) == [0.05, 0.95, None, None]


def test_cutting_without_a_sentence_tier_says_what_to_do(project, bring, api, base):
    bring(STORY)
    assert (
        "Choose its tiers" in api.post(f"{base}cut/", {"ids": [project.recordings.get().pk]}).json()["detail"]
    )


def test_deleting_removes_the_files_and_is_logged(project, bring, api, base):
    bring({"a.wav": wav(), "a.txt": "yes"})
    assert api.delete(f"{base}{project.recordings.get().pk}/").status_code == 204
    assert (list(list_stored_files()), project.log.first().text) == ([], "Deleted 1 recording: a.")


def test_an_open_study_outlives_the_replacing_and_deleting_of_its_recordings(project, bring, api, base):
    bring({"a.wav": wav(), "a.txt": "the blue boat", "b.wav": wav(300), "b.txt": "it left today"})
    study = create_study(project, "Boats", list(project.recordings.order_by("name")))
    open_study(study)

    def presented():
        return [(item.words, item.audio.read()) for item in study.items.order_by("pk")]

    before = presented()
    bring({"a.wav": wav(400), "a.txt": "other words"}, on_conflict="replace")
    assert (
        api.post(f"{base}delete/", {"ids": [each.pk for each in project.recordings.all()]}).json()["count"]
        == 2
    )
    assert presented() == before
    assert len(list(list_stored_files())) == 2


def test_another_projects_recordings_are_out_of_reach(project, bring, api, base, neighbour, run_jobs):
    theirs = neighbour.memberships.get().project
    bring(STORY | {"s1/story.TextGrid": textgrid(2, sentences=SENTENCES)}, into=theirs)
    before = list(theirs.recordings.values())
    for action in ("details", "tiers", "cut", "delete"):
        api.post(f"{base}{action}/", {"ids": [before[0]["id"]], "speaker": "x", "words": "sentences"})
    run_jobs()
    assert list(theirs.recordings.values()) == before
    assert api.get(f"{base}{before[0]['id']}/audio/").status_code == 404
