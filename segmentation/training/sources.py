"""The speech that the shipped models learn from. docs/model-card.md gives its credit and licences."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from corpus.formats.audio import read_audio
from corpus.formats.collection import open_corpus
from segmentation.acoustics import RATE_HZ
from segmentation.acoustics.frames import Floats
from segmentation.hmm import NetworkModel
from segmentation.phones import classify_phones
from segmentation.training.examples import Example, make_example
from segmentation.training.excerpts import string_together
from segmentation.training.forcing import Step, force_alignment, pronounce
from segmentation.training.labelled_corpus import read_labels
from segmentation.training.synthetic import VOICES, synthesise_words
from segmentation.training.transcribed import Utterance, list_utterances
from workspace.errors import InputError

_HELD_OUT_SPEAKERS = ("09", "15")
_UTTERANCES_PER_VOICE = 150

FIRST_TRANSCRIBED_ROUND = 4
_TRANSCRIBED_SHARE = 0.9
_HELD_OUT_VOICES = ("KLettres hu", "KLettres uk", "Tux Paint ro", "Asterisk it")
_MOST_TRANSCRIBED_PER_VOICE = 600
_LONGEST_TRANSCRIBED_S = 7
_UTTERANCES_PER_STRING = 6

Transcribed = dict[str, list[tuple[Floats, list[Step]]]]

_RUSSIAN_IPA = {"sh": "ʂ", "zh": "ʐ", "ch": "tɕ", "sch": "ɕ", "c": "ts", "h": "x", "hh": "x", "pau": ""}
_RUSSIAN_IPA |= {"a": "ɐ", "ay": "ə", "ae": "ə", "y": "ɨ", "yy": "ɨ"}
# The labels of festvox-ru run this much early.
_RUSSIAN_DELAY_S = 0.02


@dataclass(frozen=True)
class Source:
    """`share` is its weight in training. Until its `first_round` it can serve to choose settings on."""

    name: str
    examples: list[Example]
    share: float
    has_manual_edges: bool = False
    first_round: int = 1
    is_synthetic: bool = False


def _read_set(folder: Path) -> list[tuple[str, Example]]:
    with open_corpus(folder) as entries:
        labelled = read_labels(entries, str(folder))
        return list(
            zip((entry.speaker for entry, *_ in labelled.recordings), labelled.examples(), strict=True)
        )


def _read_festvox(labels: Path) -> Example:
    rows = [
        line.split() for line in labels.read_text(encoding="ascii").partition("#")[2].strip().splitlines()
    ]
    edges_s = [0, *(float(row[0]) + _RUSSIAN_DELAY_S for row in rows)]
    # A doubled letter marks a palatalised consonant or a stressed vowel.
    ipa = [_RUSSIAN_IPA.get(row[2], row[2][0]) for row in rows]
    samples = read_audio(labels.parents[1] / "wav" / f"{labels.stem}.wav", RATE_HZ).samples
    intervals = [(*span, phone) for span, phone in zip(pairwise(edges_s), ipa, strict=True)]
    return make_example(samples, intervals, classify_phones(ipa, "ipa"))


def read_sources(speech: Path, share: Path) -> list[Source]:
    """`speech` holds the folders de_emodb, en_ljspeech and es_css10. `share` is /usr/share."""
    festvox_ru = share / "festival" / "voices" / "russian"
    russian = [_read_festvox(path) for path in sorted(festvox_ru.rglob("*.lab"))]
    if not russian:
        raise InputError(f"{festvox_ru} holds no .lab files. Install Debian's festvox-ru.")
    german = _read_set(speech / "de_emodb")
    rng = np.random.default_rng(0)
    invented = [synthesise_words(voice, rng) for voice in VOICES for _ in range(_UTTERANCES_PER_VOICE)]
    sources = [
        Source(
            "German",
            [each for who, each in german if who not in _HELD_OUT_SPEAKERS],
            0.30,
            has_manual_edges=True,
        ),
        Source(
            "German, two more speakers",
            [each for who, each in german if who in _HELD_OUT_SPEAKERS],
            0.10,
            has_manual_edges=True,
            first_round=3,
        ),
        Source("Russian", russian, 0.22),
        Source("English", [each for _, each in _read_set(speech / "en_ljspeech")], 0.09),
        Source("Spanish", [each for _, each in _read_set(speech / "es_css10")], 0.11, first_round=3),
        Source("invented words", invented, 0.18, is_synthetic=True),
    ]
    return [
        replace(
            source, examples=[replace(each, exact_edges=source.has_manual_edges) for each in source.examples]
        )
        for source in sources
    ]


def read_transcribed(share: Path) -> Transcribed:
    """Each voice's recordings, with the phones that their texts should have."""
    listed: dict[str, list[Utterance]] = defaultdict(list)
    try:
        for utterance in list_utterances(share):
            listed[utterance.voice].append(utterance)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing. Install the model card's packages.") from error
    voices: Transcribed = defaultdict(list)
    rng = np.random.default_rng(0)
    for voice, utterances in listed.items():
        for index in rng.permutation(len(utterances))[:_MOST_TRANSCRIBED_PER_VOICE]:
            utterance = utterances[index]
            try:
                samples = utterance.read_samples()
            except InputError:  # A few of the packages' files are empty.
                continue
            if len(samples) < _LONGEST_TRANSCRIBED_S * RATE_HZ:
                voices[voice].append((samples, pronounce(utterance.text, utterance.language)))
    return voices


def label_transcribed(voices: Transcribed, model: NetworkModel) -> list[Source]:
    """A source for each voice. Its share grows with the root of its length, since variety counts for more."""
    sources = []
    for voice, utterances in voices.items():
        aligned = [each for samples, steps in utterances if (each := force_alignment(samples, steps, model))]
        strings = [
            string_together(aligned[first : first + _UTTERANCES_PER_STRING])
            for first in range(0, len(aligned), _UTTERANCES_PER_STRING)
        ]
        weight = np.sqrt(sum(each.duration_s for each in strings))
        first_round = FIRST_TRANSCRIBED_ROUND + (voice in _HELD_OUT_VOICES)
        sources.append(Source(voice, strings, weight, first_round=first_round))
    total = sum(source.share for source in sources)
    return [replace(source, share=_TRANSCRIBED_SHARE * source.share / total) for source in sources]
