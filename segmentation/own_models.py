"""Training a recogniser on the phone labels of a project's recordings."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from corpus.formats.audio import read_audio
from corpus.models import Recording
from segmentation import store
from segmentation.acoustics import RATE_HZ
from segmentation.checks import PhoneTally, summarise_phones
from segmentation.cutting import list_intervals
from segmentation.hmm import Model, load_model, recognise
from segmentation.phone_labels import PhoneReader, read_phones
from segmentation.sound import open_stored_audio
from segmentation.training import Example, make_example, train_model
from workspace.errors import InputError
from workspace.fingerprints import digest
from workspace.models import Project

SEED = 0
ONE_HELD_OUT_IN = 5
# More would not fit a laptop's memory.
_LONGEST_TRAINING_S = 3 * 3600
_MOST_SCORED = 200


def _read_samples(recording: Recording) -> np.ndarray:
    with open_stored_audio(recording) as file:
        return read_audio(file, RATE_HZ, name=recording.name).samples


def _split_labelled(project: Project) -> tuple[list[Recording], list[Recording]]:
    """The recordings to train on, and those left out to judge the model by."""
    labelled = list(project.recordings.filter(tier_roles__has_key="phones", cut_from=None).order_by("name"))
    if not labelled:
        raise InputError('No recording has phone labels. Upload TextGrids with a tier called "phones".')
    random.Random(SEED).shuffle(labelled)
    held_out = len(labelled) // ONE_HELD_OUT_IN
    total_s = np.cumsum([recording.duration_s for recording in labelled[held_out:]])
    used = int(np.searchsorted(total_s, _LONGEST_TRAINING_S)) + 1
    return labelled[held_out : held_out + used], labelled[: min(held_out, _MOST_SCORED)]


def _make_examples(recordings: list[Recording], reader: PhoneReader) -> Iterator[Example]:
    for recording in recordings:
        phones = read_phones(recording)
        yield make_example(_read_samples(recording), phones, reader.classify(phones, recording.language))


def _score(model: Model, recordings: list[Recording], reader: PhoneReader) -> dict[str, float] | None:
    tallies: dict[str, PhoneTally] = defaultdict(partial(PhoneTally, "V"))
    for recording in recordings:
        phones = read_phones(recording)
        recognised = list_intervals(recognise(_read_samples(recording), model), recording.duration_s)
        tallies[recording.language].add(phones, reader.classify(phones, recording.language), recognised)
    checks = [check for tally in tallies.values() for check in tally.check()]
    return summarise_phones(checks) if checks else None


def train_own_model(project: Project, name: str, method: str, on_progress: Callable[[float], None]) -> None:
    """Store a new model, unless the same name, labels and method have given one already."""
    segmenter = store.find_segmenter(project)
    training, held_out = _split_labelled(project)
    settings = {"method": method, "alphabet": segmenter.alphabet, "phone_table": segmenter.phone_table}
    start_from = load_model() if method == "adapt" else None
    labels = [(recording.audio_sha256, read_phones(recording)) for recording in training]
    fingerprint = digest(settings, labels, start_from and start_from.digest)
    if project.trained_models.filter(name=name, fingerprint=fingerprint).exists():
        return
    reader = PhoneReader(segmenter)
    model = train_model(
        _make_examples(training, reader),
        kind="paper" if method == "paper" else "default",
        start_from=start_from,
        seed=SEED,
        on_progress=lambda fraction: on_progress(0.95 * fraction),
    )
    scores = None
    if trained := _score(model, held_out, reader):
        default = _score(load_model(), held_out, reader)
        scores = {"recordings": len(held_out), "trained": trained, "default": default}
    project.trained_models.update_or_create(
        name=name,
        fingerprint=fingerprint,
        defaults={
            "settings": settings,
            "seed": SEED,
            "recording_ids": [recording.pk for recording in training],
            "scores": scores,
            "parameters": model.to_bytes(),
        },
    )
