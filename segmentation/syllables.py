"""Any script as Latin letters, and what those letters let one expect of the speech."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from corpus.formats.words import display_form, is_tag
from segmentation.segments import Sonorants

# Spelling rules go by ISO 639-3, while manifests often have two letters or a name.
_OTHER_NAMES = {
    "ara": "ar arabic", "bel": "be belarusian", "bul": "bg bulgarian", "deu": "de ger german",
    "ell": "el gre greek", "eng": "en english", "fas": "fa per persian", "fra": "fr fre french",
    "heb": "he hebrew", "kaz": "kk kazakh", "kir": "ky kyrgyz", "lav": "lv latvian",
    "lit": "lt lithuanian", "mkd": "mk macedonian", "oss": "os ossetian", "pus": "ps pashto",
    "rus": "ru russian", "srp": "sr serbian", "tur": "tr turkish", "uig": "ug uyghur",
    "ukr": "uk ukrainian", "yid": "yi yiddish", "spa": "es spanish", "cat": "ca catalan",
    "por": "pt portuguese", "ita": "it italian", "nld": "nl dut dutch", "pol": "pl polish",
    "ces": "cs cze czech", "slk": "sk slo slovak", "hun": "hu hungarian", "jpn": "ja japanese",
    "zho": "zh chi cmn chinese mandarin", "fin": "fi finnish", "swe": "sv swedish", "ron": "ro rum romanian",
}  # fmt: skip
_LANGUAGE_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}

# Latin letters that are no plain letter with an accent, and the numerals that uroman turns into digits.
_SPELLINGS = str.maketrans({
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "dh", "þ": "th", "ı": "i",
    "零": "ling", "〇": "ling", "一": "yi", "二": "er", "两": "liang", "兩": "liang", "三": "san", "四": "si",
    "五": "wu", "六": "liu", "七": "qi", "八": "ba", "九": "jiu", "十": "shi", "百": "bai", "千": "qian",
    "万": "wan", "萬": "wan", "亿": "yi", "億": "yi",
})  # fmt: skip

_MUTE_ENDINGS = {
    "eng": re.compile(r"(?<![^aeiouyl]l)e$|(?<![cghsxz])e(?=s$)|(?<![td])e(?=d$)"),
    "fra": re.compile(r"es?$"),
}
_ABJADS = ("ARABIC", "HEBREW", "SYRIAC")
_CONSONANT_DIGRAPH = re.compile(r"[cgkpstz]h")
_VOWEL = re.compile(r"[aeiou]|y(?![aeiou])")
_VOWEL_RUNS = re.compile("V+")


def normalise_language(language: str | None) -> str:
    """`fr-CA`, `French` and `fre` are all `fra`. A language without special rules keeps its own code."""
    name = re.split(r"[-_ ]", (language or "").strip().lower())[0]
    return _LANGUAGE_CODES.get(name, name)


@cache
def _load_romaniser() -> Any:
    import uroman  # Its tables take seconds to load.

    return uroman.Uroman()


@lru_cache(maxsize=100_000)
def romanise(word: str, language: str | None = None) -> str:
    """One word in lower-case Latin letters. Digits and punctuation stay."""
    word = unicodedata.normalize("NFC", word.lower()).translate(_SPELLINGS)
    plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    if all(c.isascii() or not c.isalnum() for c in plain):
        return plain
    return _load_romaniser().romanize_string(word, lcode=normalise_language(language) or None).lower()


def _spell_in_classes(word: str, language: str | None) -> str:
    """A word's likely sounds as V, N (sonorant consonant) and C."""
    # A digit is spoken as about one and a half syllables in most languages; take one.
    letters = re.sub(r"[^a-z]", "", re.sub(r"\d", "ta", romanise(word, language)))
    mute_ending = _MUTE_ENDINGS.get(normalise_language(language))
    if mute_ending and not word.rstrip(".,;:!?»\"')s").endswith("é"):
        shortened = mute_ending.sub("", letters)
        letters = shortened if _VOWEL.search(shortened) else letters
    classes = _VOWEL.sub("V", _CONSONANT_DIGRAPH.sub("C", letters))
    classes = re.sub("[a-z]", "C", re.sub("[lmnrwy]", "N", classes))
    if omits_vowels(word):
        # The languages of these scripts seldom have more than two consonants in a row.
        return re.sub(r"([CN])([CN])", r"\1V\2", classes)
    return classes


def estimate_syllables(words: Sequence[str], language: str | None = None) -> int:
    """Roughly how many syllables the words have: their runs of vowel letters.

    >>> estimate_syllables(["Little", "boats", "sailed", "home."], "en")
    5
    """
    spellings = [_spell_in_classes(word, language) for word in words if not is_tag(word)]
    return sum(len(_VOWEL_RUNS.findall(classes)) or "N" in classes for classes in spellings)


def estimate_v_segments(words: Sequence[str], language: str | None, sonorants: Sonorants) -> int:
    """How many V segments a reading of the words should have.

    Fewer than their syllables, since a V segment runs on until a C or a pause, also into the next
    word. A pause is expected at punctuation.
    """
    spoken = "".join(
        "S"
        if is_tag(display_form(word))
        else _spell_in_classes(word, language) + "S" * _ends_in_punctuation(word)
        for word in words
    )
    return len(_VOWEL_RUNS.findall(spoken.replace("N", sonorants)))


def omits_vowels(word: str) -> bool:
    """Whether the word is in a script that leaves short vowels unwritten."""
    return any(unicodedata.name(letter, "").startswith(_ABJADS) for letter in word)


def _ends_in_punctuation(word: str) -> bool:
    return bool(word) and unicodedata.category(word[-1]).startswith("P") and word[-1] not in "'’-"
