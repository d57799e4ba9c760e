"""Collecting from the database what the analysis of a study needs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import QuerySet

from analysis.consensus.models import VoteImport
from analysis.votes import Layer, Panel
from analysis.votes.groups import unify_spellings
from analysis.votes.panel import ItemWord
from analysis.votes.reading.building import sort_names
from corpus.models import Recording
from listening import panels
from listening.models import Item, Participant, Study
from segmentation.store import load_word_times

Record = dict[str, Any]


def select_recordings(study: Study) -> QuerySet[Recording]:
    return Recording.objects.filter(study_items__study=study, study_items__role=Item.Role.TEST)


def describe_items(study: Study) -> list[Record]:
    """The test items. `times` is a start and an end for each word, or None."""
    recordings = select_recordings(study).defer("tiers").in_bulk()
    word_times = load_word_times(recordings.values())
    word_counts = VoteImport.objects.filter(study=study).values_list("word_counts", flat=True).first() or {}
    described = []
    for item in study.test_items:
        recording, times = recordings.get(item.recording_id), word_times.get(item.recording_id or 0)
        # The item is frozen, but its recording may since have got other audio or other words.
        is_same = recording and (recording.audio_sha256, recording.words) == (item.audio_sha256, item.words)
        times = times if is_same and times and times.fits else None
        described.append(
            {
                "id": item.pk,
                "name": item.name,
                "speaker": item.speaker,
                "language": item.language,
                "words": item.words,
                "word_count": max(word_counts.get(item.name, 0), item.word_count),
                "duration_s": item.duration_s,
                "has_audio": bool(item.audio),
                "times": np.c_[times.start_s, times.end_s].tolist() if times else None,
                "is_aligned": bool(times and times.source == "aligned"),
            }
        )
    return described


def _find_pauses(study: Study, items: Sequence[Record]) -> dict[ItemWord, float]:
    if imported := VoteImport.objects.filter(study=study).first():
        return {(item, index): pause_s for item, index, pause_s in imported.pauses_s}
    return {
        (item["name"], index): round(max(next_start_s - end_s, 0.0), 6)
        for item in items
        for index, ((_, end_s), (next_start_s, _)) in enumerate(pairwise(item["times"] or []))
    }


def gather_panel(
    study: Study, layer: str, participants: Sequence[Participant], items: Sequence[Record]
) -> Panel:
    """In the order in which `read_votes` would give it, so that an archive repeats every seeded figure."""
    by_code = {participant.code: participant for participant in participants}
    matrix = panels.load_panel(
        study, layer, [by_code[code] for code in sort_names(by_code)]
    ).without_unanswered()
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for code in matrix.listeners:
        for question, answer in by_code[code].questionnaire.items():
            answers[question][code] = str(answer)
    pauses_s = _find_pauses(study, items)
    return Panel(
        matrix,
        Layer(layer),
        {slot[:2]: pauses_s[slot[:2]] for slot in matrix.slots if slot[:2] in pauses_s},
        {item["name"]: item["word_count"] for item in items},
        {question: unify_spellings(given) for question, given in sorted(answers.items())},
    )
