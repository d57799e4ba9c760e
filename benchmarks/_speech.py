"""What the benchmarks on audio share: the demo's recordings, and a fair way to time two rivals."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import juncture
from corpus.formats.collection import open_corpus
from segmentation.acoustics.frames import RATE_HZ, Floats


def read_demo_speech(most_s: float) -> list[Floats]:
    """Sentences and lines of verse in the demo's synthetic voice, at 16 kHz."""
    recordings: list[Floats] = []
    with open_corpus(Path(juncture.__file__).parent / "demo" / "corpus") as entries:
        for entry in entries:
            if sum(map(len, recordings)) >= most_s * RATE_HZ:
                break
            recordings.append(entry.audio(RATE_HZ).samples)
    return recordings


def race(
    ours: Callable[[Floats], object],
    baseline: Callable[[Floats], object],
    recordings: Sequence[Floats],
    rounds: int,
) -> dict[str, float]:
    """Each takes all the recordings in turn, and its quickest round counts, in processor time."""
    quickest_s = {ours: float("inf"), baseline: float("inf")}
    for _ in range(rounds):
        for rival in quickest_s:
            started_s = time.process_time()
            for samples in recordings:
                rival(samples)
            quickest_s[rival] = min(quickest_s[rival], time.process_time() - started_s)
    audio_s = sum(map(len, recordings)) / RATE_HZ
    return {
        "ratio": round(quickest_s[baseline] / quickest_s[ours], 2),
        "recordings": len(recordings),
        "audio_s": round(audio_s, 1),
        "ours_times_real_time": round(audio_s / quickest_s[ours]),
        "baseline_times_real_time": round(audio_s / quickest_s[baseline]),
    }
