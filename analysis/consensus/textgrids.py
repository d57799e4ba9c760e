"""A study's consensus as a TextGrid for each sentence."""

import io
import re
import zipfile
from collections.abc import Sequence

from analysis.consensus.models import Result
from analysis.consensus.sentences import Sentence, Word, list_sentences
from analysis.votes import Layer
from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Interval, Point, Tier

_UNTIMED_FOLDER = "evenly-spaced-words"
_SECONDS_PER_WORD = 0.5  # For votes that came without audio.


def write_textgrids(results: Sequence[Result], is_imported: bool) -> bytes:
    """A zip. Sentences without word times go to a folder of their own, with their words evenly spaced."""
    layers_by_item: dict[str, dict[str, Sentence]] = {}
    for result in results:
        for sentence in list_sentences(result, is_imported):
            layers_by_item.setdefault(sentence.item["name"], {})[result.layer] = sentence
    taken: set[str] = set()
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for layers in layers_by_item.values():
            first = next(iter(layers.values()))
            duration_s = first.item["duration_s"] or _SECONDS_PER_WORD * len(first.words)
            label = "words" if first.item["times"] else "evenly spaced, not aligned"
            tiers = [
                Tier(
                    label,
                    "interval",
                    [Interval(*span, word.text) for span, word in _place(first, duration_s)],
                )
            ]
            for layer, sentence in layers.items():
                tiers += _mark_tiers(layer, _place(sentence, duration_s))
            archive.writestr(_name_file(first, taken), write_textgrid(tiers, duration_s))
    return file.getvalue()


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
