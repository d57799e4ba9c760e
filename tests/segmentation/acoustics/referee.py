"""The three signals computed straight from their definitions: slow, plain, and sharing no code with ours."""

import numpy as np
from scipy.signal import fftconvolve, lfilter

RATE = 16000
STEP = 160
SENSITIVITY = [0.729, 1.33, 2.28, 2.92, 3.65, 4.47, 5.40, 6.40, 7.48, *[8.64] * 6]
SENSITIVITY += [10.1, 11.8, 13.7, *[16.0] * 5, 11.8, 8.64]


def window(n):
    return 1 + np.cos(np.pi * (2 * np.arange(n) - n + 1) / n)


def smoother(size, half_width_s):
    reach = int(half_width_s * RATE + 1e-9)
    weights = 1 + np.cos(np.pi * np.arange(-reach, reach + 1) / (half_width_s * RATE))

    def weighted_sums(y):
        stretches = np.lib.stride_tricks.sliding_window_view(np.pad(y, reach), len(weights))
        return stretches[::STEP][: size // STEP] @ weights

    totals = weighted_sums(np.ones(size))
    return lambda y: weighted_sums(y) / totals


def loudness(x):
    n = 768
    taper = window(n) / np.sqrt(np.sum(window(n) ** 2))
    centres = 50 * 2 ** (0.35 * np.arange(23))[:, None]
    frequencies = np.abs(np.fft.fftfreq(2 * n, 1 / RATE))
    filters = 1 / (1 + ((frequencies - centres) / (centres * (2**0.35 - 2**-0.35) / 2)) ** 6)
    gains = np.interp(np.arange(23) / 2, np.arange(25), SENSITIVITY)
    squared_filters = filters**2
    result = []
    for frame in range(len(x) // STEP):
        start = min(max(frame * STEP - n // 2, 0), len(x) - n)
        spectrum = np.fft.fft(x[start : start + n] * 32768 / 6000 * taper, 2 * n)
        spectrum[0] = 0
        bands = gains * (squared_filters @ np.abs(spectrum) ** 2) ** (1 / 3)
        result.append(bands.max() + 0.3565 * (2 * bands.sum() - bands.max()))
    return np.array(result)


def aperiodicity(x, half_width_s=0.02025):
    size = len(x) + RATE
    ratio = (np.fft.rfftfreq(size, 1 / RATE) / 50) ** 8
    high_passed = np.fft.irfft(np.fft.rfft(x, size) * np.sqrt(ratio / (1 + ratio)), size)[: len(x)]
    a = 1 / (1 + 2 * np.pi * 500 / RATE)
    y = lfilter([a, -a], [1, -a], high_passed)
    smooth = smoother(len(x), half_width_s)
    padded = np.pad(y, 320)
    least = np.inf
    for lag in range(32, 321):
        later, earlier = 320 + lag // 2, 320 - (lag + 1) // 2
        difference = padded[later : later + len(x)] - padded[earlier : earlier + len(x)]
        least = np.minimum(least, smooth(difference**2))
    is_digital_silence = smooth(x**2) <= 1e-13 * smooth(x**2).max()
    return np.where(is_digital_silence, 1, np.sqrt(least / (2 * smooth(y**2))))


def rectified_bands(x, lowest_hz):
    """Each band's centre in Hz and its rectified, compressed output."""
    low, high = (21.4 * np.log10(1 + 0.00437 * f) for f in (lowest_hz, 6000))
    t = np.arange(RATE // 8) / RATE
    for centre in (10 ** (np.arange(low, high, np.sqrt(0.5)) / 21.4) - 1) / 0.00437:
        width = 1.019 * 24.7 * (1 + 0.00437 * centre)
        impulse = t**3 * np.exp(-2 * np.pi * width * t) * np.cos(2 * np.pi * centre * t)
        impulse /= np.abs(np.sum(impulse * np.exp(-2j * np.pi * centre * t)))
        threshold = np.sqrt((200 / centre) ** 4 + 1 + (centre / 8000) ** 16)
        yield centre, np.maximum(fftconvolve(x, impulse)[: len(x)] / threshold, 0) ** 0.666


def spectral_components(x, width, lowest_hz=100):
    smooth = smoother(len(x), 0.01)
    bands = {centre: smooth(output) for centre, output in rectified_bands(x, lowest_hz)}
    mean = np.mean(list(bands.values()), axis=0)
    level = np.sum(mean**2) / np.sum(mean)

    def average(y):
        return np.convolve(y / level, window(width) / window(width).sum(), "same")

    local = average(mean)
    normaliser = np.sqrt(local**2 + (0.75 * np.sum(local**2) / np.sum(local)) ** 2)
    return np.array([0.75 * average(y) / normaliser for centre, y in bands.items() if 200 < centre < 4000]).T


def running_duration(x):
    spectra = spectral_components(x, 4)
    result = []
    for frame, spectrum in enumerate(spectra):
        length = 1.0
        for path in (spectra[frame + 1 :][:200], spectra[:frame][::-1][:200]):
            change = np.maximum(0.102 * np.sum((path - spectrum) ** 2, axis=1), 1e-300)
            before = np.cumsum(change) - change
            length += np.sum((np.exp(-before) * -np.expm1(-change) / change)[before < 8])
        result.append(1.03 * 0.01 * length)
    return np.array(result)
