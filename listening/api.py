"""The REST API for studies, their participants and their votes."""

from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import include, path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from listening import admission, panels, progress, serializers, studies
from listening.erasure import erase_participant
from listening.matrix import Vote
from listening.models import Answer, Item, Participant, Study
from workspace.access import signed_in_user
from workspace.api import ProjectAPI, validated


class StudyAPI(ProjectAPI):
    @cached_property
    def study(self) -> Study:
        return get_object_or_404(self.project.studies, pk=self.kwargs["study_id"])


class StudyList(ProjectAPI, generics.ListCreateAPIView):
    """The project's studies. A new one is a draft with Romportl's protocol, and needs only a title."""

    serializer_class = serializers.StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return self.project.studies.all()


@extend_schema_view(delete=extend_schema(parameters=[serializers.ConfirmationSerializer]))
class StudyDetail(StudyAPI, generics.RetrieveUpdateDestroyAPIView):
    """One study. Its recordings and protocol freeze when it opens. Erasing answers takes an owner."""

    serializer_class = serializers.StudySerializer
    http_method_names = ["get", "head", "options", "patch", "delete"]

    def get_object(self) -> Study:
        return self.study

    def perform_destroy(self, instance: Study) -> None:
        confirmation = validated(serializers.ConfirmationSerializer(data=self.request.query_params))
        studies.erase_study(instance, signed_in_user(self.request), **confirmation)


class OpenStudy(StudyAPI):
    """Let participants in."""

    @extend_schema(request=None, responses=serializers.StudySerializer)
    def post(self, request: Request, **_: int) -> Response:
        studies.open_study(self.study, signed_in_user(request))
        return Response(serializers.StudySerializer(self.study, context={"request": request}).data)


class CloseStudy(StudyAPI):
    """Let nobody else in."""

    @extend_schema(request=serializers.CloseSerializer, responses=serializers.StudySerializer)
    def post(self, request: Request, **_: int) -> Response:
        options = validated(serializers.CloseSerializer(data=request.data))
        studies.close_study(self.study, signed_in_user(request), **options)
        return Response(serializers.StudySerializer(self.study, context={"request": request}).data)


class Invite(StudyAPI):
    """Make a single-use invitation for each name."""

    @extend_schema(
        request=serializers.InvitationsSerializer,
        responses={201: serializers.InvitationSerializer(many=True)},
    )
    def post(self, request: Request, **_: int) -> Response:
        invited = admission.invite(
            self.study, validated(serializers.InvitationsSerializer(data=request.data))["names"]
        )
        return Response(
            serializers.InvitationSerializer(invited, many=True, context={"request": request}).data, 201
        )


class ItemList(StudyAPI, generics.ListAPIView):
    """The study's recordings, with their words as they were when it opened."""

    serializer_class = serializers.ItemSerializer

    def get_queryset(self) -> QuerySet[Item]:
        return self.study.items.all()


class ParticipantList(StudyAPI, generics.ListAPIView):
    """Everyone who has been invited or has started, and how far they have got."""

    serializer_class = serializers.ParticipantSerializer

    def get_queryset(self) -> QuerySet[Participant]:
        return progress.with_progress(self.study).defer("consent_text")


class ParticipantDetail(StudyAPI, generics.RetrieveDestroyAPIView):
    """One participant. Deleting withdraws them, which erases their answers and their ID for good."""

    serializer_class = serializers.ParticipantSerializer

    def get_object(self) -> Participant:
        return get_object_or_404(progress.with_progress(self.study), pk=self.kwargs["participant_id"])

    def perform_destroy(self, instance: Participant) -> None:
        erase_participant(instance, signed_in_user(self.request))


class AnswerList(StudyAPI, generics.ListAPIView):
    """Every stored answer, practice and checks included. A mark is 0 (none), 1 (maybe) or 2 (sure)."""

    serializer_class = serializers.AnswerSerializer

    def get_queryset(self) -> QuerySet[Answer]:
        answers = Answer.objects.filter(participant__study=self.study).order_by("id")
        return answers.annotate(listener=F("participant__code"), item_name=F("item__name"))


class VoteList(StudyAPI, generics.GenericAPIView):
    """A row for each listener and slot, by default of those who finished and are not excluded."""

    serializer_class = serializers.VoteSerializer

    @extend_schema(
        parameters=[serializers.VoteQuerySerializer], responses=serializers.VoteSerializer(many=True)
    )
    def get(self, request: Request, **_: int) -> Response:
        query = validated(serializers.VoteQuerySerializer(data=request.query_params))
        layer = query.pop("layer", self.study.layers[0])
        matrix = panels.load_panel(self.study, layer, panels.select_participants(self.study, **query))
        cells: Any = np.flatnonzero(matrix.answered)
        names = {vote.value: vote.name.lower() for vote in Vote}
        rows = []
        for cell in self.paginate_queryset(cells) or []:
            row, column = divmod(int(cell), len(matrix.slots))
            vote, order = names[matrix.votes.item(row, column)], matrix.order.item(row, column)
            rows.append(
                {
                    **matrix.slots[column]._asdict(),
                    "listener": matrix.listeners[row],
                    "vote": vote,
                    "order": order,
                }
            )
        return self.get_paginated_response(rows)


_for_one_study = [
    path("", StudyDetail.as_view()),
    path("open/", OpenStudy.as_view()),
    path("close/", CloseStudy.as_view()),
    path("invitations/", Invite.as_view()),
    path("items/", ItemList.as_view()),
    path("participants/", ParticipantList.as_view()),
    path("participants/<int:participant_id>/", ParticipantDetail.as_view()),
    path("answers/", AnswerList.as_view()),
    path("votes/", VoteList.as_view()),
]

urlpatterns = [
    path("projects/<int:project_id>/studies/", StudyList.as_view()),
    path("projects/<int:project_id>/studies/<int:study_id>/", include(_for_one_study)),
]
