"""A project's front page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workspace.access import project_view
from workspace.models import Project


@project_view()
def show_overview(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "overview.html")
