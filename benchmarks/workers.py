"""How much faster two Celery workers segment a corpus than one.

The workers share no folder: they have PostgreSQL, Redis and an S3 bucket (SeaweedFS), all on this machine's
cores too. Each has one process for long jobs. The corpus is 48 recordings of 3 minutes, joined from the
demo's sentences. Each set of workers segments it once to warm up, and is then timed twice.
"""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks._rig.installation import Installation, ProjectClient
from benchmarks._rig.services import S3, PostgreSQL, Redis
from corpus.formats.audio import read_audio
from juncture.demo import CORPUS

RECORDINGS, LENGTH_S, RATE_HZ = 48, 180, 16_000

_SEGMENT_AGAIN = """
import time
from corpus.models import Recording
from segmentation.models import Segmentation
from segmentation.tasks import request_segmentation
from workspace.models import Job

Segmentation.objects.all().delete()
started_s = time.perf_counter()
request_segmentation(Recording.objects.all())
while Job.objects.filter(state__in=Job.ACTIVE).exists():
    time.sleep(0.1)
result = time.perf_counter() - started_s
"""


def _write_corpus(folder: Path) -> Path:
    sentences = [read_audio(path, RATE_HZ).samples for path in sorted(CORPUS.glob("*.opus"))]
    random = np.random.default_rng(0)
    folder.mkdir()
    for number in range(RECORDINGS):
        speech = np.concatenate([sentences[index] for index in random.permutation(len(sentences))])
        soundfile.write(folder / f"{number}.flac", speech[: LENGTH_S * RATE_HZ], RATE_HZ)
    return folder


def run() -> dict[str, float]:
    times_s = []
    with tempfile.TemporaryDirectory() as name, PostgreSQL() as postgresql, Redis() as redis, S3() as s3:
        folder = Path(name)
        services = {"DATABASE_URL": postgresql.create_database(), "REDIS_URL": redis.url, **s3.environment}
        with Installation(folder / "site", **services) as site:
            site.run("import", _write_corpus(folder / "corpus"), "--project", "Rig").check_returncode()
            site.serve()
            project = ProjectClient(site.url, site.api_token())
            for worker in ("first", "second"):
                site.start_worker("--processes", "1", JUNCTURE_DATA=str(folder / worker))
                site.evaluate(_SEGMENT_AGAIN)
                times_s.append(min(site.evaluate(_SEGMENT_AGAIN) for _ in range(2)))
                project.wait_for_jobs()
    return {
        "headline": round(times_s[0] / times_s[1], 2),
        "one_worker_s": round(times_s[0], 1),
        "two_workers_s": round(times_s[1], 1),
    }
