import errno
import hashlib
import json

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from django.core.files.storage import FileSystemStorage

from corpus import editing, importing
from corpus.importing import import_corpus
from corpus.models import Original, ReportLine
from juncture.cli import import_corpus as import_command
from tests.corpus.samples import WORDS, textgrid, tone, wav, write_folder
from workspace.errors import InputError
from workspace.storage import list_stored_files

BOAT = {"s1/a.wav": wav(), "s1/a.txt": "The blue boat.", "manifest.csv": "file,language\na,eng"}


def assert_storage_holds_just_what_rows_name(project):
    named = [
        *project.recordings.values_list("audio", flat=True),
        *Original.objects.values_list("file", flat=True),
    ]
    assert sorted(list_stored_files()) == sorted(named)


def test_a_recording_arrives_with_its_sound_words_times_and_originals(
    project, bring, announced, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        assert bring(BOAT | {"s1/a.TextGrid": textgrid(words=WORDS)}) == {"s1/a.wav": "added"}
    recording = project.recordings.get()
    assert (recording.name, recording.speaker, recording.language) == ("s1/a", "s1", "eng")
    assert (recording.words, recording.word_times[2]) == (["The", "blue", "boat"], [0.6, 0.9])
    np.testing.assert_allclose(soundfile.read(recording.audio.path)[0], tone(), atol=1e-4)
    assert recording.audio_sha256 == hashlib.sha256(recording.audio.read()).hexdigest()
    assert recording.originals.get(is_audio=True).file.read() == wav()
    assert (ReportLine.objects.get().preview, announced) == ("The · blue · boat", [recording.pk])


def test_bad_files_do_not_stop_the_others(project, bring):
    files = {
        "a.wav": b"text",
        "b.wav": wav(),
        "b.txt": "{\\rtf1 x}",
        "c.txt": "alone",
        "manifest.csv": "x,y\n1,2",
    }
    assert bring(files) == {
        **dict.fromkeys(["a.wav", "b.txt", "manifest.csv"], "refused"),
        "b.wav": "added",
        "c.txt": "unpaired",
    }
    assert_storage_holds_just_what_rows_name(project)


def test_the_same_files_again_add_nothing_even_from_one_folder_further_out(project, bring):
    bring(BOAT)
    assert bring(BOAT) == {"s1/a.wav": "unchanged"}
    assert bring({f"all/{name}": content for name, content in BOAT.items()}) == {"all/s1/a.wav": "unchanged"}
    assert project.recordings.count() == 1
    assert_storage_holds_just_what_rows_name(project)


def test_the_same_sound_under_another_speaker_is_added_with_a_warning(project, bring):
    bring(BOAT)
    assert bring({"s2/a.wav": wav()}) == {"s2/a.wav": "added"}
    assert project.recordings.get(name="s2/a").warnings == ["Its audio is the same as that of s1/a."]


def test_texts_and_a_manifest_can_follow_without_the_audio(project, bring):
    bring({"set/s1/a.wav": wav(), "set/s1/b.wav": wav(300)})
    for files in (
        {"a.TextGrid": textgrid(words=WORDS)},
        {"s1/a.txt": "The blue boat!"},
        {"manifest.csv": "file,style\na,verse"},
    ):
        assert bring(files) == {"set/s1/a": "updated"}
    recording = project.recordings.get(name="set/s1/a")
    assert (recording.text, recording.word_times[0], recording.style) == (
        "The blue boat!",
        [0.1, 0.3],
        "verse",
    )


def test_a_changed_transcript_replaces_the_old_one_but_a_damaged_one_does_not(project, bring):
    bring(BOAT)
    assert bring(BOAT | {"s1/a.txt": "A red car."}) == {"s1/a.wav": "updated"}
    assert bring(BOAT | {"s1/a.txt": ""}) == {"s1/a.wav": "unchanged", "s1/a.txt": "refused"}
    assert project.recordings.get().words == ["A", "red", "car"]
    assert_storage_holds_just_what_rows_name(project)


def test_edits_are_overwritten_only_on_request(project, bring):
    bring(BOAT)
    editing.correct_words(recording := project.recordings.get(), "My words")
    editing.set_details(project, [recording.pk], {"language": "sco"})
    assert bring(BOAT) == {"s1/a.wav": "unchanged"}
    assert bring(BOAT | {"s1/a.TextGrid": textgrid(phones=WORDS)}) == {"s1/a.wav": "updated"}
    changed = BOAT | {"s1/a.txt": "A red car.", "manifest.csv": "file,language,style\na,deu,verse"}
    assert bring(changed) == {"s1/a.wav": "conflict"}
    assert project.recordings.values_list("text", "language", "style").get() == ("My words", "sco", "verse")
    assert bring(changed, on_conflict="replace") == {"s1/a.wav": "updated"}
    assert project.recordings.values_list("text", "language", "edited").get() == ("A red car.", "deu", [])


def test_a_choice_of_tiers_outlasts_a_new_textgrid(project, bring):
    bring({"a.wav": wav(), "a.TextGrid": textgrid(Mary=WORDS[:1], John=WORDS[1:])})
    editing.choose_tiers(project.recordings.get(), {"words": 1})
    bring({"a.TextGrid": textgrid(John=WORDS, Mary=[])})
    assert project.recordings.get().words == ["the", "blue", "boat"]


def test_other_audio_under_a_known_name_waits_for_a_decision(project, bring):
    bring(BOAT | {"s1/a.TextGrid": textgrid(words=WORDS)})
    before, other = project.recordings.get(), {"s1/a.wav": wav(300, 2), "s1/a.txt": "Other words"}
    assert bring(other) == {"s1/a.wav": "conflict"}
    assert project.recordings.get().audio == before.audio
    assert bring(other, on_conflict="add") == {"s1/a.wav": "added"}
    assert bring(other) == {"s1/a.wav": "unchanged"}
    project.recordings.get(name="s1/a (2)").delete()
    assert bring(other, on_conflict="replace") == {"s1/a.wav": "updated"}
    after = project.recordings.get()
    assert (after.pk, after.duration_s, after.words, after.tiers) == (before.pk, 2, ["Other", "words"], [])
    assert not before.audio.storage.exists(before.audio.name)


def test_a_full_disk_leaves_whole_recordings_only_and_a_second_run_completes(project, bring, monkeypatch):
    files = {f"{n}.wav": wav(200 + n, 0.1) for n in range(5)}
    save, saved = FileSystemStorage._save, []

    def fill_up(storage, name, content):
        saved.append(save(storage, name, content))
        if len(saved) == 8:
            raise OSError(errno.ENOSPC, "No space left on device")
        return saved[-1]

    monkeypatch.setattr(importing, "_BATCH_SIZE", 2)
    monkeypatch.setattr(importing, "_BATCH_S", 600)
    monkeypatch.setattr(FileSystemStorage, "_save", fill_up)
    with pytest.raises(InputError, match="disk is full"):
        bring(files)
    assert sorted(project.recordings.values_list("name", flat=True)) == ["0", "1"]
    assert_storage_holds_just_what_rows_name(project)
    assert sorted(bring(files).values()) == ["added"] * 3 + ["unchanged"] * 2


def test_progress_only_rises(project, tmp_path):
    fractions = []
    import_corpus(
        project, write_folder(tmp_path / "c", {"a.wav": wav(200, 20), "b.wav": wav()}), fractions.append
    )
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_the_command_imports_into_the_named_project(project, tmp_path, monkeypatch):
    monkeypatch.setattr(import_command, "open_site", lambda data: None)
    folder = write_folder(tmp_path / "c", BOAT)
    arguments = [str(folder), "--project", project.name]
    assert CliRunner().invoke(import_command.command, arguments).stdout == 'Project "Phrasing": added: 1.\n'
    write_folder(folder, {"b.wav": b""})
    result = CliRunner().invoke(import_command.command, [*arguments, "--json"])
    assert [line["outcome"] for line in json.loads(result.stdout)["files"]] == ["refused", "unchanged"]
    assert (result.exit_code, project.recordings.count()) == (1, 1)
