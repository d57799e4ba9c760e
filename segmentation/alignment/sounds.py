"""What a letter may sound like to the segmenter, which hears only broad phone classes and often errs."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from segmentation.hmm.classes import PHONE_CLASSES

SILENCE = PHONE_CLASSES.index("sil")

_VOWELS = "i e a o u schwa"
_CONSONANTS = "m n l r j w p b t d k g ch f v s z sh zh x h"
_WILDCARDS = {"V": _VOWELS, "C": _CONSONANTS, "*": f"{_VOWELS} {_CONSONANTS}"}

# The classes one phonetic feature away. A stop's closure can pass for silence.
_NEIGHBOURS = {
    "i": "e j schwa", "e": "i a schwa", "a": "e o schwa", "o": "a u schwa", "u": "o w schwa",
    "schwa": "e a o i u", "m": "n", "n": "m l", "l": "r n w o", "r": "l schwa v d", "j": "i e",
    "w": "u o l v", "p": "b t k sil", "b": "p d g v", "t": "d p k ch sil", "d": "t b g v",
    "k": "g t p sil", "g": "k d b v", "ch": "t sh zh s", "f": "s v x t", "v": "b d f w z",
    "s": "z sh f", "z": "s zh v", "sh": "s ch zh", "zh": "sh ch z d", "x": "h f sh k", "h": "x sil f",
}  # fmt: skip
_OWN, _NEAR, _SAME_KIND, _ANY = 0.62, 0.28, 0.085, 0.015

# A wildcard is spread so thinly that, unaided, it would lose its frames to the words around it.
_WILDCARD_MATCH, _VAGUE_MATCH = 2.5, 1.2

_PRESENCE = {"": 0.98, ":": 0.99, "!": 0.8, "?": 0.5, "??": 0.1}
_VOWEL_S, _LONG_VOWEL_S, _CONSONANT_S, _WEAK_S = 0.08, 0.11, 0.07, 0.055


@dataclass(frozen=True, eq=False)
class Sound:
    """One step of a word's pronunciation.

    `weights` (classes,) says how often the segmenter hears
    each phone class in it, and `presence` how often it is spoken at all. Vowels and nasals `can_linger`.
    """

    weights: NDArray[np.float32]
    presence: float
    duration_s: float
    can_linger: bool = False


def _spread_over(names: str) -> NDArray[np.float64]:
    chosen = np.isin(PHONE_CLASSES, names.split())
    return chosen / chosen.sum()


@cache
def _hear(phone: str) -> NDArray[np.float64]:
    anything = _ANY * _spread_over(_WILDCARDS["*"])
    if phone in _WILDCARDS:
        return _WILDCARD_MATCH * _spread_over(_WILDCARDS[phone]) + anything
    same_kind = _spread_over(_VOWELS if phone in _VOWELS.split() else _CONSONANTS)
    near = _spread_over(_NEIGHBOURS[phone])
    return _OWN * _spread_over(phone) + _NEAR * near + _SAME_KIND * same_kind + anything


def parse_sound(notation: str) -> Sound:
    """A sound as the spelling tables write it, such as `z|s??`."""
    phones = notation.rstrip(":!?")
    mark = notation[len(phones) :]
    choices = phones.split("|")
    if mark:
        duration_s = _LONG_VOWEL_S if mark == ":" else _WEAK_S
    else:
        duration_s = _VOWEL_S if choices[0] in ("V", *_VOWELS.split()) else _CONSONANT_S
    weights = np.asarray(np.mean([_hear(phone) for phone in choices], axis=0), np.float32)
    return Sound(weights, _PRESENCE[mark], duration_s, choices[0] in ("V", "m", "n", *_VOWELS.split()))


def _make_vague(phones: str, silent_share: float, presence: float, duration_s: float) -> Sound:
    """The segmenter takes breaths, creak and mumbling for silence as often as not."""
    spoken = np.mean([_hear(phone) for phone in phones.split()], axis=0)
    weights = _VAGUE_MATCH * spoken + silent_share * _spread_over("sil")
    return Sound(weights.astype(np.float32), presence, duration_s)


NOISE = _make_vague("*", 0.15, 0.99, 0.4)
HESITATION = _make_vague("schwa a e", 0.1, 0.99, 0.3)
HUM = _make_vague("m n", 0.1, 0.9, 0.2)
