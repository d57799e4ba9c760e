from dataclasses import replace

import pytest

from analysis.rhythm.simulation import Simulation
from analysis.rhythm_runs.runs import start_run
from tests.analysis.rhythm_runs.factories import store_segments


@pytest.fixture
def recordings(project):
    verse = Simulation(speakers=2, texts=3, r2=0.25, style="<b>verse</b>").run(0)
    prose = [replace(each, speaker="reader") for each in Simulation(speakers=1, texts=6).run(1)]
    return store_segments(project, verse + prose)


@pytest.fixture
def run(project, recordings, run_jobs):
    started = start_run(project)
    run_jobs()
    started.refresh_from_db()
    return started
