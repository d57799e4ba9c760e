"""A recording's words and tiers, and the columns that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corpus.formats.content import Content, compose
from corpus.formats.manifest import DETAILS
from corpus.models import Recording, searchable


def _essence(recording: Recording) -> tuple:
    return recording.text, recording.words, recording.word_times, recording.tiers, recording.tier_roles


def set_content(recording: Recording, content: Content) -> bool:
    """Returns whether the text, the words, their times or the tiers changed. Nothing is saved."""
    before = _essence(recording)
    recording.text, recording.words, recording.word_times = content.text, content.words, content.word_times
    recording.word_count, recording.has_words_from_tiers = len(content.words), content.has_words_from_tiers
    recording.tiers, recording.tier_roles = [tier.to_json() for tier in content.tiers], content.roles
    recording.tier_names = [tier.name for tier in content.tiers if tier.kind == "interval"]
    recording.warnings = list(
        dict.fromkeys([*recording.audio_warnings, *recording.file_warnings, *content.warnings])
    )
    recording.search_text = searchable(f"{recording.name} {content.text}")
    return before != _essence(recording)


def recompose(
    recording: Recording, text: str, roles: Mapping[str, int], words: Sequence[str] | None = None
) -> bool:
    content = compose(text, recording.read_tiers(), roles, words=words, duration_s=recording.duration_s)
    return set_content(recording, content)


def mark_edited(recording: Recording, *what: str) -> None:
    """`what` is "words", "tiers" or any of the details."""
    assert set(what) <= {"words", "tiers", *DETAILS}
    recording.edited = sorted({*recording.edited, *what})


def keep_edits(recording: Recording, content: Content) -> tuple[Content, list[str]]:
    """Newly read content with the researcher's edits on top, and a note for each place where they differ."""
    tiers, roles, notes = content.tiers or recording.read_tiers(), None, []
    if "tiers" in recording.edited:
        roles = _same_roles(recording, [tier.name for tier in tiers])
        if len(roles) < len(recording.tier_roles):
            roles = None
            notes.append("The tiers that you chose are not in the new files, so their names decide again.")
    text, words = ("", None) if content.has_words_from_tiers else (content.text, None)
    if "words" in recording.edited or not (content.words or content.tiers):
        text, words = ("", None) if recording.has_words_from_tiers else (recording.text, recording.words)
    merged = compose(text, tiers, roles, words=words, duration_s=recording.duration_s)
    if not merged.words and recording.words:
        merged = compose(recording.text, tiers, roles, words=recording.words, duration_s=recording.duration_s)
    return replace(merged, file_warnings=content.file_warnings), notes


def _same_roles(recording: Recording, names: list[str]) -> dict[str, int]:
    roles = {}
    for role, position in recording.tier_roles.items():
        name = recording.tiers[position]["name"]
        if name in names:
            roles[role] = position if names[position : position + 1] == [name] else names.index(name)
    return roles
