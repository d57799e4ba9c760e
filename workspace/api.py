"""The REST API for projects and jobs, and what the other apps' endpoints build on."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from workspace.access import allow_charts, authorise, public_view, signed_in_user
from workspace.errors import InputError
from workspace.jobs import cancel_jobs, retry_jobs
from workspace.models import Job, Project, Role
from workspace.projects import create_project


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    return views.exception_handler(error, context)


def validated(serializer: serializers.BaseSerializer) -> dict[str, Any]:
    """Its data, or else a 400 with a message for each field."""
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class ProjectAPI(views.APIView):
    """An endpoint under `projects/<int:project_id>/`. List it before any generic view, and use `self.project`."""

    access_rule = (Role.VIEWER, Role.EDITOR)  # To read, to write.
    project: Project
    can_edit: bool

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        read, write = self.access_rule
        membership = authorise(request, kwargs["project_id"], read=read, write=write)
        self.project, self.can_edit = membership.project, membership.role >= Role.EDITOR


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ("id", "name", "created_at")
        read_only_fields = ("created_at",)


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ("id", "task", "title", "state", "progress", "error", "attempts", "updated_at")


class ProjectList(generics.ListCreateAPIView):
    """The projects that you belong to."""

    access_rule = "account"
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.filter(memberships__user=signed_in_user(self.request)).order_by("pk")

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = create_project(signed_in_user(self.request), serializer.validated_data["name"])


class ProjectDetail(ProjectAPI, generics.RetrieveUpdateAPIView):
    """One project."""

    access_rule = (Role.VIEWER, Role.OWNER)
    serializer_class = ProjectSerializer

    def get_object(self) -> Project:
        return self.project


@extend_schema(parameters=[OpenApiParameter("state", enum=[*Job.State.values, "active"])])
class JobList(ProjectAPI, generics.ListAPIView):
    """The project's background jobs, latest first. With `state=active`, a count of 0 says that all have ended."""

    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        jobs = self.project.jobs.order_by("-pk")
        if state := self.request.query_params.get("state"):
            return jobs.filter(state__in=Job.ACTIVE if state == "active" else [state])
        return jobs


class JobDetail(ProjectAPI, generics.RetrieveAPIView):
    """One job, with its progress from 0 to 1 and, if it failed, the reason."""

    serializer_class = JobSerializer

    def get_object(self) -> Job:
        return get_object_or_404(self.project.jobs, pk=self.kwargs["job_id"])


class JobAction(ProjectAPI):
    """Cancel a job that waits or runs, or retry one that failed or was cancelled."""

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, project_id: int, job_id: int, action: str) -> Response:
        jobs = self.project.jobs.filter(pk=job_id)
        (cancel_jobs if action == "cancel" else retry_jobs)(jobs)
        return Response(JobSerializer(get_object_or_404(jobs)).data)


urlpatterns = [
    path(
        "", public_view(allow_charts(SpectacularSwaggerSplitView.as_view(url_name="api_schema"))), name="api"
    ),
    path("schema/", public_view(SpectacularAPIView.as_view()), name="api_schema"),
    path("projects/", ProjectList.as_view()),
    path("projects/<int:project_id>/", ProjectDetail.as_view()),
    path("projects/<int:project_id>/jobs/", JobList.as_view()),
    path("projects/<int:project_id>/jobs/<int:job_id>/", JobDetail.as_view()),
    path("projects/<int:project_id>/jobs/<int:job_id>/cancel/", JobAction.as_view(), {"action": "cancel"}),
    path("projects/<int:project_id>/jobs/<int:job_id>/retry/", JobAction.as_view(), {"action": "retry"}),
]
