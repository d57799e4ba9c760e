"""Fits the paper's recogniser with hmmlearn: one model for each class, on the segments of that class."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
from hmmlearn.hmm import GMMHMM
from sklearn.mixture import GaussianMixture

from segmentation.acoustics.frames import FRAME_S, Floats
from segmentation.hmm.paper import ARCS, GAUSSIANS, SONORANT_GAUSSIANS, STATE_CLASSES, PaperModel
from segmentation.hmm.paper_features import FEATURES
from segmentation.hmm.recogniser import compute_paper_features, load_model
from segmentation.hmm.recognition import CLASSES, FEWEST_FRAMES, N, S, V
from segmentation.phones import merge_neighbours
from segmentation.training.examples import Example
from workspace.errors import InputError

_ITERATIONS = 8
_MOST_AUDIO_S = 1200
_MOST_SEGMENTS = 2500
_FEWEST_SEGMENTS = 8
_LONGEST_PAUSE_FRAMES = 60
# As shares of each feature's variance over all frames.
_VARIANCE_FLOOR = 0.002


class _SegmentHMM(GMMHMM):
    """Each sequence must end in the last state, since only that one leads on to the next class."""

    def _compute_log_likelihood(self, features: Floats) -> Floats:
        scores = super()._compute_log_likelihood(features)
        scores[-1, :-1] = -np.inf
        return scores

    def _init(self, features: Floats, lengths: Sequence[int] | None = None) -> None:
        """hmmlearn would run k-means here although every parameter is given."""
        self.n_features = features.shape[1]
        self._init_covar_priors()
        self._fix_priors_shape()

    def _do_mstep(self, stats: dict[str, Floats]) -> None:
        super()._do_mstep(stats)
        self.covars_: Floats = np.maximum(self.covars_, _VARIANCE_FLOOR)
        self.last_state_frames_ = float(stats["post_sum"][-1])


def _fit_mixture(frames: Floats, gaussians: int, seed: int) -> list[Floats]:
    mixture = GaussianMixture(
        gaussians, covariance_type="diag", reg_covar=_VARIANCE_FLOOR, tol=0.01, random_state=seed
    )
    mixture.fit(frames)
    return [mixture.means_, mixture.covariances_, mixture.weights_]


def _fit_class(segments: list[Floats], index: int, seed: int) -> _SegmentHMM:
    arcs, frames, lengths = ARCS[index], np.concatenate(segments), [len(each) for each in segments]
    model = _SegmentHMM(
        len(arcs),
        GAUSSIANS[index],
        n_iter=_ITERATIONS,
        params="tmcw",
        init_params="",
        # Faint priors keep a state or a Gaussian that a small corpus never uses from dividing by zero.
        transmat_prior=1 + 0.1 * arcs,
        weights_prior=1.1,
        means_weight=0.01,
        covars_prior=-1.0,
        covars_weight=0.05,
    )
    model.startprob_, model.transmat_ = np.eye(len(arcs))[0], arcs / arcs.sum(axis=1, keepdims=True)
    state = np.concatenate([np.round(np.linspace(0, len(arcs) - 1, length)) for length in lengths])
    pools = [
        frames[state == k] if np.sum(state == k) >= _FEWEST_SEGMENTS else frames for k in range(len(arcs))
    ]
    mixtures = [_fit_mixture(pool, GAUSSIANS[index], seed) for pool in pools]
    model.means_, model.covars_, model.weights_ = map(np.stack, zip(*mixtures, strict=True))
    return model.fit(frames, lengths)


def _collect_segments(
    examples: Sequence[Example], on_progress: Callable[[float], None]
) -> tuple[dict[str, list[Floats]], dict[str, list[Floats]]]:
    """The features of every segment by class: with sonorant consonants as V, and with them apart."""
    joined: dict[str, list[Floats]] = {name: [] for name in (*CLASSES, "X")}
    apart: dict[str, list[Floats]] = {name: [] for name in joined}
    for done, example in enumerate(examples, 1):
        features, intervals = compute_paper_features(example.samples)[0], example.broad_intervals()
        for segments, merged in ((joined, merge_neighbours(intervals, "V")), (apart, intervals)):
            for start_s, end_s, name in merged:
                segments[name].append(
                    features[int(np.ceil(start_s / FRAME_S)) : int(np.ceil(end_s / FRAME_S))]
                )
        on_progress(done / len(examples))
    return joined, apart


def _choose_segments(segments: list[Floats], index: int, rng: np.random.Generator) -> list[Floats]:
    usable = [each for each in segments if len(each) >= FEWEST_FRAMES[index]]
    if len(usable) < _FEWEST_SEGMENTS:
        raise InputError(
            f"The labels hold {len(usable)} {CLASSES[index]} segments of {10 * FEWEST_FRAMES[index]} ms or more, "
            f"and the paper's model needs {_FEWEST_SEGMENTS}. Label more, or adapt the default model."
        )
    chosen = [usable[i] for i in rng.permutation(len(usable))[:_MOST_SEGMENTS]]
    half = _LONGEST_PAUSE_FRAMES // 2
    return [np.delete(each, np.s_[half:-half], axis=0) for each in chosen] if index == S else chosen


def fit_paper_model(
    examples: Sequence[Example], seed: int, on_progress: Callable[[float], None]
) -> PaperModel:
    """Baum-Welch on labelled segments. Any class may follow any other with equal probability."""
    # With priors the likelihood alone may dip, which hmmlearn would report as a failure.
    logging.getLogger("hmmlearn.base").setLevel(logging.ERROR)
    rng = np.random.default_rng(seed)
    shuffled = [examples[index] for index in rng.permutation(len(examples)).tolist()]
    enough = np.searchsorted(np.cumsum([each.duration_s for each in shuffled]), _MOST_AUDIO_S) + 1
    joined, apart = _collect_segments(shuffled[:enough], lambda done: on_progress(0.5 * done))
    chosen = {index: _choose_segments(joined[CLASSES[index]], index, rng) for index in ARCS}
    frames = np.concatenate([each for segments in chosen.values() for each in segments], dtype=np.float64)
    centre, spread = frames.mean(axis=0), frames.std(axis=0) + 1e-6

    states, most = len(STATE_CLASSES), max(GAUSSIANS.values())
    is_first = np.diff(STATE_CLASSES, prepend=-1) != 0
    transitions, weights = np.zeros((states, states)), np.zeros((states, most))
    means, variances = np.zeros((states, most, FEATURES)), np.ones((states, most, FEATURES))
    for index, segments in chosen.items():
        model = _fit_class([(each - centre) / spread for each in segments], index, seed)
        own, used = np.flatnonzero(index == STATE_CLASSES), slice(GAUSSIANS[index])
        means[own, used], variances[own, used], weights[own, used] = (
            model.means_,
            model.covars_,
            model.weights_,
        )
        transitions[np.ix_(own, own)] = model.transmat_
        leaving = min(len(segments) / model.last_state_frames_, 0.95)
        transitions[own[-1]] = leaving / 2 * (is_first & (index != STATE_CLASSES))
        transitions[own[-1], own[-1]] = 1 - leaving
        on_progress(0.5 + 0.15 * (index + 1))
    arrays = {"start": is_first / is_first.sum(), "transitions": transitions, "weights": weights}
    arrays |= {"means": means * spread + centre, "variances": variances * spread**2}

    pools = [np.concatenate([frames[:0], *apart[CLASSES[index]]]) for index in (V, N)]
    if min(map(len, pools)) >= 10 * SONORANT_GAUSSIANS:
        samples = [(rng.permutation(pool)[:20_000] - centre) / spread for pool in pools]
        mixtures = [_fit_mixture(sample, SONORANT_GAUSSIANS, seed) for sample in samples]
        means, variances, weights = map(np.stack, zip(*mixtures, strict=True))
        shares = np.array([[len(pool)] for pool in pools]) / sum(map(len, pools))
        arrays |= {"sonorant_means": means * spread + centre, "sonorant_variances": variances * spread**2}
        arrays["sonorant_weights"] = weights * shares
    else:
        arrays = load_model("paper").arrays | arrays
    on_progress(1)
    return PaperModel({name: values.astype(np.float32) for name, values in arrays.items()})
