"""Jobs end with the same result whatever happens to their workers."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from benchmarks._rig.installation import ProjectClient
from benchmarks._rig.services import S3, wait_until
from benchmarks._rig.study import open_study
from tests.juncture.running.conftest import start, start_or_skip, start_with_corpus, upload
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes

# Waits for the segmenting job to be under way, then does `then` to the process that runs it.
STRIKE = """
import os, signal, time
from workspace.models import Job
from workspace.jobs import cancel_jobs
jobs = Job.objects.filter(title__startswith="Segmenting")
for attempt in range(1, {times} + 1):
    while not (job := jobs.filter(state="running", attempts=attempt).first()):
        assert not jobs.filter(state="done").exists()
        time.sleep(0.02)
    process_id = int(job.claim.split(":")[1])
    {then}
"""
KILL = "os.kill(process_id, signal.SIGKILL)"


def segmenting_job(project):
    return next(job for job in project.get("jobs/")["results"] if job["title"].startswith("Segmenting"))


def segments_table(project):
    wait_until(lambda: project.request("GET", "segments/table/").status_code == 200, "the table")
    return project.request("GET", "segments/table/").content


def test_a_killed_or_cancelled_job_ends_with_the_same_result(site, long_recording):
    site.run("import", long_recording, "--project", "Faults").check_returncode()
    project = ProjectClient(site.url, site.api_token())
    with site.meanwhile(STRIKE.format(times=1, then=KILL)):
        start(site)
    project.wait_for_jobs()
    assert segmenting_job(project)["attempts"] == 2
    after_the_kill = segments_table(project)
    assert after_the_kill.count(b"\n") > 5000

    site.evaluate("from segmentation.models import Segmentation; Segmentation.objects.all().delete()")
    site.evaluate("from workspace.models import Job; Job.objects.update(state='cancelled')")
    retry = f"jobs/{segmenting_job(project)['id']}/retry/"
    with site.meanwhile(STRIKE.format(times=1, then="cancel_jobs(jobs)")):
        project.post(retry)
    assert segmenting_job(project)["state"] == "cancelled"
    project.post(retry)
    project.wait_for_jobs()
    assert segments_table(project) == after_the_kill


def test_a_job_that_always_kills_its_worker_stops_with_a_reason(site, long_recording):
    site.run("import", long_recording, "--project", "Faults").check_returncode()
    project = ProjectClient(site.url, site.api_token())
    with site.meanwhile(STRIKE.format(times=3, then=KILL)):
        start(site)
    wait_until(lambda: project.count_jobs("failed"), "the job to stop")
    assert segmenting_job(project)["error"].startswith(
        "Stopped after 3 attempts. The process that ran it ended"
    )


def test_a_long_segmentation_delays_neither_answers_nor_the_consensus(site, sentences, long_recording):
    project = start_with_corpus(site, sentences)
    study, link = open_study(project)
    project.wait_for_jobs()
    upload(project, long_recording).raise_for_status()
    wait_until(lambda: project.get("recordings/")["count"] == 9, "the import")
    backlog = """
from corpus.models import Recording
from segmentation.tasks import segment_recording
from workspace.jobs import enqueue_many
long = Recording.objects.get(name="long")
enqueue_many(segment_recording, long.project, {f"again {n}": {"recording_id": long.pk} for n in range(200)})
"""
    site.evaluate(backlog)
    for seed in range(3):
        SimulatedListener(link, seed).start().finish()
    wait_until(lambda: project.request("GET", f"{study}results/").status_code == 200, "the consensus")
    assert project.get(f"{study}results/")["listeners"] == 3
    assert project.count_jobs("queued") > 100


def test_a_full_disk_gives_a_clear_error_and_no_half_made_recording(site, sentences, long_recording):
    # The laptop's database is on the disk that fills.
    data = site.folder / "data"
    data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", data]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        project = start_with_corpus(site, sentences)
        project.wait_for_jobs()
        size = long_recording.stat().st_size
        for room, is_received in [(size // 2, False), (size * 3 // 2, True)]:
            (data / "ballast").unlink(missing_ok=True)
            with (data / "ballast").open("wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(data).free - room)
            response = upload(project, long_recording)
            if is_received:
                (job,) = wait_until(lambda: project.get("jobs/", state="failed")["results"], "the import")
                assert "disk is full" in job["error"]
            else:
                assert (response.status_code, "disk is full" in response.text) == (507, True)
            assert project.get("recordings/")["count"] == 8
            assert len(list(data.glob("files/**/audio/*"))) == 8
        (data / "ballast").unlink()
        project.post(f"jobs/{job['id']}/retry/")
        project.wait_for_jobs()
        assert project.get("recordings/")["count"] == 9
    finally:
        subprocess.run(["umount", "--lazy", data], check=True)


def test_workers_that_share_no_folder_need_only_the_database_redis_and_s3(lab, sentences, tmp_path):
    with ExitStack() as stack:
        lab.environment |= start_or_skip(stack, S3).environment
        lab.serve()
        for name in ("first", "second"):
            lab.start_worker("--processes", "1", JUNCTURE_DATA=str(tmp_path / name))
        lab.evaluate(
            "from workspace import accounts, projects; projects.create_project(accounts.first_researcher(), 'S3')"
        )
        project = ProjectClient(lab.url, lab.api_token())
        upload(project, *sentences.iterdir()).raise_for_status()
        project.wait_for_jobs()
        study, link = open_study(project)
        project.wait_for_jobs()

        assert len({line.split(b",")[0] for line in segments_table(project).splitlines()[1:]}) == 8
        claims = lab.evaluate(
            "from workspace.models import Job; result = [j.claim for j in Job.objects.filter(queue='long')]"
        )
        assert len({claim.split(":")[1] for claim in claims}) == 2
        listener = SimulatedListener(link).start()
        trial = next(listener.trials())
        assert listener.get(trial["audio"], Range="bytes=10-19").content == listener.hear(trial)[10:20]
        assert list(tmp_path.glob("**/files/**/*.*")) == []
        assert project.get(f"{study}participants/")["count"] == 1


def test_a_killed_server_leaves_nothing_running(laptop):
    laptop.serve()
    os.kill(laptop.server.pid, signal.SIGKILL)
    laptop.server.wait()

    def is_port_free():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", laptop.port)) != 0

    assert wait_until(is_port_free, "the web processes to end")
