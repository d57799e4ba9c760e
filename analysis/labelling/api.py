"""The REST API for the boundary classifier and its labels."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.labelling import exports, tasks
from analysis.labelling.follow_up import MOST_SENTENCES, USUAL_SENTENCES, create_follow_up
from analysis.labelling.models import ModelLabels
from analysis.labelling.sources import Source
from analysis.labelling.status import describe_status, select_labels
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated


class ClassifierSourceSerializer(serializers.Serializer):
    studies = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=1000)
    tier = serializers.CharField(default="", allow_blank=True, max_length=200)
    boundary_labels = serializers.ListField(
        child=serializers.CharField(max_length=200), default=list, max_length=100
    )


class ClassifierSerializer(serializers.Serializer):
    trained_on = ClassifierSourceSerializer(source="classifier.settings")
    trained_at = serializers.DateTimeField(source="classifier.created_at")
    program_version = serializers.CharField(source="classifier.program_version")
    figures = serializers.JSONField(
        source="classifier.figures", help_text="As `juncture boundaries evaluate --json` gives them."
    )
    is_current = serializers.BooleanField()
    labelled = serializers.IntegerField()
    labels_are_current = serializers.BooleanField()
    unlabelled = serializers.IntegerField()
    untimed = serializers.IntegerField()


class ModelLabelsSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="recording.name")
    labelled_by = serializers.SerializerMethodField()

    class Meta:
        model = ModelLabels
        fields = ("recording", "name", "labelled_by", "words", "times_s", "probabilities", "doubt")

    def get_labelled_by(self, labels: ModelLabels) -> str:
        return "model"


class FollowUpSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True, help_text="The new study's.")
    title = serializers.CharField(default="", allow_blank=True, max_length=200)
    sentences = serializers.IntegerField(default=USUAL_SENTENCES, min_value=1, max_value=MOST_SENTENCES)


class ClassifierDetail(ProjectAPI):
    @extend_schema(responses=ClassifierSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The project's boundary classifier with its cross-validated figures, once one is trained."""
        status = describe_status(self.project)
        if status is None:
            raise Http404("No classifier has been trained yet.")
        return Response(ClassifierSerializer(status).data)

    @extend_schema(request=ClassifierSourceSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Train on the consensus of `studies`, or on a `tier`. This replaces the classifier and its labels."""
        source = Source(**validated(ClassifierSourceSerializer(data=request.data)))
        job = tasks.request_training(self.project, source, signed_in_user(request))
        return Response(JobSerializer(job).data, 202)


class LabelList(ProjectAPI, generics.ListAPIView):
    """The model's labels by recording: the probability of a boundary after each word but the last."""

    serializer_class = ModelLabelsSerializer

    def get_queryset(self) -> QuerySet[ModelLabels]:
        return select_labels(self.project)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Label every recording with word times that the classifier was not trained on."""
        return Response(JobSerializer(tasks.request_labelling(self.project)).data, 202)


class Download(ProjectAPI):
    @extend_schema(
        parameters=[OpenApiParameter("file", enum=exports.KINDS, required=True)],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, project_id: int) -> HttpResponseBase:
        """The model's labels as a zip of TextGrids, a table, marked text or SSML; or the classifier itself."""
        return exports.export(request, self.project, request.query_params.get("file", ""))


class FollowUp(ProjectAPI):
    @extend_schema(request=FollowUpSerializer, responses={201: FollowUpSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a draft study of the sentences that the classifier is least sure of."""
        study = create_follow_up(self.project, **validated(FollowUpSerializer(data=request.data)))
        return Response({"id": study.pk, "title": study.title, "sentences": study.test_items.count()}, 201)


_endpoints = [
    path("", ClassifierDetail.as_view()),
    path("labels/", LabelList.as_view()),
    path("download/", Download.as_view()),
    path("follow-up/", FollowUp.as_view()),
]
urlpatterns = [path("projects/<int:project_id>/classifier/", include(_endpoints))]
