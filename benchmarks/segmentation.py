"""Samples to timed C, V and S segments: the default model against an hmmlearn GMM-HMM on MFCCs.

The baseline has the paper's 19 states, each with 4 diagonal Gaussians, on 13 MFCCs with their first and
second differences. Its mixtures are fitted to the default model's labels first, outside the timing. Both
take the demo's sentences one by one, on one core, which gives the headline; then the same speech as one
long recording, and cut into pieces of a second.
"""

from functools import partial
from typing import Any

import numpy as np
from hmmlearn.hmm import GMMHMM
from scipy.fft import dct, rfft
from scipy.linalg import block_diag
from scipy.ndimage import correlate1d
from sklearn.mixture import GaussianMixture

from benchmarks._speech import race, read_demo_speech
from segmentation.acoustics.frames import FRAME_S, RATE_HZ, Floats, cut_frames
from segmentation.hmm import Model, load_model, recognise
from segmentation.hmm.mel import mel_filters
from segmentation.hmm.paper import ARCS, STATE_CLASSES
from segmentation.hmm.recognition import CLASSES, find_changes

_WINDOW = np.hamming(400).astype(np.float32)
_FILTERS = mel_filters(np.fft.rfftfreq(512, 1 / RATE_HZ))


def _mfcc(samples: Floats) -> Floats:
    power = np.abs(rfft(cut_frames(samples, len(_WINDOW)) * _WINDOW, 512)) ** 2
    cepstra = dct(np.log(power @ _FILTERS + 1e-10), norm="ortho")[:, :13]
    slopes = correlate1d(cepstra, np.arange(-2, 3) / 10, axis=0)
    return np.hstack(
        [cepstra - cepstra.mean(axis=0), slopes, correlate1d(slopes, np.arange(-2, 3) / 10, axis=0)]
    )


def _label_frames(samples: Floats, model: Model, frames: int) -> np.ndarray:
    found = recognise(samples, model)
    names = found.classes[np.searchsorted(found.start_s[1:], np.arange(frames) * FRAME_S)]
    return np.where(names == "N", "V", names)


def _fit_baseline(recordings: list[Floats], model: Model) -> GMMHMM:
    features = [_mfcc(samples) for samples in recordings]
    labels = np.concatenate(
        [_label_frames(x, model, len(f)) for x, f in zip(recordings, features, strict=True)]
    )
    frames = np.concatenate(features, dtype=np.float64)
    fits = [
        GaussianMixture(4, covariance_type="diag", random_state=0).fit(frames[labels == CLASSES[k]])
        for k in ARCS
    ]
    is_first = np.diff(STATE_CLASSES, prepend=-1) != 0
    arcs = block_diag(*ARCS.values())
    arcs += np.outer(np.roll(is_first, -1), is_first) * (STATE_CLASSES[:, None] != STATE_CLASSES)
    baseline = GMMHMM(len(STATE_CLASSES), n_mix=4)
    baseline.startprob_, baseline.transmat_ = (
        is_first / is_first.sum(),
        arcs / arcs.sum(axis=1, keepdims=True),
    )
    baseline.weights_ = np.stack([fits[k].weights_ for k in STATE_CLASSES])
    baseline.means_ = np.stack([fits[k].means_ for k in STATE_CLASSES])
    baseline.covars_ = np.stack([fits[k].covariances_ for k in STATE_CLASSES])
    return baseline


def _segment_by_baseline(samples: Floats, baseline: GMMHMM) -> tuple[Floats, np.ndarray]:
    classes = STATE_CLASSES[baseline.predict(_mfcc(samples))]
    starts = np.append(0, find_changes(classes))
    return starts * FRAME_S, CLASSES[classes[starts]]


def run() -> dict[str, Any]:
    recordings, model = read_demo_speech(240), load_model()
    rivals = (
        partial(recognise, model=model),
        partial(_segment_by_baseline, baseline=_fit_baseline(recordings, model)),
    )
    joined = np.concatenate(recordings)
    figures = race(*rivals, recordings, rounds=7)
    return {
        "headline": figures.pop("ratio"),
        **figures,
        "one_long_recording": race(*rivals, [joined], rounds=3),
        "one_second_pieces": race(*rivals, np.array_split(joined, len(joined) // RATE_HZ), rounds=3),
    }
