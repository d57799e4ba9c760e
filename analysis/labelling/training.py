"""The work of the two jobs: training a classifier, and labelling the rest of the corpus with it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from analysis.boundaries.classifier import read_classifier, train_classifier
from analysis.boundaries.cues import Floats, Speech
from analysis.boundaries.evaluation import SEED, evaluate_classifier
from analysis.boundaries.scores import score_single_listeners
from analysis.boundaries.targets import read_targets
from analysis.boundaries.transcripts import Transcript, gather_training, label_transcripts, prepare_transcript
from analysis.consensus.options import find_options, select_counted
from analysis.labelling import status
from analysis.labelling.models import Classifier, ModelLabels
from analysis.labelling.sources import Source, describe_source, gather_consensus, match_items
from corpus.formats.tiers import tier_named
from corpus.models import Recording
from corpus.stored_files import batches
from listening.models import Study
from listening.panels import load_panel
from segmentation import store
from workspace.errors import InputError
from workspace.models import Project

# Keeps a two-word sentence with one doubtful gap from outranking a long one with many.
_EXTRA_GAPS = 2
_BATCH = 50


def _load_speech(
    project: Project, recordings: QuerySet[Recording], on_progress: Callable[[float], None]
) -> Iterator[tuple[Recording, Speech | None]]:
    """None stands for a recording without word times that can be relied on."""
    ids = list(recordings.order_by("pk").values_list("pk", flat=True))
    # Each batch is read to its end: while a read is open, SQLite refuses to save progress once anyone else has written.
    loaded = chain.from_iterable(
        list(store.load_measured(project, Recording.objects.filter(pk__in=batch)))
        for batch in batches(ids, _BATCH)
    )
    for done, measured in enumerate(loaded):
        on_progress(done / len(ids))
        recording, times = measured.recording, measured.word_times
        if times is None or not times.fits:
            yield recording, None
            continue
        times_s = np.column_stack([times.start_s, times.end_s])
        yield (
            recording,
            Speech(
                recording.words, times_s, recording.language, measured.signals, measured.with_sonorants_as_c
            ),
        )


def _prepare(recording: Recording, speech: Speech, targets: Floats | None = None) -> Transcript:
    return prepare_transcript(
        recording.name,
        speech,
        recording.duration_s,
        text=recording.text,
        speaker=recording.speaker,
        text_id=recording.text_id,
        targets=targets,
    )


def _gather_labelled(
    project: Project, source: Source, studies: list[Study], on_progress: Callable[[float], None]
) -> tuple[dict[int, Transcript], list[str]]:
    """The usable recordings by id, and the names of those that have labels but cannot be used."""
    posteriors = gather_consensus(studies)
    offered = status.select_offered(project, source)
    unused = set(
        offered.filter(study_items__answers__kind="test", study_items__study__in=studies).values_list(
            "name", flat=True
        )
    )
    transcripts = {}
    for recording, speech in _load_speech(project, offered, on_progress):
        targets = posteriors.get(recording.pk)
        if source.tier and (tier := tier_named(recording.read_tiers(), source.tier)) and tier.items:
            unused.add(recording.name)
            if speech:
                targets = read_targets(tier, speech.times_s, source.boundary_labels, recording.name)
        if speech and targets is not None and len(targets) == len(speech.words) - 1:
            transcripts[recording.pk] = _prepare(recording, speech, targets)
            unused.discard(recording.name)
    if not transcripts:
        raise InputError(_explain_lack(source, unused))
    return transcripts, sorted(unused)


def _explain_lack(source: Source, unused: Collection[str]) -> str:
    if source.tier and not unused:
        return f"No segmented recording has labels on a tier called “{source.tier}”."
    counted = "" if source.tier else ", or no listener who counts has finished them"
    return f"None of the labelled recordings can be used: their transcripts do not fit their audio{counted}."


def _score_listeners(studies: list[Study], recording_ids: Collection[int]) -> dict[str, Any] | None:
    used = {
        item_id for item_id, recording_id in match_items(studies).items() if recording_id in recording_ids
    }
    panels = []
    for study in studies:
        matrix = load_panel(study, participants=select_counted(find_options(study)))
        names = {name for pk, name in study.test_items.values_list("pk", "name") if pk in used}
        panels.append((matrix, np.array([slot.item in names for slot in matrix.slots], bool)))
    return score_single_listeners(panels)


def train_project(project: Project, source: Source, on_progress: Callable[[float], None]) -> None:
    """Cross-validate, train on everything, and only then replace the project's classifier."""
    title = describe_source(project, source)
    # Taken first: a change meanwhile then makes the result look stale, never fresh.
    fingerprint = status.fingerprint_training(project, source)
    studies = list(project.studies.filter(pk__in=source.studies))
    transcripts, unused = _gather_labelled(project, source, studies, lambda done: on_progress(0.4 * done))
    table, targets = gather_training(list(transcripts.values()))
    figures = evaluate_classifier(table, targets, lambda done: on_progress(0.4 + 0.5 * done))
    figures |= {"single_listener": _score_listeners(studies, transcripts), "left_out": unused}
    parameters = train_classifier(table, targets).to_bytes().decode()
    on_progress(1)
    with transaction.atomic():
        Classifier.objects.filter(project=project).delete()
        classifier = Classifier.objects.create(
            project=project,
            source_title=title,
            parameters=parameters,
            figures=figures,
            settings=asdict(source),
            seed=SEED,
            fingerprint=fingerprint,
        )
        classifier.trained_on.set(transcripts.keys() & set(project.recordings.values_list("pk", flat=True)))


def _measure_doubt(probabilities: Collection[float]) -> float:
    return sum(min(chance, 1 - chance) for chance in probabilities) / (len(probabilities) + _EXTRA_GAPS)


def label_rest(classifier: Classifier, on_progress: Callable[[float], None]) -> None:
    project, rest = classifier.project, status.select_rest(classifier)
    model = read_classifier(classifier.parameters.encode(), "The stored classifier")
    fingerprint = status.fingerprint_labelling(project)
    transcripts, read = {}, set()
    for recording, speech in _load_speech(project, rest, lambda done: on_progress(0.9 * done)):
        if speech:
            transcripts[recording.pk] = _prepare(recording, speech)
            read.add((recording.pk, recording.audio_sha256, recording.text))
    rows = [
        ModelLabels(
            classifier=classifier,
            recording_id=recording_id,
            words=speech.words,
            times_s=speech.times_s,
            probabilities=speech.probabilities,
            doubt=_measure_doubt(speech.probabilities),
        )
        for recording_id, speech in zip(
            transcripts, label_transcripts(model, list(transcripts.values())), strict=True
        )
    ]
    on_progress(1)
    with transaction.atomic():
        if not Classifier.objects.filter(pk=classifier.pk).update(labels_fingerprint=fingerprint):
            return  # It was replaced meanwhile.
        unchanged = {
            pk for pk, *_ in read & set(project.recordings.values_list("pk", "audio_sha256", "text"))
        }
        classifier.labels.all().delete()
        ModelLabels.objects.bulk_create(
            [row for row in rows if row.recording_id in unchanged], batch_size=500
        )
