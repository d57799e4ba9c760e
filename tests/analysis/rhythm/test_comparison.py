from dataclasses import replace

import numpy as np
import pytest

from analysis.rhythm.clusters import assign_clusters
from analysis.rhythm.comparison import compare_directions, compare_groups, describe_confounds
from analysis.rhythm.contexts import Design
from analysis.rhythm.sample import Speech
from analysis.rhythm.simulation import Simulation
from tests.analysis.rhythm.referee import list_rows, make_recording

MEDIAL = [Design("V,C,V"), Design("C,V,C")]


def compare(first, second):
    return compare_groups(first, second, MEDIAL, 1000, backwards=False, seed=0)


def test_a_planted_difference_is_found_at_the_smaller_groups_n():
    verse, prose = Simulation(speakers=2, r2=0.25, style="verse").run(0), Simulation(texts=40).run(1)
    found = compare(verse, prose)
    assert found.cells[0].n == sum(len(list_rows(each.segments.classes, "V,C,V", 7)) for each in verse)
    assert 0.2 < found.means[6].difference_low < 0.25 < found.means[6].difference_high < 0.3
    assert found.means[2].difference_low < 0 < found.means[2].difference_high


def test_groups_that_differ_only_in_size_do_not_differ():
    simulation = Simulation(speakers=1, texts=12, r2=0.25)
    cells = [
        cell
        for seed in range(5)
        for cell in compare(
            simulation.run(seed), replace(simulation, texts=80, style="long").run(99 - seed)
        ).cells
        if cell.order == 7
    ]
    assert np.mean([cell.difference for cell in cells]) == pytest.approx(0, abs=0.02)
    assert np.mean([cell.difference_low < 0 < cell.difference_high for cell in cells]) >= 0.9


def test_readers_of_the_same_texts_are_compared_text_by_text():
    first, second = (
        Simulation(speakers=2, texts=30, r2=0.25, text_share=0.95).run(0)[reader::2] for reader in (0, 1)
    )
    unpaired = [replace(recording, text_id=f"other {recording.text_id}") for recording in second]
    widths = [
        found.difference_high - found.difference_low
        for other in (second, unpaired)
        for found in [compare(first, other).means[6]]
    ]
    assert widths[0] < 0.5 * widths[1]


def test_a_property_that_follows_another_is_predictable_only_forwards():
    recordings = Simulation(speakers=2).run(0)
    for recording in recordings:
        values = recording.segments.properties
        values[2:, 1] += (values[:-2, 4] - 2.3) / 3
    found = compare_directions(
        Speech.prepare(recordings, assign_clusters(recordings)), MEDIAL[:1], 1000, seed=0
    )
    at_7 = {cell.target: cell for cell in found.cells if cell.order == 7}
    assert [at_7[target].difference for target in ("ldur", "dsdt", "fdur")] == pytest.approx(
        [0.5, -0.5, 0], abs=0.04
    )
    assert at_7["ldur"].difference_low > 0 > at_7["dsdt"].difference_high


@pytest.mark.parametrize(
    ("ours", "theirs", "says"),
    [
        ("ab", "cd", "no speaker in common"),
        ("ab", "bc", "only 1 of 3"),
        (["a", ""], ["a", ""], "Not every"),
        ("ab", "ab", None),
    ],
)
def test_a_comparison_says_when_it_is_confounded_with_speaker(ours, theirs, says):
    groups = ([make_recording("CV", speaker=speaker) for speaker in speakers] for speakers in (ours, theirs))
    confounds = describe_confounds(*groups, compared={"style"})
    assert says in confounds["speaker"] if says else confounds == {}
