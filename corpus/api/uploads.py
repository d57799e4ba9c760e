from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_field
from rest_framework import generics, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus import tasks, uploads
from corpus.models import Outcome, ReportLine, Upload
from corpus.stored_files import DiskFullError, naming_a_full_disk
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated

_REFUSALS = {
    400: OpenApiResponse(description="Bad input."),
    507: OpenApiResponse(description="The disk is full."),
}


class UploadSerializer(serializers.ModelSerializer):
    page = serializers.CharField(
        source="get_absolute_url", help_text="The path of its report in the browser."
    )
    missing_parts = serializers.ListField(child=serializers.IntegerField())
    outcomes = serializers.DictField(source="count_outcomes", child=serializers.IntegerField())
    warnings = serializers.ListField(child=serializers.CharField())
    job = serializers.SerializerMethodField()

    class Meta:
        model = Upload
        fields = (
            *("id", "title", "state", "on_conflict", "size", "part_size", "missing_parts"),
            *("job", "outcomes", "warnings", "page", "created_at"),
        )

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, upload: Upload) -> Any:
        return JobSerializer(job).data if (job := tasks.import_job(upload)) else None


class UploadSummarySerializer(serializers.ModelSerializer):
    class Meta:
        model = Upload
        fields = ("id", "title", "state", "size", "created_at")


class ConflictChoiceSerializer(serializers.Serializer):
    on_conflict = serializers.ChoiceField(Upload.OnConflict.choices, default=Upload.OnConflict.KEEP)


class AnnouncedFileSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=2000, trim_whitespace=False)
    size = serializers.IntegerField(min_value=0, max_value=2**53)
    modified = serializers.FloatField(
        required=False, help_text="Any time stamp. An upload resumes only with it."
    )


class NewUploadSerializer(ConflictChoiceSerializer):
    files = AnnouncedFileSerializer(many=True, allow_empty=False)


class WholeUploadSerializer(ConflictChoiceSerializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class ReportLineSerializer(serializers.ModelSerializer):
    notes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = ReportLine
        fields = ("name", "outcome", "recording", "preview", "notes")


class UploadAPI(ProjectAPI):
    def get_object(self) -> Upload:
        return get_object_or_404(self.project.uploads.defer("files"), pk=self.kwargs["upload_id"])

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, DiskFullError):
            return Response({"detail": str(error)}, status=507)
        return super().handle_exception(error)


class UploadList(UploadAPI, generics.ListAPIView):
    """The project's uploads, latest first."""

    serializer_class = UploadSummarySerializer

    def get_queryset(self) -> QuerySet[Upload]:
        return self.project.uploads.defer("files").order_by("-pk")

    @extend_schema(request=NewUploadSerializer, responses={201: UploadSerializer, **_REFUSALS})
    def post(self, request: Request, project_id: int) -> Response:
        """Announce the files of an upload that can be resumed.

        Join them end to end in this order, cut the whole into parts of `part_size` bytes, PUT each of the
        `missing_parts`, and POST to `import/`. Announcing the same files again returns the unfinished upload.
        """
        asked = validated(NewUploadSerializer(data=request.data))
        upload = uploads.begin_upload(self.project, signed_in_user(request), **asked)
        return Response(UploadSerializer(upload).data, status=201)


class WholeUpload(UploadAPI):
    """Upload a zip or some files in one request, and start their import: `curl -F file=@corpus.zip`."""

    parser_classes = (parsers.MultiPartParser,)

    @extend_schema(request=WholeUploadSerializer, responses={202: UploadSerializer, **_REFUSALS})
    def post(self, request: Request, project_id: int) -> Response:
        with naming_a_full_disk():
            asked = validated(WholeUploadSerializer(data=request.data))
        upload = uploads.receive_whole(
            self.project, signed_in_user(request), asked["file"], asked["on_conflict"]
        )
        tasks.start_import(upload)
        return Response(UploadSerializer(upload).data, status=202)


class UploadDetail(UploadAPI, generics.RetrieveDestroyAPIView):
    """One upload, with its job and the counts of its report. Deleting it leaves its recordings."""

    serializer_class = UploadSerializer

    def perform_destroy(self, instance: Upload) -> None:
        tasks.remove_upload(instance)


class UploadPart(UploadAPI):
    """The bytes of one part. Parts are counted from 0, and can be sent in any order."""

    @extend_schema(
        request={"application/octet-stream": OpenApiTypes.BINARY}, responses={204: None, **_REFUSALS}
    )
    def put(self, request: Request, project_id: int, upload_id: int, part_id: int) -> Response:
        uploads.receive_part(self.get_object(), part_id, request.body)
        return Response(status=204)


class StartImport(UploadAPI):
    """Import an upload whose parts have all arrived."""

    @extend_schema(request=None, responses={202: UploadSerializer, 400: _REFUSALS[400]})
    def post(self, request: Request, project_id: int, upload_id: int) -> Response:
        tasks.start_import(upload := self.get_object())
        return Response(UploadSerializer(upload).data, status=202)


@extend_schema(parameters=[OpenApiParameter("outcome", enum=Outcome.values)])
class Report(UploadAPI, generics.ListAPIView):
    """What the import made of each file, and why."""

    serializer_class = ReportLineSerializer

    def get_queryset(self) -> QuerySet[ReportLine]:
        lines = self.get_object().lines.order_by("name")
        outcome = self.request.query_params.get("outcome")
        return lines.filter(outcome=outcome) if outcome else lines


class Settle(UploadAPI):
    """Decide about the files that differ from recordings, or from edits, that the project has."""

    @extend_schema(request=ConflictChoiceSerializer, responses={202: UploadSerializer, 400: _REFUSALS[400]})
    def post(self, request: Request, project_id: int, upload_id: int) -> Response:
        upload, asked = self.get_object(), validated(ConflictChoiceSerializer(data=request.data))
        tasks.settle_conflicts(upload, asked["on_conflict"], signed_in_user(request))
        return Response(UploadSerializer(upload).data, status=202)
