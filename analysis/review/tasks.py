"""The review's background work, and asking for it when a page or the API finds it out of date."""

from typing import NamedTuple

from analysis.review.comparisons import fingerprint_comparison, list_left_out, store_comparison
from analysis.review.flags import fingerprint_evidence, screen_study
from analysis.review.models import Comparison, ScreeningRun
from listening.models import Participant, Study
from workspace.jobs import ensure_job, job_task
from workspace.models import Job

# While answers keep arriving, an open page asks for fresh results no more often than this.
REFRESH_DELAY_S = 3


@job_task("review.screen", "Screening the listeners", "quick")
def screen(job: Job, study_id: int, fingerprint: str) -> None:
    if study := job.project.studies.filter(pk=study_id).first():
        screen_study(study, job.report)


@job_task("review.compare", "Working out the results without them", "quick")
def compare(job: Job, study_id: int, participant_id: int | None, fingerprint: str) -> None:
    if study := job.project.studies.filter(pk=study_id).first():
        store_comparison(study, study.participants.filter(pk=participant_id or 0).first())


class ScreeningState(NamedTuple):
    run: ScreeningRun | None
    job: Job | None  # None when the run is up to date.


class ComparisonState(NamedTuple):
    comparison: Comparison | None
    job: Job | None  # Both are None when there is nobody to leave out.


def request_screening(study: Study) -> ScreeningState:
    run, fingerprint = ScreeningRun.objects.filter(study=study).first(), fingerprint_evidence(study)
    if run and run.fingerprint == fingerprint:
        return ScreeningState(run, None)
    delay_s = REFRESH_DELAY_S if run and study.state == Study.State.OPEN else 0
    arguments = {"study_id": study.pk, "fingerprint": fingerprint}
    title = f"Screening the listeners of “{study.title}”"
    job = ensure_job(screen, study.project, study.pk, arguments, delay_s=delay_s, title=title)
    return ScreeningState(run, job)


def request_comparison(study: Study, participant: Participant | None = None) -> ComparisonState:
    """The results without one participant or, by default, without everyone flagged."""
    left_out = list_left_out(study, participant)
    if not left_out or (participant and not participant.answers.exists()):
        return ComparisonState(None, None)
    stored = Comparison.objects.filter(study=study, participant=participant).first()
    fingerprint = fingerprint_comparison(study, left_out)
    if stored and stored.fingerprint == fingerprint:
        return ComparisonState(stored, None)
    participant_id = participant and participant.pk
    job = ensure_job(
        compare,
        study.project,
        f"{study.pk}/{participant_id or 'flagged'}",
        {"study_id": study.pk, "participant_id": participant_id, "fingerprint": fingerprint},
        delay_s=REFRESH_DELAY_S if stored and study.state == Study.State.OPEN else 0,
        title=f"Results of “{study.title}” without {participant or 'the flagged listeners'}",
    )
    return ComparisonState(stored, job)
