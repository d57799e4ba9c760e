"""Whose votes are used and who is paid. Only a researcher's request changes either, and it is logged."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from analysis.review.models import OUTCOMES, Decision, Subject
from analysis.review.selections import Show, select_for_review
from listening.models import Participant, Study
from workspace.errors import InputError
from workspace.projects import record_action

LONGEST_NOTE = 1000


@transaction.atomic
def decide(
    study: Study,
    participant_ids: Collection[int],
    subject: str,
    value: bool | None,
    by: User | None,
    *,
    note: str = "",
    undecided_only: bool = False,
) -> list[Participant]:
    """Set one of the two decisions, or with None take it back. Returns those for whom this was news.

    Deciding again to use someone who has since been flagged is news: it accepts the new flag.
    """
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)  # So that history and state agree.
    wanted = set(participant_ids)
    people = [person for person in select_for_review(study) if person.pk in wanted]
    if len(people) < len(wanted):
        raise InputError("Not all of those participants are in this study, so nothing was decided.")
    accepts_flags = subject == Subject.USE and value is True
    unreviewed = set(select_for_review(study, Show.UNREVIEWED).values_list("pk", flat=True))
    changed = [
        person
        for person in people
        if (getattr(person, subject) != value or (accepts_flags and person.pk in unreviewed))
        and not (undecided_only and getattr(person, subject) is not None)
    ]
    if changed:
        study.participants.filter(pk__in=[person.pk for person in changed]).update(**{subject: value})
        Decision.objects.bulk_create(
            Decision(participant=person, subject=subject, value=value, note=note, user=by)
            for person in changed
        )
        codes = ", ".join(person.code for person in changed)
        record_action(
            study.project, by, f"Decided “{OUTCOMES[subject][value]}” in “{study.title}” for {codes}."
        )
    return changed
