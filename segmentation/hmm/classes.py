"""The sounds that the network tells apart. They are coarse enough to mean the same in any language."""

# Each class with the IPA letters that it covers.
_LETTERS = {
    "S": {"sil": ""},
    "V": {"i": "iɪɩ", "e": "eɛ", "a": "aæɐɑʌɶ", "o": "oɔɒɤ", "u": "uʊɯɷ", "schwa": "əɘɜɞɵɨʉyʏøœɚɝᵻᵿɿʅ"},
    "N": {"m": "mɱ", "n": "nɳɲŋɴȵ", "l": "lɫɭʎʟȴɺ", "r": "rɾɽɹɻʀʙⱱ", "j": "jɥ", "w": "wʋɰ"},
    "C": {
        "p": "pʘ",
        "b": "bɓ",
        "t": "tʈȶǀǃǂǁ",
        "d": "dɖɗȡ",
        "k": "kcq",
        "g": "gɡɟɢʄɠʛ",
        "ch": "",
        "f": "fɸθʍ",
        "v": "vβð",
        "s": "s",
        "z": "z",
        "sh": "ʃʂɕɬɧ",
        "zh": "ʒʐʑʝɮ",
        "x": "xχçħʜʁ",
        "h": "hɦʔʡʕʢ",
    },
}

PHONE_CLASSES = tuple(name for members in _LETTERS.values() for name in members)
# S is silence, V a vowel, N a sonorant consonant and C an obstruent.
BROAD_CLASSES = {name: broad for broad, members in _LETTERS.items() for name in members}

_CLASS_OF_LETTER = {
    letter: name for members in _LETTERS.values() for name, letters in members.items() for letter in letters
} | {"ɣ": "g"}


def phone_classes(broad: str, manner: str, ipa: str) -> tuple[str, ...]:
    """The classes that a phone passes through: two for a diphthong, or `broad` if no finer one is known."""
    if manner == "affricate":
        return ("zh" if _CLASS_OF_LETTER.get(ipa[0]) in ("b", "d", "g") else "ch",)
    names = [_CLASS_OF_LETTER.get(letter, "") for letter in ipa]
    names = list(dict.fromkeys(name for name in names if BROAD_CLASSES.get(name) == broad))
    return tuple(names[: 2 if broad == "V" else 1]) or (broad,)
