"""Storing an answer: one read and one insert, since every participant does this every few seconds."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from listening.models import Answer, Layer, Participant, Study, TrialKind, count_slots, layers_of

_LARGEST_NUMBER = 2**31 - 1
_MARKS = re.compile("[012]*")

# Written out because building these with the ORM takes longer than the rest of the request.
_READ_TRIAL = """
    SELECT p.id, p.code, p.status, p.step, p.trial_count,
           (SELECT COALESCE(MAX(a.position) + 1, 0) FROM listening_answer a WHERE a.participant_id = p.id),
           s.task, s.state, s.finish_after_close, s.min_plays, s.max_plays,
           t.id, t.kind, t.audio_fetched_at IS NOT NULL, i.id, i.word_count
    FROM listening_participant p
    JOIN listening_study s ON s.id = p.study_id
    LEFT JOIN listening_trial t ON t.participant_id = p.id AND t.position = %s
    LEFT JOIN listening_item i ON i.id = t.item_id
    WHERE p.key = %s AND s.slug = %s
"""
_INSERT_ANSWER = """
    INSERT INTO listening_answer (participant_id, trial_id, item_id, position, kind,
                                  boundary_marks, prominence_marks, plays, time_ms, received_at, audio_fetched)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


class _Context(NamedTuple):
    participant_id: int
    code: str
    status: str
    step: str
    trial_count: int
    answered: int
    task: str
    state: str
    finish_after_close: bool
    min_plays: int
    max_plays: int | None
    trial_id: int | None
    kind: str
    audio_fetched: bool
    item_id: int
    word_count: int


class AnswerRefusedError(Exception):
    """Carries the HTTP status that tells the page what to do next."""

    def __init__(self, status: int, reason: str, answered: int | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.answered = answered


@dataclass(frozen=True)
class Submission:
    """What the page sends. Marks and plays are by layer; `participant` is the code it was drawn for."""

    position: int
    marks: dict[str, str]
    plays: dict[str, int]
    time_ms: int
    participant: str | None = None

    @classmethod
    def parse(cls, data: Any) -> Submission:
        if not isinstance(data, dict) or not all(isinstance(data.get(k), dict) for k in ("marks", "plays")):
            raise AnswerRefusedError(400, "An answer needs position, time_ms, and marks and plays by layer.")
        marks, plays = data["marks"], data["plays"]
        numbers = [data.get("position"), data.get("time_ms"), *plays.values()]
        if not all(type(n) is int and n >= 0 for n in numbers) or data["position"] > _LARGEST_NUMBER:
            raise AnswerRefusedError(400, "Position, time_ms and plays must be whole numbers from 0.")
        if not all(isinstance(string, str) and _MARKS.fullmatch(string) for string in marks.values()):
            raise AnswerRefusedError(400, "Marks must be strings of 0 (none), 1 (maybe) and 2 (sure).")
        return cls(data["position"], marks, plays, data["time_ms"], data.get("participant"))


class Receipt(NamedTuple):
    answered: int
    """How many of the participant's trials are now stored, which is also the next position."""
    created: bool = True
    conflict: bool = False
    """A different answer to this trial was there already, and was kept."""


def trial_layers(task: str, kind: str) -> list[str]:
    """The passes of a trial. An attention trial has only the first."""
    return layers_of(task)[:1] if kind == TrialKind.ATTENTION else layers_of(task)


def save_answer(slug: str, key: str, submission: Submission) -> Receipt:
    """Store a trial's first answer and return once it is committed. Sending it again changes nothing.

    Only what the page could never send is refused. An answer that came too fast, or without its audio,
    is stored with the evidence, for the researcher to judge.
    """
    try:
        return _save_once(slug, key, submission)
    except IntegrityError:
        # The same answer, or an erasure, arrived between our read and our insert: reading again tells which.
        return _save_once(slug, key, submission)


def _save_once(slug: str, key: str, submission: Submission) -> Receipt:
    with connection.cursor() as cursor:
        cursor.execute(_READ_TRIAL, [submission.position, key, slug])
        row = cursor.fetchone()
    if row is None:
        raise AnswerRefusedError(403, "This browser is not taking part in the study.")
    context = _Context(*row)
    _check_participant(context, submission)
    if submission.position < context.answered:
        marks = {f"{layer}_marks": submission.marks.get(layer, "") for layer in Layer.values}
        stored = Answer.objects.filter(participant_id=context.participant_id, position=submission.position)
        same = stored.filter(**marks).exists()
        return Receipt(context.answered, created=False, conflict=not same)
    _check_trial(context, submission)

    is_last = submission.position + 1 == context.trial_count
    (_insert_last if is_last else _insert)(context, submission, timezone.now())
    return Receipt(submission.position + 1)


def _insert(context: _Context, submission: Submission, now: datetime) -> None:
    values = [
        *(context.participant_id, context.trial_id, context.item_id, submission.position, context.kind),
        submission.marks.get(Layer.BOUNDARY, ""),
        submission.marks.get(Layer.PROMINENCE, ""),
        min(sum(submission.plays.values()), _LARGEST_NUMBER),
        min(submission.time_ms, _LARGEST_NUMBER),
        connection.ops.adapt_datetimefield_value(now),
        bool(context.audio_fetched),
    ]
    with connection.cursor() as cursor:
        cursor.execute(_INSERT_ANSWER, values)


@transaction.atomic
def _insert_last(context: _Context, submission: Submission, now: datetime) -> None:
    participant = Participant.objects.filter(id=context.participant_id, status=Participant.Status.ACTIVE)
    participant.update(status=Participant.Status.FINISHED, finished_at=now)
    _insert(context, submission, now)


def _check_participant(context: _Context, submission: Submission) -> None:
    if submission.participant not in (None, context.code):
        raise AnswerRefusedError(403, "Another participant has taken over this browser.")
    if context.status not in (Participant.Status.ACTIVE, Participant.Status.FINISHED):
        raise AnswerRefusedError(410, "This participant is not taking part.")
    if context.step != Participant.Step.TRIALS:
        raise AnswerRefusedError(403, "The steps before the trials are not complete.")


def _check_trial(context: _Context, submission: Submission) -> None:
    if context.trial_id is None:
        raise AnswerRefusedError(400, "There is no such trial.")
    if submission.position > context.answered:
        raise AnswerRefusedError(409, "An earlier trial has no answer yet.", context.answered)
    # Audio stops when a study closes, so an answer to audio already sent may have waited in a queue.
    if context.state != Study.State.OPEN and not (context.finish_after_close or context.audio_fetched):
        raise AnswerRefusedError(410, "The study has closed.")
    layers = trial_layers(context.task, context.kind)
    if submission.marks.keys() != set(layers) or submission.plays.keys() != set(layers):
        raise AnswerRefusedError(400, f"This trial needs marks and plays for: {', '.join(layers)}.")
    for layer in layers:
        slot_count = count_slots(context.word_count, layer)
        if len(submission.marks[layer]) != slot_count:
            raise AnswerRefusedError(400, f"This trial needs {slot_count} {layer} marks.")
        if submission.plays[layer] < context.min_plays:
            raise AnswerRefusedError(400, "The recording was not played to its end often enough.")
        if context.max_plays is not None and submission.plays[layer] > context.max_plays:
            raise AnswerRefusedError(400, "The recording was played more often than the study allows.")
