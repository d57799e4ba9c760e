"""A study's life: draft, open, closed, erased. The form and the API both come here."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.utils import timezone

from corpus.models import Recording
from corpus.stored_files import discard_unreferenced
from listening import items
from listening.models import Answer, Participant, Study, Trial
from listening.questionnaire import parse_questions
from listening.tasks import prepare_clips
from listening.texts import PLACEHOLDER, built_in_texts
from workspace.errors import InputError
from workspace.jobs import enqueue
from workspace.models import Project, Role
from workspace.projects import record_action
from workspace.storage import delete_stored_folder

FROZEN_SETTINGS = (
    *("task", "show_punctuation", "match_loudness", "lossless_audio", "min_plays", "max_plays"),
    *("items_per_listener", "practice_trials", "attention_trials", "repeated_trials"),
    *("headphone_check", "headphones_required"),
    *("ask_native_language", "ask_phonetic_education", "extra_questions"),
)
"""What makes participants comparable, and so cannot change once the study has opened."""

SETTINGS = (
    *("title", "language", "contact", "reworded_texts", *FROZEN_SETTINGS),
    *(
        "recruitment",
        "id_parameter",
        "completion_code",
        "screened_out_code",
        "return_url",
        "shared_computers",
    ),
    *("max_participants", "listeners_per_item", "dropout_after_hours"),
)


class SettingError(InputError):
    """A mistake that belongs to one setting, so that a form can show it there."""

    def __init__(self, setting: str, reason: str) -> None:
        super().__init__(f"{setting}: {reason}")
        self.setting = setting
        self.reason = reason


@transaction.atomic
def create_study(project: Project, title: str, recordings: Iterable[Recording], **settings: Any) -> Study:
    """A draft. `settings` are fields of `Study`."""
    study = Study(project=project, title=title, **settings)
    _check_settings(study)
    study.save()
    items.set_test_recordings(study, recordings)
    _check_item_count(study)
    return study


@transaction.atomic
def update_study(
    study: Study, by: User | None = None, recordings: Iterable[Recording] | None = None, **settings: Any
) -> Study:
    study.lock()
    changed = [name for name, value in settings.items() if getattr(study, name) != value]
    if study.state != Study.State.DRAFT:
        frozen = [name for name in changed if name in FROZEN_SETTINGS]
        if recordings is not None and set(recordings) != set(items.select_test_recordings(study)):
            frozen.append("recordings")
        if frozen:
            raise SettingError(frozen[0], "This cannot change once the study has opened.")
    for name in changed:
        setattr(study, name, settings[name])
    _check_settings(study)
    study.save()
    if study.state == Study.State.DRAFT:
        items.set_test_recordings(
            study, items.select_test_recordings(study) if recordings is None else recordings
        )
        _check_item_count(study)
    elif changed:
        what = ", ".join(name.replace("_", " ") for name in changed)
        record_action(study.project, by, f"Changed the study “{study.title}”: {what}.")
    return study


@transaction.atomic
def open_study(study: Study, by: User | None = None) -> None:
    """Let participants in. The first time, this freezes the words and the audio."""
    study.lock()
    if study.is_imported:
        raise InputError("Imported votes have no audio, so their study cannot be opened.")
    if study.state == Study.State.OPEN:
        return
    if study.state == Study.State.DRAFT:
        items.freeze_items(study)
        study.opened_at = timezone.now()
        title = f"Preparing the audio of “{study.title}”"
        enqueue(prepare_clips, study.project, study.pk, {"study_id": study.pk}, title=title)
    study.state = Study.State.OPEN
    study.save()
    record_action(study.project, by, f"Opened the study “{study.title}”.")


@transaction.atomic
def close_study(study: Study, by: User | None = None, *, let_finish: bool = True) -> None:
    """Let nobody else in. Unless `let_finish`, those who have started are stopped too."""
    study.lock()
    if study.state == Study.State.DRAFT or study.is_imported:
        raise InputError("Only a study that has been open can be closed.")
    study.state, study.finish_after_close = Study.State.CLOSED, let_finish
    study.save()
    whom = "new participants" if let_finish else "everyone"
    record_action(study.project, by, f"Closed the study “{study.title}” to {whom}.")


def can_return_to_draft(study: Study) -> bool:
    started = study.participants.exclude(status=Participant.Status.INVITED)
    return study.state != Study.State.DRAFT and not study.is_imported and not started.exists()


@transaction.atomic
def return_to_draft(study: Study, by: User | None = None) -> None:
    study.lock()
    if not can_return_to_draft(study):
        raise InputError("Somebody has taken part already. Make a copy of the study and change that.")
    clips = list(study.items.values_list("clip", flat=True))
    transaction.on_commit(lambda: discard_unreferenced(clips))
    study.items.update(clip="")
    study.state, study.opened_at = Study.State.DRAFT, None
    study.save()
    record_action(study.project, by, f"Took the study “{study.title}” back to a draft.")


def count_answers(study: Study) -> int:
    return Answer.objects.filter(participant__study=study).count()


def erase_study(study: Study, by: User, *, answer_count: int) -> None:
    """Delete a study with all its votes. `answer_count` is how many the user was told would go."""
    folder, audio = study.folder, set(study.items.values_list("audio", flat=True))
    with transaction.atomic():
        if (stored := count_answers(study)) and not _is_owner(by, study.project):
            raise PermissionDenied("Only an owner of the project can erase a study that has answers.")
        if stored != answer_count:
            raise InputError(f"The study now has {stored} answers, not {answer_count}. Nothing was erased.")
        record_action(study.project, by, f"Erased the study “{study.title}” and its {stored} answers.")
        Answer.objects.filter(participant__study=study).delete()
        Trial.objects.filter(participant__study=study).delete()
        study.delete()
    delete_stored_folder(folder)
    discard_unreferenced(audio)


def _is_owner(user: User, project: Project) -> bool:
    return project.memberships.filter(user=user, role=Role.OWNER).exists()


def _check_item_count(study: Study) -> None:
    if study.items_per_listener and study.items_per_listener > (count := study.test_items.count()):
        raise SettingError("items_per_listener", f"The study has only {count} recordings.")


def _check_settings(study: Study) -> None:
    try:
        study.clean_fields()
    except ValidationError as error:
        setting, reasons = next(iter(error.message_dict.items()))
        raise SettingError(setting, reasons[0]) from error
    if study.max_plays is not None and study.max_plays < study.min_plays:
        raise SettingError("max_plays", "This cannot be fewer than the plays required.")
    try:
        parse_questions(study.extra_questions)
    except InputError as error:
        raise SettingError("extra_questions", str(error)) from error
    _check_return(study)
    _check_wording(study)


def _check_return(study: Study) -> None:
    if study.return_url:
        try:
            URLValidator(["https", "http"])(study.return_url)
        except ValidationError as error:
            raise SettingError("return_url", "Give a whole address, starting with https://") from error
    is_credit_url = "credit_token" in parse_qs(urlsplit(study.return_url).query)
    if study.recruitment == Study.Recruitment.SONA and not is_credit_url:
        raise SettingError("return_url", "Paste SONA's client-side completion URL, which has a credit_token.")
    if study.recruitment == Study.Recruitment.PROLIFIC:
        if not study.completion_code:
            raise SettingError("completion_code", "Prolific needs a completion code.")
        can_screen_out = study.headphones_required and study.headphone_check != Study.Headphones.NONE
        if can_screen_out and study.screened_out_code in ("", study.completion_code):
            raise SettingError("screened_out_code", "Prolific needs a separate code for those screened out.")


def _check_wording(study: Study) -> None:
    built_in = built_in_texts(study.language)
    for key, text in study.reworded_texts.items():
        if key not in built_in or not text.strip():
            raise SettingError("reworded_texts", f"{key!a} is not one of the texts, or is empty.")
        offered, used = set(PLACEHOLDER.findall(built_in[key])), set(PLACEHOLDER.findall(text))
        if unknown := used - offered:
            raise SettingError("reworded_texts", f"“{text[:60]}” cannot use {{{min(unknown)}}}.")
        if "word" in offered - used:
            raise SettingError("reworded_texts", f"“{text[:60]}” needs {{word}}, to say which word is meant.")
