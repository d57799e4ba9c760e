"""A thousand simulated participants at once, at a human pace, on SQLite and then on PostgreSQL.

They arrive over two minutes, and all stay for one minute more. Each goes through the consent page and the
steps without a pause, and fetches what a browser would: the script, the stylesheet, the volume check's sound,
the tutorial's examples, and the audio four trials ahead. A trial takes 12 to 24 s, which is two plays of a
6 s sentence and the marking; Romportl's listeners took 55 s. Every request of the whole run is timed to its
last byte, at the client, which shares the machine's cores with the server. Nothing is retried: a dropped
connection is an error. The headline is the worse 99th percentile, in ms.
"""

import html
import random
import re
import tempfile
import time
from collections import deque
from collections.abc import Iterator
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
from tests.listening.listeners import STEP_ANSWERS, SimulatedListener

PARTICIPANTS = 1000
ARRIVAL_S, HOLD_S = 120, 60
TRIAL_S = (12, 24)
PRELOADED_TRIALS = 4  # As in static/listening/listen.js.
_NO_RESPONSE = 599
_RESOURCE = re.compile(r'<(?:audio|script|link)[^>]* (?:src|href)="(/[^"]*)"')


def _note(responses: list[tuple[float, int]], response: requests.Response, **_: object) -> None:
    headers_read_s = time.perf_counter()
    response.content  # noqa: B018  (`elapsed` ends with the headers.)
    body_s = time.perf_counter() - headers_read_s
    responses.append((response.elapsed.total_seconds() + body_s, response.status_code))


def _go_through_steps(listener: SimulatedListener) -> None:
    cached: set[str] = set()
    listener.visit()
    while True:
        listener.response.raise_for_status()
        for address in sorted(set(_RESOURCE.findall(listener.html)) - cached):
            listener.get(html.unescape(address))
            cached.add(address)
        if listener.step == "trials":
            return
        listener.submit(**STEP_ANSWERS[listener.step])


def _preload(listener: SimulatedListener) -> Iterator[dict[str, Any]]:
    ready: deque[dict[str, Any]] = deque()
    for trial in listener.trials():
        listener.get(trial["audio"])
        ready.append(trial)
        if len(ready) > PRELOADED_TRIALS:
            yield ready.popleft()
    yield from ready


def _take_part(link: str, started_s: float, responses: list[tuple[float, int]], number: int) -> int:
    """Returns how many answers were acknowledged."""
    pace = random.Random(number)
    time.sleep(max(0, started_s + ARRIVAL_S * number / PARTICIPANTS - time.monotonic()))
    listener = SimulatedListener(link, number)
    listener.session.hooks["response"].append(partial(_note, responses))
    acknowledged = 0
    try:
        _go_through_steps(listener)
        for trial in _preload(listener):
            time.sleep(pace.uniform(*TRIAL_S))
            acknowledged += listener.send(listener.make_answer(trial)).status_code == 201
            if time.monotonic() > started_s + ARRIVAL_S + HOLD_S:
                break
    except requests.RequestException as error:
        warn(f"Participant {number}, {time.monotonic() - started_s:.0f} s in, {error.request}: {error}")
        if error.response is None:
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
