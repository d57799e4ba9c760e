"""A run's tables as files."""

from django.http import HttpResponseBase

from analysis.rhythm.tables import write_metric_lines, write_table
from analysis.rhythm_runs.models import Run
from analysis.rhythm_runs.parts import load_result, recording_metrics
from workspace.downloads import attachment, download_name


def table_response(run: Run, table: str) -> HttpResponseBase:
    content = write_table(load_result(run, "details" if table == "coefficients" else table), table)
    if table == "metrics":
        content += write_metric_lines(recording_metrics(run))
    return attachment(content, download_name(run.project.name, f"-rhythm-{run.number}-{table}.csv"))
