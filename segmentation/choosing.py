"""Changing how a project's recordings are cut, and how far that work has come."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.fields.json import KT

from corpus.editing import count_recordings
from corpus.models import Recording
from corpus.stored_files import batches
from segmentation import store
from segmentation.hmm import load_model
from segmentation.models import Segmentation, Segmenter, TrainedModel
from segmentation.tasks import request_segmentation
from workspace.errors import InputError
from workspace.models import Project, program_version
from workspace.projects import record_action


@transaction.atomic
def _save_changes(project: Project, changes: dict[str, Any]) -> tuple[Segmenter, bool]:
    """The changed choice, and whether it gives other segments."""
    segmenter, _ = Segmenter.objects.select_for_update().get_or_create(project=project)
    former_recipe = store.describe_recipe(segmenter)
    for field, value in changes.items():
        setattr(segmenter, field, value)
    if segmenter.source != Segmenter.Source.TRAINED:
        if changes.get("trained_model"):
            raise InputError('To use a trained model, also set the source to "trained".')
        segmenter.trained_model = None
    elif segmenter.trained_model is None:
        raise InputError("Say which of the project's trained models to use.")
    segmenter.save()
    return segmenter, store.describe_recipe(segmenter) != former_recipe


def change_segmenter(project: Project, user: User, **changes: Any) -> None:
    """Set fields of the project's Segmenter, and segment again if that alters the result."""
    segmenter, gives_other_segments = _save_changes(project, changes)
    if gives_other_segments:
        record_action(project, user, f"Changed how recordings are segmented: {segmenter}.")
        # All of them, because a job that is running now would store the former choice.
        request_segmentation(project.recordings.all())


def _made_by_this_version(project: Project) -> Q:
    """A shipped model keeps its name when its weights change. A trained one never changes."""
    segmenter, made = store.find_segmenter(project), Q(program_version=program_version())
    if segmenter.trained_model_id:
        return made
    return made & Q(settings__model_sha256=load_model(segmenter.shipped_model).digest)


def find_outdated(project: Project) -> QuerySet[Recording]:
    """Recordings with no current segments, or with those of another version of Juncture or of its model."""
    fresh = store.current_segmentations(project).filter(_made_by_this_version(project))
    return project.recordings.exclude(pk__in=fresh.values("recording_id"))


def count_by_earlier_version(project: Project) -> list[dict[str, Any]]:
    """For the outdated segments that analyses still use: how many `recordings` each version and model cut."""
    earlier = store.current_segmentations(project).exclude(_made_by_this_version(project))
    versions = earlier.values("program_version", model_sha256=KT("settings__model_sha256"))
    counted = versions.annotate(recordings=Count("pk")).order_by("program_version", "model_sha256")
    return [dict(row) for row in counted]


def renew_outdated(project: Project, user: User) -> None:
    """Segment them again. Until that is done they are not current, as after a change of model."""
    renewed = 0
    for batch in batches(list(find_outdated(project).order_by("name").values_list("pk", flat=True))):
        with transaction.atomic():
            renewed += Segmentation.objects.filter(recording__in=batch).update(recipe="")
            request_segmentation(Recording.objects.filter(pk__in=batch))
    if renewed:
        version = program_version()
        record_action(project, user, f"Segmented {count_recordings(renewed)} again, with Juncture {version}.")


def delete_trained_model(model: TrainedModel, user: User) -> None:
    if model.segmenter_set.exists():
        raise InputError(f"{model.name} is in use. Choose another model before deleting it.")
    record_action(model.project, user, f"Deleted the segmenter model {model.name}.")
    model.delete()


def count_queue(project: Project) -> dict[str, int]:
    """What the progress bar needs, cheaply enough to ask every second."""
    recordings, pending = project.recordings.count(), store.count_pending(project)
    return {"recordings": recordings, "pending": pending, "finished": max(recordings - pending, 0)}


def count_progress(project: Project) -> dict[str, int]:
    """`count_queue`, and how many recordings have current segments or need new ones."""
    segmented, outdated = store.current_segmentations(project).count(), find_outdated(project).count()
    return count_queue(project) | {"segmented": segmented, "outdated": outdated}
