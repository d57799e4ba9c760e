from datetime import timedelta

import pytest
from django.utils import timezone

from workspace.errors import InputError
from workspace.jobs import cancel_jobs, enqueue, enqueue_many, ensure_job, job_task, retry_jobs
from workspace.jobs.running import MAX_ATTEMPTS
from workspace.jobs.workers import run_next_job, sweep
from workspace.models import Job

calls = []


@job_task("tests.record", "Recording a call", "quick")
def record(job, value=None, then=None):
    calls.append(value)
    if then == "refuse":
        raise InputError("a.wav is empty.")
    if then == "crash":
        raise KeyError("a participant's secret")
    if then == "ask again":
        enqueue(record, job.project, job.key, {"value": "newer"})
    if then == "be cancelled":
        cancel_jobs(Job.objects.all())
        job.updated_at -= timedelta(seconds=1)
        job.report(0.5)
        calls.append("went on")


@pytest.fixture(autouse=True)
def _forget_calls():
    calls.clear()


def test_requests_for_a_waiting_job_run_once_with_the_latest_arguments(project, run_jobs):
    enqueue(record, project, 1, {"value": "old"})
    enqueue(record, project, 1, {"value": "new"})
    run_jobs()
    assert calls == ["new"]
    assert Job.objects.get().state == "done"


def test_a_request_during_a_run_is_not_lost(project, run_jobs):
    enqueue(record, project, 1, {"value": "first", "then": "ask again"})
    run_jobs()
    assert calls == ["first", "newer"]


def test_a_repeated_message_runs_nothing(project):
    job = enqueue(record, project)
    record.apply(args=[job.pk])
    record.apply(args=[job.pk])
    assert len(calls) == 1


def test_a_delayed_job_waits_and_further_requests_do_not_put_it_off(project):
    due_at = enqueue(record, project, delay_s=60).due_at
    assert enqueue(record, project, delay_s=600).due_at == due_at
    assert not run_next_job()


def test_a_users_mistake_fails_at_once_with_its_message(project, run_jobs):
    enqueue(record, project, arguments={"then": "refuse"})
    run_jobs(allow_failure=True)
    assert Job.objects.values_list("state", "error", "attempts").get() == ("failed", "a.wav is empty.", 1)


def test_a_job_that_always_fails_stops_with_a_reason_and_can_be_retried(project, run_jobs, owner_client):
    job = enqueue(record, project, arguments={"then": "crash"})
    run_jobs(allow_failure=True)
    assert len(calls) == MAX_ATTEMPTS
    page = owner_client.get(f"/projects/{project.pk}/jobs/{job.pk}/").text
    assert "Stopped after 3 attempts" in page
    assert "secret" not in page

    owner_client.post(f"/projects/{project.pk}/jobs/{job.pk}/retry/")
    run_jobs(allow_failure=True)
    assert len(calls) == 2 * MAX_ATTEMPTS


def test_looking_at_a_page_does_not_revive_a_failed_job_until_its_input_changes(project, run_jobs):
    enqueue(record, project, 1, {"then": "refuse"})
    run_jobs(allow_failure=True)
    assert ensure_job(record, project, 1, {"then": "refuse"}).state == "failed"
    assert ensure_job(record, project, 1, {"value": 2}).state == "queued"


def test_cancelling_ends_a_running_job_at_its_next_report(project, run_jobs):
    enqueue(record, project, arguments={"value": 1, "then": "be cancelled"})
    run_jobs()
    assert calls == [1]
    assert Job.objects.get().state == "cancelled"
    assert retry_jobs(Job.objects.all()) == 1


def test_the_sweeper_frees_only_jobs_whose_worker_has_gone_quiet(project):
    enqueue_many(record, project, {"lost": {}, "alive": {}})
    Job.objects.update(state="running", attempts=1)
    Job.objects.filter(key="lost").update(updated_at=timezone.now() - timedelta(minutes=5))
    sweep()
    assert dict(Job.objects.values_list("key", "state")) == {"lost": "queued", "alive": "running"}


def test_jobs_are_followed_and_cancelled_through_the_api(project, api):
    job = enqueue(record, project)
    jobs = f"/api/projects/{project.pk}/jobs/"
    assert api.get(jobs, {"state": "active"}).json()["count"] == 1
    assert api.post(f"{jobs}{job.pk}/cancel/").json()["state"] == "cancelled"
    assert api.get(jobs, {"state": "active"}).json()["count"] == 0
    assert api.post(f"{jobs}{job.pk}/retry/").json()["state"] == "queued"
