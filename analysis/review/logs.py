"""Gather what the server logged about each participant, in the form that the checks take."""

from datetime import datetime

from django.db.models import F, Q

from listening.models import Answer, Participant, Study, Trial, TrialKind
from listening.screening.behaviour import Behaviour, TrialLog


def load_behaviour(study: Study, participants: list[Participant]) -> dict[int, Behaviour]:
    """By participant's id. Imported and simulated listeners have no logs, and no entry."""
    behaviours = {
        participant.pk: Behaviour(
            started_s=_to_seconds(participant.trials_started_at),
            headphones_passed=participant.headphones_passed,
        )
        for participant in participants
        if participant.source == Participant.Source.WEB
    }
    if behaviours:
        _add_times(study, behaviours)
        _add_checks(study, behaviours)
    return behaviours


def _to_seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None


def _add_times(study: Study, behaviours: dict[int, Behaviour]) -> None:
    durations_s = dict(study.items.values_list("id", "duration_s"))
    passes = len(study.layers)
    answers = Answer.objects.filter(
        participant__in=behaviours.keys(), received_at__isnull=False, trial__isnull=False
    )
    for participant_id, item_id, kind, fetched_at, received_at in (
        answers.order_by("participant_id", "position")
        .values_list("participant_id", "item_id", "kind", "trial__audio_fetched_at", "received_at")
        .iterator(10_000)
    ):
        plays = study.min_plays * (1 if kind == TrialKind.ATTENTION else passes)
        required_s = (durations_s[item_id] or 0) * plays
        assert received_at
        log = TrialLog(required_s, _to_seconds(fetched_at), received_at.timestamp())
        behaviours[participant_id].trials.append(log)


def _add_checks(study: Study, behaviours: dict[int, Behaviour]) -> None:
    marks = [f"{layer}_marks" for layer in study.layers]
    attention = Trial.objects.filter(
        participant__in=behaviours.keys(), kind=TrialKind.ATTENTION, answer__isnull=False
    )
    for participant_id, asked, given in attention.values_list(
        "participant_id", "expected_marks", f"answer__{marks[0]}"
    ):
        behaviours[participant_id].attention.append((asked, given))

    first_time = Q(participant__answers__item=F("item"), participant__answers__kind=TrialKind.TEST)
    repeats = Answer.objects.filter(first_time, participant__in=behaviours.keys(), kind=TrialKind.REPEAT)
    earlier_marks = [f"participant__answers__{name}" for name in marks]
    for participant_id, *strings in repeats.values_list("participant_id", *earlier_marks, *marks):
        behaviours[participant_id].repeats += zip(strings[: len(marks)], strings[len(marks) :], strict=True)
