import io
from collections import Counter

import numpy as np
import pytest
import soundfile

from listening.headphones import TRIAL_COUNT, find_target, make_stimulus, score_attempt


def read_sounds(method, seed, trial):
    samples, rate_hz = soundfile.read(io.BytesIO(make_stimulus(method, seed, 0, trial)))
    assert samples.shape == (4 * rate_hz, 2)
    assert np.abs(samples).max() < 0.9
    starts = [round(start_s * rate_hz) for start_s in (0, 1.5, 3)]
    return [samples[start : start + rate_hz] for start in starts]


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2))


@pytest.mark.parametrize("trial", range(TRIAL_COUNT))
def test_woods_quietest_tone_is_the_answer_on_headphones_and_not_on_loudspeakers(trial):
    sounds = read_sounds("woods", 7, trial)
    target = find_target("woods", 7, 0, trial) - 1
    in_one_ear = np.array([level_db(sound[:, 0]) for sound in sounds])
    assert in_one_ear - in_one_ear.max() == pytest.approx(-6 * (np.arange(3) == target), abs=0.05)
    assert np.argmin([level_db(sound.sum(axis=1)) for sound in sounds]) != target
    assert np.abs(np.fft.rfft(sounds[0][:, 0])).argmax() == 200


@pytest.mark.parametrize("trial", range(TRIAL_COUNT))
def test_milne_target_is_inverted_between_the_ears_around_600_hz_only(trial):
    sounds = read_sounds("milne", 7, trial)
    for place, sound in enumerate(sounds, 1):
        left, right = np.fft.rfft(sound, axis=0).T  # One second, so a bin is a hertz.
        likeness = (left * right.conj()).real / np.abs(left * right)
        inverted = place == find_target("milne", 7, 0, trial)
        assert likeness[570:630].mean() == pytest.approx(-1 if inverted else 1, abs=0.05)
        assert np.r_[likeness[100:550], likeness[650:8000]].mean() > 0.99
        assert level_db(sound[:, 1]) == pytest.approx(level_db(sounds[0][:, 0]), abs=0.3)


@pytest.mark.parametrize("method", ["woods", "milne"])
def test_neither_size_nor_checksum_gives_the_answer_away(method):
    files = [make_stimulus(method, seed, 0, trial) for seed in (1, 2) for trial in range(TRIAL_COUNT)]
    assert len({len(file) for file in files}) == 1
    assert len(set(files)) == len(files)
    assert files[0] == make_stimulus(method, 1, 0, 0)


def test_every_position_is_the_answer_equally_often():
    counts = Counter(find_target("milne", seed, 1, trial) for seed in range(150) for trial in range(6))
    assert sorted(counts) == [1, 2, 3]
    assert min(counts.values()) > 260


@pytest.mark.parametrize(
    ("method", "wrong", "passed"),
    [("woods", 1, True), ("woods", 2, False), ("milne", 0, True), ("milne", 1, False)],
)
def test_pass_marks_are_five_of_six_and_six_of_six(method, wrong, passed):
    right = [find_target(method, 3, 0, trial) for trial in range(TRIAL_COUNT)]
    choices = [choice % 3 + 1 for choice in right[:wrong]] + right[wrong:]
    assert score_attempt(method, 3, 0, choices) == (TRIAL_COUNT - wrong, passed)


def test_extra_choices_earn_nothing():
    choices = [0] * TRIAL_COUNT + [find_target("woods", 3, 0, trial) for trial in range(6, 20)]
    assert score_attempt("woods", 3, 0, choices) == (0, False)
