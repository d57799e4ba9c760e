"""What a run reads from the rest of the project."""

from collections.abc import Iterable

from analysis.labelling import edges
from analysis.rhythm.settings import GROUP_FIELDS, Group
from analysis.rhythm_runs.models import Run
from segmentation import store
from workspace.models import Project

_SEGMENTERS = {
    "default": "Juncture's default recogniser",
    "paper": "a reconstruction of the recogniser of Kochanski et al.",
    "labels": "the corpus' own phone labels",
    "trained": "a recogniser trained on the corpus' own phone labels",
}


def list_labels(project: Project) -> list[Group]:
    """Each combination of language, style and speaker that the project's recordings have."""
    rows = project.recordings.order_by(*GROUP_FIELDS).values_list(*GROUP_FIELDS).distinct()
    return [dict(zip(GROUP_FIELDS, row, strict=True)) for row in rows]


def list_edge_sources(project: Project) -> list[Run.Edges]:
    available = edges.available_sources(project)
    return [source for source in Run.Edges if source == Run.Edges.PAUSES or source in available]


def load_phrase_edges(project: Project, source: str) -> dict[str, list[float]]:
    """The times of perceived boundaries, by recording name."""
    if source == Run.Edges.PAUSES:
        return {}
    times_s = edges.perceived_edges(project, source)
    return {name: times_s[pk] for pk, name in project.recordings.values_list("pk", "name") if pk in times_s}


def fingerprint_inputs(project: Project, sources: Iterable[str]) -> dict[str, str]:
    """For each source of phrase edges, a digest of all that a run would read now."""
    wanted = set(sources)
    segments = store.fingerprint(project) if wanted else ""
    return {
        source: segments
        if source == Run.Edges.PAUSES
        else store.digest(segments, edges.edges_fingerprint(project, source))
        for source in wanted
    }


def describe_segmenter(project: Project) -> str:
    corrected = project.recordings.filter(corrections__isnull=False).distinct().count()
    corrections = f", with manual corrections to {corrected:,} of them" if corrected else ""
    return _SEGMENTERS[store.find_segmenter(project).source] + corrections
