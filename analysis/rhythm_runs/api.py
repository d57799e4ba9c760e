"""Rhythm runs in the REST API."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.rhythm.settings import GROUP_FIELDS, HELD_OUT_RESAMPLES, MAX_RESAMPLES, METHODS, Settings
from analysis.rhythm.tables import TABLES
from analysis.rhythm_runs.downloads import table_response
from analysis.rhythm_runs.models import Run
from analysis.rhythm_runs.parts import write_whole_result
from analysis.rhythm_runs.runs import check_runs, delete_run, start_run
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated

_MOST_COMPARISONS = 20


class RhythmGroupSerializer(serializers.Serializer):
    language = serializers.CharField(required=False, allow_blank=True)
    style = serializers.CharField(required=False, allow_blank=True)  # type: ignore[assignment]
    speaker = serializers.CharField(required=False, allow_blank=True)


class RhythmSettingsSerializer(serializers.Serializer):
    method = serializers.ChoiceField(METHODS, default=METHODS[0])
    group_by = serializers.ListField(
        child=serializers.ChoiceField(GROUP_FIELDS), default=list(Settings().group_by)
    )
    compare = serializers.ListField(
        child=serializers.ListField(child=RhythmGroupSerializer(), min_length=2, max_length=2),
        max_length=_MOST_COMPARISONS,
        default=list,
        help_text='Pairs of groups, as in [[{"style": "verse"}, {"style": "prose"}]].',
    )
    phrase_edges = serializers.ChoiceField(Run.Edges.choices, default=Run.Edges.PAUSES.value)
    paper_filter = serializers.BooleanField(default=False)
    backwards = serializers.BooleanField(default=False)
    class_indicator = serializers.BooleanField(default=False)
    resamples = serializers.IntegerField(
        min_value=HELD_OUT_RESAMPLES, max_value=MAX_RESAMPLES, default=HELD_OUT_RESAMPLES
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class RhythmRunSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="run.pk")
    number = serializers.IntegerField(source="run.number")
    settings = serializers.DictField(source="run.settings")
    phrase_edges = serializers.CharField(source="run.phrase_edges")
    program_version = serializers.CharField(source="run.program_version")
    created_at = serializers.DateTimeField(source="run.created_at")
    finished_at = serializers.DateTimeField(source="run.finished_at", allow_null=True)
    is_out_of_date = serializers.BooleanField()
    job = JobSerializer(allow_null=True)


class NotFinishedError(APIException):
    status_code = 409
    default_detail = "This run has not finished. Its job says how far it is, or why it stopped."


class RunList(ProjectAPI, generics.GenericAPIView):
    """The project's rhythm runs, latest first. A POST starts one, which waits for any segmenting to end."""

    serializer_class = RhythmRunSerializer

    @extend_schema(operation_id="rhythm_list", responses=RhythmRunSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        runs = self.paginate_queryset(self.project.rhythm_runs.all()) or []
        return self.get_paginated_response(
            RhythmRunSerializer(check_runs(self.project, runs), many=True).data
        )

    @extend_schema(
        request=RhythmSettingsSerializer, responses={201: RhythmRunSerializer, 400: OpenApiTypes.OBJECT}
    )
    def post(self, request: Request, project_id: int) -> Response:
        asked = validated(RhythmSettingsSerializer(data=request.data))
        phrase_edges = asked.pop("phrase_edges")
        run = start_run(self.project, Settings.from_json(asked), phrase_edges)
        return Response(RhythmRunSerializer(check_runs(self.project, [run])[0]).data, status=201)


class RunAPI(ProjectAPI):
    def find_run(self, run_id: int, *, finished: bool = False) -> Run:
        run = get_object_or_404(self.project.rhythm_runs, pk=run_id)
        if finished and not run.finished_at:
            raise NotFinishedError
        return run


class RunDetail(RunAPI):
    """One run: its settings, its job, and whether the segments have changed since."""

    @extend_schema(responses=RhythmRunSerializer)
    def get(self, request: Request, project_id: int, run_id: int) -> Response:
        return Response(RhythmRunSerializer(check_runs(self.project, [self.find_run(run_id)])[0]).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, run_id: int) -> Response:
        delete_run(self.find_run(run_id), signed_in_user(request))
        return Response(status=204)


class RunResult(RunAPI):
    """The whole result, as `juncture rhythm --json` prints it, with the methods paragraph."""

    @extend_schema(responses={200: OpenApiTypes.OBJECT, 409: OpenApiTypes.OBJECT})
    def get(self, request: Request, project_id: int, run_id: int) -> HttpResponseBase:
        return HttpResponse(write_whole_result(self.find_run(run_id, finished=True)), "application/json")


class RunTable(RunAPI):
    """One of a run's tables as CSV."""

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY, 409: OpenApiTypes.OBJECT})
    def get(self, request: Request, project_id: int, run_id: int, table: str) -> HttpResponseBase:
        return table_response(self.find_run(run_id, finished=True), table)


_RUN = "projects/<int:project_id>/rhythm/<int:run_id>/"

urlpatterns = [
    path("projects/<int:project_id>/rhythm/", RunList.as_view()),
    path(_RUN, RunDetail.as_view()),
    path(f"{_RUN}result/", RunResult.as_view()),
    *(path(f"{_RUN}{table}.csv", RunTable.as_view(), {"table": table}) for table in TABLES),
]
