from dataclasses import replace

import numpy as np

from corpus.models import Recording
from listening.matrix import Slot, Vote, VoteMatrix
from listening.panels import add_panel
from listening.studies import create_study
from segmentation import store
from segmentation.models import Segmentation


def store_segments(project, recordings):
    """Give the project these segments, as if it had found them in audio, and return them as it will load them."""
    recipe = store.describe_recipe(store.find_segmenter(project))
    rows = Recording.objects.bulk_create(
        Recording(
            project=project,
            name=each.name,
            speaker=each.speaker,
            language=each.language,
            style=each.style,
            text_id=each.text_id,
            duration_s=each.segments.end_s[-1],
            rate_hz=16_000,
        )
        for each in recordings
    )
    packed = [store.pack_segments(each.segments) for each in recordings]
    Segmentation.objects.bulk_create(
        Segmentation(
            recording=row,
            recipe=recipe,
            digest=str(row.pk),
            confidence=1,
            doubts=[],
            recognised=[],
            measured_v=segments,
            measured_c=segments,
        )
        for row, segments in zip(rows, packed, strict=True)
    )
    return [replace(each, sonorants="V", with_sonorants_as_c=each.segments) for each in recordings]


def judge_words(recording, segments):
    """A study in which three listeners all hear one boundary, in the middle of the longest phrase."""
    pauses = np.flatnonzero(segments.classes == "S")
    longest = np.diff(pauses).argmax()
    middle_s = float(segments.start_s[(pauses[longest] + pauses[longest + 1]) // 2])
    recording.words, recording.audio = ["one", "two", "three", "four"], "absent.flac"
    recording.word_times = [[middle_s + 0.05 * step, middle_s + 0.05 * (step + 1)] for step in range(-2, 2)]
    recording.word_count = 4
    recording.save()
    study = create_study(recording.project, "Phrases", [recording], practice_trials=0)
    slots = tuple(Slot(recording.name, index, word) for index, word in enumerate(recording.words[:-1]))
    votes = np.array([[Vote.NONE, Vote.SURE, Vote.NONE]] * 3, np.int8)
    add_panel(
        study,
        {"boundary": VoteMatrix(("A", "B", "C"), slots, votes, np.zeros((3, 3), np.int32))},
        "simulated",
    )
    return study
