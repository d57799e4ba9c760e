"""Running one job: claiming its row, keeping it alive, and recording how it ended."""

import errno
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Literal

from celery import Task, shared_task
from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from workspace.errors import InputError, JobInterruptedError
from workspace.jobs.broker import due_jobs, nudge_after_commit
from workspace.jobs.queue import queued_afresh
from workspace.models import Job

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
RETRY_DELAY_S = 2


def job_task(
    name: str, title: str, queue: Literal["quick", "long"]
) -> Callable[[Callable[..., object]], Task]:
    """Make a Celery task of `work(job, **arguments)`, which must be safe to run twice.

    The quick queue has its own worker, for seconds of work that somebody is waiting for. An InputError
    fails the job with its message; anything else is tried again, up to MAX_ATTEMPTS times.
    """

    def declare(work: Callable[..., object]) -> Task:
        def run(job_id: int) -> None:
            if job := _claim(job_id):
                _run(job, work)

        return shared_task(name=name, queue_name=queue, title=title)(run)

    return declare


def claim_prefix(process_id: int) -> str:
    return f"{socket.gethostname()[:60]}:{process_id}:"


def release_jobs(jobs: QuerySet[Job], reason: str) -> None:
    """Queue again the jobs whose attempt has come to nothing, or fail those that have had their attempts."""
    now = timezone.now()
    jobs.filter(is_wanted_again=True).update(**queued_afresh())
    jobs.filter(attempts__gte=MAX_ATTEMPTS).update(
        state=Job.State.FAILED, error=f"Stopped after {MAX_ATTEMPTS} attempts. {reason}", updated_at=now
    )
    due_at = now + timedelta(seconds=RETRY_DELAY_S)
    jobs.update(state=Job.State.QUEUED, progress=0, due_at=due_at, sent_at=None, updated_at=now)


def _claim(job_id: int) -> Job | None:
    claim = claim_prefix(os.getpid()) + secrets.token_hex(4)
    won = (
        due_jobs()
        .filter(pk=job_id)
        .update(state=Job.State.RUNNING, claim=claim, attempts=F("attempts") + 1, updated_at=timezone.now())
    )
    return Job.objects.select_related("project").filter(pk=job_id, claim=claim).first() if won else None


def _run(job: Job, work: Callable[..., object]) -> None:
    started_s = time.monotonic()
    try:
        with _heartbeat(job):
            work(job, **job.arguments)
    except JobInterruptedError:
        logger.info("Job %d (%s) was interrupted", job.pk, job.task)
    except InputError as error:
        _finish(job, Job.State.FAILED, str(error))
    except Exception as error:
        logger.exception("Job %d (%s) failed on attempt %d", job.pk, job.task, job.attempts)
        if not connection.in_atomic_block:
            close_old_connections()  # The error may have been the connection's.
        release_jobs(job.while_claimed(), _explain(error))
    else:
        logger.info("Job %d (%s) took %.2f s", job.pk, job.task, time.monotonic() - started_s)
        _finish(job, Job.State.DONE)


def _finish(job: Job, state: Job.State, error: str = "") -> None:
    last_run = job.while_claimed().filter(is_wanted_again=False)
    if not last_run.update(state=state, progress=1, error=error, updated_at=timezone.now()):
        job.while_claimed().update(**queued_afresh())
        nudge_after_commit()


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The server's disk is full. Free some space and try again."
    if isinstance(error, MemoryError):
        return "The server ran out of memory."
    return f"Juncture met an unexpected error ({type(error).__name__}). The server's log has the details."


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Tell the sweeper that the job is alive, also through long steps that report no progress."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(settings.JOB_LEASE_S / 5):
            with suppress(DatabaseError):
                job.while_claimed().update(updated_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
