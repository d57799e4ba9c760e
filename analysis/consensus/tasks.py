"""The job that keeps a study's results current, and what asks for it."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from analysis.consensus.models import Options, Result
from analysis.consensus.options import describe_options, find_options, lock_options
from analysis.consensus.results import fingerprint_input, update_results
from listening.models import Study
from workspace.jobs import ensure_job, job_task
from workspace.models import Job

# However fast answers arrive, results under unchanged settings are computed no more often than this.
DEBOUNCE_S = 5


@job_task("consensus.update", "Computing the results", "quick")
def update_study(job: Job, study_id: int, fingerprint: str) -> None:
    if study := job.project.studies.filter(pk=study_id).first():
        update_results(study, job.report)


@dataclass(frozen=True)
class Standing:
    """A layer's stored result, if any, and the job that will replace it if it is out of date."""

    options: Options
    result: Result | None
    job: Job | None


def request_results(study: Study, layer: str, *, parts: tuple[str, ...] = ()) -> Standing:
    """`parts` names the result's large fields that are to be fetched at once."""
    options = find_options(study)
    fingerprint = fingerprint_input(options)
    unwanted = {"figures_json", "items_json", "heat_map_json", "packed_votes"} - {*parts}
    result = study.results.filter(layer=layer).defer(*unwanted).first()
    if result and result.fingerprint == fingerprint:
        return Standing(options, result, None)
    delay_s = 0.0
    if result and result.settings == describe_options(options):
        delay_s = max(0, DEBOUNCE_S - (timezone.now() - result.created_at).total_seconds())
    arguments = {"study_id": study.pk, "fingerprint": fingerprint}
    title = f"Computing the results of “{study.title}”"
    job = ensure_job(update_study, study.project, study.pk, arguments, delay_s=delay_s, title=title)
    return Standing(options, result, job)


@transaction.atomic
def forget_participant(study: Study, **_: Any) -> None:
    """Every result holds the marks of the person being erased, so all go at once, and are computed anew."""
    lock_options(study)
    if study.results.all().delete()[0]:
        transaction.on_commit(lambda: request_results(study, study.layers[0]), robust=True)
