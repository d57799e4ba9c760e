"""The lists that a review works through."""

from django.db import models
from django.db.models import Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from analysis.review.models import Decision, Subject
from listening.models import Participant, Study


class Show(models.TextChoices):
    FLAGGED = "flagged", "Flagged"
    UNREVIEWED = "unreviewed", "To review"
    CLEAR = "clear", "Finished without a flag"
    EXCLUDED = "excluded", "Excluded"
    UNPAID = "unpaid", "Payment undecided"
    ALL = "all", "Everyone"


_FLAGGED = Q(assessment__flagged_at__isnull=False)
_KEPT_SINCE_FLAGGED = Exists(
    Decision.objects.filter(
        participant=OuterRef("pk"),
        subject=Subject.USE,
        value=True,
        created_at__gte=OuterRef("assessment__flagged_at"),
    )
)
# A decision to use someone covers the flags that they had then. A new kind of flag brings them back.
_UNREVIEWED = _FLAGGED & (Q(use_in_analysis=None) | Q(~_KEPT_SINCE_FLAGGED, use_in_analysis=True))
_CONDITIONS = {
    Show.FLAGGED: _FLAGGED,
    Show.UNREVIEWED: _UNREVIEWED,
    Show.CLEAR: Q(assessment__had_finished=True, assessment__flagged_at=None),
    Show.EXCLUDED: Q(use_in_analysis=False),
    # Erasing an ID erases the decision too, so someone already paid would look owed again.
    Show.UNPAID: Q(pay=None) & ~Q(status=Participant.Status.WITHDRAWN, platform_id=""),
    Show.ALL: Q(),
}


def select_for_review(study: Study, show: str = Show.ALL) -> QuerySet[Participant]:
    """Participants with their `assessment` and `needs_review`. Those who never consented are in no list."""
    return (
        study.participants.exclude(status__in=[Participant.Status.INVITED, Participant.Status.REFUSED])
        .exclude(status=Participant.Status.ACTIVE, source=Participant.Source.WEB, consent_at=None)
        .filter(_CONDITIONS[Show(show)])
        .select_related("assessment")
        .annotate(needs_review=ExpressionWrapper(_UNREVIEWED, models.BooleanField()))
        .defer("consent_text")
    )


def count_lists(study: Study) -> dict[str, int]:
    counts = {show.value: Count("pk", filter=condition or None) for show, condition in _CONDITIONS.items()}
    return select_for_review(study).aggregate(**counts)
