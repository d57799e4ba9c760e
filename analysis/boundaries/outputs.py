"""The classifier's labels as files. Each file says that the labels are a model's."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from analysis.tables import join_cells
from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier
from workspace.spreadsheets import write_csv

THRESHOLD = 0.5
TIER_NAMES = ("words", "boundary (model)", "boundary probability (model)")

_CREDIT = "Phrase boundaries predicted by a model (Juncture's classifier), not heard by listeners."
_CONTROL = re.compile(r"[\x00-\x1f\x85\u2028\u2029\ufffe\uffff]")


class LabelledSpeech(NamedTuple):
    """`words` keep their punctuation; `probabilities` has one for the gap after each word but the last."""

    name: str
    duration_s: float
    words: Sequence[str]
    times_s: Sequence[Sequence[float]]
    probabilities: Sequence[float]

    @property
    def phrases(self) -> list[str]:
        ends = [i + 1 for i, chance in enumerate(self.probabilities) if chance > THRESHOLD]
        return [" ".join(self.words[a:b]) for a, b in zip([0, *ends], [*ends, len(self.words)], strict=True)]


def write_labelled_textgrid(speech: LabelledSpeech) -> bytes:
    marks = [str(int(chance > THRESHOLD)) for chance in speech.probabilities]
    columns = (speech.words, marks, [f"{chance:.3f}" for chance in speech.probabilities])
    tiers = [
        Tier(name, "interval", [(*span, label) for span, label in zip(speech.times_s, labels, strict=False)])
        for name, labels in zip(TIER_NAMES, columns, strict=True)
    ]
    return write_textgrid(tiers, speech.duration_s)


def write_labels_csv(corpus: Iterable[LabelledSpeech]) -> bytes:
    """A row for each word. A recording's last word is no slot, so it has no label."""
    header = ("recording", "word_index", "word", "start_s", "end_s", "boundary", "probability", "source")
    quote, lines = cache(join_cells), []
    for speech in corpus:
        name = join_cells(speech.name)
        labels = [*(f"{int(chance > THRESHOLD)},{chance}" for chance in speech.probabilities), ","]
        lines += [
            f"{name},{index},{quote(word)},{start_s},{end_s},{label},model\r\n"
            for index, (word, (start_s, end_s), label) in enumerate(
                zip(speech.words, speech.times_s, labels, strict=True)
            )
        ]
    return write_csv(header, []) + "".join(lines).encode()


def write_marked_text(corpus: Iterable[LabelledSpeech]) -> bytes:
    """A line for each recording: its name, a tab, and its text with | at each boundary."""
    lines = [f"# {_CREDIT}"]
    for speech in corpus:
        text = " | ".join(phrase.replace("|", "¦") for phrase in speech.phrases)
        lines.append(f"{_CONTROL.sub(' ', speech.name)}\t{_CONTROL.sub(' ', text)}")
    return ("\n".join(lines) + "\n").encode()


def write_ssml(corpus: Iterable[LabelledSpeech]) -> bytes:
    sentences = [
        f"<s><mark name={quoteattr(speech.name)}/>{' <break/> '.join(map(escape, speech.phrases))}</s>"
        for speech in corpus
    ]
    opening = '<speak version="1.1" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="und">'
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f"<!-- {_CREDIT} -->", opening, *sentences, "</speak>"]
    return "".join(_CONTROL.sub(" ", line) + "\n" for line in lines).encode()


WRITERS = {"csv": write_labels_csv, "txt": write_marked_text, "ssml": write_ssml}
