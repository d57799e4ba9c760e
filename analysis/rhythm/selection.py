"""Which recordings are analysed, and in which groups."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.rhythm.settings import GROUP_FIELDS, Group
from segmentation.table import SegmentedRecording
from workspace.errors import InputError

Recordings = Sequence[SegmentedRecording]


def group_recordings(recordings: Recordings, fields: Sequence[str]) -> list[tuple[Group, Recordings]]:
    """The groups, in the order of their labels."""
    members = defaultdict(list)
    for recording in recordings:
        members[tuple(getattr(recording, field) for field in fields)].append(recording)
    return [(dict(zip(fields, labels, strict=True)), members[labels]) for labels in sorted(members)]


def select_group(recordings: Recordings, group: Group) -> Recordings:
    return [r for r in recordings if all(getattr(r, field) == label for field, label in group.items())]


def parse_group(text: str, recordings: Recordings) -> Group:
    """Read "verse", "eng,verse" or "style=verse", finding the field that a bare label belongs to."""
    labels = {field: {getattr(recording, field) for recording in recordings} for field in GROUP_FIELDS}
    group = {}
    for part in text.split(","):
        named, _, label = (piece.strip() for piece in part.rpartition("="))
        fields = [field for field in GROUP_FIELDS if label in labels[field] and named in ("", field)]
        if not fields:
            raise InputError(f"No recording has “{part}” as its language, style or speaker.")
        if len(fields) > 1:
            raise InputError(
                f"“{label}” is a {' and a '.join(fields)}. Say which, as in {fields[0]}={label}."
            )
        if fields[0] in group:
            raise InputError(f"“{text}” names more than one {fields[0]}. A group has one.")
        group[fields[0]] = label
    return group


def measure_duration_s(recording: SegmentedRecording) -> float:
    return float(recording.segments.end_s[-1] - recording.segments.start_s[0])


def apply_paper_filter(recordings: Recordings) -> Recordings:
    """Keep those between the 10th and 90th percentile of their language, in duration and in syllables."""
    kept: list[SegmentedRecording] = []
    for _, members in group_recordings(recordings, ["language"]):
        sizes = np.array([(measure_duration_s(r), _count_syllables(r)) for r in members])
        low, high = np.percentile(sizes, [10, 90], axis=0)
        typical = ((low <= sizes) & (sizes <= high)).all(axis=1)
        kept += [recording for recording, keep in zip(members, typical, strict=True) if keep]
    return kept


def _count_syllables(recording: SegmentedRecording) -> int:
    # With sonorants as V, one segment often spans two syllables.
    cut = recording.with_sonorants_as_c or recording.segments
    return recording.text_syllables or int(np.count_nonzero(cut.classes == "V"))
