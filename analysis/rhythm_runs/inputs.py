"""What a run reads from the rest of the project."""

from collections.abc import Iterable

from django.db.models import QuerySet

from analysis.rhythm.settings import GROUP_FIELDS, Group
from analysis.rhythm_runs.models import Run
from corpus.models import Recording
from segmentation import store
from workspace.models import Project

_SEGMENTERS = {
    "default": "Juncture's default recogniser",
    "paper": "a reconstruction of the recogniser of Kochanski et al.",
    "labels": "the corpus' own phone labels",
    "trained": "a recogniser trained on the corpus' own phone labels",
}


def whole_recordings(project: Project) -> QuerySet[Recording]:
    """Without the sentences cut from longer recordings, whose speech would count twice."""
    return project.recordings.filter(cut_from=None)


def list_labels(project: Project) -> list[Group]:
    """Each combination of language, style and speaker that the project's recordings have."""
    rows = whole_recordings(project).order_by(*GROUP_FIELDS).values_list(*GROUP_FIELDS).distinct()
    return [dict(zip(GROUP_FIELDS, row, strict=True)) for row in rows]


def list_edge_sources(project: Project) -> list[Run.Edges]:
    return [Run.Edges.PAUSES]


def load_phrase_edges(project: Project, source: str) -> dict[str, list[float]]:
    """The times of perceived boundaries, by recording name."""
    return {}


def fingerprint_inputs(project: Project, sources: Iterable[str]) -> dict[str, str]:
    """For each source of phrase edges, a digest of all that a run would read now."""
    wanted = set(sources)
    segments = store.fingerprint(project) if wanted else ""
    return dict.fromkeys(wanted, segments)


def describe_segmenter(project: Project) -> str:
    corrected = whole_recordings(project).filter(corrections__isnull=False).distinct().count()
    corrections = f", with manual corrections to {corrected:,} of them" if corrected else ""
    return _SEGMENTERS[store.find_segmenter(project).source] + corrections
