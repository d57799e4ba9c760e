"""The paper's checks over a whole project. They judge the recogniser, so corrections are left out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from corpus.formats.words import punctuated
from corpus.stored_files import batches
from segmentation import store
from segmentation.checks import PhoneTally, count_v_segments, fit_counts, summarise_phones
from segmentation.corrections import as_intervals
from segmentation.models import RecogniserCheck, Segmentation
from segmentation.phone_labels import PhoneReader, read_phones
from segmentation.segments import Sonorants
from segmentation.syllables import estimate_v_segments
from workspace.fingerprints import digest
from workspace.models import Project, program_version

CONVENTIONS: tuple[Sonorants, ...] = ("V", "C")
_BATCH = 100


def _find_segmentations(project: Project) -> QuerySet[Segmentation]:
    """Without the sentences cut from a longer recording, whose speech would count twice."""
    return store.current_segmentations(project).filter(recording__cut_from=None).order_by("recording__name")


def describe_checks_input(project: Project) -> str:
    segmenter = store.find_segmenter(project)
    rows = _find_segmentations(project)
    columns = ("recording__name", "fingerprint", "recipe", "program_version", "settings__model_sha256")
    return digest(list(rows.values_list(*columns)), segmenter.alphabet, segmenter.phone_table)


def _report_phones(tallies: dict[str, PhoneTally]) -> dict[str, Any] | None:
    by_language = {language: tally.check() for language, tally in sorted(tallies.items())}
    checks = [check for found in by_language.values() for check in found]
    rows = [
        {"language": language, **asdict(check)} for language, found in by_language.items() for check in found
    ]
    return {**summarise_phones(checks), "by_phone": rows} if checks else None


def _report_counts(points: list[dict[str, Any]]) -> dict[str, Any]:
    fit = fit_counts([point["expected"] for point in points], [point["found"] for point in points])
    return {**asdict(fit), "recordings": points}


def _read_with_progress(
    rows: QuerySet[Segmentation], on_progress: Callable[[float], None]
) -> Iterator[Segmentation]:
    """Batch by batch, since SQLite refuses to save progress during a read once anyone else has written."""
    ids = list(rows.values_list("pk", flat=True))
    for number, batch in enumerate(batches(ids, _BATCH)):
        on_progress(number * _BATCH / len(ids))
        yield from rows.filter(pk__in=batch)


def check_recogniser(project: Project, on_progress: Callable[[float], None]) -> None:
    """Store Figure 1 and the checks by phone under both conventions, and the inventory of phone labels."""
    fingerprint, segmenter = describe_checks_input(project), store.find_segmenter(project)
    trained_on = set(segmenter.trained_model.recording_ids if segmenter.trained_model else ())
    reader = PhoneReader(segmenter)
    points: dict[Sonorants, list[dict[str, Any]]] = {sonorants: [] for sonorants in CONVENTIONS}
    tallies: dict[Sonorants, dict[str, PhoneTally]] = {
        sonorants: defaultdict(partial(PhoneTally, sonorants)) for sonorants in CONVENTIONS
    }
    inventory: Counter[tuple[str, str, str]] = Counter()
    labelled_ids = set()

    rows = _find_segmentations(project).select_related("recording")
    for row in _read_with_progress(rows.defer("measured_v", "measured_c", "labelled"), on_progress):
        recording, recognised = row.recording, as_intervals(row.recognised)
        phones = read_phones(recording)
        classes = reader.classify(phones, recording.language) if phones else {}
        inventory.update((label, recording.language, classes[label].broad) for _, _, label in phones if label)
        broad = [(start_s, end_s, classes[label].broad) for start_s, end_s, label in phones]
        has_phones = any(label in "CNV" for _, _, label in broad)
        if has_phones:
            labelled_ids.add(recording.pk)
        elif not recording.words:
            continue
        for sonorants in CONVENTIONS:
            if has_phones:
                expected = count_v_segments(broad, sonorants)
            else:
                words = punctuated(recording.words, recording.text)
                expected = estimate_v_segments(words, recording.language, sonorants)
            if has_phones and recording.pk not in trained_on:
                tallies[sonorants][recording.language].add(phones, classes, recognised)
            points[sonorants].append({
                "id": recording.pk,
                "name": recording.name,
                "language": recording.language,
                "expected_from": "phones" if has_phones else "letters",
                "expected": expected,
                "found": count_v_segments(recognised, sonorants),
            })  # fmt: skip

    results = {
        "labelled_recordings": len(labelled_ids),
        "left_out_for_training": len(labelled_ids & trained_on),
        "alphabets": reader.alphabets,
        "inventory": [
            {"phone": label, "language": language, "class": broad_class, "tokens": tokens}
            for (label, language, broad_class), tokens in inventory.most_common()
        ],
    } | {
        sonorants: {"counts": _report_counts(points[sonorants]), "phones": _report_phones(tallies[sonorants])}
        for sonorants in CONVENTIONS
    }
    RecogniserCheck.objects.update_or_create(
        project=project,
        defaults={
            "results": results,
            "fingerprint": fingerprint,
            "settings": {"source": segmenter.source, "name": str(segmenter)},
            "program_version": program_version(),
            "created_at": timezone.now(),
        },
    )
