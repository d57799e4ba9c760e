"""One person's marks beside the panel's, trial by trial."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.consensus.options import find_options, select_counted
from listening.models import MISSING_MARK, Answer, Layer, Participant, Study, TrialKind
from listening.screening.reference import LEVEL_EDGES

MARK_NAMES = {"0": "none", "1": "maybe", "2": "sure", MISSING_MARK: "missing"}
# Marking where so few others do, or not where so many do, is shown as standing against the panel.
CLEAR_MINORITY = 0.2


class Word(NamedTuple):
    text: str
    mark: str
    beside: str | None  # The mark in the trial's further row, if it has one.
    share: float | None  # Of the others who marked it.
    stands_out: bool

    @property
    def level(self) -> int:
        return bisect_left(LEVEL_EDGES, self.share or 0)


class MarkedTrial(NamedTuple):
    answer: Answer
    number: int | None  # Among the test trials, as a flag's reason counts them.
    marks: str
    words: list[Word]
    last_word: str  # Follows the last gap, and cannot be marked.
    beside_label: str | None
    others: int


def compare_marks(
    study: Study, participant: Participant, answers: Sequence[Answer], layer: str, partner: str | None = None
) -> list[MarkedTrial]:
    """The others are those whose votes count. A further row shows what an attention trial asked for,
    a repeated item's first marks, or else the marks of `partner`."""
    votes = Answer.objects.filter(item__in={answer.item_id for answer in answers}, kind=TrialKind.TEST)
    counted = set(select_counted(find_options(study)).values_list("pk", flat=True)) - {participant.pk}
    partner_id = study.participants.filter(code=partner).values_list("pk", flat=True).first()
    by_item: dict[int, dict[int, str]] = defaultdict(dict)
    for item_id, voter_id, marks in votes.values_list("item_id", "participant_id", f"{layer}_marks"):
        if marks:
            by_item[item_id][voter_id] = marks

    tests = participant.answers.filter(kind=TrialKind.TEST).exclude(**{f"{layer}_marks": ""})
    numbers = {
        pk: number for number, pk in enumerate(tests.order_by("position").values_list("pk", flat=True), 1)
    }
    trials = []
    for answer in answers:
        voters = by_item[answer.item_id]
        others = [marks for voter_id, marks in voters.items() if voter_id in counted]
        if answer.kind == TrialKind.ATTENTION and answer.trial:
            label, beside, others = "Asked for", answer.trial.expected_marks, []
        elif answer.kind == TrialKind.REPEAT:
            label, beside = "First time", voters.get(participant.pk, "")
        else:
            label, beside = partner or "", voters.get(partner_id or 0, "")
        item, own = answer.item, answer.marks(layer)
        words = _list_words([slot.word for slot in item.slots(layer)], own, beside, others)
        last_word = item.words[-1] if layer == Layer.BOUNDARY and item.given_slots is None else ""
        shown_label = label if beside else None
        trials.append(
            MarkedTrial(answer, numbers.get(answer.pk), own, words, last_word, shown_label, len(others))
        )
    return trials


def _list_words(texts: list[str], own: str, beside: str, others: list[str]) -> list[Word]:
    votes = np.frombuffer("".join(others).encode(), "S1").reshape(len(others), len(texts))
    answered = (votes != MISSING_MARK.encode()).sum(axis=0).tolist()
    unmarked = (votes == b"0").sum(axis=0).tolist()
    words = []
    for index, (text, mark) in enumerate(zip(texts, own, strict=True)):
        share, stands_out = None, False
        if answered[index]:
            share = 1 - unmarked[index] / answered[index]
            with_them = 1 - share if mark == "0" else share
            stands_out = mark != MISSING_MARK and with_them < CLEAR_MINORITY
        further = MARK_NAMES[beside[index]] if beside else None
        words.append(Word(text or str(index + 1), MARK_NAMES[mark], further, share, stands_out))
    return words
