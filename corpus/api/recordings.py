from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import generics, serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from corpus import editing, search, tasks
from corpus.cutting import DEFAULT_MARGIN_S
from corpus.formats.limits import MAX_DETAIL_CHARACTERS, MAX_FILES
from corpus.formats.manifest import DETAILS
from corpus.formats.tiers import ROLES
from corpus.forms import MAX_MARGIN_S
from corpus.models import Recording
from workspace.access import signed_in_user
from workspace.api import JobSerializer, ProjectAPI, validated
from workspace.downloads import stored_audio

_BAD_INPUT = {400: OpenApiResponse(description="Bad input.")}


def _detail() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=MAX_DETAIL_CHARACTERS)


class RecordingSummarySerializer(serializers.ModelSerializer):
    warnings = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Recording
        fields: tuple[str, ...] = (
            *("id", "name", *DETAILS, "duration_s", "rate_hz", "text", "word_count"),
            *("warnings", "doubt", "cut_from", "created_at"),
        )


class RecordingSerializer(RecordingSummarySerializer):
    words = serializers.ListField(child=serializers.CharField())

    class Meta(RecordingSummarySerializer.Meta):
        fields = (
            *RecordingSummarySerializer.Meta.fields,
            "words",
            "word_times",
            "tiers",
            "tier_roles",
            "edited",
        )


class DetailsSerializer(serializers.Serializer):
    speaker, language, text_id = _detail(), _detail(), _detail()
    style = _detail()  # type: ignore[assignment]


class TierPositionsSerializer(serializers.Serializer):
    words = serializers.IntegerField(required=False, allow_null=True, min_value=0)
    phones = serializers.IntegerField(required=False, allow_null=True, min_value=0)
    sentences = serializers.IntegerField(required=False, allow_null=True, min_value=0)


class RecordingEditSerializer(DetailsSerializer):
    text = serializers.CharField(
        required=False, allow_blank=True, help_text="Split into words, or at each | if it has any."
    )
    tier_roles = TierPositionsSerializer(required=False, help_text="Positions in `tiers`, counted from 0.")
    take_words = serializers.BooleanField(default=False, help_text="Take the words from the chosen tiers.")


class SelectionSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), min_length=1, max_length=MAX_FILES
    )


class ManyDetailsSerializer(SelectionSerializer, DetailsSerializer):
    pass


class TierNamesSerializer(SelectionSerializer):
    words = serializers.CharField(required=False)
    phones = serializers.CharField(required=False)
    sentences = serializers.CharField(required=False)
    take_words = serializers.BooleanField(default=False)


class CutSerializer(SelectionSerializer):
    margin_s = serializers.FloatField(default=DEFAULT_MARGIN_S, min_value=0, max_value=MAX_MARGIN_S)


class ChangedCountSerializer(serializers.Serializer):
    count = serializers.IntegerField()


@extend_schema(
    parameters=[
        OpenApiParameter("q", description="Words of the name or the transcript."),
        *(OpenApiParameter(detail) for detail in search.FILTERS),
        OpenApiParameter("show", enum=list(search.STATES)),
        OpenApiParameter("sort", enum=list(search.ORDERS)),
    ]
)
class RecordingList(ProjectAPI, generics.ListAPIView):
    """The project's recordings."""

    serializer_class = RecordingSummarySerializer

    def get_queryset(self) -> QuerySet[Recording]:
        found = search.find_recordings(self.project, self.request.query_params)
        return found.only("project", *RecordingSummarySerializer.Meta.fields)


class RecordingDetail(ProjectAPI, generics.RetrieveDestroyAPIView):
    """One recording, with its words and tiers. Changing or deleting it leaves open studies as they are."""

    serializer_class = RecordingSerializer

    def get_object(self) -> Recording:
        return get_object_or_404(self.project.recordings, pk=self.kwargs["recording_id"])

    @extend_schema(request=RecordingEditSerializer, responses={200: RecordingSerializer, **_BAD_INPUT})
    def patch(self, request: Request, project_id: int, recording_id: int) -> Response:
        recording, asked = self.get_object(), validated(RecordingEditSerializer(data=request.data))
        with transaction.atomic():
            editing.set_details(self.project, [recording.pk], asked)
            if "text" in asked:
                editing.correct_words(recording, asked["text"])
            if "tier_roles" in asked or asked["take_words"]:
                editing.choose_tiers(recording, asked.get("tier_roles", {}), take_words=asked["take_words"])
        return Response(RecordingSerializer(self.get_object()).data)

    def perform_destroy(self, instance: Recording) -> None:
        tasks.delete_recordings(self.project, [instance.pk], signed_in_user(self.request))


class _AnyMediaType(BaseContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class RecordingAudio(ProjectAPI):
    """The mono FLAC that is played and analysed."""

    content_negotiation_class = _AnyMediaType

    @extend_schema(responses={(200, "audio/flac"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, recording_id: int) -> HttpResponseBase:
        recording = get_object_or_404(self.project.recordings.only("project", "audio"), pk=recording_id)
        return stored_audio(request, recording.audio.name)


class SetDetails(ProjectAPI):
    """Give many recordings a speaker, language, style or text_id."""

    @extend_schema(request=ManyDetailsSerializer, responses={200: ChangedCountSerializer, **_BAD_INPUT})
    def post(self, request: Request, project_id: int) -> Response:
        asked = validated(ManyDetailsSerializer(data=request.data))
        return Response({"count": editing.set_details(self.project, asked["ids"], asked)})


class ChooseTiers(ProjectAPI):
    """Say, by name, which tiers of many recordings hold their words, phones and sentences."""

    @extend_schema(request=TierNamesSerializer, responses={202: JobSerializer, **_BAD_INPUT})
    def post(self, request: Request, project_id: int) -> Response:
        asked = validated(TierNamesSerializer(data=request.data))
        names = {role: asked[role] for role in ROLES if role in asked}
        job = tasks.request_tier_choice(self.project, asked["ids"], names, take_words=asked["take_words"])
        return Response(JobSerializer(job).data, status=202)


class Cut(ProjectAPI):
    """Make a new recording of each sentence on these recordings' sentence tiers."""

    @extend_schema(request=CutSerializer, responses={202: JobSerializer, **_BAD_INPUT})
    def post(self, request: Request, project_id: int) -> Response:
        asked = validated(CutSerializer(data=request.data))
        job = tasks.request_cutting(self.project, asked["ids"], asked["margin_s"])
        return Response(JobSerializer(job).data, status=202)


class Delete(ProjectAPI):
    """Delete many recordings, with their segments. Open studies keep their own words and audio."""

    @extend_schema(request=SelectionSerializer, responses={200: ChangedCountSerializer, **_BAD_INPUT})
    def post(self, request: Request, project_id: int) -> Response:
        ids = validated(SelectionSerializer(data=request.data))["ids"]
        return Response({"count": tasks.delete_recordings(self.project, ids, signed_in_user(request))})
