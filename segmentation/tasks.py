"""The background jobs, and asking for them. The recognisers are imported only where a job runs."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from corpus.models import Recording
from corpus.stored_files import batches
from segmentation import store
from segmentation.checking import check_recogniser, describe_checks_input
from segmentation.models import RecogniserCheck
from workspace.errors import InputError
from workspace.jobs import enqueue, enqueue_many, ensure_job, find_job, job_task
from workspace.models import Job, Project, program_version


@job_task(store.SEGMENTING_TASK, "Segmenting", "long")
def segment_recording(job: Job, recording_id: int) -> None:
    from segmentation.cutting import cut_recording

    if recording := job.project.recordings.filter(pk=recording_id).first():
        cut_recording(recording, job.report)


@job_task("segmentation.check", "Checking the recogniser", "long")
def run_checks(job: Job, fingerprint: str) -> None:
    check_recogniser(job.project, job.report)


@job_task("segmentation.train", "Training a model", "long")
def train(job: Job, name: str, method: str) -> None:
    from segmentation.own_models import train_own_model

    train_own_model(job.project, name, method, job.report)


def request_segmentation(recordings: QuerySet[Recording]) -> None:
    """Queue a job for each recording, in batches, so that listeners' answers never wait long for SQLite."""
    for project in Project.objects.filter(pk__in=recordings.values("project")):
        names = list(recordings.filter(project=project).order_by("name").values_list("pk", "name"))
        for batch in batches(names):
            titles = {pk: f"Segmenting {name}" for pk, name in batch}
            enqueue_many(
                segment_recording, project, {pk: {"recording_id": pk} for pk in titles}, titles=titles
            )


def follow_changed_recordings(recording_ids: Sequence[int], **signal: Any) -> None:
    for batch in batches(recording_ids):
        request_segmentation(Recording.objects.filter(pk__in=batch))


def request_checks(project: Project) -> tuple[RecogniserCheck | None, bool, Job | None]:
    """The stored checks, whether they are current, and the job that renews them once segmenting is over."""
    check, fingerprint = (
        RecogniserCheck.objects.filter(project=project).first(),
        describe_checks_input(project),
    )
    if check and (check.fingerprint, check.program_version) == (fingerprint, program_version()):
        return check, True, None
    if store.count_pending(project):
        return check, False, None
    return check, False, ensure_job(run_checks, project, "", {"fingerprint": fingerprint})


def request_training(project: Project, name: str, method: str) -> Job:
    running = find_job(train, project)
    if running and running.is_active:
        raise InputError("A model is being trained already. Wait for it, or cancel it.")
    return enqueue(train, project, "", {"name": name, "method": method}, title=f"Training {name}")
