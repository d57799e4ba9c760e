"""Telling Celery's workers, through Redis, which job rows are due. A lost message costs only time."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import redis
from celery import current_app
from django.conf import settings
from django.db import DatabaseError, close_old_connections, transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from workspace.models import Job

logger = logging.getLogger(__name__)

_RESEND_AFTER = timedelta(seconds=5)
_SENT_AHEAD = 100  # Redis holds only the next few, so that an urgent job can still pass a whole corpus.
# Sending to a broker that is down takes seconds, which no request should wait for.
_sender = ThreadPoolExecutor(max_workers=1)


def due_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.QUEUED, due_at__lte=timezone.now()).order_by("due_at", "pk")


def nudge_after_commit() -> None:
    if settings.REDIS_URL:
        transaction.on_commit(lambda: _sender.submit(send_due_jobs))


def send_due_jobs() -> None:
    close_old_connections()
    try:
        for queue in settings.CELERY_TASK_QUEUES:
            turns = due_jobs().filter(queue=queue).values_list("pk", "task", "sent_at")[:_SENT_AHEAD]
            if unsent := {job_id: task for job_id, task, sent_at in turns if sent_at is None}:
                # Marked first, because a job may have run and be queued afresh by the time its batch is out.
                Job.objects.filter(pk__in=unsent).update(sent_at=timezone.now())
            for job_id, task in unsent.items():
                current_app.send_task(task, args=[job_id], queue=queue)
    except (OperationalError, redis.RedisError, DatabaseError) as error:
        logger.warning("Jobs are waiting to be sent: %s", error)


def forget_lost_messages() -> None:
    """Where jobs wait although their queue in Redis is empty, let them be sent again."""
    with _connect() as broker:
        empty = [queue for queue in settings.CELERY_TASK_QUEUES if not broker.exists(queue)]
    due_jobs().filter(queue__in=empty, sent_at__lt=timezone.now() - _RESEND_AFTER).update(sent_at=None)


def is_redis_up() -> bool:
    try:
        with _connect() as broker:
            return bool(broker.ping())
    except redis.RedisError:
        return False


def _connect() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1)
