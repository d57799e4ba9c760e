import tracemalloc

import numpy as np

from corpus.formats.collection import open_corpus
from segmentation.hmm import load_model
from segmentation.pipeline import analyse, segment_corpus
from tests.segmentation.recordings import write_recording
from tests.segmentation.speech import paragraph, sentence


def test_threads_change_no_number():
    one, three = (analyse(paragraph(3), load_model(), threads=threads).segments() for threads in (1, 3))
    np.testing.assert_array_equal(one.properties, three.properties)


def test_processes_give_the_same_outcomes_in_order_and_a_bad_file_stops_no_other(tmp_path):
    for number in range(4):
        write_recording(tmp_path, f"s{number}", "sama " * (number + 1), seed=number)
    (tmp_path / "s1b.wav").write_bytes(b"not audio")
    with open_corpus(tmp_path) as entries:
        alone, shared = (list(segment_corpus(entries, load_model(), cores=cores)) for cores in (1, 2))
    assert [each.recording and each.recording.name for each in shared] == ["s0", "s1", None, "s2", "s3"]
    assert "s1b.wav" in shared[2].error
    assert shared[4].recording.text_syllables == 8
    np.testing.assert_allclose(
        alone[4].recording.segments.properties, shared[4].recording.segments.properties, atol=1e-4
    )


def test_memory_grows_slowly_enough_for_three_hours_to_fit_in_a_gigabyte():
    def peak_bytes(repeats):
        tracemalloc.start()
        analyse((sentence() for _ in range(repeats)), load_model()).segments()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(2)
    bytes_per_second = (peak_bytes(40) - peak_bytes(15)) / (25 * len(sentence()) / 16_000)
    assert 3 * 3600 * bytes_per_second < 800e6
