"""A researcher's corrections, from the recording page or from a TextGrid."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from corpus.models import Recording
from segmentation import store
from segmentation.acoustics import Signals, measure_segments
from segmentation.edits import (
    RESTORE,
    apply_corrections,
    combine_corrections,
    cut_out,
    find_changes,
    snap_to_boundaries,
)
from segmentation.models import Correction, Segmentation
from segmentation.phones import Interval
from segmentation.round_trip import read_corrected_tier
from workspace.errors import InputError
from workspace.projects import record_action


def as_intervals(stored: Iterable[Sequence]) -> list[Interval]:
    return [(start_s, end_s, label) for start_s, end_s, label in stored]


def corrections_of(recording: Recording) -> QuerySet[Correction]:
    return recording.corrections.filter(audio_sha256=recording.audio_sha256)


def load_corrected_stretches(recording: Recording) -> list[Interval]:
    return combine_corrections(
        map(as_intervals, corrections_of(recording).values_list("stretches", flat=True))
    )


def correct_intervals(segmentation: Segmentation, corrected: Sequence[Interval]) -> list[Interval]:
    """The segments as the researcher sees them, with sonorants apart."""
    return apply_corrections(as_intervals(segmentation.labelled or segmentation.recognised), corrected)


def segmentations_of(recording: Recording) -> QuerySet[Segmentation]:
    """Also one that the project's former model made, which serves until the new one is ready."""
    return Segmentation.objects.filter(recording=recording, audio_sha256=recording.audio_sha256)


def find_segmentation(recording: Recording) -> Segmentation | None:
    return segmentations_of(recording).defer("measured_v", "measured_c").first()


def require_segmentation(recording: Recording) -> Segmentation:
    if segmentation := find_segmentation(recording):
        return segmentation
    raise InputError(f"{recording.name} has not been segmented yet. Try again when its job is done.")


def lock_recording(recording_id: int) -> Recording | None:
    """Edits and the segmenting job take turns, so that neither overwrites the other's segments."""
    return Recording.objects.select_for_update().filter(pk=recording_id).first()


def measure(segmentation: Segmentation, signals: Signals, corrected: Sequence[Interval]) -> None:
    """Fill in the properties that analyses read, and the digest that tells them of a change."""
    start_s, end_s, classes = zip(*correct_intervals(segmentation, corrected), strict=True)
    segmentation.measured_v = store.pack_segments(measure_segments(signals, start_s, end_s, classes, "V"))
    segmentation.measured_c = store.pack_segments(measure_segments(signals, start_s, end_s, classes, "C"))
    segmentation.digest = hashlib.sha256(segmentation.measured_v + segmentation.measured_c).hexdigest()


def _measure_again(recording: Recording, segmentation: Segmentation | None) -> None:
    if segmentation is None:
        return  # Its job will apply the corrections.
    signals = store.unpack_signals(segmentation.acoustics.signals, recording.duration_s)
    measure(segmentation, signals, load_corrected_stretches(recording))
    segmentation.save(update_fields=["measured_v", "measured_c", "digest"])


def _copy_to_long_recording(correction: Correction) -> None:
    """Analyses read the long recording, and not the sentences that were cut from it."""
    whole_id, offset_s = correction.recording.cut_from_id, correction.recording.cut_start_s
    if whole_id is None or offset_s is None or (whole := lock_recording(whole_id)) is None:
        return
    stretches = [
        (round(start_s + offset_s, 6), round(end_s + offset_s, 6), label)
        for start_s, end_s, label in correction.stretches
    ]
    stretches = cut_out(stretches, 0, whole.duration_s)
    if segmentation := find_segmentation(whole):
        stretches = snap_to_boundaries(
            stretches, correct_intervals(segmentation, load_corrected_stretches(whole))
        )
    if stretches:
        whole.corrections.create(
            audio_sha256=whole.audio_sha256, stretches=stretches, author=correction.author, copy_of=correction
        )
        _measure_again(whole, segmentation)


@transaction.atomic
def correct_segments(recording: Recording, stretches: Sequence[Interval], author: User) -> int:
    """Give each stretch its class, or back to the recogniser if it has none. Returns how many segments changed."""
    stretches = sorted(stretches)
    for start_s, end_s, _ in stretches:
        if not 0 <= start_s < min(end_s, recording.duration_s):
            raise InputError(
                f"{start_s:g} to {end_s:g} s is no stretch of {recording.name}, which lasts {recording.duration_s:g} s."
            )
    if any(earlier[1] > later[0] for earlier, later in pairwise(stretches)):
        raise InputError("The stretches overlap. Give each moment one class.")
    restored = [stretch for stretch in stretches if stretch[2] == RESTORE]
    if 0 < len(restored) < len(stretches):
        raise InputError("Either label stretches or restore them, not both at once.")

    lock_recording(recording.pk)
    segmentation, corrected = require_segmentation(recording), load_corrected_stretches(recording)
    segments = correct_intervals(segmentation, corrected)
    if restored:
        changes = [
            stretch for stretch in snap_to_boundaries(restored, segments) if cut_out(corrected, *stretch[:2])
        ]
    else:
        changes = find_changes(segments, stretches)
    if changes:
        correction = recording.corrections.create(
            audio_sha256=recording.audio_sha256, stretches=changes, author=author
        )
        _measure_again(recording, segmentation)
        _copy_to_long_recording(correction)
    return len(changes)


@transaction.atomic
def undo_correction(recording: Recording, correction_id: int) -> None:
    lock_recording(recording.pk)
    latest = corrections_of(recording).last()
    if latest is None or latest.pk != correction_id:
        raise InputError(
            "Only the latest correction can be undone, and there is a newer one. Reload the page."
        )
    if (copy := Correction.objects.filter(copy_of=latest).first()) and (
        whole := lock_recording(copy.recording_id)
    ):
        copy.delete()
        _measure_again(whole, find_segmentation(whole))
    latest.delete()
    _measure_again(recording, require_segmentation(recording))


def import_textgrid(recording: Recording, content: bytes, file_name: str, author: User) -> int:
    """Keep as one correction whatever the TextGrid says differently. Returns how many segments changed."""
    segments = correct_intervals(require_segmentation(recording), load_corrected_stretches(recording))
    changed = correct_segments(recording, read_corrected_tier(content, file_name, segments), author)
    if changed:
        record_action(
            recording.project, author, f"Corrected {changed} segments of {recording.name} from a TextGrid."
        )
    return changed


def find_overruled(recording: Recording) -> list[Interval]:
    """The parts of earlier corrections to which the latest one gave another class."""
    history = [as_intervals(each) for each in corrections_of(recording).values_list("stretches", flat=True)]
    earlier = combine_corrections(history[:-1])
    return [
        part
        for start_s, end_s, label in (history[-1] if history else ())
        for part in cut_out(earlier, start_s, end_s)
        if part[2] != label
    ]


def _as_praat_names(stem: str) -> str:
    """Praat saves under its object's name, in which spaces and punctuation have become underscores."""
    return re.sub(r"[^\w-]", "_", unicodedata.normalize("NFC", stem))


class RecordingNames:
    """Finds the recording that a TextGrid is named after. A browser sends no folder with the name."""

    def __init__(self, recordings: QuerySet[Recording]) -> None:
        self._recordings = recordings
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._in_praat: dict[str, list[int]] = defaultdict(list)
        for pk, name in recordings.values_list("pk", "name"):
            stem = name.rpartition("/")[2]
            self._exact[stem].append(pk)
            self._in_praat[_as_praat_names(stem)].append(pk)

    def match(self, file_name: str) -> Recording:
        stem = file_name.rpartition(".")[0]
        # Praat's form comes first: "a_b" may be what it made of "a b", even if another is called "a_b".
        matches = self._in_praat.get(stem) or self._exact.get(stem) or self._in_praat[_as_praat_names(stem)]
        if len(matches) != 1:
            cause = f"fits {len(matches)} recordings" if matches else "is not named after any recording"
            raise InputError(f"{file_name} {cause}. Upload it on its recording's own page.")
        return self._recordings.get(pk=matches[0])
