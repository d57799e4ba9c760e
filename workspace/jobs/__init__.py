"""Background jobs: declare work with `job_task`, and ask for it with `enqueue` or `ensure_job`."""

from workspace.jobs.queue import cancel_jobs, enqueue, enqueue_many, ensure_job, find_job, retry_jobs
from workspace.jobs.running import job_task

__all__ = ["cancel_jobs", "enqueue", "enqueue_many", "ensure_job", "find_job", "job_task", "retry_jobs"]
