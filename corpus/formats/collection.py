"""A corpus as it lies in a folder or a zip: recordings, each with its texts and details."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from posixpath import dirname, splitext
from typing import Any

from corpus.formats.audio import Audio, AudioStream, read_audio
from corpus.formats.containers import AUDIO_ENDINGS, has_audio_signature
from corpus.formats.content import Content, compose, fit_to_audio
from corpus.formats.documents import Transcript, read_document
from corpus.formats.limits import MAX_DETAIL_CHARACTERS, MAX_PATH_CHARACTERS
from corpus.formats.manifest import Manifests, is_manifest, some_of
from corpus.formats.members import (
    Member,
    clean_path,
    file_member,
    folder_members,
    forget_zips,
    zip_at,
    zip_members,
)
from corpus.formats.pairing import (
    TEXT_ENDINGS,
    is_paired_by_name_alone,
    pair_files,
    speaker_folder,
    without_ending,
)
from corpus.formats.tables import TABLE_ENDINGS
from corpus.formats.text import encoding_warnings
from corpus.formats.tiers import Annotation, Tier
from corpus.formats.words import split_words
from workspace.errors import InputError


@dataclass(frozen=True)
class Entry:
    """One recording. Nothing is read until it is asked for, and an entry can be sent to another process.

    `name` is the audio's path without its ending. `listed` holds what the manifest says of it.
    """

    name: str
    audio_file: Member
    text_files: tuple[Member, ...] = ()
    listed: dict[str, str] = field(default_factory=dict)
    manifest_name: str = ""
    is_in_speakers_folder: bool = True

    @property
    def speaker(self) -> str:
        folder = speaker_folder(self.name)[:MAX_DETAIL_CHARACTERS] if self.is_in_speakers_folder else ""
        return self.listed.get("speaker") or folder

    @property
    def language(self) -> str:
        return self.listed.get("language", "")

    @property
    def style(self) -> str:
        return self.listed.get("style", "")

    @property
    def text_id(self) -> str:
        return self.listed.get("text_id", "")

    def audio(self, rate_hz: int | None = None) -> Audio:
        with self.audio_file.open() as file:
            return read_audio(file, rate_hz, name=self.audio_file.name)

    @contextmanager
    def open_audio(self) -> Iterator[AudioStream]:
        with self.audio_file.open() as file:
            yield AudioStream(file, self.audio_file.name)

    def words(self) -> list[str]:
        return self.content().words

    def tiers(self) -> list[Tier]:
        return self.content().tiers

    def content(self, duration_s: float | None = None, problems: dict[str, str] | None = None) -> Content:
        """The words, their times and the tiers. Pass `duration_s` if you have it, to have the times checked.

        A file that cannot be read raises InputError or, if `problems` is given, is noted there.
        """
        texts = {self.manifest_name or "the manifest": self.listed["text"]} if "text" in self.listed else {}
        tiers: list[Tier] = []
        warnings = []
        for member in self.text_files:
            try:
                data = member.read()
                document = self._parse(member, data, duration_s)
            except InputError as error:
                if problems is None:
                    raise
                problems[member.name] = str(error)
                continue
            if isinstance(document, Transcript):
                texts[member.name] = document.text
            else:
                tiers += document.tiers
                warnings += document.warnings
            warnings += encoding_warnings(data, member.name)
            if is_paired_by_name_alone(self.audio_file.name, member.name):
                warnings.append(f"{member.name} is in another folder and was paired by its name alone.")
        source, text = next(iter(texts.items()), ("", ""))
        content = compose(text, tiers, duration_s=duration_s)
        warnings += [
            f"{name} has other words than {source}, whose words were taken."
            for name, other in texts.items()
            if name != source and split_words(other.casefold()) != split_words(text.casefold())
        ]
        return replace(content, warnings=warnings + content.warnings, file_warnings=warnings)

    def _parse(self, member: Member, data: bytes, duration_s: float | None) -> Transcript | Annotation:
        counts_samples = member.ending in (".phn", ".wrd")
        rate_hz = self._measure()[1] if counts_samples else None
        document = read_document(data, member.name, audio_name=self.audio_file.name, rate_hz=rate_hz)
        if isinstance(document, Transcript):
            return document
        if not isinstance(document, Annotation):
            raise InputError(
                f"{member.name} is a table, not a transcript. Keep only the words that are said."
            )
        if duration_s is None and document.span_s and document.span_s[0]:
            duration_s = self._measure()[0]
        return fit_to_audio(document, float("inf") if duration_s is None else duration_s, member.name)

    def _measure(self) -> tuple[float, int]:
        with self.open_audio() as stream:
            return stream.duration_s, stream.rate_hz


@dataclass(frozen=True)
class Corpus(Sequence[Entry]):
    """A sequence of entries, in order of name.

    `unused` gives the reason for each file that belongs to no recording, and `problems` the error for each
    manifest that could not be read.
    """

    entries: list[Entry]
    unused: dict[str, str]
    problems: dict[str, str]
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> Any:
        return self.entries[index]


def _is_audio(member: Member) -> bool:
    if member.ending in (*AUDIO_ENDINGS, *TEXT_ENDINGS, *TABLE_ENDINGS):
        return member.ending in AUDIO_ENDINGS
    try:
        return has_audio_signature(member.head())
    except InputError:
        return False


def _why_unused(member: Member) -> str:
    if member.ending in TEXT_ENDINGS:
        return "No recording has this name, or several do. Put it beside its audio, under the same name."
    if member.ending in TABLE_ENDINGS:
        return f"A table is read only if it is called manifest{member.ending}."
    if member.ending in (".zip", ".rar", ".7z", ".gz", ".tgz", ".tar"):
        return "This archive was not opened. Unpack it first."
    return "This is not audio, a transcript or an annotation."


def _rank(endings: Sequence[str], member: Member) -> tuple[int, str]:
    return endings.index(member.ending) if member.ending in endings else len(endings), member.name


def in_reading_order(texts: Iterable[Member]) -> tuple[Member, ...]:
    return tuple(sorted(texts, key=partial(_rank, TEXT_ENDINGS)))


def _sort_out(members: Iterable[Member]) -> tuple[dict[str, Member], dict[str, Member], dict[str, str]]:
    """Audio by its name without ending, other files by their path, and why any file was left out."""
    audio: dict[str, Member] = {}
    others: dict[str, Member] = {}
    unused: dict[str, str] = {}
    for member in sorted(members, key=partial(_rank, AUDIO_ENDINGS)):
        name = without_ending(member.name)
        if len(member.name) > MAX_PATH_CHARACTERS:
            unused[member.name] = f"Its path is over {MAX_PATH_CHARACTERS} characters long. Shorten it."
        elif member.name in others:
            unused[f"{member.name} (second copy)"] = "Two files have this name. The first was taken."
        elif not _is_audio(member):
            others[member.name] = member
        elif name in audio:
            unused[member.name] = f"{audio[name].name} has the same name and was taken instead."
        else:
            audio[name] = member
    return audio, others, unused


def _find_folders_of_others(manifests: Manifests) -> set[str]:
    """The folders whose name is no speaker's, since the manifest gives files in them another."""
    return {
        dirname(path)
        for path, row in manifests.details.items()
        if "speaker" in row and row["speaker"].casefold() != speaker_folder(path).casefold()
    }


def gather(members: Iterable[Member], earlier: Iterable[Member] = ()) -> Corpus:
    """Sorts files into recordings.

    `earlier` is audio that was imported before. It makes an entry only if a member says something of it.
    """
    audio, others, unused = _sort_out(members)
    fresh = {member.name for member in audio.values()}
    texts = [name for name, each in others.items() if each.ending in TEXT_ENDINGS and not is_manifest(name)]
    pairs = pair_files(sorted(fresh), texts)
    paired = {text for found in pairs.values() for text in found}
    old = {name: each for each in earlier if (name := splitext(each.name)[0]) not in audio}
    pairs |= pair_files([each.name for each in old.values()], [text for text in texts if text not in paired])
    manifests, problems = Manifests(sorted(fresh), [each.name for each in old.values()]), {}
    for name in filter(is_manifest, others):
        try:
            manifests.add(others[name])
        except InputError as error:
            problems[name] = str(error)
    entries, other_folders = [], _find_folders_of_others(manifests)
    for name, member in sorted((audio | old).items()):
        found = in_reading_order(others[text] for text in pairs[member.name])
        if member.name in fresh or found or member.name in manifests.details:
            listed, source = manifests.details.get(member.name, {}), manifests.sources.get(member.name, "")
            entries.append(Entry(name, member, found, listed, source, dirname(name) not in other_folders))
    paired = {text for found_names in pairs.values() for text in found_names}
    unused |= {n: _why_unused(each) for n, each in others.items() if n not in paired and not is_manifest(n)}
    warnings = manifests.warnings
    if manifests.details and (unlisted := sorted(fresh - set(manifests.details))):
        warnings.append(f"The manifest has no row for {some_of(unlisted)}.")
    in_folders = (entry for entry in entries if entry.name in audio and speaker_folder(entry.name))
    if nameless := [entry.audio_file.name for entry in in_folders if not entry.speaker]:
        warnings.append(f"No speaker is known for {some_of(nameless)}. Name one in the manifest.")
    return Corpus(entries, dict(sorted(unused.items())), problems, warnings)


def is_zip(member: Member) -> bool:
    return member.ending == ".zip" or member.head().startswith((b"PK\x03\x04", b"PK\x05\x06"))


def list_members(path: Path) -> list[Member]:
    """The files of a folder or a zip, or one recording with the texts that lie beside it."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        return folder_members(path)
    if is_zip(file_member(path, str(path))):
        return zip_members(partial(zip_at, path.resolve()), str(path))
    stem = without_ending(path.name).casefold()
    beside = [
        each
        for each in path.parent.iterdir()
        if each != path
        and each.suffix.lower() in TEXT_ENDINGS
        and without_ending(each.name).casefold() == stem
    ]
    return [file_member(each.resolve(), clean_path(each.name)) for each in (path, *beside)]


@contextmanager
def open_corpus(path: str | os.PathLike[str]) -> Iterator[Corpus]:
    """A folder, a zip or one audio file. No recordings, or a manifest that cannot be read, is an InputError.

    with open_corpus("speech.zip") as corpus:
        for entry in corpus:
            print(entry.name, entry.speaker, entry.audio(16_000).duration_s, entry.words())
    """
    try:
        corpus = gather(list_members(Path(path)))
        for problem in corpus.problems.values():
            raise InputError(problem)
        if not corpus.entries:
            raise InputError(f"{path} holds no recordings. Give an audio file, or a folder or zip with some.")
        yield corpus
    finally:
        forget_zips()
