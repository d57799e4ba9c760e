"""Which trials a participant gets, and in what order."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from listening.matrix import Vote
from listening.models import Answer, Item, Participant, Study, Trial, TrialKind, count_slots

# Someone who has not answered a single trial within an hour has usually just looked in.
UNSTARTED_DROPOUT_AFTER = timedelta(hours=1)
# Fewer trials than this between an item and its repeat would test memory, not consistency.
REPEAT_DISTANCE = 5


def with_last_answer(participants: QuerySet[Participant]) -> QuerySet[Participant]:
    """Add `last_position` and `last_answer_at`, both null before the first answer."""
    last = Answer.objects.filter(participant=OuterRef("pk")).order_by("-position")[:1]
    return participants.annotate(
        last_position=Subquery(last.values("position")), last_answer_at=Subquery(last.values("received_at"))
    )


def is_under_way(study: Study) -> Q:
    """Started, and not silent for so long as to be a dropout. Needs `with_last_answer`."""
    now = timezone.now()
    recently = Q(last_answer_at__gte=now - timedelta(hours=study.dropout_after_hours))
    return Q(status=Participant.Status.ACTIVE) & (recently | Q(consent_at__gte=now - UNSTARTED_DROPOUT_AFTER))


def select_place_holders(study: Study) -> QuerySet[Participant]:
    """Those who count towards the cap and the items' targets. Dropouts and the excluded give theirs back."""
    participants = with_last_answer(study.participants.exclude(use_in_analysis=False))
    return participants.filter(Q(status=Participant.Status.FINISHED) | is_under_way(study))


def count_listeners_by_item(participants: QuerySet[Participant]) -> Counter[int]:
    """How many of the participants each item has been given to."""
    trials = Trial.objects.filter(kind=TrialKind.TEST, participant__in=participants.values("id"))
    return Counter(dict(trials.values_list("item_id").annotate(Count("id"))))


def is_full(study: Study) -> bool:
    if study.max_participants and select_place_holders(study).count() >= study.max_participants:
        return True
    if not study.listeners_per_item:
        return False
    if not study.items_per_listener:  # Everyone hears everything, so their trials need not be counted.
        return select_place_holders(study).count() >= study.listeners_per_item
    listeners = count_listeners_by_item(select_place_holders(study))
    return all(
        listeners[pk] >= study.listeners_per_item for pk in study.test_items.values_list("id", flat=True)
    )


def count_checks(study: Study, test_count: int) -> tuple[int, int]:
    """The numbers of attention trials and repeats: the study's own, or a few in a test long enough."""
    attention = study.attention_trials if study.attention_trials is not None else 2 * (test_count >= 8)
    repeats = study.repeated_trials if study.repeated_trials is not None else min(5, test_count // 10)
    return min(attention, test_count), min(repeats, test_count)


def draw_trials(
    study: Study, items: Sequence[Item], seed: int, listeners_by_item: Mapping[int, int]
) -> list[Trial]:
    """Unsaved trials: practice, then the least heard items in random order, with the checks among them."""
    rng = random.Random(seed)
    practice = [item for item in items if item.role == Item.Role.PRACTICE]
    tested = [item for item in items if item.role == Item.Role.TEST]
    tested.sort(key=lambda item: (listeners_by_item.get(item.id, 0), rng.random()))
    tested = tested[: study.items_per_listener]
    rng.shuffle(tested)

    # A check follows its item's real trial, so that it cannot sway the vote that counts.
    placed = [(float(index), Trial(item=item, kind=TrialKind.TEST)) for index, item in enumerate(tested)]
    last = len(tested) - 1
    attention_count, repeat_count = count_checks(study, len(tested))
    for index in rng.sample(range(max(repeat_count, len(tested) - REPEAT_DISTANCE)), repeat_count):
        place = rng.randint(min(index + REPEAT_DISTANCE, last), last) + 0.5
        placed.append((place, Trial(item=tested[index], kind=TrialKind.REPEAT)))
    for stretch in range(attention_count):
        start, end = (part * len(tested) // attention_count for part in (stretch, stretch + 1))
        after = rng.randrange(start, end)
        if attention := _draw_attention(tested[: after + 1], study.layers[0], rng):
            placed.append((after + 0.25, attention))

    trials = [Trial(item=item, kind=TrialKind.PRACTICE) for item in practice]
    trials += [trial for _, trial in sorted(placed, key=lambda pair: pair[0])]
    for position, trial in enumerate(trials):
        trial.position = position
    return trials


def _draw_attention(heard: Sequence[Item], layer: str, rng: random.Random) -> Trial | None:
    """Ask for one mark, on a word that its sentence has only once."""
    for item in rng.sample(heard, len(heard)):
        words = item.shown_words
        slot_count = count_slots(len(words), layer)
        if unique := [index for index in range(slot_count) if words.count(words[index]) == 1]:
            marks = [Vote.NONE] * slot_count
            marks[rng.choice(unique)] = Vote.SURE
            expected = "".join(str(mark.value) for mark in marks)
            return Trial(item=item, kind=TrialKind.ATTENTION, expected_marks=expected)
    return None
