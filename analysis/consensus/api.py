"""The REST API for importing votes and for a study's results."""

from django.http import HttpResponseBase
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.consensus import exports
from analysis.consensus.forms import LAYER_CHOICES, MAYBE_CHOICES, WEIGHTING_CHOICES
from analysis.consensus.importing import import_votes
from analysis.consensus.options import change_options, describe_options, find_options
from analysis.consensus.tasks import request_results
from analysis.review.flags import count_unreviewed
from listening.api import StudyAPI
from listening.models import Study
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated

_WAITING = OpenApiResponse(
    JobSerializer, "The job that is bringing the results up to date. Ask again when it is done."
)


class ResultsQuery(serializers.Serializer):
    layer = serializers.ChoiceField(LAYER_CHOICES, required=False, help_text="By default, the study's first.")
    stale = serializers.BooleanField(
        default=False, help_text="Accept the last results even if they are out of date."
    )


class AnalysisSettingsSerializer(serializers.Serializer):
    include_unfinished = serializers.BooleanField()
    include_excluded = serializers.BooleanField()
    threshold = serializers.FloatField(min_value=0, max_value=1)
    maybe = serializers.ChoiceField(MAYBE_CHOICES)
    weighting = serializers.ChoiceField(WEIGHTING_CHOICES)
    weights = serializers.DictField(
        child=serializers.FloatField(min_value=0), help_text="By listener; used if weighting is own."
    )
    shortest_pause_s = serializers.FloatField(min_value=0)
    seed = serializers.IntegerField(min_value=0)


class VoteImportSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    layer = serializers.ChoiceField(LAYER_CHOICES, default="boundary")
    title = serializers.CharField(max_length=200, default="", allow_blank=True)


class ImportedStudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    layers = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField(), source="vote_import.warnings")


class StudyResultsAPI(StudyAPI):
    def read_query(self) -> tuple[Study, str, bool]:
        study, query = self.study, validated(ResultsQuery(data=self.request.query_params))
        layer = query.get("layer") or study.layers[0]
        if layer not in study.layers:
            raise NotFound("The study has no such layer.")
        return study, layer, query["stale"]


class Results(StudyResultsAPI):
    """Consensus and agreement, with the keys of `juncture consensus --json`. Asking starts the analysis if need be."""

    @extend_schema(
        parameters=[ResultsQuery],
        responses={200: OpenApiTypes.OBJECT, 202: _WAITING, 400: OpenApiTypes.OBJECT},
    )
    def get(self, request: Request, project_id: int, study_id: int) -> Response:
        study, layer, accepts_stale = self.read_query()
        standing = request_results(study, layer, parts=("figures_json",))
        if not (result := standing.result) or (standing.job and not accepts_stale):
            return Response(JobSerializer(standing.job).data, status=202)
        return Response(
            {
                **result.figures,
                "settings": result.settings,
                "is_current": standing.job is None,
                "computed_at": result.created_at,
                "program_version": result.program_version,
                "unreviewed_flags": count_unreviewed(study),
            }
        )


class ResultFile(StudyResultsAPI):
    """One of the files on the dashboard's download page."""

    @extend_schema(
        parameters=[ResultsQuery],
        responses={(200, "*/*"): OpenApiTypes.BINARY, 202: _WAITING, 400: OpenApiTypes.OBJECT},
    )
    def get(self, request: Request, project_id: int, study_id: int, name: str) -> HttpResponseBase:
        study, layer, accepts_stale = self.read_query()
        if name == exports.ALL_VOTES:
            return exports.download_all_votes(study, layer)
        standing = request_results(study, layer)
        if not standing.result or (standing.job and not accepts_stale):
            return Response(JobSerializer(standing.job).data, status=202)
        return exports.download_export(study, standing.result, name)


class AnalysisSettings(StudyAPI):
    """Whose votes count, and how the consensus is formed."""

    @extend_schema(responses=AnalysisSettingsSerializer)
    def get(self, request: Request, project_id: int, study_id: int) -> Response:
        return Response(describe_options(find_options(self.study)))

    @extend_schema(
        request=AnalysisSettingsSerializer,
        responses={200: AnalysisSettingsSerializer, 400: OpenApiTypes.OBJECT},
    )
    def patch(self, request: Request, project_id: int, study_id: int) -> Response:
        changes = validated(AnalysisSettingsSerializer(data=request.data, partial=True))
        return Response(describe_options(change_options(self.study, signed_in_user(request), **changes)))


class ImportVotes(ProjectAPI):
    """Make a study from long or wide tables of votes, LMEDS files, or a Juncture archive."""

    parser_classes = (MultiPartParser,)

    @extend_schema(
        request=VoteImportSerializer, responses={201: ImportedStudySerializer, 400: OpenApiTypes.OBJECT}
    )
    def post(self, request: Request, project_id: int) -> Response:
        given = validated(VoteImportSerializer(data=request.data))
        study = import_votes(
            self.project, signed_in_user(request), given["files"], given["layer"], given["title"]
        )
        return Response(ImportedStudySerializer(study).data, status=201)


_results = [
    path("", Results.as_view()),
    path("settings/", AnalysisSettings.as_view()),
    *(path(name, ResultFile.as_view(), {"name": name}) for name in (*exports.EXPORTS, exports.ALL_VOTES)),
]
urlpatterns = [
    path("projects/<int:project_id>/studies/import/", ImportVotes.as_view()),
    path("projects/<int:project_id>/studies/<int:study_id>/results/", include(_results)),
]
