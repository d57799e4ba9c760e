"""Moves the edges that an aligner placed to where a network trained on people's edges hears them."""

from dataclasses import replace

import numpy as np

from segmentation.acoustics.frames import FRAME_S, Floats, measure_frames
from segmentation.hmm.classes import PHONE_CLASSES
from segmentation.hmm.default import NetworkModel
from segmentation.hmm.mel import mel_power
from segmentation.hmm.network import ONSETS
from segmentation.hmm.recognition import CLASSES
from segmentation.training.examples import BROAD_OF_LABEL, SILENT, SKIPPED, Example

_MOVES = np.arange(-8, 9)
# The cost of moving an edge by one frame; it grows with the square of the distance.
_STIFFNESS = 0.04
_TOO_SHORT = -20.0


def score_labels(samples: Floats, model: NetworkModel) -> tuple[Floats, Floats, float]:
    """Log scores of LABELS (frames, labels) and of a phone's onset (frames,), and the duration."""
    (power,), duration_s = measure_frames(samples, [mel_power])
    log_posteriors, shares, onset_logits = model.listen(power)
    broad = np.log(shares)[:, [list(CLASSES).index(name) for name in BROAD_OF_LABEL[:SKIPPED]]]
    broad[:, : len(PHONE_CLASSES)] = 0.6 * broad[:, : len(PHONE_CLASSES)] + 0.4 * log_posteriors
    # A phone that the network cannot hear at all must not be squeezed out for that.
    scores = np.column_stack([np.maximum(broad, -5), np.full(len(power), -2)])
    return scores, -np.logaddexp(0, -onset_logits[:, ONSETS.index("phone")]), duration_s


def realign(example: Example, model: NetworkModel) -> Example:
    """The same phones in the same order, with each edge moved by at most 80 ms."""
    scores, onset_scores, duration_s = score_labels(example.samples, model)
    totals = np.vstack([np.zeros(scores.shape[1]), np.cumsum(scores, axis=0)])
    onset_scores = np.pad(onset_scores, (0, 1))

    places = np.clip(np.ceil(example.edges_s / FRAME_S).astype(int)[:, None] + _MOVES, 0, len(scores))
    places[0], places[-1] = 0, len(scores)
    best, origins = np.zeros(len(_MOVES)), []
    for index, label in enumerate(example.labels):
        starts, ends = places[index, :, None], places[index + 1]
        paths = best[:, None] + totals[ends, label] - totals[starts, label]
        paths += example.starts_phone[index] * onset_scores[starts]
        paths += np.where(ends < starts, -np.inf, _TOO_SHORT * (ends - starts < 2) * (label != SILENT))
        origins.append(paths.argmax(axis=0))
        best = paths.max(axis=0) - _STIFFNESS * _MOVES**2
    move, frames = int(best.argmax()), []
    for index in reversed(range(len(origins))):
        move = origins[index][move]
        frames.append(places[index, move])
    edges_s = np.append(np.maximum((np.array(frames[::-1]) - 0.5) * FRAME_S, 0), duration_s)
    kept = np.diff(edges_s) > 0
    return replace(
        example,
        edges_s=np.append(edges_s[:-1][kept], duration_s),
        labels=example.labels[kept],
        starts_phone=example.starts_phone[kept],
        exact_edges=True,
    )
