"""Whether a project's classifier and its labels still rest on what the project holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Q, QuerySet

from analysis.labelling.models import Classifier, ModelLabels
from analysis.labelling.sources import Source, fingerprint_studies
from corpus.formats.tiers import tier_named
from corpus.models import Recording
from corpus.stored_files import batches
from segmentation import store
from workspace.fingerprints import digest
from workspace.models import Project, program_version

_BATCH = 500


@dataclass(frozen=True)
class Status:
    """`unlabelled` recordings could be labelled now; `untimed` ones lack a transcript that fits."""

    classifier: Classifier
    is_current: bool
    labelled: int
    labels_are_current: bool
    unlabelled: int
    untimed: int


def find_classifier(project: Project) -> Classifier | None:
    return Classifier.objects.filter(project=project).first()


def select_labels(project: Project) -> QuerySet[ModelLabels]:
    """By name, and with just enough of each recording for `ModelLabels.speech`."""
    labels = ModelLabels.objects.filter(classifier__project=project).select_related("recording")
    fields = ("words", "times_s", "probabilities", "doubt", "recording__name", "recording__duration_s")
    return labels.only(*fields).order_by("recording__name")


def select_rest(classifier: Classifier) -> QuerySet[Recording]:
    """The recordings with word times that it was not trained on."""
    return store.recordings_with_word_times(classifier.project).exclude(classifiers=classifier)


def select_offered(project: Project, source: Source) -> QuerySet[Recording]:
    """The recordings among which a source's labels are looked for."""
    if source.tier:
        # A long recording and the sentences cut from it hold the same speech and the same tiers.
        return project.recordings.filter(tiers__0__isnull=False, cut_from=None)
    in_studies = Recording.objects.filter(study_items__study__in=source.studies)
    return project.recordings.filter(pk__in=in_studies.values("pk"))


def fingerprint_segments(project: Project, recordings: QuerySet[Recording]) -> str:
    rows = store.current_segmentations(project).filter(recording__in=recordings).order_by("recording_id")
    columns = (
        "digest",
        "fingerprint",
        "recording__speaker",
        "recording__text_id",
        "recording__wordtiming__settings",
    )
    return digest(program_version(), list(rows.values_list(*columns)))


def fingerprint_training(project: Project, source: Source) -> str:
    studies = project.studies.filter(pk__in=source.studies)
    return digest(
        fingerprint_studies(studies), fingerprint_segments(project, select_offered(project, source))
    )


def fingerprint_labelling(project: Project) -> str:
    return fingerprint_segments(project, project.recordings.all())


def describe_status(project: Project) -> Status | None:
    classifier = find_classifier(project)
    if classifier is None:
        return None
    classifier.project = project
    labelled = classifier.labels.count()
    timed = store.recordings_with_word_times(project)
    return Status(
        classifier,
        is_current=classifier.fingerprint == fingerprint_training(project, Source(**classifier.settings)),
        labelled=labelled,
        labels_are_current=not labelled or classifier.labels_fingerprint == fingerprint_labelling(project),
        unlabelled=select_rest(classifier).filter(model_labels=None).count(),
        untimed=project.recordings.filter(~Q(pk__in=timed.values("pk"))).count(),
    )


def follow_changed_recordings(recording_ids: Sequence[int], **signal: Any) -> None:
    """Labels of other words or audio are wrong, not just old. An edited tier outdates what learnt from it."""
    for batch in batches(recording_ids, _BATCH):
        changed = Recording.objects.filter(pk__in=batch, project__classifier__isnull=False)
        ModelLabels.objects.filter(recording__in=changed).delete()
        rows = changed.only("project", "tiers").order_by("project_id")
        for project_id, recordings in groupby(rows, lambda recording: recording.project_id):
            classifiers = Classifier.objects.filter(project_id=project_id)
            tier = (classifiers.values_list("settings", flat=True).first() or {}).get("tier")
            if tier and any(tier_named(recording.read_tiers(), tier) for recording in recordings):
                classifiers.update(fingerprint="")
