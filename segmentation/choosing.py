"""Changing how a project's recordings are cut, and how far that work has come."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from segmentation import store
from segmentation.models import Segmenter, TrainedModel
from segmentation.tasks import find_outdated, request_segmentation
from workspace.errors import InputError
from workspace.models import Project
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
