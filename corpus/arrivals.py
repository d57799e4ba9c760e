"""One entry of an import: reading its files, and adding them to the project or to a recording it has."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, Any

from django.core.files.storage import default_storage

from corpus.contents import keep_edits, set_content
from corpus.formats.audio import MAX_STORED_RATE_HZ, AudioStream
from corpus.formats.collection import Entry, in_reading_order
from corpus.formats.content import Content
from corpus.formats.manifest import DETAILS
from corpus.formats.members import Member
from corpus.formats.pairing import ending_of
from corpus.models import Original, Outcome, Recording
from corpus.stored_files import NewFiles
from workspace.errors import InputError


@dataclass
class Arrival:
    """An entry whose files are read and stored, and which no row knows yet.

    `audio` has the recording's audio columns, unless its audio stays. `content` is None if its texts stay.
    """

    entry: Entry
    name: str
    recording_id: int | None = None
    audio: dict[str, Any] = field(default_factory=dict)
    audio_warnings: list[str] = field(default_factory=list)
    content: Content | None = None
    has_new_words: bool = False
    originals: list[Original] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def stored_names(self) -> list[str]:
        return [self.audio.get("audio", ""), *(original.file.name for original in self.originals)]


def stored_member(name: str, stored_name: str, size: int = 0) -> Member:
    return Member(name, size, partial(default_storage.open, stored_name))


def take_audio(
    arrival: Arrival, file: IO[bytes], sha256: str, new_files: NewFiles, on_progress: Callable[[float], None]
) -> None:
    member, passes_done = arrival.entry.audio_file, 0

    def report() -> None:
        on_progress((passes_done + min(file.tell() / max(member.size, 1), 1)) / 2)

    stream = AudioStream(file, member.name, report)
    passes_done = 1
    arrival.audio = new_files.store_flac(stream.write_flac) | {
        "source_sha256": sha256,
        "duration_s": stream.duration_s,
        "rate_hz": min(stream.rate_hz, MAX_STORED_RATE_HZ),
    }
    arrival.audio_warnings = stream.warnings
    stored = new_files.store("originals", file)
    arrival.originals.append(
        Original(name=member.name, is_audio=True, size=member.size, sha256=sha256, file=stored)
    )


def take_texts(arrival: Arrival, known: Recording | None, new_files: NewFiles, *, reread: bool) -> None:
    """Reads the entry's texts together with the known recording's earlier files of other kinds.

    Texts that it has had before, byte for byte, are read again only with `reread`.
    """
    uploaded = _read_texts(arrival)
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in uploaded.items()}
    # Labels of other audio say nothing about this audio.
    earlier = list(known.originals.filter(is_audio=False)) if known and not arrival.audio else []
    familiar = {original.sha256 for original in earlier}
    new_endings = {ending_of(name) for name, digest in digests.items() if digest not in familiar}
    listed_before = known.listed if known else {}
    # A new transcript outranks an old manifest.
    listed = {
        key: value for key, value in listed_before.items() if key != "text" or ".txt" not in new_endings
    }
    listed |= arrival.entry.listed
    arrival.entry = replace(arrival.entry, listed=listed)
    has_new_text = listed.get("text") != listed_before.get("text")
    if not (has_new_text or new_endings or reread or arrival.audio):
        return
    duration_s = known.duration_s if known and not arrival.audio else arrival.audio["duration_s"]

    def read(names: list[str]) -> Content:
        members = [Member(name, len(uploaded[name]), partial(io.BytesIO, uploaded[name])) for name in names]
        kept = [each for each in earlier if ending_of(each.name) not in map(ending_of, names)]
        members += [stored_member(each.name, each.file.name, each.size) for each in kept]
        entry = replace(arrival.entry, text_files=in_reading_order(members))
        return entry.content(duration_s, arrival.problems)

    arrival.content = read(list(uploaded))
    readable = [name for name in uploaded if name not in arrival.problems]
    if earlier and len(readable) < len(uploaded):  # A damaged file does not displace a sound one.
        arrival.content = read(readable)
    arrival.has_new_words = (
        has_new_text or arrival.content.has_words_from_tiers or bool(new_endings & {".txt", ".lab"})
    )
    for name in readable:
        stored, size = new_files.store("originals", io.BytesIO(uploaded[name])), len(uploaded[name])
        arrival.originals.append(
            Original(name=name, is_audio=False, size=size, sha256=digests[name], file=stored)
        )


def _read_texts(arrival: Arrival) -> dict[str, bytes]:
    texts = {}
    for member in arrival.entry.text_files:
        try:
            texts[member.name] = member.read()
        except InputError as error:
            arrival.problems[member.name] = str(error)
    return texts


def new_recording(arrival: Arrival, project_id: int) -> Recording:
    assert arrival.content is not None
    details = {detail: getattr(arrival.entry, detail) for detail in DETAILS}
    recording = Recording(project_id=project_id, name=arrival.name, **details, **arrival.audio)
    recording.listed = arrival.entry.listed
    recording.audio_warnings, recording.file_warnings = arrival.audio_warnings, arrival.content.file_warnings
    set_content(recording, arrival.content)
    return recording


@dataclass
class Merge:
    outcome: Outcome = Outcome.UNCHANGED
    has_new_content: bool = False
    displaced_files: list[str] = field(default_factory=list)


def merge_into(recording: Recording, arrival: Arrival, *, replace_edits: bool) -> Merge:
    """Saves what is new. Where the researcher's edits differ from it they stay, unless `replace_edits`."""
    merge, listed = Merge(), arrival.entry.listed
    kept = []
    for detail in DETAILS:
        if listed.get(detail, getattr(recording, detail)) == getattr(recording, detail):
            continue
        if replace_edits or detail not in recording.edited:
            setattr(recording, detail, listed[detail])
            recording.edited = [each for each in recording.edited if each != detail]
            merge.outcome = Outcome.UPDATED
            merge.has_new_content |= detail == "language"
        elif listed[detail] != recording.listed.get(detail):
            kept.append(
                f'You set the {detail} to "{getattr(recording, detail)}"; the upload has "{listed[detail]}".'
            )
    if arrival.content is not None:
        kept += _merge_content(recording, arrival, merge, replace_edits=replace_edits)
    if merge.outcome == Outcome.UPDATED or listed != recording.listed or arrival.originals:
        recording.listed = listed
        recording.save()
    if kept:
        merge.outcome = Outcome.CONFLICT
        arrival.notes += kept
    return merge


def _merge_content(recording: Recording, arrival: Arrival, merge: Merge, *, replace_edits: bool) -> list[str]:
    assert arrival.content is not None
    kept = []
    if arrival.audio:
        merge.displaced_files.append(recording.audio.name)
        for column, value in arrival.audio.items():
            setattr(recording, column, value)
        recording.audio_warnings, recording.doubt, recording.doubt_reasons = arrival.audio_warnings, 0, []
        recording.tiers, recording.tier_roles, recording.has_words_from_tiers = [], {}, False
        recording.cut_from = recording.cut_start_s = None
        recording.sentences.update(cut_start_s=None)
    if replace_edits and arrival.content.words:
        recording.edited = [each for each in recording.edited if each != "words"]
    content, notes = keep_edits(recording, arrival.content)
    arrival.notes += notes
    is_corrected = "words" in recording.edited and not recording.has_words_from_tiers
    if is_corrected and arrival.has_new_words and arrival.content.words not in ([], content.words):
        kept.append("You corrected its words, and the upload has other words.")
    recording.file_warnings = content.file_warnings
    merge.has_new_content |= set_content(recording, content) or bool(arrival.audio)
    if merge.has_new_content:
        merge.outcome = Outcome.UPDATED
    endings = {ending_of(original.name) for original in arrival.originals}
    displaced = [
        each for each in recording.originals.all() if arrival.audio or ending_of(each.name) in endings
    ]
    merge.displaced_files += [original.file.name for original in displaced]
    Original.objects.filter(pk__in=[original.pk for original in displaced]).delete()
    return kept
