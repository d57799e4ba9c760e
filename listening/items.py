"""Which recordings a draft presents, and as what."""

import random
from collections.abc import Iterable, Sequence
from operator import attrgetter

from django.db import transaction
from django.db.models import QuerySet

from corpus.formats.words import display_form, punctuated
from corpus.models import Recording
from corpus.stored_files import discard_unreferenced
from listening.models import Item, Study, count_slots
from workspace.errors import InputError
from workspace.models import Project

LONGEST_ITEM_S = 600
PAPER_ITEM_COUNT = 100
_COPIED_FIELDS = ("name", "speaker", "language", "words", "audio_sha256", "duration_s")
_read_copied_fields = attrgetter(*_COPIED_FIELDS, "shown_words", "audio.name")
_HEAVY_FIELDS = ("tiers", "word_times", "warnings", "doubt_reasons")


def usable_recordings(project: Project) -> QuerySet[Recording]:
    """Those with a gap to mark, and short enough to be heard in one go."""
    usable = project.recordings.filter(word_count__gte=2, duration_s__lte=LONGEST_ITEM_S)
    return usable.defer(*_HEAVY_FIELDS).order_by("name")


def suggest_recording_ids(project: Project) -> list[int]:
    """All usable recordings or, as in Romportl's study, a random hundred of them."""
    ids = list(usable_recordings(project).values_list("id", flat=True))
    return random.Random(project.pk).sample(ids, min(len(ids), PAPER_ITEM_COUNT))


def _check_usable(study: Study, recording: Recording) -> None:
    if recording.project_id != study.project_id:
        raise InputError("A study can use only its own project's recordings.")
    if len(recording.words) < 2:
        raise InputError(f"“{recording.name}” needs a transcript of at least two words to be in a study.")
    if recording.duration_s > LONGEST_ITEM_S:
        raise InputError(
            f"“{recording.name}” is over {LONGEST_ITEM_S // 60} minutes long. Cut it into parts."
        )


def _copy_recording(study: Study, item: Item, recording: Recording) -> Item:
    if recording.words != item.words:
        item.example_marks = {}
    for field in _COPIED_FIELDS:
        setattr(item, field, getattr(recording, field))
    item.audio = recording.audio.name
    item.word_count = len(recording.words)
    if study.show_punctuation:
        item.shown_words = punctuated(recording.words, recording.text)
    else:
        item.shown_words = [display_form(word) for word in recording.words]
    return item


def _make_item(study: Study, recording: Recording, role: str) -> Item:
    _check_usable(study, recording)
    return _copy_recording(study, Item(study=study, recording=recording, role=role), recording)


def _with_recordings(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.select_related("recording").defer(*(f"recording__{name}" for name in _HEAVY_FIELDS))


def current_items(study: Study, items: QuerySet[Item]) -> list[Item]:
    """Some of the study's items. A draft's follow their recordings, here in memory, until it opens."""
    if study.state != Study.State.DRAFT:
        return list(items)
    return [
        _copy_recording(study, item, item.recording) for item in _with_recordings(items) if item.recording
    ]


def _release_stale_audio(study: Study) -> None:
    """A deleted or replaced recording's file may have been kept only because this draft named it."""
    files = study.items.values_list("audio", "recording__audio")
    if stale := [own for own, current in files if own != current]:
        transaction.on_commit(lambda: discard_unreferenced(stale))


def set_test_recordings(study: Study, recordings: Iterable[Recording]) -> None:
    """Replace a draft's test items, and choose its practice items anew."""
    tested = sorted(set(recordings), key=lambda recording: recording.name)
    if not tested:
        raise InputError("A study needs at least one recording with a transcript.")
    _release_stale_audio(study)
    study.items.exclude(role=Item.Role.EXAMPLE).delete()
    Item.objects.bulk_create((_make_item(study, one, Item.Role.TEST) for one in tested), batch_size=500)
    study.items.filter(role=Item.Role.EXAMPLE, recording__in=study.test_items.values("recording")).delete()
    practice = _choose_practice(study, tested)
    Item.objects.bulk_create(_make_item(study, recording, Item.Role.PRACTICE) for recording in practice)


def _choose_practice(study: Study, tested: Sequence[Recording]) -> list[Recording]:
    """Recordings like the test's, and outside it if the project has any to spare."""
    by_length = sorted(tested, key=lambda recording: recording.duration_s)
    # A list of ids, because SQLite would run a correlated subquery over all items for each recording.
    taken = study.items.exclude(recording=None).values("recording")
    spare = usable_recordings(study.project).exclude(id__in=taken)
    spare = spare.filter(
        language__in={one.language for one in tested}, duration_s__lte=by_length[-1].duration_s
    )
    # The shortest may be too short to have a boundary, and the longest would be a slow start.
    return [*spare[: study.practice_trials], *by_length[len(tested) // 3 :]][: study.practice_trials]


def check_examples_can_change(study: Study) -> None:
    if study.state != Study.State.DRAFT:
        raise InputError("The examples cannot change once the study has opened.")


@transaction.atomic
def add_example(study: Study, recording: Recording) -> Item:
    """Show a recording in the tutorial. It leaves the test, whose votes its marks would sway."""
    study.lock()
    check_examples_can_change(study)
    study.items.filter(role=Item.Role.EXAMPLE, recording=recording).delete()
    example = _make_item(study, recording, Item.Role.EXAMPLE)
    example.save()
    set_test_recordings(study, [one for one in select_test_recordings(study) if one != recording])
    return example


@transaction.atomic
def mark_example(study: Study, example: Item, marks: dict[str, str]) -> None:
    study.lock()
    check_examples_can_change(study)
    for layer, digits in marks.items():
        if len(digits) != count_slots(example.word_count, layer) or set(digits) - set("012"):
            raise InputError(f"The words of “{example.name}” have changed. Please mark it again.")
    example.example_marks = marks
    example.save()


@transaction.atomic
def remove_example(study: Study, example: Item) -> None:
    study.lock()
    check_examples_can_change(study)
    example.delete()


def select_test_recordings(study: Study) -> QuerySet[Recording]:
    return Recording.objects.filter(id__in=study.test_items.values("recording")).defer(*_HEAVY_FIELDS)


def freeze_items(study: Study) -> None:
    """Take a draft's words and audio from its recordings for the last time."""
    _release_stale_audio(study)
    study.items.filter(recording=None).delete()
    if not study.test_items.exists():
        raise InputError("The study's recordings have been deleted. Choose others in its settings.")
    for item in _with_recordings(study.items.all()):
        assert item.recording
        _check_usable(study, item.recording)
        before = _read_copied_fields(item)
        _copy_recording(study, item, item.recording)
        if item.role == Item.Role.EXAMPLE and not item.example_marks.keys() >= set(study.layers):
            raise InputError(f"The example “{item.name}” has no marks yet. Mark it or remove it.")
        if _read_copied_fields(item) != before:
            item.save()
