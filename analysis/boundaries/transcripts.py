"""A recording made ready for the classifier, and the steps that the pages and the commands share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.boundaries.classifier import Classifier, require_enough
from analysis.boundaries.cues import Floats, Speech, measure_cues
from analysis.boundaries.outputs import LabelledSpeech
from analysis.boundaries.table import CueTable, Sample, tabulate
from corpus.formats.words import punctuated


class Transcript(NamedTuple):
    """`speech` has no probabilities yet. `targets` has one for each gap, or is None without labels."""

    speech: LabelledSpeech
    sample: Sample
    targets: Floats | None = None


def prepare_transcript(
    name: str,
    speech: Speech,
    duration_s: float,
    *,
    text: str = "",
    speaker: str = "",
    text_id: str = "",
    targets: Floats | None = None,
) -> Transcript:
    """Measure the cues, so that the signals need not be kept."""
    shown = LabelledSpeech(name, duration_s, punctuated(speech.words, text), speech.times_s.tolist(), ())
    return Transcript(shown, Sample(measure_cues(speech), speaker, text_id or name), targets)


def gather_training(transcripts: Sequence[Transcript]) -> tuple[CueTable, Floats]:
    """The cues and targets of the labelled recordings. Too few of them is an InputError."""
    labelled = [(each.sample, each.targets) for each in transcripts if each.targets is not None]
    targets = np.concatenate([np.empty(0), *(targets for _, targets in labelled)])
    require_enough(targets)
    return tabulate([sample for sample, _ in labelled]), targets


def label_transcripts(classifier: Classifier, transcripts: Sequence[Transcript]) -> list[LabelledSpeech]:
    if not transcripts:
        return []
    table = tabulate([each.sample for each in transcripts], classifier.norms)
    probabilities = table.split(classifier.predict(table).round(4), len(transcripts))
    return [
        each.speech._replace(probabilities=own.tolist())
        for each, own in zip(transcripts, probabilities, strict=True)
    ]
