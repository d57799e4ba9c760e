"""One recording's segments, as its page, the API and its TextGrid give them."""

from typing import Any

from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier
from corpus.models import Recording
from segmentation import store
from segmentation.corrections import (
    correct_intervals,
    corrections_of,
    load_corrected_stretches,
    require_segmentation,
)
from segmentation.phone_labels import read_phones
from segmentation.phones import Interval, merge_neighbours
from segmentation.round_trip import COARSE_TIER, FINE_TIER
from workspace.errors import InputError

# A word's confidence is the chance that it is placed about right.
DOUBTFUL_WORD_BELOW = 0.5


def check_sonorants(sonorants: str, allowed: str) -> None:
    if sonorants not in list(allowed):
        raise InputError(f"Sonorants count as one of {', '.join(allowed)}.")


def describe_segments(recording: Recording) -> dict[str, Any]:
    """What an edit can change."""
    segmentation, corrected = require_segmentation(recording), load_corrected_stretches(recording)
    return {
        "duration_s": recording.duration_s,
        "model": segmentation.settings["name"],
        "model_sha256": segmentation.settings["model_sha256"],
        "program_version": segmentation.program_version,
        "confidence": segmentation.confidence,
        "segments": correct_intervals(segmentation, corrected),
        "corrected": corrected,
        "last_correction": corrections_of(recording).values("id", "stretches").last(),
    }


def describe_tiers(recording: Recording) -> dict[str, Any]:
    """The researcher's phones, and the words with their times."""
    times = store.load_word_times([recording]).get(recording.pk)
    columns = (
        (times.start_s.tolist(), times.end_s.tolist(), times.confidence.tolist()) if times else ((), (), ())
    )
    return {
        "phones": [phone for phone in read_phones(recording) if phone[2]],
        "word_times": times and {"source": times.source, "fits": times.fits, "reason": times.reason},
        "words": [
            {
                "word": word,
                "start_s": start_s,
                "end_s": end_s,
                "confidence": confidence,
                "doubtful": confidence < DOUBTFUL_WORD_BELOW,
            }
            for word, start_s, end_s, confidence in zip(recording.words, *columns, strict=False)
        ],
    }


def write_segments_textgrid(
    recording: Recording, segments: list[Interval], times: store.WordTimes | None, sonorants: str
) -> bytes:
    name = FINE_TIER if sonorants == "N" else COARSE_TIER
    tiers = [Tier(name, "interval", segments)]
    if phones := read_phones(recording):
        tiers.append(Tier("phones", "interval", [phone for phone in phones if phone[2]]))
    if times:
        words = zip(times.start_s.tolist(), times.end_s.tolist(), recording.words, strict=True)
        tiers.append(Tier("words" if times.fits else "words (do not fit)", "interval", list(words)))
    return write_textgrid(tiers, recording.duration_s)


def export_textgrid(recording: Recording, sonorants: Any) -> bytes:
    """With `sonorants` N they stay apart, which is the form to correct in Praat."""
    check_sonorants(sonorants, "VCN")
    segments = correct_intervals(require_segmentation(recording), load_corrected_stretches(recording))
    times = store.load_word_times([recording]).get(recording.pk)
    return write_segments_textgrid(recording, merge_neighbours(segments, sonorants), times, sonorants)
