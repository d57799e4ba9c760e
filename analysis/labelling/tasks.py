"""The background jobs, and asking for them."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from analysis.labelling.sources import Source, describe_source
from analysis.labelling.status import find_classifier, select_rest
from segmentation import store
from workspace.errors import InputError
from workspace.jobs import enqueue, job_task
from workspace.models import Job, Project
from workspace.projects import record_action


@job_task("labelling.train", "Training the classifier", "long")
def train(job: Job, **source: Any) -> None:
    from analysis.labelling.training import train_project

    train_project(job.project, Source(**source), job.report)


@job_task("labelling.label", "Labelling the rest of the corpus", "long")
def label(job: Job) -> None:
    from analysis.labelling.training import label_rest

    if classifier := find_classifier(job.project):
        label_rest(classifier, job.report)


def list_jobs(project: Project) -> list[Job]:
    return list(project.jobs.filter(task__in=[train.name, label.name]).order_by("pk"))


def _require_quiet(project: Project) -> None:
    if pending := store.count_pending(project):
        raise InputError(
            f"Word times are still being found for {pending:,} of the recordings. Try again when that is done."
        )
    if project.jobs.filter(task=train.name, state__in=Job.ACTIVE).exists():
        raise InputError("The classifier is being trained. Wait for that, or cancel it.")


def request_training(project: Project, source: Source, user: User | None = None) -> Job:
    title = describe_source(project, source)
    _require_quiet(project)
    record_action(project, user, f"Started training the boundary classifier on {title}.")
    return enqueue(train, project, "", asdict(source))


def request_labelling(project: Project) -> Job:
    classifier = find_classifier(project)
    if classifier is None:
        raise InputError("Train a classifier first.")
    _require_quiet(project)
    if not select_rest(classifier).exists():
        raise InputError("Every recording with word times was used in training, so none is left to label.")
    return enqueue(label, project)
