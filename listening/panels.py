"""Between stored answers and the vote matrix, in both directions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, QuerySet

from listening.matrix import Slot, Vote, VoteMatrix
from listening.models import MISSING_MARK, Answer, Item, Layer, Participant, Study, TrialKind
from workspace.fingerprints import digest
from workspace.models import Project

_MARK_OF_VOTE = np.frombuffer(f"012{MISSING_MARK}".encode(), np.uint8)  # MISSING, being -1, takes the last.
_VOTE_OF_MARK = np.full(256, Vote.MISSING.value, np.int8)
_VOTE_OF_MARK[_MARK_OF_VOTE[:3]] = [Vote.NONE, Vote.MAYBE, Vote.SURE]


def select_participants(
    study: Study, *, include_unfinished: bool = False, include_excluded: bool = False
) -> QuerySet[Participant]:
    """Those whose votes count. By default they have finished, and nobody has excluded them."""
    statuses = [Participant.Status.FINISHED, *([Participant.Status.ACTIVE] if include_unfinished else [])]
    participants = study.participants.filter(status__in=statuses)
    return participants if include_excluded else participants.exclude(use_in_analysis=False)


def load_panel(
    study: Study, layer: str = Layer.BOUNDARY, participants: Iterable[Participant] | None = None
) -> VoteMatrix:
    """The test trials of `participants` (by default `select_participants`), in three queries.

    Listeners are named by their codes; one with no vote in this layer has no row. Every slot has a column.
    """
    if participants is None:
        participants = select_participants(study)
    if isinstance(participants, QuerySet):
        codes = dict(participants.values_list("id", "code"))
    else:
        codes = {participant.id: participant.code for participant in participants}
    slots: list[Slot] = []
    first_column = {}
    for item in study.test_items.only("study", "name", "words", "word_count", "given_slots"):
        first_column[item.id] = len(slots)
        slots += item.slots(layer)

    stored = Answer.objects.filter(participant__study=study, kind=TrialKind.TEST)
    fields = stored.values_list("participant_id", "item_id", "position", f"{layer}_marks")
    answers = [answer for answer in fields if answer[0] in codes and answer[3]]
    voters = {answer[0] for answer in answers}
    rows = {voter: row for row, voter in enumerate(pk for pk in codes if pk in voters)}
    votes = np.full((len(rows), len(slots)), Vote.MISSING.value, np.int8)
    order = np.zeros(votes.shape, np.int32)
    if answers:
        voter_ids, item_ids, positions, marks = zip(*answers, strict=True)
        lengths = np.array([len(string) for string in marks])
        starts = np.array([rows[pk] for pk in voter_ids]) * len(slots) + [first_column[pk] for pk in item_ids]
        cells = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        votes.ravel()[cells] = _VOTE_OF_MARK[np.frombuffer("".join(marks).encode(), np.uint8)]
        order.ravel()[cells] = np.repeat(positions, lengths)
    return VoteMatrix(tuple(codes[pk] for pk in rows), tuple(slots), votes, order)


def fingerprint(study: Study) -> str:
    """Changes with any answer, and with anyone's status or exclusion. Answers are never edited."""
    answers = Answer.objects.filter(participant__study=study).aggregate(Count("id"), Max("id"))
    listeners = select_participants(study, include_unfinished=True, include_excluded=True)
    standing = list(listeners.values_list("id", "status", "use_in_analysis"))
    return digest(answers, standing)


@transaction.atomic
def create_imported_study(project: Project, title: str, matrices: Mapping[str, VoteMatrix]) -> Study:
    """A closed study without audio that holds votes from elsewhere, by layer, with their slots as given."""
    task = Study.Task.BOTH if len(matrices) > 1 else next(iter(matrices))
    study = Study.objects.create(
        project=project, title=title, task=task, state=Study.State.CLOSED, is_imported=True
    )
    given: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for layer, matrix in matrices.items():
        for slot in matrix.slots:
            given[slot.item][str(layer)].append([int(slot.word_index), slot.word])
    items = []
    for name, slots in given.items():
        by_index = {index: word for pairs in slots.values() for index, word in pairs}
        words = [by_index[index] for index in sorted(by_index)]
        items.append(Item(study=study, name=name, words=words, word_count=len(words), given_slots=slots))
    Item.objects.bulk_create(items)
    add_panel(study, matrices, Participant.Source.IMPORTED)
    return study


@transaction.atomic
def add_panel(study: Study, matrices: Mapping[str, VoteMatrix], source: str) -> list[Participant]:
    """Store imported or simulated listeners as finished. An item's columns must be its `Item.slots`."""
    codes = dict.fromkeys(code for matrix in matrices.values() for code in matrix.listeners)
    finished = {"status": Participant.Status.FINISHED, "step": Participant.Step.TRIALS, "source": source}
    participants = {code: Participant(study=study, code=code, **finished) for code in codes}
    item_ids = dict(study.test_items.values_list("name", "id"))
    heard: dict[str, dict[str, tuple[int, dict[str, str]]]] = defaultdict(dict)
    for layer, matrix in matrices.items():
        for code, name, rank, marks in _split_by_item(matrix):
            heard[code].setdefault(name, (rank, {}))[1][f"{layer}_marks"] = marks
    for code, participant in participants.items():
        participant.trial_count = len(heard[code])
    Participant.objects.bulk_create(participants.values())
    answers = (
        Answer(participant_id=participants[code].id, item_id=item_ids[name], position=position, **marks)
        for code, by_item in heard.items()
        for position, (name, (_, marks)) in enumerate(sorted(by_item.items(), key=lambda pair: pair[1][0]))
    )
    Answer.objects.bulk_create(answers, batch_size=2000)
    return list(participants.values())


def _split_by_item(matrix: VoteMatrix) -> Iterator[tuple[str, str, int, str]]:
    """Listener, item, when it was heard, and marks, wherever the listener voted on the item."""
    names = [slot.item for slot in matrix.slots]
    starts = matrix.item_starts.tolist()
    ends = [*starts[1:], len(names)]
    never = np.iinfo(np.int32).max
    ranks = np.minimum.reduceat(np.where(matrix.answered, matrix.order, never), starts, axis=1)
    for code, votes, item_ranks in zip(matrix.listeners, matrix.votes, ranks, strict=True):
        marks = _MARK_OF_VOTE[votes].tobytes().decode()
        for item in np.flatnonzero(item_ranks != never):
            yield code, names[starts[item]], int(item_ranks[item]), marks[starts[item] : ends[item]]
