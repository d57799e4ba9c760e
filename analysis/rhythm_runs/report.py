"""The rhythm section of a project's report."""

from analysis.rhythm_runs import pages
from analysis.rhythm_runs.runs import check_runs
from workspace.models import Project

_USUAL_METRICS = ("percent_v", "delta_c", "varco_v", "npvi_v", "rpvi_c", "articulation_rate")


def rhythm_section(project: Project) -> pages.Context | None:
    """What `rhythm_runs/report_section.html` takes as `rhythm`: the latest held-out run, else the latest."""
    finished = project.rhythm_runs.exclude(finished_at=None)
    run = finished.filter(settings__method="held-out").first() or finished.first()
    if run is None:
        return None
    metrics = pages.show_metrics(run)
    of_groups = [row for row in metrics["result"]["metrics"] if row["level"] == "group"]
    return {
        **metrics,
        **pages.show_overview(run, [], linked=False),
        "status": check_runs(project, [run])[0],
        "table": pages.tabulate_metrics(of_groups, _USUAL_METRICS),
    }
