"""The loops that keep jobs moving: a worker for use without Redis, and the sweeper."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

import redis
from celery import current_app
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.utils import timezone

from workspace.jobs.broker import due_jobs, forget_lost_messages, send_due_jobs
from workspace.jobs.running import claim_prefix, release_jobs
from workspace.models import Job

logger = logging.getLogger(__name__)

_WORKER_LOST = "The process that ran it ended each time, perhaps for lack of memory."


def run_next_job(queue: str | None = None) -> bool:
    """Run the job whose turn it is, in this process. False if none is due."""
    jobs = due_jobs().filter(queue=queue) if queue else due_jobs()
    turn = jobs.values_list("pk", "task").first()
    if turn:
        job_id, task = turn
        current_app.tasks[task].apply(args=[job_id], throw=True)
    return turn is not None


def release_jobs_of(process_id: int) -> None:
    """Hand out again, without waiting for its lease to end, what a dead process on this machine held."""
    release_jobs(
        Job.objects.filter(state=Job.State.RUNNING, claim__startswith=claim_prefix(process_id)), _WORKER_LOST
    )


def sweep() -> None:
    """Recover the jobs of lost workers, and resend lost messages."""
    last_sign_of_life = timezone.now() - timedelta(seconds=settings.JOB_LEASE_S)
    abandoned = Job.objects.filter(state=Job.State.RUNNING, updated_at__lt=last_sign_of_life)
    if abandoned.exists():
        release_jobs(abandoned, _WORKER_LOST)
    if settings.REDIS_URL:
        forget_lost_messages()
        send_due_jobs()


def repeat(step: Callable[[], bool | None], rest_s: float) -> None:
    """Call `step` for ever, resting when it finds nothing to do, and outlasting a service that is down."""
    while True:
        try:
            if not step():
                time.sleep(rest_s)
        except (DatabaseError, redis.RedisError) as error:
            logger.warning("Jobs are waiting for a service: %s", error)
            time.sleep(2)
            close_old_connections()
