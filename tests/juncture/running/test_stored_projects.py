"""What each release stored must open, whole, in this one.

`stored/VERSION.zip` is a backup of a small project that uses every feature, with a synthetic voice and simulated
listeners. `stored/VERSION.json` is what that release's API gave for it. Neither is ever made again.
"""

import hashlib
import json
from pathlib import Path

import pytest

from benchmarks._rig.installation import ProjectClient
from tests.juncture.running.conftest import start
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes

BACKUPS = sorted((Path(__file__).parents[1] / "stored").glob("*.zip"))


def keep_known(now, then):
    """A later version may add keys."""
    if isinstance(then, dict):
        return {key: keep_known(now[key], then[key]) for key in then}
    if isinstance(then, list):
        return [keep_known(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_there_is_a_stored_project():
    assert "0.1.0" in [backup.stem for backup in BACKUPS]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_stored_project_opens_whole(site, backup):
    then = json.loads(backup.with_suffix(".json").read_text("utf-8"))
    site.run("restore", backup).check_returncode()
    start(site)
    project = ProjectClient(site.url, site.api_token())
    for path, expected in then["api"].items():
        assert keep_known(project.get(path), expected) == expected, path
    assert (
        hashlib.sha256(project.request("GET", "recordings/1/audio/").content).hexdigest()
        == then["audio_sha256"]
    )

    returning = SimulatedListener(project.get("studies/1/")["link"]).resume(then["unfinished_key"])
    assert returning.finish()[0]["position"] == then["unfinished_answers"]
    project.wait_for_jobs()
