"""Invented words in Flite's voices: synthetic speech with more kinds of word edge than any corpus here."""

import subprocess
import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

from segmentation.phones import classify_phones
from segmentation.training.examples import Example, make_example

VOICES = ("kal16", "awb", "rms", "slt")

_ONSETS = "p b t d k g ch j f v th s z sh zh h m n l r w y m n l b d g mb nd pl tr kw st sk br ts".split()  # noqa: SIM905
_VOWELS = "a e i o u a a ah ee oo aw ay oh ai ow".split()  # noqa: SIM905
_CODAS = "p t k b d g f v s z sh ch m n ng l r m n nt st".split()  # noqa: SIM905


def _invent_word(rng: np.random.Generator) -> str:
    syllables = [
        rng.choice(_ONSETS) * int(index > 0 or rng.random() < 0.85)
        + rng.choice(_VOWELS)
        + rng.choice(_CODAS) * int(rng.random() < 0.3)
        for index in range(rng.integers(1, 4))
    ]
    return "".join(syllables)


def synthesise_words(voice: str, rng: np.random.Generator) -> Example:
    """A few invented words, most of them said alone. Needs the program `flite`."""
    text = " ".join(_invent_word(rng) + rng.choice([",", ".", "?", ""]) for _ in range(6))
    settings = {"duration_stretch": rng.uniform(0.9, 1.4), "f0_shift": np.exp(rng.uniform(-0.2, 0.4))}
    options = [part for name, value in settings.items() for part in ("--setf", f"{name}={value:.3f}")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words.wav")
        command = ["flite", "-voice", voice, *options, "-psdur", "-t", text, "-o", str(path)]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        samples = soundfile.read(path, dtype="float32")[0]
    ends = [("", "0"), *(tuple(item.split(":")) for item in printed.split())]
    intervals = [(float(start), float(end), phone) for (_, start), (phone, end) in pairwise(ends)]
    phones = classify_phones((phone for *_, phone in intervals), "arpabet")
    return replace(make_example(samples, intervals, phones), exact_edges=False)
