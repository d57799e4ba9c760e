"""Word times in which phrase-final words are longer, and now and then followed by a pause."""

import numpy as np

from analysis.boundaries.cues import Speech
from analysis.boundaries.transcripts import prepare_transcript


def plant_times(random, *, pace=1.0, lengthening=1.6, words=10):
    ends_phrase = random.random(words) < 0.25
    duration_s = 0.3 * pace * np.where(ends_phrase, lengthening, 1) * random.lognormal(0, 0.1, words)
    pause_s = 0.3 * (ends_phrase & (random.random(words) < 0.3) & (lengthening > 1))
    end_s = np.cumsum(duration_s + pause_s) - pause_s
    return np.column_stack([end_s - duration_s, end_s]), ends_phrase[:-1].astype(float)


def plant_corpus(recordings=30, seed=0, speaker="", texts=None, **options):
    random, transcripts = np.random.default_rng(seed), []
    for number in range(recordings):
        times_s, targets = plant_times(random, **options)
        speech, text_id = Speech(["sama"] * len(times_s), times_s), f"text {number % texts}" if texts else ""
        transcripts.append(
            prepare_transcript(
                f"{speaker}{number}", speech, times_s.max(), speaker=speaker, text_id=text_id, targets=targets
            )
        )
    return transcripts
