"""A corpus' segments with who said what, and their form as `segments.csv`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from corpus.formats.tiers import write_time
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


def stream_segments_csv(recordings: Iterable[SegmentedRecording]) -> Iterator[bytes]:
    """The table of segments, one row each: its header, and then one piece for each recording."""
    yield write_csv(COLUMNS + EXTRA_COLUMNS, ())
    yield from map(_write_rows, recordings)


def write_segments_csv(recordings: Iterable[SegmentedRecording]) -> bytes:
    return b"".join(stream_segments_csv(recordings))


def _write_rows(recording: SegmentedRecording) -> bytes:
    """Only the labels can need quoting, so they alone go through `write_csv`, and only once."""
    segments = recording.segments
    labels = (recording.name, recording.speaker, recording.language, recording.style, recording.text_id)
    before = write_csv(labels, ()).decode("utf-8-sig").removesuffix("\r\n")
    syllables = "" if recording.text_syllables is None else recording.text_syllables
    start_s = segments.start_s.round(TIME_DECIMALS)
    rows = [
        f"{before},{start},{end},{label},{properties},{recording.sonorants},{onsets},{syllables}\r\n"
        for start, end, label, properties, onsets in zip(
            map(write_time, start_s.tolist()),
            map(write_time, segments.end_s.round(TIME_DECIMALS).tolist()),
            segments.classes.tolist(),
            _write_properties(segments.properties),
            _onsets_by_row(start_s, recording.with_sonorants_as_c),
            strict=True,
        )
    ]
    return "".join(rows).encode()


def _write_properties(properties: NDArray[np.float64]) -> list[str]:
    """Each row's cells, with NaN left empty. Up to 14 digits, this gives what `repr` gives, but sooner."""
    row = ",".join(["{:.14}"] * len(PROPERTIES)) + "\n"
    values = properties.round(_PROPERTY_DECIMALS).ravel().tolist()
    return (row * len(properties)).format(*values).replace("nan", "").splitlines()


def _onsets_by_row(start_s: NDArray[np.float64], other: Segments | Intervals | None) -> list[str]:
    """For each segment, the intervals of the other cut that begin in it, as in "C@1.2 V@1.27"."""
    if other is None or not len(start_s):
        return [""] * len(start_s)
    onsets_s = other.start_s.round(TIME_DECIMALS)
    times = map(write_time, onsets_s.tolist())
    onsets = [f"{label}@{time}" for label, time in zip(other.classes.tolist(), times, strict=True)]
    cuts = [0, *onsets_s.searchsorted(start_s[1:]).tolist(), len(onsets)]
    return [" ".join(onsets[first:last]) for first, last in pairwise(cuts)]
