"""Following, cancelling and retrying jobs, and the project's log."""

from django.core.paginator import Paginator
from django.db.models import Case, Count, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from workspace.access import project_view
from workspace.jobs import cancel_jobs, retry_jobs
from workspace.models import Job, Project

_ACTIONS = {"cancel": cancel_jobs, "retry": retry_jobs}


@project_view()
def show_activity(request: HttpRequest, project: Project) -> HttpResponse:
    states = (Job.State.RUNNING, Job.State.FAILED, Job.State.QUEUED, Job.State.CANCELLED)
    urgency = Case(*(When(state=state, then=rank) for rank, state in enumerate(states)), default=len(states))
    context = {
        "counts": dict(project.jobs.values_list("state").annotate(Count("pk"))),
        "page": Paginator(project.jobs.order_by(urgency, "-updated_at"), 20).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "workspace/activity.html", context)


@project_view()
def show_log(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(project.log.select_related("user"), 100).get_page(request.GET.get("page"))
    return render(request, "workspace/log.html", {"page": page})


@project_view()
def poll_job(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    is_quiet = "quiet" in request.GET
    if job.state == Job.State.DONE and not is_quiet:
        return HttpResponseClientRefresh()
    response = render(request, "partials/job_status.html", {"job": job, "is_quiet": is_quiet})
    return trigger_client_event(response, "job-done") if job.state == Job.State.DONE else response


@project_view()
@require_POST
def change_jobs(
    request: HttpRequest, project: Project, action: str, job_id: int | None = None
) -> HttpResponse:
    jobs = project.jobs.all()
    if job_id is not None:
        jobs = jobs.filter(pk=get_object_or_404(jobs, pk=job_id).pk)
    _ACTIONS[action](jobs)
    return (
        HttpResponseClientRefresh()
        if "HX-Request" in request.headers
        else redirect("workspace:activity", project.pk)
    )
