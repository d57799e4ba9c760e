"""Answers saved per second, over the rate of a bare Django view that inserts one row.

Both run in one `juncture serve` on SQLite with its default, durable settings; the bare view has no
middleware, no CSRF check and no read. Simulated participants enter a real 64-sentence study through its
consent page and steps, untimed. Then they post its answers over keep-alive connections as fast as they are
acknowledged, in rounds that alternate with as many posts to the bare view. Audio is not fetched here:
`crowd` times the whole of a trial. The client shares the machine's cores with the server.
"""

import http.client
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks._rig.installation import Installation
from benchmarks._rig.study import count_answers, import_demo_corpus, open_study
from tests.listening.listeners import SimulatedListener

ROUNDS = 5
PARTICIPANTS_PER_ROUND = 16
ROUND_LIMIT_S = 4


class Sender(NamedTuple):
    headers: dict[str, str]
    bodies: list[bytes]


def _enter(link: str, seed: int) -> Sender:
    listener = SimulatedListener(link, seed).start()
    headers = {
        "Content-Type": "application/json",
        "X-CSRFToken": listener.page["csrf"],
        "Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in listener.session.cookies),
    }
    return Sender(headers, [json.dumps(listener.make_answer(trial)).encode() for trial in listener.trials()])


def _send(port: int, path: str, deadline_s: float, sender: Sender) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    sent = 0
    while sent < len(sender.bodies) and time.perf_counter() < deadline_s:
        connection.request("POST", path, sender.bodies[sent], sender.headers)
        response = connection.getresponse()
        reason = response.read()
        if response.status != 201:
            raise RuntimeError(f"{path} answered {response.status}: {reason[:200]!r}")
        sent += 1
    connection.close()
    return sent


def _time_round(port: int, path: str, senders: list[Sender]) -> tuple[int, float]:
    """How many posts were acknowledged, and how many a second."""
    started_s = time.perf_counter()
    with ThreadPoolExecutor(len(senders)) as pool:
        count = sum(pool.map(partial(_send, port, path, started_s + ROUND_LIMIT_S), senders))
    return count, count / (time.perf_counter() - started_s)


def run() -> dict[str, float]:
    ours, bare = [], []
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as site:
        project = import_demo_corpus(site)
        repository = str(Path(__file__).parents[1])
        site.serve(program=[sys.executable, "-m", "benchmarks._rig.bare_site"], PYTHONPATH=repository)
        study, link = open_study(project)
        project.wait_for_jobs()
        for _ in range(ROUNDS):
            senders = [_enter(link, seed) for seed in range(PARTICIPANTS_PER_ROUND)]
            ours.append(_time_round(site.port, f"{urlsplit(link).path}answers/", senders))
            bare.append(_time_round(site.port, "/bare/", senders))
        acknowledged, stored = sum(count for count, _ in ours), count_answers(project, study)
    if stored != acknowledged:
        raise RuntimeError(f"{acknowledged} answers were acknowledged, but {stored} are stored")
    our_rate, bare_rate = (statistics.median(rate for _, rate in rounds) for rounds in (ours, bare))
    return {
        "headline": round(our_rate / bare_rate, 2),
        "answers_per_s": round(our_rate),
        "bare_inserts_per_s": round(bare_rate),
        "answers_stored": stored,
    }
