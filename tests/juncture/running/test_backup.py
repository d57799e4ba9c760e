import json
import zipfile

import pytest

from benchmarks._rig.installation import Installation, ProjectClient
from benchmarks._rig.study import open_study
from tests.juncture.running.conftest import start, start_with_corpus
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes


def read_everything(project, study):
    project.wait_for_jobs()  # Word times are part of the results' input.
    project.request("GET", f"{study}results/")
    project.wait_for_jobs()
    paths = (
        "recordings/1/audio/",
        "segments/table/",
        f"{study}results/words.csv",
        f"{study}results/votes.csv",
    )
    found = {path: project.request("GET", path) for path in paths}
    assert {response.status_code for response in found.values()} == {200}
    tables = ("recordings/", f"{study}answers/", f"{study}participants/", f"{study}results/")
    return {path: response.content for path, response in found.items()} | {
        path: project.get(path) for path in tables
    }


@pytest.mark.parametrize(("source", "target"), [("laptop", "lab"), ("lab", "laptop")])
def test_a_backup_of_a_running_server_restores_to_identical_results(
    request, source, target, sentences, tmp_path
):
    source, target = request.getfixturevalue(source), request.getfixturevalue(target)
    target.port, target.url = source.port, source.url
    project = start_with_corpus(source, sentences)
    study, link = open_study(project)
    for seed in range(4):
        SimulatedListener(link, seed).start().finish()
    unfinished = SimulatedListener(link).start()
    unfinished.answer(3)
    before = read_everything(project, study)

    source.run("backup", tmp_path / "backup.zip").check_returncode()
    assert "has accounts or projects" in source.run("restore", tmp_path / "backup.zip").stderr
    source.kill(source.server)
    target.run("restore", tmp_path / "backup.zip").check_returncode()
    start(target)
    assert read_everything(project, study) == before

    target.evaluate("from analysis.consensus.models import Result; Result.objects.all().delete()")
    words = f"{study}results/words.csv"
    assert read_everything(project, study)[words] == before[words]
    assert unfinished.finish()[0]["position"] == 3


def test_a_damaged_backup_is_refused_and_a_good_one_can_follow(laptop, sentences, tmp_path):
    laptop.run("import", sentences, "--project", "Kept").check_returncode()
    backup, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    laptop.run("backup", backup).check_returncode()
    assert "exists already" in laptop.run("backup", backup).stderr
    content = bytearray(backup.read_bytes())
    content[len(content) // 2] ^= 0xFF
    damaged.write_bytes(content)
    with Installation(tmp_path / "new") as new:
        assert "nothing to back up" in new.run("backup", tmp_path / "empty.zip").stderr
        assert "is damaged" in new.run("restore", damaged).stderr
        new.run("restore", backup).check_returncode()
        assert new.evaluate("from corpus.models import Recording; result = Recording.objects.count()") == 8


def test_a_restore_into_another_folder_says_how_to_serve_that_folder(laptop, sentences, tmp_path):
    laptop.run("import", sentences, "--project", "Kept").check_returncode()
    laptop.run("backup", tmp_path / "backup.zip").check_returncode()
    restored = laptop.run("restore", tmp_path / "backup.zip", "--data", "last monday")
    assert '`juncture serve --data "last monday"`' in restored.stdout


def test_the_database_is_copied_before_it_is_migrated(site, sentences):
    site.run("import", sentences, "--project", "Kept").check_returncode()
    site.evaluate(
        "from django.core.management import call_command; call_command('migrate', 'rhythm_runs', 'zero')"
    )
    site.serve()
    (copy,) = (site.folder / "data").glob("database-before-*.zip")
    with zipfile.ZipFile(copy) as archive:
        assert len(archive.read("rows/corpus.recording.jsonl").splitlines()) == 1 + 8
        assert "rhythm_runs" not in dict(json.loads(archive.read("juncture-backup.json"))["migrations"])
    assert ProjectClient(site.url, site.api_token()).get("rhythm/")["count"] == 0


def test_a_database_from_a_newer_version_is_left_alone(laptop):
    laptop.evaluate(
        "from django.db.migrations.recorder import MigrationRecorder as R\n"
        "R.Migration.objects.create(app='corpus', name='9999_future')"
    )
    assert "written by a newer Juncture" in laptop.run("serve", "--port", laptop.port).stderr
