import numpy as np
import pytest

from segmentation.hmm.network import ONSETS, run_network
from segmentation.phones import classify_phones
from segmentation.training import make_example
from segmentation.training.batches import draw_batch
from segmentation.training.descent import compute_gradients, draw_weights
from segmentation.training.examples import LABELS, SILENT

PHONES = classify_phones(["a", "s", "ai"], "ipa")


def make_beeps():
    """A loud tone labelled as a vowel, on and off every 200 ms."""
    times_s = np.arange(48_000) / 16_000
    samples = (np.sin(2 * np.pi * 700 * times_s) * (times_s % 0.4 >= 0.2)).astype(np.float32)
    return make_example(
        samples, [(start_s, start_s + 0.2, "a") for start_s in np.arange(0.2, 2.9, 0.4)], PHONES
    )


def test_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    batch = draw_batch([make_beeps()], np.ones(1), 800, rng)
    weights = {name: values.astype(np.float64) for name, values in draw_weights(rng, channels=6).items()}
    _, gradients = compute_gradients(weights, batch)
    for name, values in weights.items():
        nudge = 1e-7 * rng.normal(size=values.shape)
        above, below = (
            compute_gradients(weights | {name: values + sign * nudge}, batch)[0] for sign in (1, -1)
        )
        assert np.sum(gradients[name] * nudge) == pytest.approx((above - below) / 2, rel=2e-3)


def test_interleaved_clips_do_not_hear_each_other():
    rng = np.random.default_rng(0)
    weights, clips = draw_weights(rng, channels=6), rng.normal(size=(30, 3, 128))
    together = run_network(weights, clips.reshape(90, -1), clips=3).reshape(30, 3, -1)
    np.testing.assert_allclose(together[:, 1], run_network(weights, clips[:, 1]), atol=1e-9)


def test_labels_and_onsets_stay_in_step_with_the_altered_audio():
    rng, rises = np.random.default_rng(0), []
    for _ in range(30):
        batch = draw_batch([make_beeps()], np.ones(1), 1, rng)
        level = np.log(np.exp(4 * batch.inputs[:, :96].reshape(-1, 48)).sum(axis=1))
        for frame in (
            np.flatnonzero((batch.labels[3:-4] == SILENT) & (batch.labels[4:-3] == LABELS.index("a"))) + 4
        ):
            assert batch.onsets[frame, ONSETS.index("sonorant")] >= 0.75
            rises.append(np.exp(level[frame - 3 : frame + 3] - level[frame + 2]))
    # Half of the tone's power should have arrived between the last silent frame and the first loud one.
    before, after = np.median(rises, axis=0)[2:4]
    assert len(rises) > 30
    assert before < 0.3 < 0.6 < after


def test_a_diphthong_is_two_classes_but_one_phone_and_gaps_are_silence():
    example = make_example(np.zeros(16_000), [(0.2, 0.4, "s"), (0.4, 0.8, "ai")], PHONES)
    assert [LABELS[label] for label in example.labels] == ["sil", "s", "a", "i", "sil"]
    assert example.edges_s == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])
    assert example.starts_phone.tolist() == [True, True, True, False, True]
