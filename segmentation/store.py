"""What other apps read: a project's current segments, signals and word times.

Segments count as current only if they are of the recording's present audio and were cut in the way
that the project now chooses. Those of an earlier version stay current until the researcher renews them.
Corrections are always applied.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from django.db.models import F, Q, QuerySet
from numpy.typing import NDArray

from corpus.models import Recording
from segmentation.acoustics import Signals
from segmentation.models import Segmentation, Segmenter, WordTiming
from segmentation.phones import Interval
from segmentation.segments import PROPERTIES, Segments, Sonorants
from segmentation.table import LABEL_COLUMNS, SegmentedRecording
from workspace.fingerprints import digest
from workspace.models import Job, Project

SEGMENTING_TASK = "segmentation.segment_recording"

_SEGMENT = np.dtype(
    [("start_s", "<f8"), ("end_s", "<f8"), ("properties", "<f8", len(PROPERTIES)), ("class", "<U1")]
)
_LABELS = [f"recording__{column}" for column in ("name", *LABEL_COLUMNS[1:])]
_BATCH = 500
_ROWS_IN_MEMORY = 50


@dataclass(frozen=True)
class WordTimes:
    """One value for each of the recording's words. The researcher's own times have a confidence of 1."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    confidence: NDArray[np.float64]
    source: Literal["own", "aligned"]
    fits: bool = True
    reason: str = ""


@dataclass(frozen=True)
class Measured:
    """All that is known of one recording. `segments` has sonorants as V."""

    recording: Recording
    segments: Segments
    with_sonorants_as_c: Segments
    signals: Signals
    word_times: WordTimes | None


def pack_segments(segments: Segments) -> bytes:
    rows = np.empty(len(segments.classes), _SEGMENT)
    rows["start_s"], rows["end_s"] = segments.start_s, segments.end_s
    rows["class"], rows["properties"] = segments.classes, segments.properties
    return rows.tobytes()


def unpack_segments(packed: bytes | memoryview) -> Segments:
    rows = np.frombuffer(packed, _SEGMENT)
    return Segments(*(rows[name].copy() for name in ("start_s", "end_s", "class", "properties")))


def unpack_intervals(packed: bytes | memoryview) -> list[Interval]:
    rows = np.frombuffer(packed, _SEGMENT)
    return list(zip(*(rows[name].tolist() for name in ("start_s", "end_s", "class")), strict=True))


def pack_signals(signals: Signals) -> bytes:
    rows = [signals.loudness, signals.aperiodicity, signals.period_s, signals.running_duration_s]
    return np.array(rows, "<f4").tobytes()


def unpack_signals(packed: bytes | memoryview, duration_s: float) -> Signals:
    loudness, aperiodicity, period_s, running_duration_s = np.frombuffer(packed, "<f4").reshape(4, -1)
    return Signals(loudness, aperiodicity, period_s, running_duration_s, duration_s)


def find_segmenter(project: Project) -> Segmenter:
    """The project's choice; until one is made, the default, unsaved."""
    chosen = Segmenter.objects.filter(project=project).select_related("trained_model")
    return chosen.defer("trained_model__parameters").first() or Segmenter(project=project)


def describe_recipe(segmenter: Segmenter) -> str:
    """A digest of those parts of the choice that shape the segments."""
    reading = [segmenter.alphabet, segmenter.phone_table] if segmenter.source == "labels" else None
    return digest(segmenter.source, segmenter.trained_model_id, reading)


def current_segmentations(project: Project) -> QuerySet[Segmentation]:
    return Segmentation.objects.filter(
        recording__project=project,
        audio_sha256=F("recording__audio_sha256"),
        recipe=describe_recipe(find_segmenter(project)),
    )


def segmenting_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(task=SEGMENTING_TASK)


def count_pending(project: Project) -> int:
    """How many recordings are being segmented and aligned, or wait to be."""
    return segmenting_jobs(project).filter(state__in=Job.ACTIVE).count()


def fingerprint(project: Project) -> str:
    """Changes whenever `load_segmented_recordings` would give something else."""
    rows = current_segmentations(project).order_by("recording_id")
    return digest(list(rows.values_list("digest", "text_syllables", "recording__cut_from", *_LABELS)))


def warn_of_mixed_weights(project: Project) -> list[str]:
    """For an analysis' warnings. It happens when recordings are added after an upgrade."""
    rows = current_segmentations(project).filter(recording__cut_from=None)
    if rows.values("settings__model_sha256").distinct().count() < 2:
        return []
    return [
        "The recordings were cut by different versions of the model, which can pass for a difference "
        "between them. Segment the outdated ones again."
    ]


def load_segmented_recordings(
    project: Project, sonorants: Sonorants = "V", recordings: QuerySet[Recording] | None = None
) -> Iterator[SegmentedRecording]:
    """Those of `recordings` that have current segments, by name.

    By default all, except sentences cut from a longer recording: their speech would count twice.
    """
    recordings = project.recordings.filter(cut_from=None) if recordings is None else recordings
    rows = current_segmentations(project).filter(recording__in=recordings).order_by("recording__name")
    columns = ("measured_v", "measured_c", "text_syllables", *_LABELS)
    for as_v, as_c, text_syllables, name, speaker, language, style, text_id in rows.values_list(
        *columns
    ).iterator(_ROWS_IN_MEMORY):
        yield SegmentedRecording(
            name=name,
            segments=unpack_segments(as_v if sonorants == "V" else as_c),
            speaker=speaker,
            language=language,
            style=style,
            text_id=text_id,
            sonorants=sonorants,
            with_sonorants_as_c=unpack_segments(as_c) if sonorants == "V" else None,
            text_syllables=text_syllables,
        )


def load_measured(project: Project, recordings: QuerySet[Recording] | None = None) -> Iterator[Measured]:
    """Segments, signals and word times of every recording that has current segments, by id."""
    rows = current_segmentations(project).order_by("recording_id")
    rows = rows if recordings is None else rows.filter(recording__in=recordings)
    rows = rows.select_related("recording__wordtiming", "acoustics")
    for row in rows.defer("recognised", "labelled", "acoustics__overview").iterator(50):
        yield Measured(
            row.recording,
            unpack_segments(row.measured_v),
            unpack_segments(row.measured_c),
            unpack_signals(row.acoustics.signals, row.recording.duration_s),
            choose_word_times(row.recording, getattr(row.recording, "wordtiming", None)),
        )


def describe_transcript(recording: Recording) -> str:
    """A digest of all that the aligner is given."""
    return digest(recording.audio_sha256, recording.words, recording.text, recording.language)


def choose_word_times(recording: Recording, timing: WordTiming | None) -> WordTimes | None:
    """The researcher's own times, or else the aligner's if they are of this transcript and audio."""
    if recording.word_times:
        start_s, end_s = np.array(recording.word_times, np.float64).T
        return WordTimes(start_s, end_s, np.ones(len(start_s)), "own")
    if timing is None or timing.fingerprint != describe_transcript(recording):
        return None
    start_s, end_s, confidence = np.array(timing.words, np.float64).T
    return WordTimes(start_s, end_s, confidence, "aligned", timing.fits, timing.reason)


def load_word_times(recordings: Iterable[Recording]) -> dict[int, WordTimes]:
    """By recording id, for those that have any. Look at `fits` before relying on them."""
    found: dict[int, WordTimes | None] = {}
    remaining = iter(recordings)
    while batch := list(islice(remaining, _BATCH)):
        timings = {timing.recording_id: timing for timing in WordTiming.objects.filter(recording__in=batch)}
        found |= {
            recording.pk: choose_word_times(recording, timings.get(recording.pk)) for recording in batch
        }
    return {recording_id: times for recording_id, times in found.items() if times}


def recordings_with_word_times(project: Project) -> QuerySet[Recording]:
    """Those with the researcher's own times, or with a transcript that the aligner could fit."""
    return project.recordings.filter(Q(word_times__0__isnull=False) | Q(wordtiming__fits=True))


def word_times_fingerprint(recordings: QuerySet[Recording]) -> str:
    """Changes whenever the word times of these recordings do."""
    columns = (
        "pk",
        "word_times",
        "wordtiming__fingerprint",
        "wordtiming__settings",
        "wordtiming__program_version",
    )
    return digest(list(recordings.order_by("pk").values_list(*columns)))
