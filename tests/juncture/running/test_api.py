"""The REST API on a running server: the manual's examples as written, and Schemathesis."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks._rig.installation import ProjectClient
from benchmarks._rig.study import open_study
from tests.juncture.running.conftest import start_with_corpus
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")


def run_example(language, interpreter, site, token):
    script = site.folder / f"example.{language}"
    script.write_text(re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1])
    environment = site.environment | {"JUNCTURE_URL": site.url, "JUNCTURE_TOKEN": token}
    done = subprocess.run(
        [interpreter, script], env=environment, cwd=site.folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_manuals_examples_run_as_written(laptop, sentences):
    laptop.serve()
    token = laptop.api_token()
    shutil.make_archive(laptop.folder / "corpus", "zip", sentences)
    printed = run_example("python", sys.executable, laptop, token)
    assert "217 regressions" in printed
    for seed in range(3):
        SimulatedListener(re.search(r"http\S+", printed)[0], seed).start().finish()

    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(httr)"], capture_output=True).returncode:
        pytest.skip("the Python example ran; the other needs R with httr")
    printed = run_example("r", rscript, laptop, token)
    kappa = ProjectClient(laptop.url, token).get("studies/1/results/")["fleiss_kappa"]
    assert float(re.search(r"kappa: (\S+)", printed)[1]) == pytest.approx(kappa, abs=1e-6)
    assert "L003" in printed


def test_schemathesis_finds_no_server_error(lab, sentences):
    project = start_with_corpus(lab, sentences)
    study, link = open_study(project)
    for seed in range(3):
        SimulatedListener(link, seed).start().finish()
    project.post("studies/", title="A draft")
    project.post("rhythm/")
    project.request("GET", f"{study}results/")
    project.wait_for_jobs()

    # With made-up numbers, nearly every request would end at a 404 and prove nothing.
    known = ("project", "recording", "upload", "participant", "run", "job")
    (lab.folder / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'"path.{name}_id" = 1\n' for name in (*known, "study"))
    )
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{lab.url}/api/schema/", "--no-color"),
        *("--checks=not_a_server_error", "--phases=fuzzing", "--max-examples=12", "--seed=1"),
        *("--suppress-health-check=all", f"--header=Authorization: Bearer {lab.api_token()}"),
    ]
    for selection in ("--exclude-method=DELETE", "--include-method=DELETE"):  # Deleting comes last.
        done = subprocess.run([*command, selection], cwd=lab.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr + lab.log[-6000:]
