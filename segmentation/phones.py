"""What kind of sound a phone label names, in IPA, SAMPA, ARPAbet or the researcher's own table.

The broad classes are V (vowel), N (sonorant consonant), C (obstruent), S (silence) and X (not
understood, or not speech). X is left out of training and of every check.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from segmentation.segments import Sonorants

Alphabet = Literal["ipa", "sampa", "arpabet", "classes"]
Interval = tuple[float, float, str]

BROAD_CLASSES = ("V", "N", "C", "S", "X")


@dataclass(frozen=True)
class Phone:
    """`ipa` is the label's IPA letters without diacritics; it is empty where only the class is known."""

    broad: str
    manner: str = ""
    ipa: str = ""


SILENCE = Phone("S")
UNKNOWN = Phone("X")

_IPA_BY_MANNER = {
    "vowel": "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿɿʅɩɷ",
    "glide": "jwɥɰʋ",
    "liquid": "lɫɭʎʟȴɺrɾɽɹɻʀʙⱱ",
    "nasal": "mɱnɳɲŋɴȵ",
    "fricative": "ɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕhɦɬɮʍɧʜʢ",
    "stop": "pbtdʈɖcɟkɡgqɢʔʡȶȡɓɗʄɠʛʘǀǃǂǁ",
}
_MANNERS = {letter: manner for manner, letters in _IPA_BY_MANNER.items() for letter in letters}
_LIGATURES = str.maketrans({"ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ", "g": "ɡ"})


def _pairs(table: str) -> dict[str, str]:
    cells = table.split()
    return dict(zip(cells[::2], cells[1::2], strict=True))


# X-SAMPA, which contains the SAMPA of each language. Lower-case letters stand for themselves.
_SAMPA = _pairs(r"""
    A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ  R ʁ  S ʃ  T θ
    U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  @ ə  { æ  } ʉ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ  9 œ  & ɶ  ? ʔ
    d` ɖ  l` ɭ  n` ɳ  r` ɽ  s` ʂ  t` ʈ  z` ʐ  @` ɚ  3` ɝ  r\` ɻ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ
    v\ ʋ  x\ ɧ  z\ ʑ  B\ ʙ  G\ ɢ  H\ ʜ  I\ ɨ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ʉ  X\ ħ
    @\ ɘ  3\ ɞ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ  |\ ǀ  |\|\ ǁ  =\ ǂ
""") | {letter: letter for letter in "abcdefghijklmnopqrstuvwxyz"}
_SAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_SAMPA, key=len, reverse=True))))
_SAMPA_MARK = re.compile(r"""_[^sSzZfj]|_j|[_:~"%'=/*^.)-]""")

# With the additions of TIMIT and Buckeye.
_ARPABET = _pairs("""
    AA ɑ  AE æ  AH ʌ  AO ɔ  AW aʊ  AX ə  AX-H ə  AXR ɚ  AY aɪ  EH ɛ  ER ɝ  EY eɪ  IH ɪ  IX ɨ  IY i
    OW oʊ  OY ɔɪ  UH ʊ  UW u  UX ʉ  B b  CH tʃ  D d  DH ð  DX ɾ  EL l  EM m  EN n  ENG ŋ  F f  G ɡ
    HH h  HV ɦ  JH dʒ  K k  L l  M m  N n  NG ŋ  NX n  P p  Q ʔ  R ɹ  S s  SH ʃ  T t  TH θ  TQ ʔ  V v
    W w  WH ʍ  Y j  Z z  ZH ʒ  BCL b  DCL d  GCL ɡ  KCL k  PCL p  TCL t
""")

_SILENCES = {"", "#", "_", "+", "...", "h#", "sil", "sp", "pau", "epi", "pause", "<p:>", "<p>", "<sil>"}
_NOT_SPEECH = re.compile(r"spn|nsn|fp|gb|unk|dummy|[<\[({].{2,}[>\])}]", re.IGNORECASE)
_KALDI_POSITION = re.compile(r"_[BIES]$")


def _spell_in_ipa(label: str, alphabet: Alphabet) -> str:
    """The label's IPA letters, or nothing if any part of it is foreign to the alphabet."""
    if alphabet == "arpabet":
        return _ARPABET.get(_KALDI_POSITION.sub("", label).upper().rstrip("012"), "")
    if alphabet == "sampa":
        bare = _SAMPA_MARK.sub("", label.replace("=\\", "!\\"))
        symbols = _SAMPA_SYMBOL.findall(bare)
        label = "".join(_SAMPA[symbol] for symbol in symbols) if "".join(symbols) == bare else ""
    # ç is a letter of its own, which decomposition would turn into the stop c.
    decomposed = unicodedata.normalize("NFD", label.translate(_LIGATURES)).replace("c\u0327", "ç")
    letters = [c for c in decomposed if c in _MANNERS or unicodedata.category(c) in ("Ll", "Lu", "Lo")]
    return "".join(letters) if all(letter in _MANNERS for letter in letters) else ""


def _describe_ipa(ipa: str) -> Phone:
    manners = [_MANNERS[letter] for letter in ipa]
    if "vowel" in manners:
        # Diphthongs and r-coloured vowels are one sound; a syllable or a word is not.
        is_one_sound = all(_MANNERS[letter] in ("vowel", "glide") or letter in "ɹɻ" for letter in ipa)
        return Phone("V", "vowel", ipa) if is_one_sound else UNKNOWN
    if "stop" in manners:
        is_affricate = "fricative" in manners[manners.index("stop") :] and not ipa.endswith("h")
        return Phone("C", "affricate" if is_affricate else "stop", ipa)
    if "fricative" in manners:
        return Phone("C", "fricative", ipa)
    return Phone("N", manners[0], ipa) if manners else UNKNOWN


def describe_phone(label: str, alphabet: Alphabet) -> Phone:
    """The class and manner of one label.

    >>> describe_phone("tS", "sampa")
    Phone(broad='C', manner='affricate', ipa='tʃ')
    """
    label = label.strip()
    if _KALDI_POSITION.sub("", label).lower() in _SILENCES:
        return SILENCE
    if alphabet == "classes":
        return Phone(label.upper()) if label.upper() in BROAD_CLASSES else UNKNOWN
    if _NOT_SPEECH.fullmatch(label):
        return UNKNOWN
    return _describe_ipa(_spell_in_ipa(label, alphabet))


def guess_alphabet(labels: Iterable[str]) -> Alphabet:
    """The alphabet that reads most of the labels. Give it a whole corpus: a short word fits several."""
    counts = Counter(label for label in labels if describe_phone(label, "ipa") != SILENCE)

    def count_understood(alphabet: Alphabet) -> int:
        return sum(n for label, n in counts.items() if describe_phone(label, alphabet).broad != "X")

    # C, V and S are also SAMPA, and so is nearly all of ARPAbet: a few stray labels must not decide for it.
    candidates: tuple[Alphabet, ...] = ("classes", "arpabet", "ipa", "sampa")
    understood = {alphabet: count_understood(alphabet) for alphabet in candidates}
    for small in candidates[:2]:
        if understood[small] > 0.9 * counts.total():
            return small
    return max(candidates[2:], key=understood.__getitem__)


def classify_phones(
    labels: Iterable[str], alphabet: Alphabet | None = None, table: Mapping[str, str] | None = None
) -> dict[str, Phone]:
    """Describe every distinct label. `table` (label to broad class) overrules the alphabet."""
    labels, table = list(labels), table or {}
    alphabet = alphabet or guess_alphabet(label for label in labels if label not in table)
    phones = {label: describe_phone(label, alphabet) for label in {"", *labels}}
    overruled = {label for label in phones if label in table and table[label] != phones[label].broad}
    return phones | {label: Phone(table[label]) for label in overruled}


def merge_neighbours(intervals: Iterable[Interval], sonorants: Sonorants | None = None) -> list[Interval]:
    """Join consecutive intervals of one class, after counting N as `sonorants` if that is given."""
    merged: list[Interval] = []
    for start_s, end_s, broad in intervals:
        broad = sonorants if broad == "N" and sonorants else broad
        if merged and merged[-1][2] == broad:
            start_s = merged.pop()[0]
        merged.append((start_s, end_s, broad))
    return merged


def fill_gaps(intervals: Iterable[Interval], duration_s: float, label: str = "") -> list[Interval]:
    """Cover 0 to `duration_s` exactly once: gaps get `label`, overlaps and overhangs are cut off."""
    covered: list[Interval] = []
    reached_s = 0.0
    for start_s, end_s, text in [*sorted(intervals), (duration_s, duration_s, label)]:
        start_s, end_s = min(start_s, duration_s), min(end_s, duration_s)
        # Label files round their times, which leaves slivers that are no pauses.
        if start_s - reached_s > 0.001:
            covered.append((reached_s, start_s, label))
            reached_s = start_s
        if end_s > max(start_s, reached_s):
            covered.append((reached_s, end_s, text))
            reached_s = end_s
    if covered:
        covered[-1] = (covered[-1][0], duration_s, covered[-1][2])
    return covered
