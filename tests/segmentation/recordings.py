"""A corpus of synthetic syllables whose phones and words are known."""

import numpy as np
import soundfile
from scipy.signal import lfilter

from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier
from corpus.importing import import_corpus

RATE_HZ = 16_000
PAUSE_S = 0.3
PHONE_S = 0.125
FORMANTS_HZ = {"a": (750, 1200, 2500), "m": (250,)}


def _sound(phone, generator):
    length = round(PHONE_S * RATE_HZ)
    if phone == "s":
        return 0.02 * np.diff(generator.standard_normal(length + 2), 2)
    samples = lfilter(
        [1], [1, -0.9], np.diff(np.floor(np.cumsum(np.linspace(135, 115, length + 1)) / RATE_HZ))
    )
    for formant_hz in FORMANTS_HZ[phone]:
        samples = lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * formant_hz / RATE_HZ), 0.98**2], samples)
    samples -= samples.mean()
    return samples / np.abs(samples).max() * generator.uniform(0.8, 1) * (0.4 if phone == "a" else 0.1)


def write_recording(
    folder, name, text="sama sasa", *, phones=False, word_times=False, seed=0, pause_s=PAUSE_S
):
    """Each letter is a phone of PHONE_S, with a pause at either end."""
    generator, letters = np.random.default_rng(seed), text.replace(" ", "")
    pause = np.zeros(round(pause_s * RATE_HZ))
    samples = np.concatenate([pause, *(_sound(letter, generator) for letter in letters), pause])
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(f"{path}.wav", samples + 1e-4 * generator.standard_normal(len(samples)), RATE_HZ)
    path.with_name(f"{path.name}.txt").write_text(text)

    def spread(labels):
        edges_s = (pause_s + PHONE_S * np.cumsum([0, *map(len, labels)])).round(6).tolist()
        return list(zip(edges_s, edges_s[1:], labels, strict=False))

    wanted = [("phones", list(letters))] * phones + [("words", text.split())] * word_times
    if tiers := [Tier(tier, "interval", spread(labels)) for tier, labels in wanted]:
        path.with_name(f"{path.name}.TextGrid").write_bytes(write_textgrid(tiers, len(samples) / RATE_HZ))


def upload(project, folder):
    import_corpus(project, folder, lambda fraction: None)
