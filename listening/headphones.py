"""Headphone checks: three sounds, of which one stands out only when each ear hears its own channel.

Woods et al. (2017, doi:10.3758/s13414-017-1361-2) ask for the quietest of three tones. One has opposite
polarity in the two channels and cancels between loudspeakers, where it is mistaken for the quiet one.
Milne et al. (2021, doi:10.3758/s13428-020-01514-0) ask which of three noises hides a faint tone. That
Huggins pitch exists only in the phase difference between the ears.

Everything follows from a seed, which must stay on the server.
"""

import io
import wave
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TRIAL_COUNT = 6
ATTEMPTS = {"woods": 1, "milne": 2}
PASS_MARKS = {"woods": 5, "milne": 6}

RATE_HZ = 22_050
SOUND_S = 1.0
GAP_S = 0.5
RAMP_S = 0.1
LEVEL_RMS = 0.1
TONE_HZ = 200.0
QUIET_DB = -6.0
HUGGINS_BAND_HZ = (600 * 0.94, 600 * 1.06)

Signal = NDArray[np.float64]


class HeadphoneScore(NamedTuple):
    correct: int
    passed: bool


def find_target(method: str, seed: int, attempt: int, trial: int) -> int:
    """The right answer, 1, 2 or 3. Attempts and trials count from 0."""
    return _arrange(method, seed, attempt, trial)[0] + 1


def score_attempt(method: str, seed: int, attempt: int, choices: Sequence[int]) -> HeadphoneScore:
    """Score the sounds chosen (1 to 3) in trial order. A trial without a choice is wrong."""
    correct = sum(
        choice == find_target(method, seed, attempt, trial)
        for trial, choice in enumerate(choices[:TRIAL_COUNT])
    )
    return HeadphoneScore(correct, correct >= PASS_MARKS[method])


def make_stimulus(method: str, seed: int, attempt: int, trial: int) -> bytes:
    """One trial as a stereo WAV file. Uncompressed, so that its size cannot give the answer away."""
    target, decoy, _ = _arrange(method, seed, attempt, trial)
    random = np.random.default_rng([seed, attempt, trial, 1])
    if method == "woods":
        sounds = [_make_tone(quiet=place == target, antiphase=place == decoy) for place in range(3)]
    else:
        sounds = [_make_noise(random, huggins=place == target) for place in range(3)]
    gap = np.zeros((round(GAP_S * RATE_HZ), 2))
    first, second, third = map(_fade, sounds)
    signal = np.concatenate([first, gap, second, gap, third])
    # Woods has only six arrangements: without dither, a list of six checksums would answer every trial.
    return _encode(signal + random.uniform(-1, 1, signal.shape) / 2**15)


def _arrange(method: str, seed: int, attempt: int, trial: int) -> list[int]:
    if method not in ATTEMPTS:
        raise ValueError(f"Unknown headphone check: {method}")
    return np.random.default_rng([seed, attempt, trial, 0]).permutation(3).tolist()


def _make_tone(*, quiet: bool, antiphase: bool) -> Signal:
    time_s = np.arange(round(SOUND_S * RATE_HZ)) / RATE_HZ
    amplitude = LEVEL_RMS * np.sqrt(2) * (10 ** (QUIET_DB / 20) if quiet else 1)
    left = amplitude * np.sin(2 * np.pi * TONE_HZ * time_s)
    return np.column_stack([left, -left if antiphase else left])


def _make_noise(random: np.random.Generator, *, huggins: bool) -> Signal:
    left = random.normal(0, LEVEL_RMS, round(SOUND_S * RATE_HZ))
    spectrum = np.fft.rfft(left)
    if huggins:
        frequency_hz = np.fft.rfftfreq(len(left), 1 / RATE_HZ)
        spectrum[(frequency_hz >= HUGGINS_BAND_HZ[0]) & (frequency_hz <= HUGGINS_BAND_HZ[1])] *= -1
    return np.column_stack([left, np.fft.irfft(spectrum, len(left))])


def _fade(sound: Signal) -> Signal:
    from_edge_s = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1]) / RATE_HZ
    return sound * np.sin(np.pi / 2 * np.minimum(from_edge_s / RAMP_S, 1))[:, None] ** 2


def _encode(signal: Signal) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((2, 2, RATE_HZ, len(signal), "NONE", ""))
        file.writeframes(np.round(signal * (2**15 - 1)).astype(np.int16).tobytes())
    return buffer.getvalue()
