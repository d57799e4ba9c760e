import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import nbinom

from segmentation.alignment import align_recording
from segmentation.alignment.evidence import weigh_evidence
from segmentation.alignment.lattice import pass_sounds
from segmentation.alignment.sounds import parse_sound
from tests.segmentation.alignment.planted import make_words, speak


def errors_s(alignment, times_s, rows=slice(None)):
    return np.abs(np.column_stack([alignment.start_s, alignment.end_s])[rows] - times_s)


def test_the_running_sums_equal_a_sum_over_every_path():
    recognition, _ = speak(["ps"])
    evidence = weigh_evidence(recognition.log_posteriors, recognition.phone_onset_logits)
    sounds, frames = [parse_sound("p"), parse_sound("s")], len(evidence)
    heard, total = evidence.score_frames(sounds), 0
    for change in range(2, frames - 1):
        lengths = nbinom.pmf([change - 2, frames - change - 2], 2, 0.02 / sounds[0].duration_s).prod()
        fit = heard[0, :change].sum() + heard[1, change:].sum() + 2 * evidence.onsets[change]
        total += lengths * sounds[0].presence ** 2 * np.exp(fit)
    start = np.append(0, np.full(frames, -np.inf))
    assert pass_sounds(start, sounds, evidence)[-1][-1] == pytest.approx(np.log(total), abs=1e-3)


def test_words_are_found_around_pauses_of_any_length():
    words = make_words(30)
    recognition, times_s = speak([2.0, *words[:9], 0.15, *words[9:20], 600.0, *words[20:], 1.0])
    alignment = align_recording(recognition, words)
    assert errors_s(alignment, times_s).max() < 0.03
    assert np.flatnonzero(alignment.start_s[1:] != alignment.end_s[:-1]).tolist() == [8, 19]
    assert alignment.fits
    assert alignment.confidence.min() > 0.9


@pytest.mark.parametrize(("place", "count"), list(product([0, 40, 80], [3, 400])))
def test_speech_that_the_transcript_leaves_out_is_passed_over(place, count):
    words = make_words(80)
    recognition, times_s = speak([*words[:place], 0.3, *make_words(count, seed=1), 0.3, *words[place:]])
    alignment = align_recording(recognition, words)
    wrong = errors_s(alignment, np.delete(times_s, range(place, place + count), axis=0)).max(axis=1) > 0.05
    assert wrong.sum() <= 1
    assert alignment.fits == (count == 3)


def test_words_that_were_never_spoken_get_no_confidence_and_move_no_others():
    words, unspoken = make_words(120), make_words(25, seed=1)
    recognition, times_s = speak([0.2, *words[:60], 0.4, *words[60:], 0.2])
    alignment = align_recording(recognition, words[:60] + unspoken + words[60:])
    assert (errors_s(alignment, times_s, np.r_[:60, 85:145]).max(axis=1) > 0.05).sum() <= 2
    assert np.median(alignment.confidence[60:85]) < 0.1


def test_numbers_tags_and_hesitations_take_the_speech_between_their_neighbours():
    recognition, times_s = speak(
        [0.2, "sapo", "fitu", "lamu", "kisa", "bulo", "sa", 0.3, "aaaaaaaa", 0.3, "tuk"]
    )
    alignment = align_recording(recognition, ["Sapo", "52", "lamu", "<laugh>", "bulo", "sa,", "uh", "tuk."])
    assert errors_s(alignment, times_s).max() < 0.08


@pytest.mark.parametrize("language", ["fr-CA", "French", None])
def test_silent_letters_take_no_time(language):
    recognition, times_s = speak([0.2, "le", "bato", "so", "tus", "pti", "e", "bo", 0.2])
    alignment = align_recording(
        recognition, ["les", "bateaux", "sont", "tousses", "petits", "et", "beaux"], language
    )
    assert errors_s(alignment, times_s).max() < 0.03


def test_another_transcript_does_not_fit_and_neither_does_silence():
    alignment = align_recording(speak(make_words(25))[0], make_words(25, seed=1))
    assert not alignment.fits
    assert alignment.confidence.mean() < 0.3
    assert align_recording(speak([3.0])[0], ["nothing"]).reason == "No speech was found in the audio."


def test_memory_grows_no_faster_than_the_recording():
    def measure_peak(count):
        words = make_words(count)
        recognition, times_s = speak(words)
        tracemalloc.start()
        alignment = align_recording(recognition, words)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert np.median(errors_s(alignment, times_s)) < 0.01
        return peak

    assert measure_peak(1200) < 4.5 * measure_peak(400)


@given(
    st.lists(st.text("aeinst'-3<>. éß", min_size=1, max_size=12), min_size=1, max_size=40),
    st.sampled_from([[0.01], [0.03], ["sa"], [0.5, *make_words(4)], make_words(30)]),
    st.sampled_from([None, "en", "fr", "xx"]),
)
def test_any_words_get_ordered_times_inside_any_audio(words, script, language):
    recognition, _ = speak(script)
    alignment = align_recording(recognition, words, language)
    edges = np.column_stack([alignment.start_s, alignment.end_s]).ravel()
    assert (np.diff([0, *edges, recognition.end_s[-1]]) >= 0).all()
    assert (alignment.end_s > alignment.start_s).all()
    assert ((alignment.confidence >= 0) & (alignment.confidence <= 1)).all()
