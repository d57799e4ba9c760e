"""The pages that need to know about every part of a project: its front page, and erasing it."""

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from listening.progress import list_studies
from segmentation.choosing import count_progress
from workspace.access import project_view
from workspace.errors import InputError
from workspace.models import Job, Project, Role
from workspace.projects import erase_project

_STUDIES_SHOWN = 5


@project_view()
def show_overview(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "corpus": project.recordings.aggregate(
            count=Count("pk"),
            transcribed=Count("pk", filter=Q(word_count__gt=0)),
            speakers=Count("speaker", distinct=True, filter=~Q(speaker="")),
            duration_s=Sum("duration_s", filter=Q(cut_from=None)),
        ),
        "studies": list_studies(project)[:_STUDIES_SHOWN],
        "segments": count_progress(project),
        "failed_jobs": project.jobs.filter(state=Job.State.FAILED).count(),
    }
    return render(request, "overview.html", context)


@project_view(read=Role.OWNER)
def erase(request: HttpRequest, project: Project) -> HttpResponse:
    # Votes go only with their own study, whose confirmation counts them. An open one could get more.
    in_the_way = project.studies.filter(Q(state="open") | Q(participants__answers__isnull=False)).distinct()
    if request.method == "POST" and not in_the_way:
        if request.POST.get("name", "").strip() != project.name:
            raise InputError("That is not the project's name. Nothing was erased.")
        erase_project(project)
        messages.success(request, f"“{project.name}” is erased.")
        return redirect("workspace:projects")
    return render(request, "erase_project.html", {"in_the_way": in_the_way})
