"""A study's consensus as a TextGrid for each sentence."""

import re
from collections.abc import Sequence
from typing import IO

from analysis.consensus.models import Result
from analysis.consensus.sentences import Sentence, Word, list_sentences
from analysis.votes import Layer
from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Interval, Point, Tier
from workspace.zips import write_zip

_UNTIMED_FOLDER = "evenly-spaced-words"
_SECONDS_PER_WORD = 0.5  # For votes that came without audio.


def write_textgrids(results: Sequence[Result], is_imported: bool) -> IO[bytes]:
    """A zip. Sentences without word times go to a folder of their own, with their words evenly spaced."""
    layers_by_item: dict[str, dict[str, Sentence]] = {}
    for result in results:
        for sentence in list_sentences(result, is_imported):
            layers_by_item.setdefault(sentence.item["name"], {})[result.layer] = sentence
    taken: set[str] = set()
    return write_zip(
        (_name_file(next(iter(layers.values())), taken), _write_sentence(layers))
        for layers in layers_by_item.values()
    )


def _write_sentence(layers: dict[str, Sentence]) -> bytes:
    first = next(iter(layers.values()))
    duration_s = first.item["duration_s"] or _SECONDS_PER_WORD * len(first.words)
    label = "words" if first.item["times"] else "evenly spaced, not aligned"
    tiers = [
        Tier(label, "interval", [Interval(*span, word.text) for span, word in _place(first, duration_s)])
    ]
    for layer, sentence in layers.items():
        tiers += _mark_tiers(layer, _place(sentence, duration_s))
    return write_textgrid(tiers, duration_s)


def _place(sentence: Sentence, duration_s: float) -> list[tuple[tuple[float, float], Word]]:
    step_s = duration_s / len(sentence.words)
    return [
        ((word.times_s[0], word.times_s[1]) if word.times_s else (step_s * place, step_s * (place + 1)), word)
        for place, word in enumerate(sentence.words)
    ]


def _mark_tiers(layer: str, placed: list[tuple[tuple[float, float], Word]]) -> list[Tier]:
    """Boundaries are points at the ends of words, and prominences in their middles."""
    slots = [
        (end_s if layer == Layer.BOUNDARY else (start_s + end_s) / 2, word.figures)
        for (start_s, end_s), word in placed
        if word.figures
    ]
    tiers = [
        Tier(
            f"{layer} {method}", "point", [Point(time_s, "1") for time_s, figures in slots if figures[method]]
        )
        for method in ("majority", "em")
    ]
    return tiers + [
        Tier(
            f"{layer} {name}",
            "point",
            [Point(time_s, f"{figures[name]:.3f}") for time_s, figures in slots if figures[name] is not None],
        )
        for name in ("share", "posterior")
    ]


def _name_file(sentence: Sentence, taken: set[str]) -> str:
    """The recording's own path where that is safe to unpack anywhere, so that Praat pairs the two."""
    parts = (
        re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", part).strip(". ")[:120]
        for part in sentence.item["name"].split("/")
    )
    stem = "/".join(part or "_" for part in parts)[:400]
    stem = stem if sentence.item["times"] else f"{_UNTIMED_FOLDER}/{stem}"
    if stem.casefold() in taken:
        stem += f" ({sentence.item['id']})"
    taken.add(stem.casefold())
    return f"{stem}.TextGrid"
