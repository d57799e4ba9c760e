"""Cuts examples into excerpts of running speech or of single words, and changes their tempo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segmentation.acoustics.frames import RATE_HZ, Floats
from segmentation.training.examples import BROAD_OF_LABEL, SILENT, Example

# Artificial silence around an excerpt: longer than any clip, so that a clip can lie anywhere.
_PADDING_S = 4.5
# The movement from one sound to the next takes about as long in slow speech as in fast.
_TRANSITION_S = 0.015
_MARGIN_S = (0.08, 0.22)


def cut_excerpt(example: Example, start_s: float, end_s: float) -> Example:
    """A copy of one stretch, timed from its start."""
    first = max(int(np.searchsorted(example.edges_s, start_s + 1e-6)) - 1, 0)
    last = min(max(int(np.searchsorted(example.edges_s, end_s - 1e-6)), first + 1), len(example.labels))
    samples = example.samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)].astype(np.float32)
    edges_s = np.clip(example.edges_s[first : last + 1] - start_s, 0, end_s - start_s)
    labels, starts_phone = example.labels[first:last], example.starts_phone[first:last]
    return Example(samples, edges_s, labels, starts_phone, example.exact_edges)


def string_together(utterances: Sequence[Example]) -> Example:
    """Short utterances as one, a pause apart, so that a clip of several seconds is not mostly silence."""
    pieces, starts_s, labels, starts_phone, reached_s = [], [0.0], [SILENT], [True], 0.0
    least_s, most_s = _MARGIN_S
    for whole in utterances:
        spoken = np.flatnonzero(whole.labels != SILENT)
        first, after = spoken[0], spoken[-1] + 1
        start_s, end_s = whole.edges_s[first], whole.edges_s[after]
        before_s, after_s = np.clip([start_s, whole.duration_s - end_s], least_s, most_s)
        padded = np.pad(whole.samples, round(least_s * RATE_HZ) + 1)
        low, high = (round((least_s + at_s) * RATE_HZ) for at_s in (start_s - before_s, end_s + after_s))
        pieces.append(padded[low:high])
        starts_s += list(whole.edges_s[first : after + 1] - start_s + before_s + reached_s)
        labels += [*whole.labels[first:after], SILENT]
        starts_phone += [*whole.starts_phone[first:after], True]
        reached_s += len(pieces[-1]) / RATE_HZ
    edges_s = np.array([*starts_s, reached_s])
    return Example(np.concatenate(pieces), edges_s, np.array(labels), np.array(starts_phone))


def cut_running_speech(example: Example, length_s: float, rng: np.random.Generator) -> Example:
    """Up to `length_s` from anywhere in the example; its two ends get their fair share."""
    spare_s = max(example.duration_s - length_s, 0)
    start_s = float(np.clip(rng.uniform(-0.3 * length_s, spare_s + 0.3 * length_s), 0, spare_s))
    return cut_excerpt(example, start_s, min(start_s + length_s, example.duration_s))


def _fade(samples: Floats, length_s: float, depth_db: float) -> None:
    """Fade in from `depth_db` down, in place. A reversed view fades out."""
    count = min(int(length_s * RATE_HZ), len(samples))
    samples[:count] *= 10 ** (-depth_db / 20 * np.linspace(1, 0, count) ** 2)


def cut_word(example: Example, most_phones: int, rng: np.random.Generator) -> Example:
    """A few phones that start and die away as a word said alone does.

    Often they lie next to a real pause, whose natural onset or ending is then kept.
    """
    is_silent = example.labels == SILENT
    count = int(rng.integers(2, most_phones + 1))
    first = int(rng.integers(max(len(is_silent) - count, 0) + 1))
    pauses = np.flatnonzero(is_silent)
    if len(pauses) and rng.random() < 0.5:
        pause = int(rng.choice(pauses))
        after = pause == 0 or (pause < len(is_silent) - 1 and rng.random() < 0.5)
        first = pause if after else max(pause - count, 0)
        count += 1
    last = min(first + count, len(is_silent)) - 1
    start_s, end_s = example.edges_s[first], example.edges_s[last + 1]
    if first < last:
        start_s = max(start_s, example.edges_s[first + 1] - 0.4)
        end_s = min(end_s, example.edges_s[last] + 0.4)
    word = cut_excerpt(example, start_s, min(end_s, start_s + 2))
    lengths_s = np.diff(word.edges_s)
    for samples, label, length_s, most_s in (
        (word.samples, word.labels[0], lengths_s[0], 0.04),
        (word.samples[::-1], word.labels[-1], lengths_s[-1], 0.12),
    ):
        share = rng.uniform(0.2, 0.5 if BROAD_OF_LABEL[label] == "C" else 1)
        _fade(samples, min(length_s * share, most_s), rng.uniform(15, 35))
        _fade(samples, 0.004, 40)
    return word


def surround_with_silence(excerpt: Example) -> Example:
    """Add silent intervals before time 0 and after the last sample."""
    edges_s, labels, starts_phone = excerpt.edges_s, excerpt.labels, excerpt.starts_phone
    edges_s = np.concatenate([[-_PADDING_S], edges_s, [edges_s[-1] + _PADDING_S]])
    labels = np.concatenate([[SILENT], labels, [SILENT]])
    return replace(excerpt, edges_s=edges_s, labels=labels, starts_phone=np.r_[True, starts_phone, True])


def draw_tempo(excerpt: Example, stretch: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Matching times in the excerpt and in a version about `stretch` times as long, phone by phone.

    Every third time is an edge of the excerpt. Phones before a pause are lengthened most.
    """
    lengths_s = np.diff(excerpt.edges_s)
    is_silent = excerpt.labels == SILENT
    factors = stretch * rng.lognormal(0, 0.22, len(lengths_s))
    for distance, most in ((1, 2.0), (2, 1.5)):
        factors[:-distance][is_silent[distance:]] *= rng.uniform(0.9, most)
    factors[is_silent] = 1
    ends_s = np.minimum(_TRANSITION_S, lengths_s * np.minimum(factors, 1) / 3)
    old, new = (
        np.r_[0, np.cumsum(np.column_stack([ends_s, whole_s - 2 * ends_s, ends_s]))]
        for whole_s in (lengths_s, lengths_s * factors)
    )
    return old + excerpt.edges_s[0], new + excerpt.edges_s[0]
