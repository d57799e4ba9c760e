"""A file that goes with a recording: a transcript or an annotation, known by its content."""

import re
from dataclasses import dataclass

from corpus.formats.elan import is_elan, parse_elan
from corpus.formats.labels import parse_labels
from corpus.formats.limits import MAX_WORDS
from corpus.formats.pairing import ending_of
from corpus.formats.tables import TABLE_ENDINGS, Table, looks_like_table, parse_table
from corpus.formats.text import decode_text
from corpus.formats.textgrid import is_textgrid, parse_textgrid
from corpus.formats.textgrid_binary import BINARY_SIGNATURE, parse_binary_textgrid
from corpus.formats.tiers import Annotation
from corpus.formats.words import split_words
from workspace.errors import InputError

_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html)", re.IGNORECASE)


@dataclass(frozen=True)
class Transcript:
    text: str
    words: list[str]


def parse_transcript(text: str, name: str) -> Transcript:
    words = split_words(text)
    if not words:
        raise InputError(f"{name} holds no words. Type what is said in the recording.")
    if len(words) > MAX_WORDS:
        raise InputError(
            f"{name} holds more than {MAX_WORDS:,} words. Split it and its recording into parts."
        )
    return Transcript(text.strip(), words)


def read_document(
    data: bytes, name: str, *, audio_name: str = "", rate_hz: int | None = None
) -> Transcript | Annotation | Table:
    """`audio_name` and `rate_hz` describe the recording, for ELAN's offset and for times in samples."""
    if data.startswith(BINARY_SIGNATURE):
        return parse_binary_textgrid(data, name)
    text, ending = decode_text(data, name), ending_of(name)
    if is_textgrid(text):
        return parse_textgrid(text, name)
    if is_elan(text):
        return parse_elan(text, name, audio_name)
    if ending in TABLE_ENDINGS:
        return parse_table(text, name)
    if _MARKUP.match(text):
        raise InputError(f"{name} is a web page or XML. Export it as a TextGrid, an ELAN file or plain text.")
    if looks_like_table(text, by_header_only=True):
        return parse_table(text, name)
    if labels := parse_labels(text, name, rate_hz):
        return labels
    if ending == ".textgrid":
        return parse_textgrid(text, name)
    if ending == ".eaf":
        raise InputError(f"{name} is empty or no ELAN file. Save it again from ELAN.")
    return parse_table(text, name) if looks_like_table(text) else parse_transcript(text, name)
