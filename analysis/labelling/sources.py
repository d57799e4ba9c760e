"""What a classifier can learn from: the consensus of studies, or a tier of labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from analysis.consensus.options import find_options
from analysis.consensus.results import current_consensus, fingerprint_input
from corpus.formats.words import display_form
from corpus.models import Recording
from listening.models import Answer, Item, Study, TrialKind
from workspace.errors import InputError
from workspace.models import Project

_RECORDINGS_SEARCHED_FOR_TIERS = 100


@dataclass(frozen=True)
class Source:
    """Either `studies`, by id, or a `tier`. Without `boundary_labels`, the tier's labels are 1 and 0."""

    studies: list[int] = field(default_factory=list)
    tier: str = ""
    boundary_labels: list[str] = field(default_factory=list)


def select_studies(project: Project) -> QuerySet[Study]:
    """Those in which someone has marked boundaries in the project's recordings."""
    answers = Answer.objects.filter(
        item__study=OuterRef("pk"), item__recording__isnull=False, kind=TrialKind.TEST
    )
    return project.studies.exclude(task=Study.Task.PROMINENCE).filter(Exists(answers))


def suggest_tiers(project: Project) -> list[str]:
    """Names of tiers that hold no words, phones or sentences, the commonest first."""
    rows = project.recordings.filter(tiers__0__isnull=False).values_list("tiers", "tier_roles")
    names = Counter(
        tier["name"]
        for tiers, roles in rows[:_RECORDINGS_SEARCHED_FOR_TIERS]
        for position, tier in enumerate(tiers)
        if position not in roles.values()
    )
    return [name for name, _ in names.most_common(20)]


def describe_source(project: Project, source: Source) -> str:
    """A few words for pages and logs. A source that cannot be used is an InputError."""
    if bool(source.studies) == bool(source.tier):
        raise InputError("Choose either studies or a tier to train on.")
    if source.tier:
        return f"the tier “{source.tier}”"
    titles = dict(select_studies(project).values_list("pk", "title"))
    if not titles.keys() >= set(source.studies):
        raise InputError("A chosen study has no boundaries marked in this project's recordings.")
    return "the consensus of " + ", ".join(f"“{titles[pk]}”" for pk in sorted(set(source.studies)))


def fingerprint_studies(studies: Iterable[Study]) -> list[str]:
    return [fingerprint_input(find_options(study)) for study in studies]


def match_items(studies: Sequence[Study]) -> dict[int, int]:
    """The recording's id by the item's, where the recording is still what listeners heard and read."""
    rows = Item.objects.filter(study__in=studies, role=Item.Role.TEST, recording__isnull=False).values_list(
        "pk", "recording_id", "audio_sha256", "recording__audio_sha256", "words", "recording__words"
    )
    return {
        item_id: recording_id
        for item_id, recording_id, heard, audio, read, words in rows
        if heard == audio and (read == words or [*map(display_form, read)] == [*map(display_form, words)])
    }


def gather_consensus(studies: Sequence[Study]) -> dict[int, NDArray[np.float64]]:
    """The posterior of each gap, by recording id. Studies that share a recording count by their listeners.

    The consensus may have to be computed first, so call this from a job.
    """
    recording_ids = match_items(studies)
    word_counts = dict(
        Recording.objects.filter(study_items__study__in=studies).values_list("pk", "word_count")
    )
    heard = defaultdict(list)
    for item in (item for study in studies for item in current_consensus(study)):
        if recording_id := recording_ids.get(item.item_id):
            heard[recording_id].append(item)
    posteriors = {}
    for recording_id, items in heard.items():
        total, listeners = np.zeros((2, word_counts[recording_id] - 1))
        for item in items:
            total[item.word_indices] += item.listeners * item.posterior
            listeners[item.word_indices] += item.listeners
        posteriors[recording_id] = total / np.where(listeners > 0, listeners, np.nan)
    return posteriors
