"""Random rooms, microphones, vocal tracts and noises, so that the network depends on none of them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from segmentation.acoustics.frames import FRAME_S, HOP, RATE_HZ, Floats, cut_frames
from segmentation.hmm.mel import BIN_HZ, WINDOW, mel_filters

Spectra = NDArray[np.complex64]

_OCTAVES = np.log2(np.maximum(BIN_HZ, 40) / 1000)
_MEL_POSITION = np.log1p(BIN_HZ / 700) / np.log1p(BIN_HZ[-1] / 700)
_RIPPLES = np.cos(np.pi * np.arange(1, 13)[:, None] * _MEL_POSITION) / np.arange(1, 13)[:, None] ** 0.7


@cache
def _white_noise() -> tuple[Floats, Spectra]:
    samples = np.random.default_rng(0).standard_normal(120 * RATE_HZ, np.float32)
    return samples, rfft(cut_frames(samples, len(WINDOW)) * WINDOW)


def _draw_curve(ripple_db: float, tilt_db: float, rng: np.random.Generator) -> Floats:
    """A smooth random frequency response with a mean power of 1; `tilt_db` is per octave."""
    gains = 10 ** ((rng.normal(0, ripple_db, len(_RIPPLES)) @ _RIPPLES + tilt_db * _OCTAVES) / 20)
    return (gains / np.sqrt(np.mean(gains**2))).astype(np.float32)


def _draw_band_limits(rng: np.random.Generator) -> Floats:
    gains = np.ones(len(BIN_HZ))
    if rng.random() < 0.35:
        gains /= np.sqrt(1 + (BIN_HZ / rng.uniform(2800, 7500)) ** rng.choice([6.0, 12.0, 60.0]))
    if rng.random() < 0.35:
        gains /= np.sqrt(1 + (rng.uniform(60, 350) / np.maximum(BIN_HZ, 10)) ** rng.choice([2.0, 4.0, 8.0]))
    return gains.astype(np.float32)


def add_room(samples: Floats, rng: np.random.Generator) -> Floats:
    """The samples with echoes that decay, and their tail. The direct sound keeps its time."""
    decay_s = float(np.exp(rng.uniform(np.log(0.1), np.log(0.8))))
    length = int(decay_s * 0.8 * RATE_HZ)
    noise = _white_noise()[0][rng.integers(RATE_HZ * 100) :][:length]
    response = noise * np.exp(np.arange(length, dtype=np.float32) * np.float32(-6.9 / (decay_s * RATE_HZ)))
    response[: rng.integers(20, 200)] = 0
    response *= 10 ** (-rng.uniform(-2, 20) / 20) / np.linalg.norm(response)
    size = next_fast_len(len(samples) + length, real=True)
    echoes = rfft(response, size)
    # Air and walls absorb high frequencies first.
    echoes /= 1 + np.linspace(0, rng.uniform(0, 2), len(echoes), dtype=np.float32)
    return irfft(rfft(samples, size) * (1 + echoes), size)[: len(samples) + length]


def overload(samples: Floats, rng: np.random.Generator) -> Floats:
    """Saturate as tape does, or clip as a converter does."""
    limit = np.float32(np.abs(samples).max(initial=0) * rng.uniform(0.15, 0.8) + 1e-9)
    return np.tanh(samples / limit) * limit if rng.random() < 0.6 else np.clip(samples, -limit, limit)


def _draw_noise(frames: int, ripple_db: float, tilt_db: float, rng: np.random.Generator) -> Spectra:
    spectra = _white_noise()[1]
    return spectra[rng.integers(len(spectra) - frames) :][:frames] * _draw_curve(ripple_db, tilt_db, rng)


def _draw_hum(frames: int, rng: np.random.Generator) -> Spectra:
    """Mains hum or a whistle, with a power of 1."""
    period = int(rng.choice([320, 267, 160, 133])) if rng.random() < 0.7 else int(rng.integers(4, 130))
    harmonics = np.arange(period // 2 + 1.0)
    amplitudes = rng.lognormal(0, 1, len(harmonics)) * np.maximum(harmonics, 1) ** -rng.uniform(0.8, 3)
    cycle = irfft(amplitudes * (harmonics > 0) * np.exp(2j * np.pi * rng.random(len(harmonics))), period)
    samples = np.tile((cycle / cycle.std()).astype(np.float32), frames * HOP // period + 1)
    return rfft(cut_frames(samples, len(WINDOW))[:frames] * WINDOW)


def _draw_background(frames: int, rng: np.random.Generator) -> Spectra:
    """Hiss or rumble with a power of about 1, which may waver, hum and crackle."""
    tilt_db = 0 if rng.random() < 0.2 else rng.uniform(-8, 2)
    noise = _draw_noise(frames, rng.uniform(0, 5), tilt_db, rng)
    if rng.random() < 0.3:
        knots_db = rng.normal(0, rng.uniform(1, 4), int(rng.integers(2, frames // 10 + 3)))
        wavering_db = np.interp(np.linspace(0, len(knots_db) - 1, frames), range(len(knots_db)), knots_db)
        noise *= (10 ** (wavering_db / 20)).astype(np.float32)[:, None]
    if rng.random() < 0.25:
        noise += _draw_hum(frames, rng) * np.float32(10 ** (rng.uniform(-15, 10) / 20))
        noise *= np.float32(0.7)
    if rng.random() < 0.2:
        for at in rng.integers(frames - 1, size=rng.integers(1, 5)):
            click = _draw_curve(4, rng.uniform(-8, 2), rng) * 10 ** (rng.uniform(20, 45) / 20)
            noise[at : at + 2] += rng.random((2, 1)) * click
    return noise


def _add_breath(spectra: Spectra, is_silent: NDArray[np.bool_], rng: np.random.Generator) -> None:
    """A breath, rustle or knock in a pause, clear of the speech, which has a power of 1."""
    length = int(rng.uniform(0.04, 0.5) / FRAME_S)
    clear = np.flatnonzero(np.convolve(is_silent, np.ones(length + 16), "valid") == length + 16)
    if len(clear) and length + 16 <= len(is_silent):
        at = rng.choice(clear) + 8
        envelope = np.hanning(length + 2)[1:-1, None] * 10 ** (-rng.uniform(18, 45) / 20)
        spectra[at : at + length] += _draw_noise(length, 7, rng.uniform(-7, 1), rng) * envelope


def vary_articulation(speech: Spectra, broad: NDArray[np.str_], rng: np.random.Generator) -> None:
    """Make each broad class louder, fainter, brighter or duller, and perhaps the voice breathy, in place.

    `broad` is the class of each frame. Speakers and languages differ in these more than the few at hand do.
    """
    blend = np.hanning(9)[1:-1] / 4
    shares = np.column_stack([np.convolve(broad == name, blend, "same") for name in "CN"]).astype(np.float32)
    curves = [_draw_curve(2, rng.normal(0, 1), rng) * 10 ** (rng.normal(0, db) / 20) for db in (4, 3)]
    speech *= np.exp(shares @ np.log(curves).astype(np.float32))
    if rng.random() < 0.25:
        envelope = np.sqrt(uniform_filter1d(speech.real**2 + speech.imag**2, 9).clip(0))
        noisy = (0.8 / (1 + (rng.uniform(700, 4000) / np.maximum(BIN_HZ, 1)) ** 2)).astype(np.float32)
        speech *= np.sqrt(1 - noisy)
        speech += _draw_noise(len(speech), 0, 0, rng) * (envelope * np.sqrt(noisy / np.sum(WINDOW**2)))


def degrade_spectra(
    speech: Spectra, is_silent: NDArray[np.bool_], least_noise_db: float, rng: np.random.Generator
) -> Floats:
    """Mel power (frames, bands) of the speech from another throat and microphone, with noise added."""
    speech *= _draw_curve(rng.uniform(0, 5), rng.normal(0, 1.5), rng)
    if rng.random() < 0.5:
        knots_db = rng.normal(0, 3.5, len(speech) // 25 + 2)
        swell_db = np.interp(np.linspace(0, len(knots_db) - 1, len(speech)), range(len(knots_db)), knots_db)
        speech *= (10 ** (swell_db / 20)).astype(np.float32)[:, None]
    if not is_silent.all():
        spoken = speech[~is_silent].view(np.float32)
        speech *= np.float32(np.sqrt(np.sum(WINDOW**2) / (2 * np.mean(spoken**2) + 1e-20)))
    if rng.random() < 0.35:
        _add_breath(speech, is_silent, rng)
    if rng.random() < 0.1:
        # Print-through on a tape, or a voice in the next room.
        faint = _draw_curve(2, -3, rng) * np.float32(10 ** (-rng.uniform(32, 50) / 20))
        speech += np.roll(speech, rng.integers(len(speech)), axis=0) * faint
    limits = _draw_band_limits(rng)
    limits_come_first = rng.random() < 0.5
    if limits_come_first:
        speech *= limits
    if least_noise_db < 60 or rng.random() < 0.85:
        below_db = rng.triangular(4, 19, least_noise_db)
        speech += _draw_background(len(speech), rng) * np.float32(10 ** (-below_db / 20))
    power = speech.real**2 + speech.imag**2
    # A longer or shorter vocal tract, with the pitch moved separately from the upper formants.
    low, high = np.exp(rng.normal(0, 0.09) + rng.normal(0, [0.07, 0.04]))
    scale = np.interp(BIN_HZ, [300, 2000, 5000, 8000], [low, high, high, max(high, 0.96)])
    filters = mel_filters(BIN_HZ * scale)
    power = power @ (filters if limits_come_first else filters * limits[:, None] ** 2)
    if rng.random() < 0.15:
        # Noise gates and lossy codecs drop whatever is faint.
        threshold = np.quantile(power, rng.uniform(0.05, 0.3), axis=0) + 1e-12
        power *= np.maximum(power / (power + threshold), 0.05) ** 2
    return power.astype(np.float32)
