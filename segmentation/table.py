"""A corpus' segments with who said what, and their form as `segments.csv`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from segmentation.segments import PROPERTIES, Segments
from workspace.spreadsheets import write_csv

LABEL_COLUMNS = ("recording", "speaker", "language", "style", "text_id")
COLUMNS = (*LABEL_COLUMNS, "start_s", "end_s", "class", *PROPERTIES)
# With these, the one file gives the same metrics and the same filter as the corpus that it came from.
EXTRA_COLUMNS = ("sonorants", "with_sonorants_as_c", "text_syllables")

TIME_DECIMALS = 6
_PROPERTY_DECIMALS = 9


@dataclass(frozen=True)
class Intervals:
    """Stretches of one class (C, V or S), in order of time."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    classes: NDArray[np.str_]


@dataclass(frozen=True)
class SegmentedRecording:
    """One recording's segments. A label that is not known is empty.

    `sonorants` is the class that sonorant consonants have in `segments`. Where that is V,
    `with_sonorants_as_c` is the same speech cut as the rhythm metrics need it. `text_syllables` is
    estimated from the transcript.
    """

    name: str
    segments: Segments
    speaker: str = ""
    language: str = ""
    style: str = ""
    text_id: str = ""
    sonorants: Literal["V", "C", "unknown"] = "unknown"
    with_sonorants_as_c: Segments | Intervals | None = None
    text_syllables: int | None = None


def write_segments_csv(recordings: Iterable[SegmentedRecording]) -> bytes:
    """The table of segments, one row each. `recordings` is read once, so it may be a generator."""
    return write_csv(COLUMNS + EXTRA_COLUMNS, (row for recording in recordings for row in _rows(recording)))


def _rows(recording: SegmentedRecording) -> Iterator[list[object]]:
    segments = recording.segments
    labels = (recording.name, recording.speaker, recording.language, recording.style, recording.text_id)
    for start_s, end_s, label, properties, onsets in zip(
        segments.start_s.round(TIME_DECIMALS).tolist(),
        segments.end_s.round(TIME_DECIMALS).tolist(),
        segments.classes.tolist(),
        segments.properties.round(_PROPERTY_DECIMALS).tolist(),
        _onsets_by_row(segments, recording.with_sonorants_as_c),
        strict=True,
    ):
        yield [
            *labels,
            start_s,
            end_s,
            label,
            *properties,
            recording.sonorants,
            onsets,
            recording.text_syllables,
        ]


def _onsets_by_row(segments: Segments, other: Segments | Intervals | None) -> list[str]:
    """For each segment, the intervals of the other cut that begin in it, as in "C@1.2 V@1.27"."""
    cells: list[list[str]] = [[] for _ in segments.start_s]
    if other is not None and cells:
        onsets_s = other.start_s.round(TIME_DECIMALS)
        rows = np.searchsorted(segments.start_s.round(TIME_DECIMALS), onsets_s, side="right") - 1
        for row, label, onset_s in zip(rows.tolist(), other.classes.tolist(), onsets_s.tolist(), strict=True):
            cells[max(row, 0)].append(f"{label}@{onset_s}")
    return [" ".join(cell) for cell in cells]
