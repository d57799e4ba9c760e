"""How long a study's results take to compute, to open and to download.

A study of simulated listeners is stored in a fresh SQLite database, with a recording, word times and a
questionnaire answer wherever a real one has them. The paper's size is 103 listeners who each hear 100
sentences; the large study has 1,000 listeners who each hear 100 of 1,000 sentences. Pages go through the
whole Django stack, compression included, but not through a network. Figures are process time in seconds:
the least of three for pages and for the paper-size recomputation, which includes screening. The headline is
the dashboard's time at the paper's size.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from juncture.cli.site import open_site
from listening.screening.simulation import simulate_panel

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from listening.models import Study

_PAGES = ("dashboard", "progress", "downloads")


def _seconds(work: Callable[[], object], times: int = 1) -> float:
    times_s = []
    for _ in range(times):
        start = time.process_time()
        work()
        times_s.append(time.process_time() - start)
    return round(min(times_s), 3)


def _make_study(owner: User, listeners: int, sentences: int) -> Study:
    from django.utils import timezone

    from corpus.models import Recording
    from listening.models import Answer, Item, Participant
    from listening.panels import add_panel, load_panel
    from workspace.projects import create_project

    project = create_project(owner, "Benchmark")
    study = project.studies.create(title="Benchmark", state="closed")
    words = [f"word{number}" for number in range(11)]
    times = [[0.4 * number, 0.4 * number + 0.3] for number in range(len(words))]
    shared = {"words": words, "word_count": len(words), "duration_s": 4.5, "audio": "unplayed.flac"}
    recordings = Recording.objects.bulk_create(
        Recording(project=project, name=f"s{number}", word_times=times, rate_hz=16_000, **shared)
        for number in range(sentences)
    )
    Item.objects.bulk_create(
        Item(study=study, recording=each, name=each.name, **shared) for each in recordings
    )
    matrix = simulate_panel(listeners, slots=load_panel(study).slots, items_each=100).matrix
    people = add_panel(study, {"boundary": matrix}, Participant.Source.SIMULATED)
    for answer, group in [("no", people), ("yes", people[::4])]:
        chosen = Participant.objects.filter(pk__in=[person.pk for person in group])
        chosen.update(questionnaire={"phonetic_education": answer})
    logged = {"plays": 2, "time_ms": 20_000, "received_at": timezone.now(), "audio_fetched": True}
    Answer.objects.filter(participant__study=study).update(**logged)
    return study


def _measure(owner: User, study: Study, recomputations: int) -> dict[str, float]:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from analysis.consensus.exports import EXPORTS
    from analysis.consensus.results import update_results
    from analysis.review.models import ScreeningRun

    client = Client(headers={"host": "localhost", "accept-encoding": "gzip"})
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")

    def recompute() -> None:
        study.results.all().delete()
        ScreeningRun.objects.filter(study=study).delete()
        update_results(study)

    def fetch(name: str) -> None:
        response = client.get(reverse(f"consensus:{name}", args=[study.project_id, study.pk]))
        if response.status_code != 200 or not response.getvalue():
            raise RuntimeError(f"{name} answered {response.status_code}")

    figures = {"recomputation": _seconds(recompute, recomputations)}
    figures |= {
        name: _seconds(partial(fetch, name), 3 if name in _PAGES else 1) for name in (*_PAGES, *EXPORTS)
    }
    with CaptureQueriesContext(connection) as queries:
        fetch("dashboard")
    return figures | {"dashboard_queries": len(queries)}


def run() -> dict[str, Any]:
    os.environ.update(DATABASE_URL="", REDIS_URL="")  # Never into a lab's own database.
    with tempfile.TemporaryDirectory() as folder:
        open_site(Path(folder))
        from django.contrib.auth.models import User

        owner = User.objects.create_user("owner@example.org")
        paper = _measure(owner, _make_study(owner, 103, 100), recomputations=3)
        large = _measure(owner, _make_study(owner, 1000, 1000), recomputations=1)
    return {"headline": paper["dashboard"], "paper_size": paper, "large": large}
