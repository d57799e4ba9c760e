"""The corpus' background jobs, and the calls that ask for them."""

import secrets
from collections.abc import Mapping, Sequence
from functools import partial

from celery import Task
from django.contrib.auth.models import User
from django.db import transaction

from corpus import cutting, editing, importing, uploads
from corpus.models import Outcome, Recording, Upload
from corpus.stored_files import discard_unreferenced
from workspace.errors import InputError
from workspace.jobs import cancel_jobs, enqueue, find_job, job_task
from workspace.models import Job, Project
from workspace.projects import record_action

_FILES_DISCARDED_AT_ONCE = 100
# The long queue may hold thousands of recordings to segment, and somebody is waiting for an import.
_SMALL_UPLOAD_BYTES = 30 * 10**6
_HEAD_START_S = 24 * 3600


def _import(job: Job, upload_id: int) -> None:
    if upload := job.project.uploads.filter(pk=upload_id).first():
        importing.import_upload(upload, job.report)


import_large = job_task("corpus.import_large", "Importing recordings", "long")(_import)
import_small = job_task("corpus.import_small", "Importing recordings", "quick")(_import)


@job_task("corpus.cut", "Cutting into sentences", "long")
def cut_recordings(job: Job, recording_ids: list[int], margin_s: float) -> None:
    def report(done: int, fraction: float) -> None:
        job.report((done + fraction) / len(recording_ids))

    problems = []
    for done, pk in enumerate(recording_ids):
        if recording := job.project.recordings.filter(pk=pk).first():
            try:
                cutting.cut_into_sentences(recording, margin_s, partial(report, done))
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError(f"{len(problems):,} of {len(recording_ids):,} could not be cut. {problems[0]}")


@job_task("corpus.choose_tiers", "Choosing tiers", "quick")
def choose_tiers(job: Job, recording_ids: list[int], names: dict[str, str], take_words: bool) -> None:
    editing.choose_tiers_by_name(
        job.project, recording_ids, names, take_words=take_words, on_progress=job.report
    )


@job_task("corpus.discard_files", "Removing the files of deleted recordings", "long")
def discard_files(job: Job, names: list[str]) -> None:
    discard_unreferenced(names)


def _import_task(upload: Upload) -> Task:
    return import_small if upload.size <= _SMALL_UPLOAD_BYTES else import_large


def import_job(upload: Upload) -> Job | None:
    return find_job(_import_task(upload), upload.project, upload.pk)


def _request_import(upload: Upload) -> None:
    arguments, title = {"upload_id": upload.pk}, f"Importing {upload.title}"
    enqueue(_import_task(upload), upload.project, upload.pk, arguments, title=title, delay_s=-_HEAD_START_S)


@transaction.atomic
def start_import(upload: Upload) -> None:
    if uploads.mark_complete(upload):
        record_action(upload.project, upload.user, f"Uploaded {upload.title}.")
        _request_import(upload)
    upload.refresh_from_db()


def settle_conflicts(upload: Upload, choice: str, user: User) -> None:
    if not uploads.can_settle(upload):
        raise InputError("This upload has nothing left to decide, or its files are gone. Upload them again.")
    conflicts = upload.lines.filter(outcome=Outcome.CONFLICT)
    decision = Upload.OnConflict(choice).label.lower()
    with transaction.atomic():
        record_action(upload.project, user, f"Chose for {conflicts.count():,} in {upload.title}: {decision}.")
        if choice == Upload.OnConflict.KEEP:
            conflicts.update(outcome=Outcome.UNCHANGED)
        else:
            if choice == Upload.OnConflict.ADD:  # Where the audio is the same there is nothing to add.
                conflicts.exclude(recording=None).update(outcome=Outcome.UNCHANGED)
            conflicts.delete()
            upload.state = Upload.State.IMPORTING
        upload.on_conflict = choice
        upload.save(update_fields=["state", "on_conflict"])
        _request_import(upload)


def remove_upload(upload: Upload) -> None:
    cancel_jobs(upload.project.jobs.filter(task=_import_task(upload).name, key=str(upload.pk)))
    uploads.delete_upload(upload)


def request_cutting(project: Project, recording_ids: Sequence[int], margin_s: float) -> Job:
    if len(recording_ids) == 1 and (
        recording := Recording.objects.filter(project=project, pk=recording_ids[0]).first()
    ):
        cutting.list_sentences(recording)
    arguments = {"recording_ids": list(recording_ids), "margin_s": margin_s}
    return enqueue(cut_recordings, project, secrets.token_hex(8), arguments, delay_s=-_HEAD_START_S)


def request_tier_choice(
    project: Project, recording_ids: Sequence[int], names: Mapping[str, str], *, take_words: bool
) -> Job:
    if not names:
        raise InputError("Choose at least one tier.")
    if take_words and not names.keys() & {"words", "sentences"}:
        raise InputError("Choose the tier of words or sentences that the words should come from.")
    arguments = {"recording_ids": list(recording_ids), "names": dict(names), "take_words": take_words}
    return enqueue(choose_tiers, project, secrets.token_hex(8), arguments)


def delete_recordings(project: Project, recording_ids: Sequence[int], user: User | None) -> int:
    count, files = editing.remove_recordings(project, recording_ids, user)
    if len(files) > _FILES_DISCARDED_AT_ONCE:
        enqueue(discard_files, project, secrets.token_hex(8), {"names": files})
    else:
        discard_unreferenced(files)
    return count
