"""The work done for each recording after upload: signals, segments, word times and doubts."""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import lru_cache
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from corpus.formats.audio import AudioStream, open_audio
from corpus.formats.words import punctuated
from corpus.models import Recording
from segmentation import store
from segmentation.acoustics import RATE_HZ
from segmentation.alignment import align_recording
from segmentation.corrections import (
    as_intervals,
    find_segmentation,
    load_corrected_stretches,
    lock_recording,
    measure,
)
from segmentation.edits import apply_corrections
from segmentation.hmm import Model, Recognition, load_model, recognise
from segmentation.models import Acoustics, Segmentation, Segmenter, TrainedModel, WordTiming
from segmentation.phone_labels import PhoneReader, read_phones
from segmentation.phones import Interval, fill_gaps, merge_neighbours
from segmentation.pipeline import analyse
from segmentation.quality import draw_overview, find_doubts, trace_envelope
from segmentation.sound import open_stored_audio
from segmentation.syllables import estimate_syllables
from workspace.fingerprints import digest
from workspace.models import program_version

MISFIT_WEIGHT = 0.8


@lru_cache(maxsize=4)
def _load_model(name: str, trained_id: int | None = None, trained_at: object = None) -> tuple[Model, str]:
    """A model and its digest. `trained_at` tells rows apart that a restored backup gave the same id."""
    model = load_model(bytes(TrainedModel.objects.get(pk=trained_id).parameters) if trained_id else name)
    return model, model.digest


def _load_chosen_model(segmenter: Segmenter) -> tuple[Model, str]:
    if trained := segmenter.trained_model:
        return _load_model("trained", trained.pk, trained.created_at)
    return _load_model(segmenter.shipped_model)


def list_intervals(recognition: Recognition, duration_s: float) -> list[Interval]:
    starts_s, ends_s = recognition.start_s.round(6).tolist(), recognition.end_s.round(6).tolist()
    return merge_neighbours(
        fill_gaps(zip(starts_s, ends_s, recognition.classes.tolist(), strict=True), duration_s, "S")
    )


def _read_blocks(stream: AudioStream, on_progress: Callable[[float], None]) -> Iterator[np.ndarray]:
    samples_read = 0
    for block in stream.blocks(RATE_HZ):
        samples_read += len(block)
        on_progress(0.9 * samples_read / (RATE_HZ * stream.duration_s))
        yield block


def _analyse(
    recording: Recording, stream: AudioStream, model: Model, on_progress: Callable[[float], None]
) -> tuple[Acoustics, Recognition]:
    analysis = analyse(_read_blocks(stream, on_progress), model)
    signals, recognition = analysis.signals, analysis.recognition
    envelope = trace_envelope(stream.blocks(), stream.rate_hz)
    recognised = list_intervals(recognition, recording.duration_s)
    # The paper's Gaussian mixtures are sure of themselves even where they are wrong.
    confidence = None if model.kind == "paper" else recognition.confidence
    segmentation = Segmentation(
        recording=recording,
        audio_sha256=recording.audio_sha256,
        recognised=recognised,
        confidence=recognition.confidence,
        doubts=[astuple(doubt) for doubt in find_doubts(envelope, recognised, confidence)],
    )
    overview = draw_overview(envelope, signals.loudness, signals.aperiodicity)
    return Acoustics(
        segmentation=segmentation, overview=overview, signals=store.pack_signals(signals)
    ), recognition


def _align(recording: Recording, recognition: Recognition, model_sha256: str) -> WordTiming:
    aligned = align_recording(recognition, punctuated(recording.words, recording.text), recording.language)
    return WordTiming(
        recording=recording,
        fingerprint=store.describe_transcript(recording),
        settings={"model_sha256": model_sha256},
        words=np.column_stack([aligned.start_s, aligned.end_s, aligned.confidence]).round(4).tolist(),
        fits=aligned.fits,
        reason=aligned.reason,
    )


def _needs_aligning(recording: Recording, model_sha256: str | None) -> bool:
    """Without a `model_sha256`, the times of any model and version will do."""
    timings = WordTiming.objects.filter(recording=recording, fingerprint=store.describe_transcript(recording))
    if model_sha256:
        timings = timings.filter(settings__model_sha256=model_sha256, program_version=program_version())
    return bool(recording.words) and not recording.word_times and not timings.exists()


def _apply_labels(segmentation: Segmentation, recording: Recording, segmenter: Segmenter) -> dict[str, Any]:
    """Put the phone labels in the recogniser's place, except where they are not understood."""
    phones = read_phones(recording)
    segmentation.labelled = None
    if segmenter.source != "labels" or not phones:
        return {}
    reader = PhoneReader(segmenter)
    classes = reader.classify(phones, recording.language)
    understood = [(a, b, classes[label].broad) for a, b, label in phones if classes[label].broad != "X"]
    segmentation.labelled = apply_corrections(as_intervals(segmentation.recognised), understood)
    return {"alphabet": reader.alphabets[recording.language]}


def _describe_input(recording: Recording) -> str:
    return digest(store.describe_transcript(recording), read_phones(recording), recording.word_times)


def cut_recording(recording: Recording, on_progress: Callable[[float], None]) -> None:
    """Bring a recording's stored results up to date. The sound is read only if one of them needs it."""
    segmenter = store.find_segmenter(recording.project)
    model, model_sha256 = _load_chosen_model(segmenter)
    # Word times always come from the default model, so that they do not move with the project's choice.
    default_model, default_sha256 = _load_model("default")
    segmentation = find_segmentation(recording)
    recipe, acoustics, stands = store.describe_recipe(segmenter), None, False
    if segmentation:
        # What an earlier version cut stands, even with a new transcript, until `renew_outdated` is asked for.
        stands = segmentation.recipe == recipe
        made_with = segmentation.settings["model_sha256"], segmentation.program_version
        if stands or made_with == (model_sha256, program_version()):
            acoustics, model_sha256 = segmentation.acoustics, made_with[0]
    needs_aligning = _needs_aligning(recording, None if stands else default_sha256)
    recognition = timing = None
    if acoustics is None or needs_aligning:
        with open_stored_audio(recording) as file, open_audio(file, recording.name) as stream:
            if acoustics is None:
                acoustics, recognition = _analyse(recording, stream, model, on_progress)
            if needs_aligning:
                if recognition is None or model_sha256 != default_sha256:
                    recognition = recognise(_read_blocks(stream, on_progress), default_model)
                timing = _align(recording, recognition, default_sha256)

    segmentation = acoustics.segmentation
    reading = _apply_labels(segmentation, recording, segmenter)
    segmentation.settings = {
        "source": segmenter.source,
        "name": str(segmenter),
        "model_sha256": model_sha256,
    } | reading
    segmentation.recipe = recipe
    segmentation.fingerprint = _describe_input(recording)
    segmentation.created_at = timezone.now()
    segmentation.text_syllables = estimate_syllables(recording.words, recording.language) or None
    _save(recording, acoustics, timing)


def _save(recording: Recording, acoustics: Acoustics, timing: WordTiming | None) -> None:
    segmentation = acoustics.segmentation
    signals = store.unpack_signals(acoustics.signals, recording.duration_s)
    # Measured before the lock is taken, since on SQLite listeners' answers wait for it.
    corrected = load_corrected_stretches(recording)
    measure(segmentation, signals, corrected)
    with transaction.atomic():
        latest = lock_recording(recording.pk)
        if latest is None or _describe_input(latest) != segmentation.fingerprint:
            return  # Whoever changed it has asked for this job again.
        if (corrected_since := load_corrected_stretches(recording)) != corrected:
            measure(segmentation, signals, corrected_since)
        if acoustics.pk is None:
            Segmentation.objects.filter(recording=recording).only("pk").delete()
            segmentation.save()
            acoustics.save()
        else:
            segmentation.save()
        timings = WordTiming.objects.filter(recording=recording)
        if timing or recording.word_times or not recording.words:
            timings.delete()
        if timing:
            timing.save()
        misfits = [
            (MISFIT_WEIGHT, reason) for reason in timings.filter(fits=False).values_list("reason", flat=True)
        ]
        doubts = sorted([*map(tuple, segmentation.doubts), *misfits], reverse=True)
        Recording.objects.filter(pk=recording.pk).update(
            doubt=doubts[0][0] if doubts else 0, doubt_reasons=[reason for _, reason in doubts]
        )
