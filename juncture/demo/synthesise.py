"""Speak the demo's texts again, after a change to corpus/manifest.csv.

    uv run --with piper-tts --with huggingface-hub python -m juncture.demo.synthesise

The voice is Piper's en_US-ljspeech-medium, which was trained on the public-domain LJ Speech recordings.
"""

import csv
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice

from juncture.demo import CORPUS

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE_HZ = 24_000
MARGIN = np.zeros(RATE_HZ // 5, np.float32)


def synthesise(folder: Path) -> None:
    voice = PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    )
    for row in csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()):
        parts = [MARGIN]
        for sentence in voice.synthesize(row["text"]):
            parts += [0.7 * soxr.resample(sentence.audio_float_array, sentence.sample_rate, RATE_HZ), MARGIN]
        samples = np.concatenate(parts)
        soundfile.write(folder / row["file"], samples, RATE_HZ, "OPUS", format="OGG", compression_level=0.9)


if __name__ == "__main__":
    synthesise(CORPUS)
