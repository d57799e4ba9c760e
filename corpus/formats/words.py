"""Transcripts in any script, split into the words between which listeners mark boundaries."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex

# Direction marks, soft hyphens and word joiners. Zero-width joiners stay: Persian spells with them.
_INVISIBLE = regex.compile("[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_UNSPACED = (
    r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{Nl}]]"
)
_TAG = r"(?<!<)<[^\s<>][^<>\n]{0,40}>|\[[^\s\[\]]+(?:\ [^\s\[\]]+){0,2}\]|\{[^\s{}]+(?:\ [^\s{}]+){0,2}\}"
_JOINER = r"""(?:
    ['’‘`´\-‐‑־_&/@·+*=~^:׳״՚՛՜՞\u200c\u200d\u180e]
  | (?<=\p{Hebrew})"(?=\p{Hebrew})
  | (?<=\d)[.,–٫٬](?=\d)
  | (?<=\d)[\u00a0\u202f\u2009](?=\d{3}(?!\d))  # 1 200
  | (?<!\p{Ll}{2})\. | \.(?=\p{Ll})             # U.S.A and example.org, but not "ends.Then"
)"""


def _word_pattern(letter: str) -> str:
    run = rf"{letter}(?:{letter}|[\p{{M}}˥-˩˞]|(?<=\p{{M}})[\u200c\u200d])*+"
    return rf"""{_TAG}
      | (?:(?<!\S)[\-−](?=\d))? (?:\p{{Sc}}(?=\d))? {run} (?:{_JOINER}{run})* (?:(?<=\d)[%‰٪％°\p{{Sc}}])?
      | [&%‰§\p{{Sc}}]"""


_FLAGS = regex.VERBOSE | regex.V1
_BY_SPACES = regex.compile(_word_pattern(r"[\p{L}\p{N}\p{Co}]"), _FLAGS)
_BY_CHARACTER = regex.compile(
    rf"(?={_UNSPACED})\X | " + _word_pattern(rf"[[\p{{L}}\p{{N}}\p{{Co}}]--{_UNSPACED}]"), _FLAGS
)
_HAS_UNSPACED = regex.compile(_UNSPACED, _FLAGS)
_WRITER_PUT_SPACES = regex.compile(rf"{_UNSPACED}\p{{M}}*[\p{{Zs}}\t\u200b]+{_UNSPACED}", _FLAGS)
_IS_TAG = regex.compile(_TAG, _FLAGS)
_OPENING = regex.compile(r"(?:(?<=\s)[«“„‹(\[—–-]\s+|(?<=\s)\S+|[\p{Ps}¿¡“]+)?$")
# What is left of letters that a code page lacked, and of UTF-8 that was taken for Windows text.
_GARBLED = regex.compile(r"\ufffd|\p{L}\?\p{Ll}|(?<!\S)\?{3,} \?{2,}|Ã[\xa1-\xbf]|â€")
# As Festvox and Russian synthesisers write stress: н+оги.
_STRESS_MARK = regex.compile(r"\+(?=[аеёиоуыэюяіїє])", regex.IGNORECASE)
_DIGIT = regex.compile(r"\d")


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _unstressed(text: str) -> str:
    return _STRESS_MARK.sub("", text) if "+" in text else text


def _pattern_for(text: str) -> regex.Pattern[str]:
    by_character = _HAS_UNSPACED.search(text) and not _WRITER_PUT_SPACES.search(text)
    return _BY_CHARACTER if by_character else _BY_SPACES


def split_words(text: str) -> list[str]:
    """The words of a text, with their capitals and without the punctuation around them.

    A tag such as <laugh> is a word. Chinese, Japanese, Thai, Lao, Khmer and Burmese are split by character,
    unless the writer put spaces between words.

    >>> split_words("« L’eau est-elle à 3,5° ? » <rire>")
    ['L’eau', 'est-elle', 'à', '3,5°', '<rire>']
    """
    text = _clean(text)
    return _pattern_for(text).findall(text)


def display_form(word: str) -> str:
    """A word without the capitals and outer punctuation that would hint at a boundary, or stress marks."""
    found = list(_BY_SPACES.finditer(word))
    bare = word[found[0].start() : found[-1].end()] if found else word
    return _unstressed(bare).replace("İ", "i").lower()


def punctuated(words: Sequence[str], text: str) -> list[str]:
    """`words` without stress marks, and with the punctuation of `text` unless that has other words."""
    text, words = _clean(text), [_unstressed(word) for word in words]
    found = list(_pattern_for(text).finditer(text))
    if not found or [_unstressed(match[0]) for match in found] != words:
        return list(words)
    cuts = [0]
    for before, after in pairwise(found):
        opening = _OPENING.search(text[before.end() : after.start()][-20:])
        cuts.append(after.start() - (len(opening[0]) if opening else 0))
    return [
        " ".join(_unstressed(text[start:end]).split())
        for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)
    ]


def is_tag(word: str) -> bool:
    """Whether this names a noise or an event, as <laugh> and [cough] do."""
    return bool(_IS_TAG.fullmatch(word))


def word_warnings(words: Sequence[str], text: str = "") -> list[str]:
    """What a researcher should look at before listeners see these words."""
    warnings = []
    if garbled := _GARBLED.search(text):
        warnings.append(
            f'Letters near "{text[max(garbled.start() - 5, 0) : garbled.end() + 5]}" seem to have been lost or '
            "garbled when the text was saved. Correct the words, or save the original again as UTF-8."
        )
    if numbers := [word for word in words if _DIGIT.search(word) and not is_tag(word)]:
        warnings.append(
            f"Digits do not show how they were said ({', '.join(numbers[:3])}). "
            "Spell them out if listeners should be able to mark a boundary inside them."
        )
    if any(len(word) > 15 and _HAS_UNSPACED.match(word) for word in words):
        warnings.append(
            "The text was split at its spaces, and some pieces look longer than a word. "
            "Put a space between all words, or take out all spaces to split by character."
        )
    return warnings
