"""From a written word to its likely sounds, by a few rules per language and no dictionary."""

import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

import regex

from segmentation.alignment.sounds import NOISE, Sound, parse_sound
from segmentation.syllables import is_tag, normalise_language, omits_vowels, romanise

COMMON = "common"

_TABLES = files(__package__) / "spellings"
_SAME_SPELLING = {"slk": "ces"}
_LETTER_CLASSES = {
    "V": "[aeiouyàáâãäåæèéêëěìíîïòóôõöøœùúûüůýąę]",
    "F": "[eiyèéêëìíîï]",
    "C": "[bcdfghjklmnpqrstvwxzç]",
}
_UNWRITTEN_VOWEL = parse_sound("unwritten vowel", "V?")
_UNREADABLE = tuple(parse_sound("unreadable", notation) for notation in ("C?", "V", "C?"))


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
        self.sounds = [
            [parse_sound(f"{pattern} {step}", notation) for step, notation in enumerate(notations)]
            for pattern, *notations in rules
        ]
        # An accented letter counts as itself only where a rule gives it a sound of its own.
        self.letters = {c for rule in rules for c in regex.sub(r"\(\?<?[=!][^)]*\)", "", rule[0])}

    def read(self, letters: str) -> list[Sound]:
        return [
            sound for match in self.pattern.finditer(letters) for sound in self.sounds[match.lastindex - 1]
        ]


_load_rules = cache(_Rules)


@cache
def find_spelling(language: str | None) -> str:
    """The name of the table that serves a language."""
    code = normalise_language(language)
    code = _SAME_SPELLING.get(code, code)
    return code if f"{code}.txt" in {table.name for table in _TABLES.iterdir()} else COMMON


@lru_cache(maxsize=50_000)
def pronounce(word: str, spelling: str, language: str | None = None) -> tuple[Sound, ...]:
    """A word's sounds in order; never none. `language` helps to romanise other scripts."""
    if is_tag(word):
        return (NOISE,)
    rules = _load_rules(spelling)
    text = unicodedata.normalize("NFC", word.lower()).replace("’", "'")
    if regex.search(r"[\p{L}--\p{Latin}]", text, regex.V1):
        text = romanise(text, language)
    text = "".join(c if c in rules.letters or not c.isalnum() else romanise(c) for c in text)
    parts = regex.findall(r"[\w%&+=@€$£°§]+(?:['·]\w*)*", text.replace("_", " "))
    sounds = [sound for part in parts for sound in rules.read(part)]
    if omits_vowels(word):
        sounds = [step for sound in sounds for step in (sound, _UNWRITTEN_VOWEL)]
    return tuple(sounds) or _UNREADABLE
