"""What a researcher can change about recordings. Open studies keep their own words and audio throughout."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.template.defaultfilters import pluralize

from corpus.contents import mark_edited, recompose
from corpus.formats.documents import parse_transcript
from corpus.formats.limits import MAX_WORDS
from corpus.formats.manifest import DETAILS, some_of
from corpus.formats.words import split_words
from corpus.models import Recording
from corpus.signals import announce_changes
from corpus.stored_files import batches, file_fields
from workspace.errors import InputError
from workspace.models import Project
from workspace.projects import record_action

WORD_SEPARATOR = "|"
_BATCH_SIZE = 50
_EDITED_FIELDS = (
    *("text", "words", "word_count", "word_times", "has_words_from_tiers"),
    *("tier_roles", "warnings", "search_text", "edited"),
)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n")).strip()


def count_recordings(count: int) -> str:
    return f"{count:,} recording{pluralize(count)}"


def set_details(project: Project, recording_ids: Sequence[int], details: Mapping[str, str]) -> int:
    """Gives recordings the speaker, language, style or text_id in `details`. Returns how many changed."""
    details = {detail: _tidy(details[detail]) for detail in DETAILS if detail in details}
    changed = 0
    for batch in batches(recording_ids):
        with transaction.atomic():
            by_edits: dict[tuple[str, ...], list[int]] = {}
            for recording in (
                project.recordings.filter(pk__in=batch)
                .select_for_update()
                .only("edited", "project", *DETAILS)
            ):
                if differing := [key for key, value in details.items() if getattr(recording, key) != value]:
                    mark_edited(recording, *differing)
                    by_edits.setdefault(tuple(recording.edited), []).append(recording.pk)
            for edited, ids in by_edits.items():
                changed += Recording.objects.filter(pk__in=ids).update(edited=list(edited), **details)
                announce_changes(ids if "language" in details else [])
    return changed


def editable_text(recording: Recording) -> str:
    """The transcript, or the words with bars between them if it would not split into just these."""
    if split_words(recording.text) == recording.words:
        return recording.text.replace(WORD_SEPARATOR, " ")  # A transcript's own bars mark phrases, not words.
    return f" {WORD_SEPARATOR} ".join(recording.words) + f" {WORD_SEPARATOR}" * (len(recording.words) == 1)


def read_typed_words(typed: str) -> tuple[str, list[str]]:
    """The text and its words. Bars, if there are any, say exactly where each word ends."""
    typed = _tidy(typed)
    if WORD_SEPARATOR not in typed:
        return typed, parse_transcript(typed, "The text").words if typed else []
    words = [word for piece in typed.split(WORD_SEPARATOR) if (word := " ".join(piece.split()))]
    if len(words) > MAX_WORDS:
        raise InputError(f"A recording can have {MAX_WORDS:,} words at most.")
    return " ".join(words), words


@transaction.atomic
def _edit(recording: Recording, change: Callable[[Recording], bool]) -> None:
    recording.refresh_from_db(from_queryset=Recording.objects.select_for_update())
    is_new = change(recording)
    recording.save(update_fields=_EDITED_FIELDS)
    announce_changes([recording.pk] * is_new)


def correct_words(recording: Recording, typed: str) -> None:
    """With nothing typed, the words come from the recording's tiers, if it has any."""
    text, words = read_typed_words(typed)

    def change(current: Recording) -> bool:
        if (text, words) == (current.text, current.words):
            return False
        mark_edited(current, "words")
        return recompose(current, text, current.tier_roles, words)

    _edit(recording, change)


def choose_tiers(recording: Recording, roles: Mapping[str, int | None], *, take_words: bool = False) -> None:
    """`roles` gives positions in `recording.tiers`, or None for no tier. Roles left out stay as they are.

    With `take_words`, the tiers' words replace the transcript.
    """
    _edit(recording, lambda current: _apply_roles(current, roles, take_words=take_words))


def _apply_roles(recording: Recording, roles: Mapping[str, int | None], *, take_words: bool) -> bool:
    chosen = {role: at for role, at in (recording.tier_roles | dict(roles)).items() if at is not None}
    for role, position in chosen.items():
        if not (0 <= position < len(recording.tiers) and recording.tiers[position]["type"] == "interval"):
            raise InputError(f"{recording.name} has no interval tier at position {position} for its {role}.")
    if take_words and not chosen.keys() & {"words", "sentences"}:
        raise InputError(f"Choose a tier of words or sentences to take the words of {recording.name} from.")
    mark_edited(recording, "tiers", *["words"] * take_words)
    if take_words or recording.has_words_from_tiers:
        return recompose(recording, "", chosen)
    return recompose(recording, recording.text, chosen, recording.words)


def choose_tiers_by_name(
    project: Project,
    recording_ids: Sequence[int],
    names: Mapping[str, str],
    *,
    take_words: bool = False,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> None:
    """Raises InputError at the end if some recordings lack a tier. The others are changed all the same."""
    lacking = []
    for done, batch in enumerate(batches(recording_ids, _BATCH_SIZE)):
        with transaction.atomic():
            changed = []
            for recording in project.recordings.filter(pk__in=batch).select_for_update():
                found = {role: _position(recording.tiers, name) for role, name in names.items()}
                if None in found.values():
                    lacking.append(recording.name)
                    continue
                changed += [recording.pk] * _apply_roles(recording, found, take_words=take_words)
                recording.save(update_fields=_EDITED_FIELDS)
            announce_changes(changed)
        on_progress(min((done + 1) * _BATCH_SIZE / len(recording_ids), 1))
    if lacking:
        raise InputError(
            f"{count_recordings(len(lacking))} lacked a chosen tier or had two of its name, and stayed as "
            f"before: {some_of(lacking)}. Choose their tiers on their own pages."
        )


def _position(tiers: list[dict[str, Any]], name: str) -> int | None:
    found = [i for i, tier in enumerate(tiers) if tier["name"] == name and tier["type"] == "interval"]
    return found[0] if len(found) == 1 else None


def remove_recordings(
    project: Project, recording_ids: Sequence[int], user: User | None
) -> tuple[int, list[str]]:
    """Deletes the rows. Returns their number, and the stored files that may now be discarded."""
    names, files = [], []
    for batch in batches(recording_ids, 200):
        with transaction.atomic():
            recordings = project.recordings.filter(pk__in=batch)
            for name, audio in recordings.values_list("name", "audio"):
                names.append(name)
                files.append(audio)
            files += _dependent_files(recordings)
            recordings.only("pk", "project").delete()
    if names:
        record_action(project, user, f"Deleted {count_recordings(len(names))}: {some_of(names)}.")
    return len(names), files


def _dependent_files(recordings: models.QuerySet[Recording]) -> list[str]:
    """The files of rows, in any app, that go when their recording goes."""
    files: list[str] = []
    for relation in Recording._meta.related_objects:
        if relation.on_delete is models.CASCADE:
            model: Any = relation.related_model
            rows = model._default_manager.filter(**{f"{relation.field.name}__in": recordings.values("pk")})
            for field in file_fields(model):
                files += rows.values_list(field, flat=True)
    return files
