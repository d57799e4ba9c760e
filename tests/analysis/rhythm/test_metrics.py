import statistics
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from analysis.rhythm.metrics import compute_metrics
from analysis.rhythm.names import METRICS
from analysis.rhythm.simulation import Simulation
from tests.analysis.rhythm.referee import make_recording


def measure(recording):
    return compute_metrics({}, [recording])[-1]


def measure_by_hand(segments):
    phrases, pauses = [[]], []
    for label, duration_ms in list(
        zip(segments.classes, 1000 * (segments.end_s - segments.start_s), strict=True)
    )[1:-1]:
        if label == "S":
            phrases.append([])
            pauses.append(duration_ms)
        else:
            phrases[-1].append((label, duration_ms))
    series = {
        name: [[ms for label, ms in phrase if label == name.upper()] for phrase in phrases] for name in "cv"
    }
    series["cv"] = [[c + v for (label, c), (_, v) in pairwise(phrase) if label == "C"] for phrase in phrases]
    consonants, vowels = ([ms for phrase in series[name] for ms in phrase] for name in "cv")
    sounding_ms = sum(consonants) + sum(vowels)
    figures = {
        "percent_v": 100 * sum(vowels) / sounding_ms,
        "speech_rate": 1000 * len(vowels) / (sounding_ms + sum(pauses)),
        "articulation_rate": 1000 * len(vowels) / sounding_ms,
        "pause_rate": 60_000 * len(pauses) / (sounding_ms + sum(pauses)),
        "pause_length": statistics.mean(pauses),
    }
    for name, values in (("c", consonants), ("v", vowels)):
        figures[f"delta_{name}"] = statistics.stdev(values)
        figures[f"varco_{name}"] = 100 * statistics.stdev(values) / statistics.mean(values)
    for name, by_phrase in series.items():
        pairs = [pair for phrase in by_phrase for pair in pairwise(phrase)]
        for prefix, average in (("", statistics.mean), ("median_", statistics.median)):
            figures[f"{prefix}rpvi_{name}"] = average(abs(a - b) for a, b in pairs)
            figures[f"{prefix}npvi_{name}"] = average(100 * abs(a - b) / ((a + b) / 2) for a, b in pairs)
    return figures


def test_npvi_of_1_2_3_is_53_33():
    assert measure(make_recording("VCVCV", [0.1, 0.05, 0.2, 0.05, 0.3]))["npvi_v"] == pytest.approx(
        53.33, abs=0.005
    )


def test_every_metric_equals_a_plain_loop():
    recordings = Simulation(speakers=1, texts=6).run(0)
    for recording, row in zip(recordings, compute_metrics({}, recordings)[2:], strict=True):
        assert {key: row[key] for key in METRICS} == pytest.approx(measure_by_hand(recording.segments))


def test_what_cannot_be_measured_is_none():
    row = measure(make_recording("SVSVS"))
    assert [row[key] for key in ("npvi_v", "delta_c", "median_rpvi_v", "percent_v")] == [
        None,
        None,
        None,
        100,
    ]
    assert measure(make_recording("S"))["percent_v"] is None


def test_a_cluster_listed_as_two_consonants_is_one_interval():
    assert measure(make_recording("CCVCV", [0.1, 0.1, 0.1, 0.2, 0.1]))["delta_c"] == pytest.approx(0)


def test_sonorants_count_as_c_where_that_cut_is_known():
    as_v = make_recording("CV", [0.1, 0.3], sonorants="V")
    both = replace(as_v, with_sonorants_as_c=make_recording("CV", [0.3, 0.1]).segments)
    assert [(measure(each)["sonorants"], round(measure(each)["percent_v"])) for each in (as_v, both)] == [
        ("V", 75),
        ("C", 25),
    ]


def test_a_groups_interval_is_the_t_interval_of_its_speakers():
    group, *others = compute_metrics({}, Simulation(speakers=4, texts=3, speaker_share=0.3).run(0))
    speakers = [row["percent_v"] for row in others if row["level"] == "speaker"]
    assert speakers[0] == pytest.approx(np.mean([row["percent_v"] for row in others[4:7]]))
    assert (group["percent_v_low"], group["percent_v_high"]) == pytest.approx(
        stats.ttest_1samp(speakers, 0).confidence_interval()
    )


def test_a_recordings_interval_covers_its_speakers_value():
    _, speaker, *recordings = compute_metrics({}, Simulation(speakers=1, texts=300).run(0))
    for key in METRICS:
        assert (
            np.mean([row[f"{key}_low"] <= speaker[key] <= row[f"{key}_high"] for row in recordings]) >= 0.88
        ), key
