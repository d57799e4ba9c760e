"""Who is where, for the researcher's live view."""

from datetime import timedelta
from typing import Any

from django.db.models import BooleanField, Case, Count, F, IntegerField, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from listening.models import Participant, Study
from listening.plans import count_listeners_by_item, is_under_way, with_last_answer
from workspace.models import Project

AT_WORK_WITHIN = timedelta(minutes=5)

Status = Participant.Status


def _is(condition: Q) -> Case:
    return Case(When(condition, then=True), default=False, output_field=BooleanField())


def list_studies(project: Project) -> QuerySet[Study]:
    """The latest first, with the counts `finished` and `unfinished`."""
    return project.studies.order_by("-id").annotate(
        finished=Count("participants", Q(participants__status=Status.FINISHED)),
        unfinished=Count("participants", Q(participants__status=Status.ACTIVE)),
    )


def with_progress(study: Study) -> QuerySet[Participant]:
    """The participants, with `answered`, `last_seen_at`, `is_at_work` and `is_dropout`."""
    active = Q(status=Status.ACTIVE)
    participants = with_last_answer(study.participants.all()).annotate(
        last_seen_at=Coalesce("last_answer_at", "trials_started_at", "consent_at")
    )
    return participants.annotate(
        answered=Coalesce(F("last_position") + 1, 0, output_field=IntegerField()),
        is_at_work=_is(active & Q(last_seen_at__gte=timezone.now() - AT_WORK_WITHIN)),
        is_dropout=Case(When(is_under_way(study), then=False), default=_is(active)),
    )


def count_participants(study: Study) -> dict[str, Any]:
    return with_progress(study).aggregate(
        finished=Count("id", Q(status=Status.FINISHED)),
        under_way=Count("id", Q(status=Status.ACTIVE, is_dropout=False)),
        at_work=Count("id", Q(is_at_work=True)),
        dropouts=Count("id", Q(is_dropout=True)),
        invited=Count("id", Q(status=Status.INVITED)),
        left=Count("id", Q(status__in=[Status.REFUSED, Status.SCREENED_OUT, Status.WITHDRAWN])),
    )


def count_items_at_target(study: Study) -> int:
    """How many items have as many finished listeners as the study wants."""
    finished = study.participants.filter(status=Status.FINISHED).exclude(use_in_analysis=False)
    target = study.listeners_per_item or 1
    return sum(listeners >= target for listeners in count_listeners_by_item(finished).values())
