"""From a written word to its likely sounds, by a few rules per language and no dictionary."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import regex

from corpus.formats.words import is_tag
from segmentation.alignment.sounds import HESITATION, HUM, NOISE, Sound, parse_sound
from segmentation.syllables import normalise_language, omits_vowels, romanise

COMMON = "common"

_TABLES = files(__package__) / "spellings"
_SAME_SPELLING = {"slk": "ces"}
_LETTER_CLASSES = {
    "V": "[aeiouyàáâãäåæèéêëěìíîïòóôõöøœùúûüůýąę]",
    "F": "[eiyèéêëìíîï]",
    "C": "[bcdfghjklmnpqrstvwxzç]",
}
# The spellings that stray furthest from the common table are worth recognising by their commonest words.
_TELLTALES = {
    "eng": regex.compile(r"\b(?:the|and|of|that|it|with|you|she|his|this|they|have|were|are|but|what)\b"),
    "fra": regex.compile(
        r"\b(?:les|et|est|une|dans|pour|pas|vous|nous|avec|aux?|du|ces?|sur|[cjq]u?['’]\w+)\b"
    ),
    "deu": regex.compile(r"\b(?:der|und|ist|nicht|ich|eine?|sie|mit|auf|dem|sich|zu|wir|auch)\b"),
    "zho": regex.compile(r"[的了是们这个不在我他]"),
}
_TELLING_SHARE = 0.08
# Filled pauses last several syllables. "um" and "er" are ordinary words in other languages.
_FILLER = regex.compile(r"(?P<vowel>u+h+|[eéäöaə]h+|h?euh+|heu|э+)?(?P<hum>(?<=.)m+|h+m+|mm+|mhm)?")
_ENGLISH_FILLERS = {"um": "uhm", "umm": "uhm", "er": "uh", "erm": "uhm"}
_UNWRITTEN_VOWEL = parse_sound("V?")
_UNREADABLE = tuple(parse_sound(notation) for notation in ("C?", "V", "C?"))


class _Rules:
    def __init__(self, spelling: str) -> None:
        rules = [
            line.split()
            for table in dict.fromkeys([spelling, COMMON])
            for line in (_TABLES / f"{table}.txt").read_text(encoding="utf-8").splitlines()
            if line and not line.startswith("#")
        ]
        patterns = [regex.sub("[VFC]", lambda kind: _LETTER_CLASSES[kind[0]], rule[0]) for rule in rules]
        self.pattern = regex.compile("|".join(f"({pattern})" for pattern in patterns))
        self.sounds = [[parse_sound(notation) for notation in notations] for _, *notations in rules]
        # An accented letter counts as itself only where a rule gives it a sound of its own.
        self.letters = {c for rule in rules for c in regex.sub(r"\(\?<?[=!][^)]*\)", "", rule[0])}

    def read(self, letters: str) -> list[Sound]:
        return [
            sound for match in self.pattern.finditer(letters) for sound in self.sounds[match.lastindex - 1]
        ]


_load_rules = cache(_Rules)


@cache
def _find_table(language: str) -> str:
    code = normalise_language(language)
    code = _SAME_SPELLING.get(code, code)
    return code if f"{code}.txt" in {table.name for table in _TABLES.iterdir()} else COMMON


def choose_spelling(words: Sequence[str], language: str | None) -> str:
    """The name of the table that serves a language or, where none is named, these words."""
    if language:
        return _find_table(language)
    text = " ".join(words).lower()
    counts = {name: len(pattern.findall(text)) for name, pattern in _TELLTALES.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] >= _TELLING_SHARE * len(words) else COMMON


@lru_cache(maxsize=50_000)
def pronounce(word: str, spelling: str, language: str | None = None) -> tuple[Sound, ...]:
    """A word's sounds in order; never none. `language` helps to romanise other scripts."""
    if is_tag(word):
        return (NOISE,)
    rules = _load_rules(spelling)
    text = unicodedata.normalize("NFC", word.lower()).replace("’", "'")
    if text and (
        filler := _FILLER.fullmatch(_ENGLISH_FILLERS.get(text, text) if spelling == "eng" else text)
    ):
        return (HESITATION,) * bool(filler["vowel"]) + (HUM,) * bool(filler["hum"])
    if regex.search(r"[\p{L}--\p{Latin}]", text, regex.V1):
        text = romanise(text, language)
    text = "".join(c if c in rules.letters or not c.isalnum() else romanise(c) for c in text)
    parts = regex.findall(r"[\w%&+=@€$£°§]+(?:['·]\w*)*", text.replace("_", " "))
    sounds = [sound for part in parts for sound in rules.read(part)]
    if omits_vowels(word):
        sounds = [step for sound in sounds for step in (sound, _UNWRITTEN_VOWEL)]
    return tuple(sounds) or _UNREADABLE
