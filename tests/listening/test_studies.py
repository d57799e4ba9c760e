import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from corpus.stored_files import discard_unreferenced
from listening import items, panels, studies
from listening.models import Answer, Study
from listening.studies import SettingError, create_study, open_study, update_study
from tests.listening.factories import TEXTS, make_recording, make_study, visitor
from workspace.errors import InputError
from workspace.models import Membership, Role
from workspace.storage import list_stored_files


def test_words_come_without_punctuation_or_capitals_unless_asked_for(project):
    plain, punctuated = (make_study(project, TEXTS[1:2], show_punctuation=shown) for shown in (False, True))
    assert plain.items.get().shown_words == ["anna", "my", "neighbour", "keeps", "bees"]
    assert punctuated.items.get().shown_words == ["Anna,", "my", "neighbour,", "keeps", "bees."]


def test_a_draft_follows_its_recordings_and_an_open_study_does_not(project):
    study = make_study(project, is_open=False)
    project.recordings.filter(name="s000").update(words=["Put", "right"])
    project.recordings.filter(name="s001").delete()
    open_study(study)
    frozen = list(study.items.values_list("name", "words"))
    assert [name for name, _ in frozen] == ["s000", "s002"] and frozen[0][1] == ["Put", "right"]

    files = list(project.recordings.values_list("audio", flat=True))
    project.recordings.all().delete()
    discard_unreferenced(files)
    studies.close_study(study)
    open_study(study)
    visitor(study).start().finish()
    assert list(study.items.values_list("name", "words")) == frozen
    assert panels.load_panel(study).votes.shape == (1, 7)


def test_the_protocol_is_frozen_but_the_cap_is_not(project, owner):
    study = make_study(project)
    for change in ({"min_plays": 2}, {"task": "both"}, {"recordings": project.recordings.all()[:1]}):
        with pytest.raises(SettingError, match="cannot change"):
            update_study(study, owner, **change)
    assert update_study(study, owner, max_participants=5).max_participants == 5
    assert "max participants" in project.log.first().text


def test_a_study_goes_back_to_a_draft_only_until_someone_starts(project):
    study = make_study(project)
    studies.return_to_draft(study)
    open_study(update_study(study, task="both"))
    visitor(study).start()
    with pytest.raises(InputError, match="taken part"):
        studies.return_to_draft(study)


@pytest.mark.parametrize(
    "options",
    [
        {"min_plays": 0},
        {"min_plays": 3, "max_plays": 2},
        {"items_per_listener": 4},
        {"language": "../secret"},
        {"extra_questions": "Age\nAge"},
        {"extra_questions": "Hand | left"},
        {"return_url": "javascript:alert(1)"},
        {"recruitment": "sona", "return_url": "https://example.org/"},
        {"recruitment": "prolific", "completion_code": ""},
        {
            "recruitment": "prolific",
            "headphone_check": "woods",
            "headphones_required": True,
            "screened_out_code": "",
        },
        {"reworded_texts": {"unknown": "Hello"}},
        {"reworded_texts": {"next": "On to {nowhere}"}},
        {"reworded_texts": {"attention_boundary": "Mark something."}},
    ],
)
def test_a_mistake_names_its_setting_and_saves_nothing(project, options):
    with pytest.raises(SettingError) as caught:
        make_study(project, **options)
    assert caught.value.setting == list(options)[-1]
    assert not Study.objects.exists()


def test_a_recording_without_a_gap_is_named(project):
    with pytest.raises(InputError, match=r"“lone” needs a transcript"):
        create_study(project, "Short", [make_recording(project, "lone", "Yes.")])
    assert not items.usable_recordings(project).exists()


def test_practice_comes_from_outside_the_test_where_it_can(project):
    make_recording(project, "spare", "Not in the test.")
    study = make_study(project, practice_trials=2)
    assert [item.name for item in study.items.filter(role="practice")] == ["spare", "s002"]


def test_an_example_leaves_the_test_and_must_be_marked(project):
    study = make_study(project, is_open=False)
    example = items.add_example(study, project.recordings.get(name="s001"))
    assert [item.name for item in study.test_items] == ["s000", "s002"]
    with pytest.raises(InputError, match="no marks yet"):
        open_study(study)
    items.mark_example(study, example, {"boundary": "2010"})
    open_study(study)
    listener = visitor(study).start(until="tutorial")
    (shown,) = listener.page["examples"]
    assert (shown["marks"], shown["words"][0]) == ("2010", "anna")
    assert listener.get(f"sound/?name={shown['sound']}").status_code == 200


def test_erasing_a_study_takes_an_owner_and_the_right_count(project, owner, viewer):
    study = make_study(project)
    folder, recording = study.folder, project.recordings.first()
    visitor(study).start().finish()
    Membership.objects.filter(user=viewer).update(role=Role.EDITOR)
    with pytest.raises(PermissionDenied):
        studies.erase_study(study, viewer, answer_count=3)
    with pytest.raises(InputError, match="now has 3 answers"):
        studies.erase_study(study, owner, answer_count=2)
    studies.erase_study(study, owner, answer_count=3)
    assert not Study.objects.exists() and not Answer.objects.exists() and not list(list_stored_files(folder))
    assert default_storage.exists(recording.audio.name)
    assert "3 answers" in project.log.first().text
