"""A run's tables as files."""

from django.http import HttpResponseBase

from analysis.rhythm.tables import write_table
from analysis.rhythm_runs.models import Run
from analysis.rhythm_runs.parts import load_with_recordings
from workspace.downloads import attachment, download_name


def table_response(run: Run, table: str) -> HttpResponseBase:
    result = load_with_recordings(run, "details" if table == "coefficients" else table)
    return attachment(
        write_table(result, table), download_name(run.project.name, f"-rhythm-{run.number}-{table}.csv")
    )
