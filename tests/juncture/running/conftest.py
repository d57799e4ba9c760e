"""Whole installations, in real processes: a laptop's, and a lab's on PostgreSQL, Redis and Celery."""

import shutil
from contextlib import ExitStack

import numpy as np
import pytest
import soundfile

from benchmarks._rig.installation import Installation, ProjectClient
from benchmarks._rig.services import MissingProgramError, PostgreSQL, Redis
from corpus.formats.audio import read_audio
from juncture.demo import CORPUS


def start_or_skip(stack, service):
    try:
        return stack.enter_context(service())
    except MissingProgramError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def postgresql():
    with ExitStack() as stack:
        yield start_or_skip(stack, PostgreSQL)


@pytest.fixture
def redis():
    with ExitStack() as stack:
        yield start_or_skip(stack, Redis)


@pytest.fixture
def laptop(tmp_path):
    with Installation(tmp_path / "laptop") as site:
        yield site


@pytest.fixture
def lab(tmp_path, postgresql, redis):
    services = {"DATABASE_URL": postgresql.create_database(), "REDIS_URL": redis.url}
    with Installation(tmp_path / "lab", **services, JUNCTURE_JOB_LEASE_S="10") as site:
        yield site


@pytest.fixture(params=["laptop", "lab"])
def site(request):
    return request.getfixturevalue(request.param)


def start(site):
    """Run the server and, for a lab, a worker. Returns the links that the server printed."""
    links = site.serve()
    if site.environment["REDIS_URL"]:
        site.worker = site.start_worker("--processes", "2")
    return links


def start_with_corpus(site, corpus):
    start(site)
    site.run("import", corpus, "--project", "Faults").check_returncode()
    return ProjectClient(site.url, site.api_token())


def upload(project, *paths):
    return project.request(
        "POST", "uploads/whole/", files=[("file", (p.name, p.read_bytes())) for p in paths]
    )


@pytest.fixture(scope="session")
def sentences(tmp_path_factory):
    """Eight of the demo's synthetic sentences."""
    folder = tmp_path_factory.mktemp("sentences")
    lines = (CORPUS / "manifest.csv").read_text().splitlines()[:9]
    (folder / "manifest.csv").write_text("\n".join(lines))
    for line in lines[1:]:
        shutil.copy(CORPUS / line.partition(",")[0], folder)
    return folder


@pytest.fixture(scope="session")
def long_recording(tmp_path_factory):
    """Twenty minutes of speech, which keep a worker busy for some seconds."""
    path = tmp_path_factory.mktemp("long") / "long.flac"
    soundfile.write(
        path, np.resize(read_audio(CORPUS / "verse-01.opus", 16_000).samples, 1200 * 16_000), 16_000
    )
    return path
