"""Cutting a long recording into one recording for each sentence, short enough for listeners."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from corpus.contents import set_content
from corpus.formats.audio import write_flac
from corpus.formats.content import Content, compose, spoken_intervals
from corpus.formats.manifest import some_of
from corpus.formats.tiers import Interval, Tier
from corpus.formats.words import is_tag, punctuated, split_words
from corpus.models import Recording
from corpus.signals import announce_changes
from corpus.stored_files import NewFiles, batches, naming_a_full_disk
from workspace.errors import InputError

DEFAULT_MARGIN_S = 0.1
_SHORTEST_S = 0.05
_BLOCK_SAMPLES = 1 << 18


def list_sentences(recording: Recording) -> list[Interval]:
    tier = recording.tier_for("sentences")
    if tier is None:
        raise InputError(f"{recording.name} has no tier of sentences. Choose its tiers first.")
    inside = [
        Interval(max(start_s, 0), min(end_s, recording.duration_s), label)
        for start_s, end_s, label in spoken_intervals(tier)
        if not is_tag(label)
    ]
    if sentences := [each for each in inside if each.end_s - each.start_s >= _SHORTEST_S]:
        return sentences
    raise InputError(f'Tier "{tier.name}" of {recording.name} has no sentence within the audio.')


def _with_margins(
    sentences: Sequence[Interval], margin_s: float, duration_s: float
) -> list[tuple[float, float]]:
    """A margin keeps soft onsets and releases, but never reaches into the next sentence."""
    earliest = [0.0, *(sentence.end_s for sentence in sentences)]
    latest = [*(sentence.start_s for sentence in sentences[1:]), duration_s]
    return [
        (min(start_s, max(start_s - margin_s, first_s)), max(end_s, min(end_s + margin_s, last_s)))
        for (start_s, end_s, _), first_s, last_s in zip(sentences, earliest, latest, strict=False)
    ]


class _Contents:
    """Each sentence's share of the long recording's words and tiers."""

    def __init__(self, recording: Recording) -> None:
        self._roles = recording.tier_roles
        self._tiers = recording.read_tiers()
        if recording.word_times:  # The words as corrected, which the tiers know nothing of.
            written = zip(recording.words, punctuated(recording.words, recording.text), strict=True)
            timed = [(*times, words) for times, words in zip(recording.word_times, written, strict=True)]
            self._words = _by_middle(timed)
        else:
            self._words = _by_middle([])
        self._items = [_by_middle(tier.items) for tier in self._tiers]

    def of(self, sentence: Interval, start_s: float, duration_s: float) -> Content:
        tiers = [
            Tier(tier.name, tier.kind, _within(items, sentence, tier.kind), tier.estimated).excerpt(
                start_s, start_s + duration_s
            )
            for tier, items in zip(self._tiers, self._items, strict=True)
        ]
        text, words = sentence.label, None
        timed = [item[-1] for item in _within(self._words, sentence, "interval")]
        if timed and [word.casefold() for word, _ in timed] != split_words(text.casefold()):
            text, words = " ".join(written for _, written in timed), [word for word, _ in timed]
        return compose(text, tiers, self._roles, words=words, duration_s=duration_s)


def _middle(item: Any) -> float:
    return (item[0] + item[-2]) / 2


def _by_middle(items: Sequence[Any]) -> list[Any]:
    return sorted(items, key=_middle)


def _within(items: list[Any], sentence: Interval, kind: str) -> list[Any]:
    end_s = sentence.end_s + (1e-6 if kind == "point" else 0)  # A boundary tone sits on the sentence's end.
    start_s = sentence.start_s + (1e-6 if kind == "point" else 0)
    return sorted(items[bisect_left(items, start_s, key=_middle) : bisect_left(items, end_s, key=_middle)])


def cut_into_sentences(
    recording: Recording,
    margin_s: float = DEFAULT_MARGIN_S,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> None:
    """Makes NAME_001, NAME_002 and so on. Those that were cut from it before are left as they are."""
    import soundfile

    sentences = list_sentences(recording)
    spans = _with_margins(sentences, margin_s, recording.duration_s)
    digits = max(3, len(str(len(sentences))))
    names = [f"{recording.name[:490]}_{number:0{digits}}" for number in range(1, len(sentences) + 1)]
    taken = recording.project.recordings.filter(name__startswith=f"{recording.name[:490]}_")
    sources = dict(taken.values_list("name", "cut_from"))
    if clashes := [name for name in names if sources.get(name, recording.pk) != recording.pk]:
        raise InputError(
            f"The project already has other recordings called {some_of(clashes)}. Delete them first."
        )
    contents = _Contents(recording)
    waiting = [position for position, name in enumerate(names) if name not in sources]
    with (
        naming_a_full_disk(),
        default_storage.open(recording.audio.name) as file,
        soundfile.SoundFile(file) as audio,
    ):
        for batch in batches(waiting, 50):
            with NewFiles(recording.project) as new_files:
                cuts = []
                for position in batch:
                    cut = _cut_audio(recording, audio, spans[position], new_files)
                    cut.name = names[position]
                    cut.text_id = recording.text_id and f"{recording.text_id[:190]}_{cut.name[-digits:]}"
                    set_content(cut, contents.of(sentences[position], cut.cut_start_s or 0, cut.duration_s))
                    cuts.append(cut)
                    on_progress(position / len(names))
                with transaction.atomic():
                    Recording.objects.bulk_create(cuts)
                new_files.claim(cut.audio.name for cut in cuts)
            announce_changes([cut.pk for cut in cuts])


def _cut_audio(
    recording: Recording, audio: Any, span_s: tuple[float, float], new_files: NewFiles
) -> Recording:
    """The new recording, with its audio stored."""
    first, last = (min(round(time_s * audio.samplerate), audio.frames) for time_s in span_s)
    audio.seek(first)
    blocks: Iterator[Any] = audio.blocks(_BLOCK_SAMPLES, frames=last - first, dtype="float32")
    write = partial(write_flac, blocks=blocks, rate_hz=audio.samplerate, is_deep=audio.subtype != "PCM_16")
    return Recording(
        project=recording.project,
        cut_from=recording,
        cut_start_s=first / audio.samplerate,
        speaker=recording.speaker,
        language=recording.language,
        style=recording.style,
        duration_s=(last - first) / audio.samplerate,
        rate_hz=audio.samplerate,
        **new_files.store_flac(write),
    )
