"""Small studies with real audio."""

import hashlib
import io

import numpy as np
import soundfile
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from corpus.formats.words import split_words
from listening.models import Participant
from listening.studies import create_study, open_study
from tests.listening.listeners import SimulatedListener

TEXTS = (
    "When the rain stopped, we walked home.",
    "Anna, my neighbour, keeps bees.",
    "If you can, call me before noon.",
)


def make_recording(project, name, text, *, duration_s=0.2, amplitude=0.1, rate_hz=16_000):
    tone = amplitude * np.sin(2 * np.pi * 440 * np.arange(round(duration_s * rate_hz)) / rate_hz)
    flac = io.BytesIO()
    soundfile.write(flac, tone, rate_hz, format="FLAC")
    return project.recordings.create(
        name=name,
        text=text,
        words=split_words(text),
        word_count=len(split_words(text)),
        audio=default_storage.save(f"{project.folder}/audio/tone.flac", ContentFile(flac.getvalue())),
        audio_sha256=hashlib.sha256(flac.getvalue()).hexdigest(),
        duration_s=duration_s,
        rate_hz=rate_hz,
    )


def make_study(project, texts=TEXTS, *, is_open=True, **settings):
    """`texts` may be a number of sentences. There is no practice unless it is asked for."""
    if isinstance(texts, int):
        texts = [f"Sentence {number} goes on, and then ends." for number in range(texts)]
    first = project.recordings.count()
    recordings = [make_recording(project, f"s{first + n:03}", text) for n, text in enumerate(texts)]
    study = create_study(project, "Phrases", recordings, **{"practice_trials": 0} | settings)
    if is_open:
        open_study(study)
    return study


def link_of(study):
    return reverse("listening:enter", args=[study.slug])


def visitor(study, query="", **options):
    return SimulatedListener(link_of(study) + query, **options)


def row_of(listener):
    return Participant.objects.get(key=listener.page["key"])
