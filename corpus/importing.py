"""Bringing a corpus into a project. Running it again, or after an interruption, adds nothing twice."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from corpus.arrivals import Arrival, merge_into, new_recording, stored_member, take_audio, take_texts
from corpus.formats.collection import Corpus, Entry, gather, list_members
from corpus.formats.members import Member, clean_path, forget_zips
from corpus.models import Original, Outcome, Recording, ReportLine, Upload
from corpus.parts import uploaded_members
from corpus.signals import announce_changes
from corpus.stored_files import NewFiles, discard_unreferenced, naming_a_full_disk, sha256_of
from corpus.uploads import discard_parts
from workspace.errors import InputError
from workspace.models import Project

Progress = Callable[[float], None]

# Recordings are committed together until either is reached. Listeners' answers wait behind each commit.
_BATCH_SIZE, _BATCH_S = 50, 2.0
_PREVIEW_WORDS = 30
_COST_OF_A_FILE_BYTES = 100_000  # For the progress bar: opening a file takes as long as decoding this much.


def import_corpus(
    project: Project,
    path: str | os.PathLike[str],
    on_progress: Progress = lambda fraction: None,
    *,
    on_conflict: str = Upload.OnConflict.KEEP,
    user: User | None = None,
) -> Upload:
    """Imports a folder, a zip or one audio file on this machine. The Upload's `lines` are the report."""
    try:
        members = list_members(Path(path))
        title = clean_path(Path(path).resolve().name)[:200]
        upload = project.uploads.create(
            title=title, user=user, on_conflict=on_conflict, state=Upload.State.IMPORTING
        )
        _Import(upload, on_progress).run(members, {})
    finally:
        forget_zips()
    return upload


def import_upload(upload: Upload, on_progress: Progress) -> None:
    if upload.state == Upload.State.IMPORTING:
        refused: dict[str, str] = {}
        with uploaded_members(upload, refused.__setitem__) as members:
            _Import(upload, on_progress).run(members, refused)
    if not upload.lines.filter(outcome=Outcome.CONFLICT).exists():
        discard_parts(upload)


class _Known:
    """The project's recordings, by name and by the bytes of their uploaded audio."""

    def __init__(self, project: Project) -> None:
        self.by_name: dict[str, tuple[int, str]] = {}
        self.audio: list[Member] = []
        self._by_sha256: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.first_with: dict[str, str] = {}
        for pk, name, sha256, audio in project.recordings.values_list("pk", "name", "source_sha256", "audio"):
            self.by_name[name] = pk, sha256
            self._by_sha256[sha256, _plain(name).rpartition("/")[2]].append(name)
            self.first_with.setdefault(sha256, name)
            self.audio.append(stored_member(f"{name}.flac", audio))

    def find(self, name: str, sha256: str, uploaded_names: set[str]) -> str | None:
        """Also finds s1/a as corpus/s1/a, for a folder that was once zipped from outside and once from inside."""
        if self.by_name.get(name, (0, ""))[1] == sha256:
            return name
        ours = f"/{_plain(name)}"
        for other in self._by_sha256.get((sha256, ours.rpartition("/")[2]), []):
            theirs = f"/{_plain(other)}"
            if other not in uploaded_names and (ours.endswith(theirs) or theirs.endswith(ours)):
                return other
        return name if name in self.by_name else None


def _plain(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name).casefold()


class _Import:
    def __init__(self, upload: Upload, on_progress: Progress) -> None:
        self.upload, self.on_progress = upload, on_progress
        self.known = _Known(upload.project)
        self.replaces = upload.on_conflict == Upload.OnConflict.REPLACE
        self.reported = set(upload.lines.values_list("name", flat=True))
        self.lines: list[ReportLine] = []
        self.names: set[str] = set()

    def run(self, members: list[Member], refused: dict[str, str]) -> None:
        corpus = gather(members, self.known.audio)
        stored = set(map(id, self.known.audio))
        self.names = {entry.name for entry in corpus if id(entry.audio_file) not in stored}
        for name, problem in (refused | corpus.problems).items():
            self._note(name, Outcome.REFUSED, problem)
        for name, reason in corpus.unused.items():
            self._note(name, Outcome.UNPAIRED, reason)
        waiting = self._with_progress(corpus)
        with naming_a_full_disk():
            while self._import_batch(waiting):
                pass
            self.upload.warnings, self.upload.state = corpus.warnings, Upload.State.DONE
            Upload.objects.filter(pk=self.upload.pk).update(warnings=corpus.warnings, state=Upload.State.DONE)

    def _with_progress(self, corpus: Corpus) -> Iterator[tuple[Entry, Progress]]:
        def report(done: int, cost: int, fraction: float) -> None:
            self.on_progress((done + cost * fraction) / total)

        costs = [entry.audio_file.size + _COST_OF_A_FILE_BYTES for entry in corpus]
        done, total = 0, sum(costs)
        for entry, cost in zip(corpus, costs, strict=True):
            if self._line_name(entry) not in self.reported:
                report(done, cost, 0)
                yield entry, partial(report, done, cost)
            done += cost

    def _line_name(self, entry: Entry) -> str:
        """The path of its audio in this upload or, if only texts came, the recording's name."""
        return entry.audio_file.name if entry.name in self.names else entry.name

    def _note(self, name: str, outcome: Outcome, *notes: str, recording: Recording | None = None) -> None:
        if name in self.reported:
            return
        self.reported.add(name)
        line = ReportLine(upload=self.upload, name=name, outcome=outcome, notes=list(notes))
        if recording:
            shown = recording.words[:_PREVIEW_WORDS] + ["…"] * (len(recording.words) > _PREVIEW_WORDS)
            line.recording_id, line.preview = recording.pk, " · ".join(shown)
        self.lines.append(line)

    def _import_batch(self, waiting: Iterator[tuple[Entry, Progress]]) -> bool:
        """Returns whether more may be waiting."""
        arrivals, deadline_s, has_more = [], time.monotonic() + _BATCH_S, False
        with NewFiles(self.upload.project) as new_files:
            for entry, on_progress in waiting:
                try:
                    if arrival := self._read(entry, new_files, on_progress):
                        arrivals.append(arrival)
                except InputError as error:
                    self._note(self._line_name(entry), Outcome.REFUSED, str(error))
                if has_more := len(arrivals) >= _BATCH_SIZE or time.monotonic() > deadline_s:
                    break
            with transaction.atomic():
                changed, displaced = self._save(arrivals)
                ReportLine.objects.bulk_create(self.lines, batch_size=500)
            new_files.claim(name for arrival in arrivals for name in arrival.stored_names())
        self.lines = []
        announce_changes(changed)
        if displaced:
            discard_unreferenced(displaced)
        return has_more

    def _read(self, entry: Entry, new_files: NewFiles, on_progress: Progress) -> Arrival | None:
        arrival = Arrival(entry, entry.name)
        if entry.name in self.names and not self._read_audio(arrival, new_files, on_progress):
            return None
        known = None
        if arrival.name in self.known.by_name:
            recordings = Recording.objects.only("listed", "duration_s")
            known = recordings.filter(pk=self.known.by_name[arrival.name][0]).first()
            if known is None and not arrival.audio:
                raise InputError(f"{arrival.name} was deleted during the import. Upload it again.")
        arrival.recording_id = known.pk if known else None
        take_texts(arrival, known, new_files, reread=self.replaces)
        return arrival

    def _read_audio(self, arrival: Arrival, new_files: NewFiles, on_progress: Progress) -> bool:
        """Returns False if the project's recording of this name has other audio, and is to be kept."""
        entry = arrival.entry
        with entry.audio_file.open() as file:
            sha256 = sha256_of(file)
            found = self.known.find(entry.name, sha256, self.names)
            if found and self.known.by_name[found][1] == sha256:
                arrival.name = found
                return True
            if found and self.upload.on_conflict == Upload.OnConflict.KEEP:
                note = f"The project has a recording called {found}, with other audio."
                self._note(self._line_name(entry), Outcome.CONFLICT, note)
                return False
            if found and not self.replaces:
                names = (f"{found} ({number})" for number in count(2))
                arrival.name = next(n for n in names if n not in self.known.by_name and n not in self.names)
            take_audio(arrival, file, sha256, new_files, on_progress)
        if (twin := self.known.first_with.setdefault(sha256, arrival.name)) != arrival.name:
            arrival.audio_warnings.append(f"Its audio is the same as that of {twin}.")
        return True

    def _save(self, arrivals: list[Arrival]) -> tuple[list[int], list[str]]:
        """Returns the recordings with new content, and the stored files that may no longer be needed."""
        known_ids = [arrival.recording_id for arrival in arrivals if arrival.recording_id]
        known = Recording.objects.select_for_update().in_bulk(known_ids)
        added = {a.name: new_recording(a, self.upload.project_id) for a in arrivals if not a.recording_id}
        Recording.objects.bulk_create(added.values())
        changed, displaced, originals = [recording.pk for recording in added.values()], [], []
        for arrival in arrivals:
            for name, problem in arrival.problems.items():
                self._note(name, Outcome.REFUSED, problem)
            recording, outcome = (
                known.get(arrival.recording_id or 0) or added.get(arrival.name),
                Outcome.ADDED,
            )
            if recording is None:  # Deleted since it was read.
                displaced += arrival.stored_names()
                continue
            if arrival.recording_id:
                merge = merge_into(recording, arrival, replace_edits=self.replaces)
                outcome = merge.outcome
                changed += [recording.pk] * merge.has_new_content
                displaced += merge.displaced_files
            for original in arrival.originals:
                original.recording = recording
            originals += arrival.originals
            notes = [*arrival.notes, *recording.warnings]
            self._note(self._line_name(arrival.entry), outcome, *notes, recording=recording)
        Original.objects.bulk_create(originals)
        return changed, displaced
