"""The units that are held out and resampled whole: texts, else recordings, else contiguous blocks."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from analysis.rhythm.stream import Integers
from segmentation.table import SegmentedRecording

# A text with more than this share of the segments is cut into blocks, each about a tenth of the group.
_LARGEST_SHARE = 0.15
_BLOCKS = 10
# Beyond this, more clusters cost time and add no precision, so whole texts are bundled.
_MOST_CLUSTERS = 200


def name_text(recording: SegmentedRecording) -> tuple[str, str]:
    return (recording.text_id, "") if recording.text_id else ("", recording.name)


def assign_clusters(recordings: Sequence[SegmentedRecording]) -> Integers:
    """The cluster of each segment of these recordings, numbered from 0.

    Blocks are cut by relative position, so that one passage stays in one cluster whoever reads it.
    """
    sizes: Counter[tuple[str, str]] = Counter()
    for recording in recordings:
        sizes[name_text(recording)] += len(recording.segments.classes)
    total = sizes.total()
    first_cluster, blocks, clusters = {}, {}, 0
    for text in sorted(sizes, key=lambda text: (-sizes[text], text)):
        share = sizes[text] / total
        blocks[text] = round(share * _BLOCKS) if share > _LARGEST_SHARE else 1
        first_cluster[text] = clusters
        clusters += blocks[text]
    parts = []
    for recording in recordings:
        text, count = name_text(recording), len(recording.segments.classes)
        parts.append(first_cluster[text] + np.arange(count) * blocks[text] // count)
    return np.concatenate(parts) % _MOST_CLUSTERS


def draw_clusters(cluster: Integers, resamples: int, rng: np.random.Generator) -> Integers:
    """(resamples, clusters): how often each resample draws each cluster."""
    present = np.bincount(cluster) > 0
    return rng.multinomial(present.sum(), present / present.sum(), size=resamples)
