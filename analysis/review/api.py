from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, parsers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.review import serializers
from analysis.review.decisions import decide
from analysis.review.models import Decision, Subject
from analysis.review.payments import write_payment_list
from analysis.review.selections import Show, count_lists, select_for_review
from analysis.review.tasks import request_comparison, request_screening
from listening.api import StudyAPI
from listening.models import Participant
from workspace.access import signed_in_user
from workspace.api import validated
from workspace.downloads import attachment, download_name
from workspace.errors import InputError
from workspace.models import Role


class Review(StudyAPI):
    """How many listeners are flagged. If answers have come in since, this starts a new screening: follow `job`."""

    @extend_schema(responses=serializers.ReviewSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        job = request_screening(self.study).job
        state = {"up_to_date": job is None, "job": job, "counts": count_lists(self.study)}
        return Response(serializers.ReviewSerializer(state).data)


@extend_schema(parameters=[OpenApiParameter("show", enum=Show.values)])
class ReviewedParticipants(StudyAPI, generics.ListAPIView):
    """Each participant's flags, with reasons, as of the last screening, and the two decisions."""

    serializer_class = serializers.ReviewedParticipantSerializer

    def get_queryset(self) -> QuerySet[Participant]:
        show = self.request.query_params.get("show", Show.ALL)
        if show not in Show.values:
            raise InputError(f"show must be one of {', '.join(Show.values)}.")
        request_screening(self.study)
        return select_for_review(self.study, show)


class ResultsWithoutFlagged(StudyAPI):
    """The results with and without all flagged listeners. Until `up_to_date`, follow `job` and ask again."""

    @extend_schema(responses=serializers.ComparisonSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        screening_job, participant = request_screening(self.study).job, self.find_participant()
        comparison, job = request_comparison(self.study, participant)
        job = job if participant else screening_job or job
        state = {"up_to_date": job is None, "job": job, "layers": comparison.layers if comparison else []}
        return Response(serializers.ComparisonSerializer(state).data)

    def find_participant(self) -> Participant | None:
        return None


class ResultsWithoutParticipant(ResultsWithoutFlagged):
    """The results with and without one listener. Until `up_to_date`, follow `job` and ask again."""

    def find_participant(self) -> Participant:
        return get_object_or_404(select_for_review(self.study), pk=self.kwargs["participant_id"])


class Decisions(StudyAPI, generics.ListAPIView):
    """Every decision on using or paying a participant, latest first."""

    serializer_class = serializers.DecisionSerializer
    # In a form, a field that is left out would read as null and take a decision back.
    parser_classes = (parsers.JSONParser,)

    def get_queryset(self) -> QuerySet[Decision]:
        return Decision.objects.filter(participant__study=self.study).select_related("participant", "user")

    @extend_schema(request=serializers.DecideSerializer, responses={204: None, 400: OpenApiTypes.OBJECT})
    def post(self, request: Request, **_: Any) -> Response:
        """Decide `use_in_analysis`, `pay` or both. Null takes a decision back; one left out stays as it is."""
        data, user = validated(serializers.DecideSerializer(data=request.data)), signed_in_user(request)
        with transaction.atomic():
            for subject in Subject.values:
                if subject in data:
                    decide(self.study, data["participants"], subject, data[subject], user, note=data["note"])
        return Response(status=204)


class PaymentList(StudyAPI):
    """The payment list as CSV, with platform IDs. For editors and owners."""

    access_rule = (Role.EDITOR, Role.EDITOR)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, **_: Any) -> HttpResponseBase:
        return attachment(write_payment_list(self.study), download_name(self.study.title, "-payments.csv"))


urlpatterns = [
    path(
        "projects/<int:project_id>/studies/<int:study_id>/review/",
        include(
            [
                path("", Review.as_view()),
                path("participants/", ReviewedParticipants.as_view()),
                path("participants/<int:participant_id>/without/", ResultsWithoutParticipant.as_view()),
                path("without-flagged/", ResultsWithoutFlagged.as_view()),
                path("decisions/", Decisions.as_view()),
                path("payments.csv", PaymentList.as_view()),
            ]
        ),
    )
]
