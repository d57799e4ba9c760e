"""The REST API for segments. The recording page uses it too."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.models import Recording
from segmentation import exports, serializers, store, tasks
from segmentation.choosing import change_segmenter, count_progress, delete_trained_model, renew_outdated
from segmentation.corrections import correct_segments, import_textgrid, undo_correction
from segmentation.downloads import download_table, download_textgrids
from segmentation.forms import read_upload
from segmentation.models import TrainedModel
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated
from workspace.downloads import attachment, download_name


def _describe_download(media_type: str, sonorants: str = "") -> Any:
    parameters = [OpenApiParameter("sonorants", enum=list(sonorants), default="V")] if sonorants else []
    return extend_schema(parameters=parameters, responses={(200, media_type): OpenApiTypes.BINARY})


class RecordingAPI(ProjectAPI):
    def find_recording(self) -> Recording:
        return get_object_or_404(self.project.recordings, pk=self.kwargs["recording_id"])


class RecordingSegments(RecordingAPI):
    """A recording's segments as [start_s, end_s, class] with corrections applied, and its phones and timed words."""

    @extend_schema(responses=serializers.SegmentsAndTiersSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        recording = self.find_recording()
        return Response(exports.describe_segments(recording) | exports.describe_tiers(recording))


class Corrections(RecordingAPI):
    """Give stretches of time the class C, N, V or S. The class "" gives a stretch back to the recogniser."""

    @extend_schema(request=serializers.CorrectionSerializer, responses=serializers.SegmentsSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        recording = self.find_recording()
        stretches = validated(serializers.CorrectionSerializer(data=request.data))["stretches"]
        correct_segments(recording, stretches, signed_in_user(request))
        return Response(exports.describe_segments(recording))


class LatestCorrection(RecordingAPI):
    """Undo a recording's latest correction."""

    @extend_schema(responses={200: serializers.SegmentsSerializer})
    def delete(self, request: Request, correction_id: int, **ids: int) -> Response:
        recording = self.find_recording()
        undo_correction(recording, get_object_or_404(recording.corrections, pk=correction_id).pk)
        return Response(exports.describe_segments(recording))


class RecordingTextGrid(RecordingAPI):
    """Fetch a recording's TextGrid, or send it back corrected. With `sonorants=N` they are kept apart."""

    parser_classes = (MultiPartParser,)

    @_describe_download("application/octet-stream", "VCN")
    def get(self, request: Request, **ids: int) -> HttpResponseBase:
        recording = self.find_recording()
        textgrid = exports.export_textgrid(recording, request.query_params.get("sonorants", "V"))
        return attachment(textgrid, f"{recording.name.rpartition('/')[2]}.TextGrid")

    @extend_schema(request=serializers.TextGridSerializer, responses=serializers.SegmentsSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        recording = self.find_recording()
        file = validated(serializers.TextGridSerializer(data=request.data))["textgrid"]
        import_textgrid(recording, *read_upload(file), signed_in_user(request))
        return Response(exports.describe_segments(recording))


class SegmentsTable(ProjectAPI):
    """Every segment with its five properties, as `juncture segment` writes them."""

    @_describe_download("text/csv", "VC")
    def get(self, request: Request, **ids: int) -> HttpResponseBase:
        return download_table(request, self.project)


class SegmentsTextGrids(ProjectAPI):
    """A zip with every recording's TextGrid."""

    @_describe_download("application/zip", "VCN")
    def get(self, request: Request, **ids: int) -> HttpResponseBase:
        return download_textgrids(request, self.project, "textgrids.zip")


class SegmenterChoice(ProjectAPI):
    """How recordings are cut, and how far that has come.

    A change segments them all again. A POST segments those that are out of date.
    """

    serializer_class = serializers.SegmenterSerializer

    def get(self, request: Request, **ids: int) -> Response:
        segmenter = store.find_segmenter(self.project)
        return Response({**self.serializer_class(segmenter).data, "progress": count_progress(self.project)})

    def patch(self, request: Request, **ids: int) -> Response:
        changes = validated(
            self.serializer_class(data=request.data, partial=True, context={"project": self.project})
        )
        change_segmenter(self.project, signed_in_user(request), **changes)
        return self.get(request)

    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        renew_outdated(self.project, signed_in_user(request))
        return self.get(request)


class SegmenterChecks(ProjectAPI):
    """Figure 1 and the checks by phone, with sonorants as V and as C. Status 202 says to ask again."""

    @extend_schema(responses={200: serializers.RecogniserCheckSerializer, 202: OpenApiTypes.OBJECT})
    def get(self, request: Request, **ids: int) -> Response:
        check, is_current, job = tasks.request_checks(self.project)
        if is_current:
            return Response(serializers.RecogniserCheckSerializer(check).data)
        return Response({"job": job and JobSerializer(job).data}, status=202)


class TrainedModels(ProjectAPI, generics.ListAPIView):
    """The models trained on the project's phone labels. A POST starts a job that trains another."""

    serializer_class = serializers.TrainedModelSerializer

    def get_queryset(self) -> QuerySet[TrainedModel]:
        return self.project.trained_models.defer("parameters").order_by("pk")

    @extend_schema(request=serializers.SegmenterTrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        wishes = validated(serializers.SegmenterTrainingSerializer(data=request.data))
        return Response(JobSerializer(tasks.request_training(self.project, **wishes)).data, status=202)


class TrainedModelFile(ProjectAPI):
    """Fetch a trained model, for `juncture segment --model FILE`, or delete it."""

    @_describe_download("application/octet-stream")
    def get(self, request: Request, model_id: int, **ids: int) -> HttpResponseBase:
        model = get_object_or_404(self.project.trained_models, pk=model_id)
        return attachment(bytes(model.parameters), download_name(model.name, ".npz"))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, model_id: int, **ids: int) -> Response:
        delete_trained_model(
            get_object_or_404(self.project.trained_models, pk=model_id), signed_in_user(request)
        )
        return Response(status=204)


PROJECT = "projects/<int:project_id>/"
RECORDING = PROJECT + "recordings/<int:recording_id>/segments/"

urlpatterns = [
    path(PROJECT + "segmenter/", SegmenterChoice.as_view()),
    path(PROJECT + "segmenter/checks/", SegmenterChecks.as_view()),
    path(PROJECT + "segmenter/models/", TrainedModels.as_view()),
    path(
        PROJECT + "segmenter/models/<int:model_id>/", TrainedModelFile.as_view(), name="api_segmenter_model"
    ),
    path(PROJECT + "segments/table/", SegmentsTable.as_view()),
    path(PROJECT + "segments/textgrids/", SegmentsTextGrids.as_view()),
    path(RECORDING, RecordingSegments.as_view(), name="api_segments"),
    path(RECORDING + "corrections/", Corrections.as_view(), name="api_corrections"),
    path(RECORDING + "corrections/<int:correction_id>/", LatestCorrection.as_view()),
    path(RECORDING + "textgrid/", RecordingTextGrid.as_view(), name="api_segments_textgrid"),
]
