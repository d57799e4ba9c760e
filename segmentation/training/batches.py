"""Batches of freshly altered clips, with what the network should say about each frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from segmentation.acoustics.frames import FRAME_S, RATE_HZ, Floats
from segmentation.hmm.mel import FRAMES_PER_STEP, SURROUNDINGS_FRAMES, WINDOW, NetworkInput
from segmentation.hmm.network import ONSETS
from segmentation.training.degrade import add_room, degrade_spectra, overload, vary_articulation
from segmentation.training.examples import BROAD_OF_LABEL, SILENT, SKIPPED, Example
from segmentation.training.excerpts import cut_running_speech, cut_word, draw_tempo, surround_with_silence

_ONSET_WIDTH_S = 0.02
_INEXACT_EDGE_S = 0.022
_SHORTEST_PAUSE_S = 0.06


@dataclass(frozen=True)
class Batch:
    """`inputs` is (steps x clips, INPUTS). The rest have FRAMES_PER_STEP rows for each row of it."""

    clips: int
    inputs: Floats
    labels: NDArray[np.intp]
    onsets: Floats
    onsets_known: NDArray[np.bool_]


def _mark_targets(excerpt: Example, edges_s: Floats, times_s: Floats) -> tuple[NDArray, Floats, NDArray]:
    """Each frame's label, how near each kind of onset is to the frame's start, and if that is known."""
    labels = excerpt.labels.copy()
    is_silent = labels == SILENT
    # A sliver of silence between two phones is a closure or a glottal stop as often as a pause.
    labels[1:-1][
        (is_silent & (np.diff(edges_s) < _SHORTEST_PAUSE_S))[1:-1] & ~is_silent[:-2] & ~is_silent[2:]
    ] = SKIPPED
    before, after = BROAD_OF_LABEL[labels[:-1]], BROAD_OF_LABEL[labels[1:]]
    was_sonorant, is_sonorant = ((side == "V") | (side == "N") for side in (before, after))
    changes = before != after
    kinds = {
        "phone": excerpt.starts_phone[1:] & (changes | (after != "S")),
        "S": changes & (after == "S"),
        "C": changes & (after == "C"),
        "sonorant": is_sonorant & ~was_sonorant,
        "V": changes & was_sonorant & (after == "V"),
        "N": changes & was_sonorant & (after == "N"),
    }
    offsets_s = times_s[:, None] - edges_s[1:-1]
    nearness = np.maximum(1 - np.abs(offsets_s - FRAME_S / 2) / _ONSET_WIDTH_S, 0)
    onsets = np.minimum(nearness @ np.column_stack([kinds[name] for name in ONSETS]), 1)
    frame_labels = labels[np.searchsorted(edges_s[1:-1], times_s)]
    doubtful = (before == "X") | (after == "X") | (kinds["phone"] & (not excerpt.exact_edges))
    distance_s = np.abs(offsets_s[:, doubtful]).min(axis=1, initial=np.inf)
    onsets_known = (frame_labels != SKIPPED) & (distance_s > 3 * _INEXACT_EDGE_S)
    if not excerpt.exact_edges:
        frame_labels[distance_s < _INEXACT_EDGE_S] = SKIPPED
    return frame_labels, onsets.astype(np.float32), onsets_known


def _draw_clip(example: Example, frames: int, rng: np.random.Generator) -> tuple[NDArray, ...]:
    length_s = frames * FRAME_S
    is_word = rng.random() < (0.6 if length_s < 1.6 else 0.1)
    stretch = float(np.exp(rng.uniform(-0.1, 0.65) if is_word else rng.normal(0, 0.2)))
    if is_word:
        excerpt = cut_word(example, max(int(length_s * 7 / stretch), 3), rng)
    else:
        excerpt = cut_running_speech(example, length_s / stretch * 1.1, rng)
    is_noise_alone = rng.random() < 0.025
    if is_noise_alone:
        excerpt = Example(
            np.zeros(1, np.float32), np.array([0, FRAME_S]), np.array([SILENT]), np.array([True])
        )
    samples = add_room(excerpt.samples, rng) if rng.random() < 0.45 else excerpt.samples
    samples = overload(samples, rng) if rng.random() < 0.15 else samples
    excerpt = surround_with_silence(excerpt)
    old_s, new_s = draw_tempo(excerpt, stretch, rng)
    edges_s = new_s[::3]
    slack_s = edges_s[-2] - edges_s[1] - length_s
    times_s = edges_s[1] + slack_s * rng.random() + FRAME_S * np.arange(frames)
    # Analysing at warped times changes the tempo without the artefacts of resynthesis.
    padded = np.pad(samples, len(WINDOW))
    starts = np.round(np.interp(times_s, new_s, old_s) * RATE_HZ).astype(int) + len(WINDOW) // 2
    windows = sliding_window_view(padded, len(WINDOW))[np.clip(starts, 0, len(padded) - len(WINDOW))]
    labels, onsets, onsets_known = _mark_targets(excerpt, edges_s, times_s)
    spectra, broad = (
        rfft(windows * WINDOW),
        BROAD_OF_LABEL[excerpt.labels[np.searchsorted(edges_s[1:-1], times_s)]],
    )
    if rng.random() < 0.6:
        vary_articulation(spectra, broad, rng)
    # Added noise must hide the end of the example's own, or that would give a word's edges away.
    power = degrade_spectra(spectra, broad == "S", 50 if is_word else 65, rng)
    return NetworkInput(power).steps(), labels, onsets, onsets_known


def draw_batch(examples: Sequence[Example], chances: Floats, frames: int, rng: np.random.Generator) -> Batch:
    """About `frames` frames, in clips of one random length, from examples drawn with those chances."""
    steps = int(np.exp(rng.uniform(np.log(70), np.log(SURROUNDINGS_FRAMES)))) // FRAMES_PER_STEP
    chosen = rng.choice(len(examples), max(frames // (steps * FRAMES_PER_STEP), 1), p=chances)
    inputs, *targets = zip(
        *(_draw_clip(examples[i], steps * FRAMES_PER_STEP, rng) for i in chosen.tolist()), strict=True
    )
    labels, onsets, onsets_known = (
        np.stack([clip.reshape(steps, FRAMES_PER_STEP, -1) for clip in target], axis=1) for target in targets
    )
    return Batch(
        clips=len(chosen),
        inputs=np.stack(inputs, axis=1).reshape(steps * len(chosen), -1),
        labels=labels.ravel(),
        onsets=onsets.reshape(-1, len(ONSETS)),
        onsets_known=onsets_known.ravel(),
    )
