"""A trial's audio: one read and one update, since every answer is preceded by a request for it."""

from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from listening.clips import ensure_clip
from listening.models import Item, Participant, lets_continue
from workspace.durability import without_waiting_for_disk

# Written out, like the queries that save an answer: the ORM would take two thirds of the request.
_READ_TRIAL = """
    SELECT p.status, p.step, s.state, s.finish_after_close, s.lossless_audio,
           t.id, t.audio_fetched_at IS NOT NULL, i.id, i.clip
    FROM listening_participant p
    JOIN listening_study s ON s.id = p.study_id
    LEFT JOIN listening_trial t ON t.participant_id = p.id AND t.id = %s
    LEFT JOIN listening_item i ON i.id = t.item_id
    WHERE p.key = %s AND s.slug = %s
"""
_NOTE_FETCH = "UPDATE listening_trial SET audio_fetched_at = %s WHERE id = %s AND audio_fetched_at IS NULL"
_LARGEST_ID = 2**63 - 1


class Hearing(NamedTuple):
    """A participant and the trial that they ask for. `trial_id` is None if it is not one of theirs."""

    status: str
    step: str
    state: str
    finish_after_close: bool
    is_lossless: bool
    trial_id: int | None
    was_fetched: bool
    item_id: int
    clip: str

    @property
    def may_continue(self) -> bool:
        return self.status == Participant.Status.ACTIVE and lets_continue(self.state, self.finish_after_close)


def find_hearing(slug: str, key: str, trial_id: int) -> Hearing | None:
    with connection.cursor() as cursor:
        cursor.execute(_READ_TRIAL, [min(trial_id, _LARGEST_ID), key, slug])
        row = cursor.fetchone()
    return Hearing(*row) if row else None


def note_fetch(hearing: Hearing) -> None:
    """Screening compares the time of the first request with that of the answer."""
    if not hearing.was_fetched:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        with without_waiting_for_disk(), connection.cursor() as cursor:
            cursor.execute(_NOTE_FETCH, [now, hearing.trial_id])


def find_clip(hearing: Hearing) -> str:
    """Its name in storage."""
    if hearing.clip:
        return hearing.clip
    item = Item.objects.select_related("study__project").get(pk=hearing.item_id)
    return ensure_clip(item.study, item)
