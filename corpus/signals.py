from collections.abc import Sequence

from django.db import transaction
from django.dispatch import Signal

from corpus.models import Recording

# Sent with `recording_ids`, after the commit, when their audio, text, words, tiers or language are new.
recordings_changed = Signal()


def announce_changes(recording_ids: Sequence[int]) -> None:
    if recording_ids:
        transaction.on_commit(lambda: recordings_changed.send(Recording, recording_ids=list(recording_ids)))
