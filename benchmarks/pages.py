"""Every page, download and endpoint that can be read, at the papers' size and at ten times that.

The papers' size is a study of 100 sentences with 103 simulated listeners, in a project of 2,700 recordings;
ten times that has 1,030 listeners and 27,000 recordings. The recordings are copies of the demo's segmented
and labelled sentences. Each address is fetched in one process on SQLite, without compression; a quick one twice,
and the lesser processor time counts. `untimed` lists those that gave no content. The headline is the slowest
HTML page at the papers' size, in ms.
"""

import logging
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks._rig.urls import fill_route, list_access_rules
from juncture.cli.site import open_site
from juncture.demo import CORPUS

if TYPE_CHECKING:
    from workspace.models import Project

SLOWEST_SHOWN = 12
_QUERIES = {"classifier/download/": ["?file=csv", "?file=textgrids"]}


def _run_jobs() -> dict[str, float]:
    """Returns the seconds that each kind of job took."""
    from celery import current_app
    from django.utils import timezone

    from workspace.jobs.broker import due_jobs
    from workspace.jobs.workers import run_next_job
    from workspace.models import Job

    current_app.loader.import_default_modules()
    times_s: dict[str, float] = {}
    Job.objects.update(due_at=timezone.now())
    while job := due_jobs().first():
        started_s = time.process_time()
        run_next_job()
        times_s[job.task] = round(times_s.get(job.task, 0) + time.process_time() - started_s, 2)
    if failed := Job.objects.filter(state=Job.State.FAILED).first():
        raise RuntimeError(f"{failed.task}: {failed.error}")
    return times_s


def _copy_recordings(project: Project, total: int) -> None:
    from django.db import transaction

    from analysis.labelling.models import ModelLabels
    from segmentation.models import Segmentation, WordTiming

    count = project.recordings.count()
    originals: list[tuple[Any, ...]] = [
        (
            recording,
            Segmentation.objects.get(recording=recording),
            WordTiming.objects.get(recording=recording),
            ModelLabels.objects.get(recording=recording),
        )
        for recording in project.recordings.filter(speaker="synthetic voice")
    ]
    with transaction.atomic():
        for number, (recording, *results) in enumerate(islice(cycle(originals), total - count), count):
            recording.pk, recording.name, recording.speaker = None, f"copy-{number}", f"speaker {number % 60}"
            recording.save()
            for result in results:
                result.pk, result.recording = None, recording
                result.save()


def _add_study(project: Project, listener_count: int) -> dict[str, int]:
    from analysis.consensus.tasks import request_results
    from listening.models import Layer, Participant
    from listening.panels import add_panel
    from listening.screening.simulation import simulate_panel
    from listening.studies import create_study, open_study

    study = create_study(project, "Timing", project.recordings.order_by("pk")[:100])
    open_study(study)
    slots = [slot for item in study.test_items for slot in item.slots(Layer.BOUNDARY)]
    panel = simulate_panel(listener_count, slots=slots).matrix
    participants = add_panel(study, {Layer.BOUNDARY: panel}, Participant.Source.SIMULATED)
    request_results(study, Layer.BOUNDARY)
    return {"study_id": study.pk, "participant_id": participants[0].pk, "item_id": study.test_items[0].pk}


def _add_classifier(project: Project) -> None:
    from analysis.labelling.sources import Source
    from analysis.labelling.tasks import request_labelling, request_training

    request_training(project, Source([_add_study(project, 5)["study_id"]]))
    _run_jobs()
    project.classifier.trained_on.clear()  # So that it labels every recording.
    request_labelling(project)
    _run_jobs()


def _list_routes() -> Iterator[str]:
    for route in (route for route, rule in list_access_rules() if isinstance(rule, tuple)):
        queries = next((found for ending, found in _QUERIES.items() if route.endswith(ending)), [""])
        yield from (route + query for query in queries)


def _time_addresses(project: Project, ids: dict[str, int]) -> dict[str, Any]:
    from django.test import Client

    logging.getLogger("django.request").setLevel(logging.ERROR)  # Many addresses take only a POST.
    client = Client(headers={"Host": "localhost"})
    client.force_login(project.memberships.get().user, "django.contrib.auth.backends.ModelBackend")
    times_ms: dict[str, dict[str, int]] = {"pages": {}, "endpoints": {}, "downloads": {}}
    untimed = {}
    for route in _list_routes():
        tries_s: list[float] = []
        while len(tries_s) < 2 and sum(tries_s) < 1:
            started_s = time.process_time()
            response = client.get(fill_route(route, defaultdict(lambda: 1, ids)))
            response.getvalue()
            tries_s.append(time.process_time() - started_s)
        name = route.replace("projects/<int:project_id>/", "")
        kind = "endpoints" if route.startswith("api/") else "pages"
        if response.status_code == 200:
            kind = "downloads" if "Content-Disposition" in response else kind
            times_ms[kind][name] = round(1000 * min(tries_s))
        elif response.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
            untimed[name] = response.status_code
    slowest = {
        kind: dict(sorted(found.items(), key=lambda pair: -pair[1])[:SLOWEST_SHOWN])
        for kind, found in times_ms.items()
    }
    return slowest | {"timed": sum(map(len, times_ms.values())), "untimed": untimed}


def run() -> dict[str, Any]:
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DATABASE_URL="", REDIS_URL="", JUNCTURE_S3_BUCKET="", JUNCTURE_PUBLIC_URL="")
        open_site(Path(folder))
        from analysis.rhythm_runs.runs import start_run
        from corpus.importing import import_corpus
        from workspace.accounts import first_researcher
        from workspace.projects import create_project

        project = create_project(first_researcher(), "Timing")
        import_corpus(project, CORPUS)
        _run_jobs()
        _add_classifier(project)
        for size, scale in (("papers_size", 1), ("ten_times", 10)):
            _copy_recordings(project, 2700 * scale)
            ids = _add_study(project, 103 * scale) | {"run_id": start_run(project).pk}
            figures[size] = {"jobs_s": _run_jobs(), **_time_addresses(project, ids)}
    return {"headline": max(figures["papers_size"]["pages"].values()), **figures}
