"""Transcripts from a corpus on disk, or from a table of word times that has no audio."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from analysis.boundaries.cues import Speech
from analysis.boundaries.targets import is_boundary, read_targets
from analysis.boundaries.transcripts import Transcript, prepare_transcript
from corpus.formats.collection import Entry, open_corpus
from corpus.formats.tables import TABLE_ENDINGS, read_table
from corpus.formats.tiers import tier_named
from segmentation.acoustics import RATE_HZ
from segmentation.alignment.entries import time_content
from segmentation.hmm import load_model
from segmentation.pipeline import analyse, map_entries
from workspace.errors import InputError
from workspace.spreadsheets import restore_text

USUAL_TIER, USUAL_COLUMN = "breaks", "label"


@dataclass(frozen=True)
class Reading:
    """Where the labels are. With `labelled_only`, the audio of other recordings is not even read."""

    tier: str | None = None
    boundary_labels: Collection[str] | None = None
    labelled_only: bool = False
    realign: bool = False
    language: str = ""


@dataclass
class Found:
    transcripts: list[Transcript] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tier_names: set[str] = field(default_factory=set)


def _read_entry(entry: Entry, reading: Reading) -> Found:
    language, found = entry.language or reading.language, Found()
    try:
        with entry.open_audio() as stream:
            content = entry.content(stream.duration_s)
            found.tier_names = {tier.name for tier in content.tiers}
            tier = tier_named(content.tiers, reading.tier) if reading.tier else None
            if reading.labelled_only and not (tier and tier.items):
                return found
            if not content.words:
                raise InputError(f"{entry.audio_file.name} has no transcript.")
            analysis = analyse(stream.blocks(RATE_HZ), load_model())
        timing = time_content(content, lambda: analysis.recognition, language, realign=reading.realign)
        if not timing.fits:
            raise InputError(f"{entry.audio_file.name}: {timing.reason}")
    except InputError as error:
        found.warnings.append(f"{error} It is left out.")
        return found
    times_s = np.column_stack([timing.start_s, timing.end_s])
    transcript = prepare_transcript(
        entry.name,
        Speech(content.words, times_s, language, analysis.signals, analysis.segments("C")),
        stream.duration_s,
        text=content.text,
        speaker=entry.speaker,
        text_id=entry.text_id,
        targets=read_targets(tier, times_s, reading.boundary_labels, entry.name)
        if tier and tier.items
        else None,
    )
    found.transcripts.append(transcript)
    return found


class _Row(NamedTuple):
    word: str
    start_s: float
    end_s: float
    target: float
    speaker: str


def _parse_seconds(cell: str, place: str) -> float:
    try:
        seconds = float(cell.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e6:
        raise InputError(f'{place}: "{cell[:40]}" is no time in seconds. Give every word a start and an end.')
    return seconds


def read_timed_table(content: bytes, name: str, reading: Reading) -> Found:
    """A row for each word: `item`, `word`, `start`, `end`, perhaps `speaker`, and a label, blank if unknown."""
    table = read_table(content, name, ("item", "word", "start", "end", reading.tier or USUAL_COLUMN))
    item, word, start, end = table.require("item", "word", "start", "end")
    label, speaker = table.require(reading.tier)[0] if reading.tier else None, table.find("speaker")
    items = defaultdict(list)
    for number, cells in zip(table.row_numbers, table.rows, strict=True):
        place = f"{name}, row {number}"
        start_s, end_s = _parse_seconds(cells[start], place), _parse_seconds(cells[end], place)
        if end_s < start_s:
            raise InputError(f"{place}: the word ends before it starts. Correct its times.")
        target = (
            is_boundary(cells[label], reading.boundary_labels, place)
            if label is not None and cells[label]
            else math.nan
        )
        row = _Row(
            restore_text(cells[word]), start_s, end_s, target, "" if speaker is None else cells[speaker]
        )
        items[restore_text(cells[item])].append(row)
    found = Found(warnings=table.warnings)
    for item_name, rows in items.items():
        rows.sort(key=lambda row: row.start_s)
        times_s, targets = (
            np.array([row[1:3] for row in rows]),
            np.array([row.target for row in rows], float)[:-1],
        )
        speech = Speech([row.word for row in rows], times_s, reading.language)
        known = None if np.isnan(targets).all() else targets
        found.transcripts.append(
            prepare_transcript(item_name, speech, times_s.max(), speaker=rows[0].speaker, targets=known)
        )
    return found


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_ENDINGS and not path.is_dir()


def read_transcripts(path: Path, reading: Reading, on_progress: Callable[[float], None]) -> Found:
    if is_table(path):
        return read_timed_table(path.read_bytes(), str(path), reading)
    with open_corpus(path) as entries:
        found = Found(warnings=list(entries.warnings))
        for one in map_entries(partial(_read_entry, reading=reading), entries, on_progress=on_progress):
            found.transcripts += one.transcripts
            found.warnings += one.warnings
            found.tier_names |= one.tier_names
    if reading.tier and reading.tier.strip().casefold() not in {name.casefold() for name in found.tier_names}:
        names = ", ".join(sorted(found.tier_names)[:20]) or "none"
        raise InputError(
            f'{path} has no tier called "{reading.tier}". Its tiers are: {names}. Name one with --tier.'
        )
    return found
