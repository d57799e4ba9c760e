import numpy as np
import pytest

from segmentation.quality import find_doubts, trace_envelope

RATE_HZ = 22050
TIMES_S = np.arange(3 * RATE_HZ + 7) / RATE_HZ
NOISE = np.random.default_rng(0).standard_normal(len(TIMES_S))
BURSTS = np.sin(2 * np.pi * 150 * TIMES_S) * np.sin(2 * np.pi * TIMES_S).clip(0) * (0.2 + TIMES_S / 9)
SPEECH = [(0.0, 3.0, "V")]


def doubt(samples, segments=SPEECH, confidence=0.95):
    envelope = trace_envelope([samples.astype(np.float32)], RATE_HZ)
    return " ".join(doubt.reason for doubt in find_doubts(envelope, segments, confidence))


def test_blocks_give_the_envelope_of_the_whole():
    samples = NOISE.astype(np.float32)
    whole = trace_envelope([samples], RATE_HZ)
    assert np.array_equal(trace_envelope([samples[:30_000], samples[30_000:]], RATE_HZ).high, whole.high)
    assert (len(whole.high), whole.high[0], whole.low[1]) == (
        301,
        samples[:220].max(),
        samples[220:441].min(),
    )


def test_a_clean_recording_raises_no_doubt():
    assert doubt(BURSTS + NOISE / 1000) == ""


@pytest.mark.parametrize("gain", [1, 0.01])
def test_clipping_and_noise_are_found_at_any_gain(gain):
    assert doubt(gain * (BURSTS + NOISE / 1000).clip(-0.3, 0.3)).startswith("Clipped")
    assert doubt(gain * (BURSTS + NOISE / 10)).startswith("Noisy")


def test_silence_and_an_unsure_recogniser_are_named():
    assert doubt(0 * NOISE, [(0.0, 3.0, "S")]) == "No speech was found."
    assert "confidence is low" in doubt(BURSTS + NOISE / 1000, confidence=0.3)
