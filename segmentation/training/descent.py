"""The network's loss, its gradient and the optimiser, in NumPy, so that training needs nothing more."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from segmentation.acoustics.frames import Floats
from segmentation.hmm.classes import PHONE_CLASSES
from segmentation.hmm.mel import FRAMES_PER_STEP, INPUTS
from segmentation.hmm.network import DILATIONS, OUTPUTS, Weights, run_network
from segmentation.training.batches import Batch, draw_batch
from segmentation.training.examples import BROAD_OF_LABEL, LABELS, Example

_CHANNELS = 120
_BATCH_FRAMES = 5000
_ONSET_WEIGHT = 1.0
_WEIGHT_DECAY = 0.03


def _tabulate_answers() -> list[tuple[float, Floats]]:
    """Three questions about a frame, each with its weight and the right classes (labels, classes).

    They ask for the phone class, for V, N, C or S, and for V, C or S. Any answer is right for X.
    """
    names = np.array(LABELS)
    folded = np.where(BROAD_OF_LABEL == "N", "V", BROAD_OF_LABEL)
    fine, broad, coarse = (
        (key[:, None] == key[: len(PHONE_CLASSES)]) | (names == "X")[:, None]
        for key in (names, BROAD_OF_LABEL, folded)
    )
    fine[len(PHONE_CLASSES) :] = broad[len(PHONE_CLASSES) :]
    return [
        (weight, right.astype(np.float32)) for weight, right in ((0.4, fine), (0.3, broad), (1.0, coarse))
    ]


_ANSWERS = _tabulate_answers()


def draw_weights(rng: np.random.Generator, channels: int = _CHANNELS) -> Weights:
    """An untrained network."""
    shapes = {"input": (INPUTS, channels, 1.0), "output": (channels, FRAMES_PER_STEP * OUTPUTS, 0.1)}
    for block in range(len(DILATIONS)):
        shapes |= {f"detect{block}": (3 * channels, channels, 1.0), f"mix{block}": (channels, channels, 0.3)}
    weights: Weights = {}
    for name, (rows, columns, scale) in shapes.items():
        weights[name] = rng.normal(0, scale / np.sqrt(rows), (rows, columns)).astype(np.float32)
        if not name.startswith("mix"):
            weights[f"{name}_bias"] = np.zeros(columns, np.float32)
    weights["output_bias"].reshape(FRAMES_PER_STEP, -1)[:, len(PHONE_CLASSES) :] = -3
    return weights


def _score_logits(logits: Floats, batch: Batch) -> tuple[float, Floats]:
    """The mean loss of a frame, and its gradient in the logits."""
    class_logits, onset_logits = np.split(logits, [len(PHONE_CLASSES)], axis=1)
    # The floor keeps clear of denormal numbers, which are very slow to multiply.
    shares = np.exp(np.maximum(class_logits - class_logits.max(axis=1, keepdims=True), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    loss, class_gradient = 0.0, np.zeros_like(shares)
    for weight, answers in _ANSWERS:
        right = shares * answers[batch.labels]
        total = right.sum(axis=1, keepdims=True)
        loss -= weight * float(np.log(total).sum())
        class_gradient += weight * (shares - right / total)
    known = _ONSET_WEIGHT * batch.onsets_known[:, None].astype(logits.dtype)
    onset_logits = np.maximum(onset_logits, -30)
    loss += float(np.sum(known * (np.logaddexp(0, onset_logits) - batch.onsets * onset_logits)))
    gradient = np.hstack([class_gradient, known * (expit(onset_logits) - batch.onsets)])
    return loss / len(logits), gradient / len(logits)


def compute_gradients(weights: Weights, batch: Batch) -> tuple[float, Weights]:
    """The loss on a batch and its gradient in every weight, by back-propagation."""
    tape: list[Floats] = []
    logits = run_network(weights, batch.inputs, batch.clips, tape)
    loss, by_logit = _score_logits(logits.reshape(-1, OUTPUTS), batch)
    gradients: Weights = {}

    def undo(name: str, by_result: Floats) -> Floats:
        gradients[name] = tape.pop().T @ by_result
        if f"{name}_bias" in weights:
            gradients[f"{name}_bias"] = by_result.sum(axis=0)
        return by_result @ weights[name].T

    by_hidden = undo("output", by_logit.reshape(logits.shape))
    for block, dilation in reversed(list(enumerate(DILATIONS))):
        is_active = tape[-1] > 0
        by_detected = undo(f"mix{block}", by_hidden)
        by_detected *= is_active
        earlier, same, later = np.split(undo(f"detect{block}", by_detected), 3, axis=1)
        rows = dilation * batch.clips
        by_hidden += same
        by_hidden[:-rows] += earlier[rows:]
        by_hidden[rows:] += later[:-rows]
    undo("input", by_hidden)
    return loss, gradients


def _orthogonalise(matrix: Floats) -> Floats:
    """Bring every singular value near 1, by the Newton-Schulz iteration of the Muon optimiser."""
    wide = matrix.T if matrix.shape[0] > matrix.shape[1] else matrix
    wide = wide / (np.linalg.norm(wide) + np.float32(1e-12))
    for _ in range(5):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (2.0315 * (gram @ gram) - 4.775 * gram) @ wide
    return wide.T if matrix.shape[0] > matrix.shape[1] else wide


def fit_network(
    start: Weights,
    examples: Sequence[Example],
    chances: Floats,
    *,
    steps: int,
    rate: float,
    rng: np.random.Generator,
    on_progress: Callable[[float], None],
) -> Weights:
    """Descend from `start`: Muon for the matrices and Adam for the biases, at a rate that falls to zero."""
    weights: Weights = {name: values.astype(np.float32) for name, values in start.items()}
    momenta = {name: np.zeros_like(values) for name, values in weights.items()}
    variances = {name: np.zeros_like(values) for name, values in weights.items() if values.ndim == 1}
    for step in range(steps):
        loss, gradients = compute_gradients(weights, draw_batch(examples, chances, _BATCH_FRAMES, rng))
        if not np.isfinite(loss):
            raise FloatingPointError("The training diverged.")
        size = rate * min((step + 1) / min(40, steps / 4), (1 - step / steps) / 0.8, 1)
        for name, gradient in gradients.items():
            momenta[name] += 0.08 * (gradient - momenta[name])
            if name in variances:
                variances[name] += max(0.01, 1 / (step + 1)) * (gradient**2 - variances[name])
                weights[name] -= 0.2 * size * momenta[name] / (np.sqrt(variances[name]) + 1e-9)
            else:
                weights[name] *= 1 - size * _WEIGHT_DECAY
                weights[name] -= size * _orthogonalise(0.92 * momenta[name] + 0.08 * gradient)
        on_progress((step + 1) / steps)
    return weights
