"""A thousand simulated participants at once, at a human pace, on SQLite and then on PostgreSQL.

They arrive over two minutes, each through the consent page and the steps, and all stay for one minute more.
A trial takes 12 to 24 s, which is two plays of a 6 s sentence and the marking; Romportl's listeners took 55 s.
It fetches the audio, now and then the next batch of trials, and posts the answer. Every request of the whole
run is timed, at the client, which shares the machine's cores with the server. The headline is the worse 99th
percentile, in ms.
"""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import requests

from benchmarks._rig.installation import Installation
from benchmarks._rig.services import PostgreSQL
from benchmarks._rig.study import count_answers, import_demo_corpus, open_study
from juncture.cli.output import warn
from tests.listening.listeners import SimulatedListener

PARTICIPANTS = 1000
ARRIVAL_S, HOLD_S = 120, 60
TRIAL_S = (12, 24)
_NO_RESPONSE = 599


def _take_part(link: str, started_s: float, responses: list[tuple[float, int]], number: int) -> int:
    """Returns how many answers were acknowledged."""
    pace = random.Random(number)
    time.sleep(max(0, started_s + ARRIVAL_S * number / PARTICIPANTS - time.monotonic()))
    listener = SimulatedListener(link, number)
    listener.session.hooks["response"].append(
        lambda response, **_: responses.append((response.elapsed.total_seconds(), response.status_code))
    )
    acknowledged = 0
    try:
        for trial in listener.start().trials():
            listener.hear(trial)
            time.sleep(pace.uniform(*TRIAL_S))
            acknowledged += listener.send(listener.make_answer(trial)).status_code == 201
            if time.monotonic() > started_s + ARRIVAL_S + HOLD_S:
                break
    except requests.RequestException as error:
        warn(f"Participant {number}, {time.monotonic() - started_s:.0f} s in, {error.request}: {error}")
        responses.append((0, _NO_RESPONSE))
    return acknowledged


def _hold_crowd(**environment: str) -> dict[str, float]:
    responses: list[tuple[float, int]] = []
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), **environment) as site:
        project = import_demo_corpus(site)
        site.serve()
        study, link = open_study(project)
        project.wait_for_jobs()
        with ThreadPoolExecutor(PARTICIPANTS) as pool:
            take_part = partial(_take_part, link, time.monotonic() + 2, responses)
            acknowledged = sum(pool.map(take_part, range(PARTICIPANTS)))
        stored = count_answers(project, study)
    waits_s, statuses = np.array(responses).T
    return {
        "requests": len(responses),
        "errors": int((statuses >= 400).sum()),
        "answers_acknowledged": acknowledged,
        "answers_stored": stored,
        "median_ms": round(1000 * float(np.median(waits_s)), 1),
        "p99_ms": round(1000 * float(np.percentile(waits_s, 99)), 1),
    }


def run() -> dict[str, Any]:
    figures = {"sqlite": _hold_crowd()}
    with PostgreSQL() as postgresql:
        figures["postgresql"] = _hold_crowd(DATABASE_URL=postgresql.create_database())
    return {"headline": max(each["p99_ms"] for each in figures.values()), **figures}
