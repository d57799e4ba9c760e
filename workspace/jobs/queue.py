"""Asking for jobs, and taking the request back."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import islice
from typing import Any

from celery import Task
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from workspace.jobs.broker import nudge_after_commit
from workspace.models import Job, Project

Arguments = dict[str, Any]
_BATCH = 500


def queued_afresh(delay_s: float = 0) -> dict[str, Any]:
    """The field values of a job that starts from the beginning."""
    now = timezone.now()
    return {
        "state": Job.State.QUEUED,
        "progress": 0,
        "error": "",
        "attempts": 0,
        "is_wanted_again": False,
        "due_at": now + timedelta(seconds=delay_s),
        "sent_at": None,
        "updated_at": now,
    }


@transaction.atomic
def enqueue_many(
    task: Task,
    project: Project,
    arguments_by_key: Mapping[Any, Arguments],
    *,
    delay_s: float = 0,
    titles: Mapping[Any, str] | None = None,
) -> None:
    """Ask for one job per key. One that already waits keeps its turn; one that runs will run once more."""
    wanted = (
        Job(
            project=project,
            task=task.name,
            key=str(key),
            title=(titles or {}).get(key, task.title)[:300],
            queue=task.queue_name,
            arguments=arguments,
            **queued_afresh(delay_s),
        )
        for key, arguments in arguments_by_key.items()
    )
    while batch := list(islice(wanted, _BATCH)):
        Job.objects.bulk_create(
            batch,
            update_conflicts=True,
            unique_fields=["project", "task", "key"],
            update_fields=["arguments", "title", "queue"],
        )
        jobs = project.jobs.filter(task=task.name, key__in=[job.key for job in batch])
        jobs.filter(state=Job.State.RUNNING).update(is_wanted_again=True)
        jobs.exclude(state__in=Job.ACTIVE).update(**queued_afresh(delay_s))
    nudge_after_commit()


def enqueue(
    task: Task,
    project: Project,
    key: object = "",
    arguments: Arguments | None = None,
    *,
    delay_s: float = 0,
    title: str = "",
) -> Job:
    enqueue_many(task, project, {key: arguments or {}}, delay_s=delay_s, titles={key: title or task.title})
    return project.jobs.get(task=task.name, key=str(key))


def find_job(task: Task, project: Project, key: object = "") -> Job | None:
    return project.jobs.filter(task=task.name, key=str(key)).first()


def ensure_job(
    task: Task, project: Project, key: object, arguments: Arguments, *, delay_s: float = 0, title: str = ""
) -> Job:
    """`enqueue` for a page that finds its result out of date.

    A job with the same arguments is left alone unless it is done, so that looking at the page neither
    repeats work nor hides a failure. Put the input's fingerprint among the arguments.
    """
    job = find_job(task, project, key)
    if job and job.arguments == arguments and job.state != Job.State.DONE:
        return job
    return enqueue(task, project, key, arguments, delay_s=delay_s, title=title)


def cancel_jobs(jobs: QuerySet[Job]) -> int:
    return jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED, updated_at=timezone.now())


def retry_jobs(jobs: QuerySet[Job]) -> int:
    count = jobs.filter(state__in=Job.STOPPED).update(**queued_afresh())
    nudge_after_commit()
    return count
