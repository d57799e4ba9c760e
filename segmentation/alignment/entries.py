"""Word times for the recordings of a corpus on disk."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from corpus.formats.collection import Entry
from corpus.formats.content import Content
from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier
from corpus.formats.words import punctuated
from segmentation.acoustics import RATE_HZ
from segmentation.alignment.words import Alignment, align_recording
from segmentation.hmm import Recognition, load_model, recognise
from workspace.errors import InputError

TIER_NAMES = ("words", "confidence")


@dataclass(frozen=True)
class Outcome:
    """What became of one entry. Without a `textgrid` it has an `error`, or else no transcript."""

    textgrid: bytes | None = None
    is_own: bool = False
    misfit: str = ""
    error: str = ""
    warnings: tuple[str, ...] = ()


def time_content(
    content: Content, listen: Callable[[], Recognition], language: str, *, realign: bool = False
) -> Alignment:
    """The researcher's own times unless `realign`; only otherwise is `listen` called."""
    if content.word_times and not realign:
        start_s, end_s = np.array(content.word_times, np.float64).T
        return Alignment(start_s, end_s, np.ones(len(start_s)), "")
    return align_recording(listen(), punctuated(content.words, content.text), language)


def align_entry(entry: Entry, *, language: str = "", realign: bool = False) -> Outcome:
    """`language` serves where the manifest names none."""
    try:
        with entry.open_audio() as stream:
            content = entry.content(stream.duration_s)
            if not content.words:
                return Outcome(warnings=("It has no transcript, so it was not aligned.",))
            timing = time_content(
                content,
                lambda: recognise(stream.blocks(RATE_HZ), load_model()),
                entry.language or language,
                realign=realign,
            )
    except InputError as error:
        return Outcome(error=str(error))
    columns = (content.words, [f"{confidence:.2f}" for confidence in timing.confidence])
    tiers = [
        Tier(name, "interval", list(zip(timing.start_s.tolist(), timing.end_s.tolist(), labels, strict=True)))
        for name, labels in zip(TIER_NAMES, columns, strict=True)
    ]
    return Outcome(
        write_textgrid(tiers, stream.duration_s),
        is_own=bool(content.word_times) and not realign,
        misfit=timing.reason,
        warnings=(*stream.warnings, *content.warnings),
    )
