"""Starting, finding and deleting runs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from analysis.rhythm.settings import Settings, check_pairs
from analysis.rhythm_runs import inputs, tasks
from analysis.rhythm_runs.models import Run
from workspace.errors import InputError
from workspace.jobs import enqueue
from workspace.models import Job, Project
from workspace.projects import record_action


@dataclass(frozen=True)
class Status:
    run: Run
    job: Job | None
    is_out_of_date: bool


def start_run(
    project: Project, settings: Settings | None = None, phrase_edges: str = Run.Edges.PAUSES
) -> Run:
    """Queue an analysis. It waits for any recording that is still being segmented."""
    settings = settings or Settings()
    labels = inputs.list_labels(project)
    if not labels:
        raise InputError("This project has no recordings yet. Upload some first.")
    check_pairs(settings.compare, labels)
    if phrase_edges != Run.Edges.PAUSES and phrase_edges not in inputs.list_edge_sources(project):
        raise InputError("This project has no such boundaries yet. Run a study, or label the corpus, first.")
    with transaction.atomic():
        Project.objects.select_for_update().get(pk=project.pk)  # Two starts at once must get two numbers.
        number = 1 + (project.rhythm_runs.aggregate(last=Max("number"))["last"] or 0)
        run = project.rhythm_runs.create(
            number=number, settings=asdict(settings), seed=settings.seed, phrase_edges=phrase_edges
        )
        enqueue(tasks.analyse, project, run.pk, {"run_id": run.pk}, title=f"Analysing rhythm (run {number})")
    return run


def check_runs(project: Project, runs: Iterable[Run]) -> list[Status]:
    """Each run with its job, and whether its input has changed since. The queries do not grow with the runs."""
    runs = list(runs)
    current = inputs.fingerprint_inputs(project, (run.phrase_edges for run in runs if run.finished_at))
    jobs = {
        job.key: job
        for job in project.jobs.filter(task=tasks.analyse.name, key__in=[str(run.pk) for run in runs])
    }
    return [
        Status(
            run, jobs.get(str(run.pk)), bool(run.finished_at) and run.fingerprint != current[run.phrase_edges]
        )
        for run in runs
    ]


@transaction.atomic
def delete_run(run: Run, user: User) -> None:
    run.project.jobs.filter(task=tasks.analyse.name, key=str(run.pk)).delete()
    record_action(run.project, user, f"Deleted rhythm run {run.number} ({run.description}).")
    run.delete()
