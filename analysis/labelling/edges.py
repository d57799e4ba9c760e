"""Perceived phrase edges, for the rhythm analysis.

The source "consensus" covers the recordings that listeners judged. "model" adds the labels that the
classifier learnt from a tier, and its own labels for the rest.
"""

from collections.abc import Iterator, Set

import numpy as np
from numpy.typing import NDArray

from analysis.boundaries.outputs import THRESHOLD
from analysis.boundaries.targets import read_targets
from analysis.labelling.models import Classifier, ModelLabels
from analysis.labelling.sources import Source, fingerprint_studies, gather_consensus, select_studies
from analysis.labelling.status import fingerprint_labelling
from corpus.formats.tiers import tier_named
from corpus.models import Recording
from segmentation import store
from workspace.fingerprints import digest
from workspace.models import Project

CONSENSUS, MODEL = "consensus", "model"


def available_sources(project: Project) -> list[str]:
    has_labels = ModelLabels.objects.filter(classifier__project=project).exists()
    return [CONSENSUS] * select_studies(project).exists() + [MODEL] * has_labels


def edges_fingerprint(project: Project, source: str) -> str:
    """Changes whenever `perceived_edges` would."""
    model = Classifier.objects.filter(project=project).values_list("pk", "fingerprint", "labels_fingerprint")
    labelled = [list(model), fingerprint_labelling(project)] if source == MODEL else None
    return digest(fingerprint_studies(select_studies(project)), labelled)


def _time_words(recordings: list[Recording]) -> Iterator[tuple[Recording, NDArray[np.float64]]]:
    times = store.load_word_times(recordings)
    for recording in recordings:
        if (own := times.get(recording.pk)) and own.fits:
            yield recording, np.column_stack([own.start_s, own.end_s])


def _find_labelled_edges(classifier: Classifier) -> dict[int, list[float]]:
    edges = {
        recording_id: [
            end_s for (_, end_s), chance in zip(times_s, chances, strict=False) if chance > THRESHOLD
        ]
        for recording_id, times_s, chances in classifier.labels.values_list(
            "recording_id", "times_s", "probabilities"
        )
    }
    source = Source(**classifier.settings)
    for recording, times_s in _time_words(list(classifier.trained_on.all()) if source.tier else []):
        if tier := tier_named(recording.read_tiers(), source.tier):
            marked = read_targets(tier, times_s, source.boundary_labels, recording.name) > THRESHOLD
            edges[recording.pk] = times_s[:-1, 1][marked].tolist()
    return edges


def perceived_edges(project: Project, source: str) -> dict[int, list[float]]:
    """When each phrase-final word ends, by recording id. A recording that the source does not cover is absent.

    No speech is given twice: of a long recording and the sentences cut from it, only one side is here.
    The consensus may have to be computed first, so call this from a job.
    """
    classifier = Classifier.objects.filter(project=project).first() if source == MODEL else None
    edges = _find_labelled_edges(classifier) if classifier else {}
    posteriors = gather_consensus(list(select_studies(project)))
    heard = {
        recording.pk: times_s[:-1, 1][posteriors[recording.pk] > THRESHOLD].tolist()
        for recording, times_s in _time_words(
            list(project.recordings.defer("tiers").in_bulk(posteriors).values())
        )
    }
    return _drop_overlaps(project, edges | heard, heard.keys())


def _drop_overlaps(
    project: Project, edges: dict[int, list[float]], heard: Set[int]
) -> dict[int, list[float]]:
    """A long recording stands for its sentences, unless listeners judged some of those and not the whole."""
    whole_of = dict(project.recordings.exclude(cut_from=None).values_list("pk", "cut_from"))
    covered = edges.keys() - ({whole_of.get(pk) for pk in heard} - heard)
    return {pk: edges[pk] for pk in covered if whole_of.get(pk) not in covered}
