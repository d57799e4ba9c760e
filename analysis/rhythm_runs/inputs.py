"""What a run reads from the rest of the project."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, QuerySet

from analysis.labelling import edges
from analysis.rhythm.settings import GROUP_FIELDS, Group
from analysis.rhythm_runs.models import Run
from corpus.models import Recording
from segmentation import store
from segmentation.table import SegmentedRecording
from workspace.errors import InputError
from workspace.fingerprints import digest
from workspace.models import Project

_SEGMENTERS = {
    "default": "Juncture's default recogniser",
    "paper": "a reconstruction of the recogniser of Kochanski et al.",
    "labels": "the corpus' own phone labels",
    "trained": "a recogniser trained on the corpus' own phone labels",
}


@dataclass(frozen=True)
class Corpus:
    recordings: list[SegmentedRecording]
    phrase_edges_s: dict[str, list[float]]
    warnings: list[str]


def whole_recordings(project: Project) -> QuerySet[Recording]:
    """Without the sentences cut from longer recordings, whose speech would count twice."""
    return project.recordings.filter(cut_from=None)


def list_labels(project: Project) -> list[Group]:
    """Each combination of language, style and speaker that the project's recordings have."""
    rows = whole_recordings(project).order_by(*GROUP_FIELDS).values_list(*GROUP_FIELDS).distinct()
    return [dict(zip(GROUP_FIELDS, row, strict=True)) for row in rows]


def list_edge_sources(project: Project) -> list[Run.Edges]:
    available = edges.available_sources(project)
    return [source for source in Run.Edges if source == Run.Edges.PAUSES or source in available]


def load_corpus(project: Project, source: str) -> Corpus:
    """With perceived edges, only the recordings that have been judged, so that all are phrased alike."""
    edges_s, warnings = ({}, []) if source == Run.Edges.PAUSES else _load_edges(project, source)
    offered = project.recordings.all() if edges_s else whole_recordings(project)
    wanted = set(edges_s or offered.values_list("name", flat=True))
    segmented = store.load_segmented_recordings(project, recordings=offered)
    recordings = [each for each in segmented if each.name in wanted]
    if not recordings:
        raise InputError("No recording has segments. The Segments page says why.")
    if missing := len(wanted) - len(recordings):
        warnings.append(f"Recordings left out because they have no segments: {missing:,}.")
    return Corpus(recordings, edges_s, warnings + store.warn_of_mixed_weights(project))


def _load_edges(project: Project, source: str) -> tuple[dict[str, list[float]], list[str]]:
    """By recording name, with warnings about the speech that they do not cover."""
    judged = edges.perceived_edges(project, source)
    if not judged:
        raise InputError("No recording has both word times and such boundaries yet. Use pauses alone.")
    rows = list(project.recordings.values_list("pk", "name", "cut_from"))
    replaced = {whole for pk, _, whole in rows if whole and pk in judged}
    offered = {pk for pk, _, whole in rows if whole is None or whole in replaced} - replaced
    warnings = []
    if replaced:
        warnings.append(
            f"Long recordings analysed as the sentences cut from them, without the pauses between: {len(replaced):,}."
        )
    if unjudged := len(offered - judged.keys()):
        warnings.append(f"Recordings left out because their boundaries have not been judged: {unjudged:,}.")
    return {name: judged[pk] for pk, name, _ in rows if pk in judged}, warnings


def fingerprint_inputs(project: Project, sources: Iterable[str]) -> dict[str, str]:
    """For each source of phrase edges, a digest of all that a run would read now."""
    wanted = set(sources)
    segments = store.fingerprint(project) if wanted else ""
    return {
        source: segments
        if source == Run.Edges.PAUSES
        else digest(segments, edges.edges_fingerprint(project, source))
        for source in wanted
    }


def describe_segmenter(project: Project, analysed: set[str]) -> str:
    names = project.recordings.filter(corrections__audio_sha256=F("audio_sha256")).values_list(
        "name", flat=True
    )
    corrected = len(analysed.intersection(names))
    corrections = f", with manual corrections to {corrected:,} of them" if corrected else ""
    return _SEGMENTERS[store.find_segmenter(project).source] + corrections
