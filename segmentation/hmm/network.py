"""A stack of dilated convolutions over time, with residual connections, in NumPy.

It takes a step for every two frames and answers for both, which halves its cost.
"""

import numpy as np

from segmentation.acoustics.frames import Floats
from segmentation.hmm.classes import PHONE_CLASSES
from segmentation.hmm.mel import FRAMES_PER_STEP

Weights = dict[str, Floats]

DILATIONS = (1, 2, 4, 8, 3, 1)
REACH_FRAMES = FRAMES_PER_STEP * sum(DILATIONS)
# What may start between a frame and the one before. "sonorant" is a run of V and N; the last two lie inside one.
ONSETS = ("phone", "S", "C", "sonorant", "V", "N")
OUTPUTS = len(PHONE_CLASSES) + len(ONSETS)


def _with_neighbours(hidden: Floats, rows: int) -> Floats:
    """Each row beside those `rows` before and after it, with zeros past the ends."""
    stacked = np.empty((len(hidden), 3, hidden.shape[1]), hidden.dtype)
    stacked[:rows, 0] = stacked[-rows:, 2] = 0
    stacked[rows:, 0] = hidden[:-rows]
    stacked[:, 1] = hidden
    stacked[:-rows, 2] = hidden[rows:]
    return stacked.reshape(len(hidden), -1)


def run_network(weights: Weights, inputs: Floats, clips: int = 1, tape: list[Floats] | None = None) -> Floats:
    """Logits (rows, FRAMES_PER_STEP * OUTPUTS) for inputs (rows, INPUTS).

    Rows are steps in time; several clips of one length are interleaved. Training passes a `tape`,
    which receives the input of every matrix in turn.
    """

    def apply(name: str, values: Floats) -> Floats:
        if tape is not None:
            tape.append(values)
        result = values @ weights[name]
        if f"{name}_bias" in weights:
            result += weights[f"{name}_bias"]
        return result

    hidden = apply("input", inputs)
    for block, dilation in enumerate(DILATIONS):
        detected = apply(f"detect{block}", _with_neighbours(hidden, dilation * clips))
        hidden += apply(f"mix{block}", np.maximum(detected, 0, out=detected))
    return apply("output", hidden)
