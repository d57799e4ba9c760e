"""Reading `segments.csv`, whether Juncture wrote it, a spreadsheet saved it or another program made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from corpus.formats.tables import stream_table
from segmentation.segments import PROPERTIES, Segments
from segmentation.table import COLUMNS, EXTRA_COLUMNS, LABEL_COLUMNS, Intervals, SegmentedRecording
from workspace.errors import InputError
from workspace.spreadsheets import restore_text

_REQUIRED = ("recording", "start_s", "end_s", "class", *PROPERTIES)
_RECORDING_COLUMNS = (*LABEL_COLUMNS, "sonorants", "text_syllables")
_CHUNK_ROWS = 2000
_MISSING = ("", "NA", "N/A", "#N/A", "NULL")
_LARGEST_NUMBER = 1e9
# Times that were rounded to hundredths can overlap by this much.
_ROUNDING_S = 0.011


@dataclass(frozen=True)
class _Rows:
    """Some rows of a file, as arrays."""

    file_name: str
    line: NDArray[np.intp]
    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    classes: NDArray[np.str_]
    properties: NDArray[np.float64]
    onsets: NDArray[np.object_]

    def refuse(self, wrong: NDArray[np.bool_], problem: str) -> None:
        if wrong.any():
            _fail(self.file_name, self.line[wrong.argmax()], problem)


def read_segments_csv(data: bytes, name: str) -> list[SegmentedRecording]:
    """The recordings in a table of segments. Rows may come in any order, and a property may be blank."""
    table, rows = stream_table(data, name, COLUMNS)
    table.require(*_REQUIRED)
    positions = {column: table.find(column) for column in COLUMNS + EXTRA_COLUMNS}
    numbers: dict[tuple[str, ...], int] = {}
    chunks = []
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        lines, cells = zip(*chunk, strict=True)
        by_position = list(zip(*cells, strict=True))
        columns = {
            column: [""] * len(lines) if at is None else by_position[at] for column, at in positions.items()
        }
        labels = zip(*(columns[column] for column in _RECORDING_COLUMNS), strict=True)
        recording = np.array([numbers.setdefault(each, len(numbers)) for each in labels])
        chunks.append((recording, *_convert(columns, lines, name)))
    if not chunks:
        raise InputError(f"{name} has a header but no segments.")

    recording, *arrays = map(np.concatenate, zip(*chunks, strict=True))
    in_order = np.lexsort((arrays[1], recording))
    recordings = [
        _build_recording(labels, _Rows(name, *(array[own] for array in arrays)))
        for labels, own in zip(
            numbers, np.split(in_order, np.cumsum(np.bincount(recording))[:-1]), strict=True
        )
    ]
    _check_labels_are_filled(recordings, name)
    return recordings


def _convert(columns: Mapping[str, Sequence[str]], lines: Sequence[int], name: str) -> list[NDArray[Any]]:
    start_s, end_s, *properties = (
        _parse_numbers(columns[column], column, lines, name) for column in ("start_s", "end_s", *PROPERTIES)
    )
    if unknown := set(columns["class"]) - set("CVScvs"):
        line, label = next(pair for pair in zip(lines, columns["class"], strict=True) if pair[1] in unknown)
        _fail(name, line, f"the class is “{label}”, but must be C, V or S.")
    classes = np.array(list("".join(columns["class"]).upper()))
    onsets = np.array(columns["with_sonorants_as_c"], dtype=object)
    return [np.array(lines), start_s, end_s, classes, np.column_stack(properties), onsets]


def _parse_numbers(cells: Sequence[str], column: str, lines: Sequence[int], name: str) -> NDArray[np.float64]:
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        values = np.array(
            [_parse_number(cell, column, line, name) for cell, line in zip(cells, lines, strict=True)]
        )
    if (absurd := np.isfinite(values) & (abs(values) > _LARGEST_NUMBER)).any():
        at = int(absurd.argmax())
        _fail(name, lines[at], f"{column} is {cells[at]}, which is too large. Has it lost its decimal point?")
    return values


def _parse_number(cell: str, column: str, line: int, name: str) -> float:
    try:
        return np.nan if cell.upper() in _MISSING else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        _fail(name, line, f"{column} is “{cell}”, which is not a number such as 1234.5.")


def _build_recording(labels: tuple[str, ...], rows: _Rows) -> SegmentedRecording:
    name, speaker, language, style, text_id, sonorants, syllables = map(restore_text, labels)
    if not name:
        _fail(rows.file_name, rows.line[0], "the recording has no name. Fill it in on every row.")
    timed = np.isfinite(rows.start_s) & np.isfinite(rows.end_s) & (rows.end_s > rows.start_s)
    rows.refuse(~timed, "a segment needs a start_s and a later end_s.")
    rows.refuse(
        np.append(False, rows.end_s[:-1] - rows.start_s[1:] > _ROUNDING_S),
        f"this segment overlaps another of “{name}”. Remove repeated rows, or give each recording its own name.",
    )
    text_syllables = _parse_number(syllables, "text_syllables", rows.line[0], rows.file_name)
    return SegmentedRecording(
        name,
        Segments(rows.start_s, rows.end_s, rows.classes, rows.properties),
        speaker,
        language,
        style,
        text_id,
        sonorants="V" if sonorants.upper() == "V" else "C" if sonorants.upper() == "C" else "unknown",
        with_sonorants_as_c=_read_other_cut(rows) if rows.onsets.any() else None,
        text_syllables=round(text_syllables) if np.isfinite(text_syllables) else None,
    )


def _read_other_cut(rows: _Rows) -> Intervals:
    start_s: list[float] = []
    end_s: list[float] = []
    classes: list[str] = []
    for line, row_start_s, row_end_s, label, cell in zip(
        rows.line, rows.start_s.tolist(), rows.end_s.tolist(), rows.classes.tolist(), rows.onsets, strict=True
    ):
        onsets = _parse_onsets(cell, row_start_s, row_end_s)
        if onsets is None:
            problem = (
                "with_sonorants_as_c does not fit this row's times. If you edited them, delete that column."
            )
            _fail(rows.file_name, line, problem)
        if not end_s or row_start_s - end_s[-1] > _ROUNDING_S:
            # Rows were taken out before this one, perhaps with the onset of the interval that it begins in.
            if not onsets or onsets[0][1] - row_start_s > _ROUNDING_S:
                onsets.insert(0, (label, row_start_s))
        else:
            end_s[-1] = onsets[0][1] if onsets else row_end_s
        classes += [label for label, _ in onsets]
        start_s += [time_s for _, time_s in onsets]
        end_s += [*(time_s for _, time_s in onsets), row_end_s][1:]
    return Intervals(np.array(start_s), np.array(end_s), np.array(classes))


def _parse_onsets(cell: str, start_s: float, end_s: float) -> list[tuple[str, float]] | None:
    onsets, previous_s = [], start_s - _ROUNDING_S
    for onset in cell.split():
        try:
            time_s = float(onset[2:])
        except ValueError:
            return None
        if onset[:2] not in ("C@", "V@", "S@") or not previous_s < time_s < end_s:
            return None
        onsets.append((onset[0], time_s))
        previous_s = time_s
    return onsets


def _check_labels_are_filled(recordings: list[SegmentedRecording], name: str) -> None:
    """Labels typed on a recording's first row alone would otherwise cut it in two."""
    first: dict[str, SegmentedRecording] = {}
    for recording in recordings:
        other = first.setdefault(recording.name, recording)
        for column in LABEL_COLUMNS[1:]:
            if bool(getattr(recording, column)) != bool(getattr(other, column)):
                raise InputError(
                    f"{name}: “{recording.name}” has a {column} on some rows only. Fill it in on all."
                )


def _fail(name: str, line: int, problem: str) -> NoReturn:
    raise InputError(f"{name}, line {line}: {problem}")
