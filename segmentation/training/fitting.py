"""Training or adapting a segmenter on a researcher's labelled recordings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from segmentation.acoustics.frames import Floats
from segmentation.checks import measure_shares
from segmentation.hmm import Model, NetworkModel, load_model, recognise
from segmentation.hmm.classes import PHONE_CLASSES
from segmentation.training.descent import draw_weights, fit_network
from segmentation.training.examples import BROAD_OF_LABEL, LABELS, SILENT, SKIPPED, Example
from segmentation.training.excerpts import cut_excerpt
from workspace.errors import InputError

FRESH_RATE = 0.02
_ADAPTING_RATE = 0.002
_FRESH_STEPS = 3000
_ADAPTING_STEPS_PER_MINUTE = 40
_ADAPTING_STEPS = (100, 800)
_LEAST_SPEECH_S = 2.0
_DOUBTFUL_BLANK_S = 0.3
_LONGEST_GAP_S = 3.0


def _skip_unlabelled_speech(example: Example) -> Example:
    """A blank in which the shipped model mostly hears speech was not labelled; it is no pause."""
    is_blank = (example.labels == SILENT) & (np.diff(example.edges_s) > _DOUBTFUL_BLANK_S)
    if not is_blank.any():
        return example
    found = recognise(example.samples, load_model())
    heard = list(zip(found.start_s.tolist(), found.end_s.tolist(), found.classes.tolist(), strict=True))
    silent_share = measure_shares(example.broad_intervals(), heard)[:, -1]
    speech_s = (1 - silent_share) * np.diff(example.edges_s)
    is_speech = (silent_share < 0.5) | (speech_s > _LONGEST_GAP_S / 2)
    return replace(example, labels=np.where(is_blank & is_speech, SKIPPED, example.labels))


def _speech_s(example: Example) -> float:
    return float(np.diff(example.edges_s) @ ~np.isin(BROAD_OF_LABEL[example.labels], ["S", "X"]))


def _labelled_parts(example: Example) -> Iterator[Example]:
    """The example without the middles of its long gaps, in half precision to save memory."""
    is_gap = np.isin(example.labels, [SILENT, SKIPPED]) & (np.diff(example.edges_s) > _LONGEST_GAP_S)
    starts_s = [0, *(example.edges_s[1:][is_gap] - 1)]
    ends_s = [*(example.edges_s[:-1][is_gap] + 1), example.duration_s]
    for start_s, end_s in zip(starts_s, ends_s, strict=True):
        part = cut_excerpt(example, start_s, end_s)
        if _speech_s(part) > 0:
            yield replace(
                part, samples=(part.samples / (np.abs(part.samples).max(initial=0) or 1)).astype(np.float16)
            )


def _restore_sonorants(example: Example) -> Example:
    """Labels with no N have counted sonorant consonants as V or as C; the shipped model finds them again.

    Without this, training would teach that they do not exist, and one of the two conventions would fail.
    """
    found = recognise(example.samples, load_model())
    is_sonorant = found.classes == "N"
    cuts_s = np.concatenate([found.start_s[is_sonorant], found.end_s[is_sonorant]])
    after = np.clip(np.searchsorted(example.edges_s, cuts_s), 1, len(example.labels))
    # Near one of the researcher's edges, theirs stands.
    is_clear = np.minimum(cuts_s - example.edges_s[after - 1], example.edges_s[after] - cuts_s) > 0.02
    edges_s = np.union1d(example.edges_s, cuts_s[is_clear])
    middles_s = (edges_s[:-1] + edges_s[1:]) / 2
    source = np.searchsorted(example.edges_s[1:-1], middles_s)
    labels = example.labels[source]
    is_heard = is_sonorant[np.searchsorted(found.start_s[1:], middles_s)]
    labels[is_heard & np.isin(labels, [LABELS.index("V"), LABELS.index("C")])] = LABELS.index("N")
    return replace(example, edges_s=edges_s, labels=labels, starts_phone=example.starts_phone[source])


def estimate_log_priors(examples: Sequence[Example], chances: Floats) -> Floats:
    """The log share of the time (PHONE_CLASSES,) in each class. A broad label is spread over its members."""
    seconds = np.zeros(len(LABELS))
    for example, chance in zip(examples, chances, strict=True):
        seconds += (
            chance / example.duration_s * np.bincount(example.labels, np.diff(example.edges_s), len(LABELS))
        )
    count = len(PHONE_CLASSES)
    members = BROAD_OF_LABEL[count:SKIPPED, None] == BROAD_OF_LABEL[:count]
    shares = seconds[:count] + seconds[count:SKIPPED] @ (members / members.sum(axis=1, keepdims=True)) + 1e-3
    return np.log(shares / shares.sum()).astype(np.float32)


def train_model(
    examples: Iterable[Example],
    *,
    kind: str = "default",
    start_from: Model | None = None,
    steps: int | None = None,
    seed: int = 0,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Model:
    """A segmenter of the kind "default" or "paper", fitted to examples from `make_example`.

    A network is adapted if `start_from` is one, which takes a minute or two and needs only a few
    sentences. Otherwise it starts from nothing. The paper's model always starts from nothing.
    """
    parts = [
        part
        for each in examples
        if _speech_s(each) > 0
        for part in _labelled_parts(_skip_unlabelled_speech(each))
    ]
    speech_s = sum(map(_speech_s, parts))
    if speech_s < _LEAST_SPEECH_S:
        raise InputError(
            f"Only {speech_s:.1f} s of speech has phone labels that were understood, and training needs "
            f"{_LEAST_SPEECH_S:g} s at the very least. Check the tier and its alphabet, or label more."
        )
    broad = set(BROAD_OF_LABEL[np.concatenate([part.labels for part in parts])])
    if not broad >= {"C", "V"}:
        raise InputError(
            "The labels must include both consonants and vowels. Check the tier and its alphabet."
        )
    if "N" not in broad:
        parts = [_restore_sonorants(part) for part in parts]
    if kind == "paper":
        from segmentation.training.paper import fit_paper_model

        return fit_paper_model(parts, seed, on_progress)

    rng = np.random.default_rng(seed)
    chances = np.array([part.duration_s for part in parts]) / sum(part.duration_s for part in parts)
    if isinstance(start_from, NetworkModel):
        weights, rate = dict(start_from.arrays), _ADAPTING_RATE
        log_priors = weights.pop("log_priors")
        steps = steps or int(np.clip(speech_s / 60 * _ADAPTING_STEPS_PER_MINUTE, *_ADAPTING_STEPS))
    else:
        weights, rate, log_priors = draw_weights(rng), FRESH_RATE, estimate_log_priors(parts, chances)
        steps = steps or _FRESH_STEPS
    weights = fit_network(weights, parts, chances, steps=steps, rate=rate, rng=rng, on_progress=on_progress)
    return NetworkModel(weights | {"log_priors": log_priors})
