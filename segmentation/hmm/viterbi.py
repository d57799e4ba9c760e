"""The best path through a hidden Markov model, for recordings of any length."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import Floats

# Finite, so that a recording too short for any legal path still gets the least illegal one.
FORBIDDEN = -1e9
_STRETCH = 30_000
# Paths that differ at the end of a stretch have long since merged this many frames before it.
_SETTLED = 3_000


@dataclass(frozen=True)
class Chain:
    """`start` (states,) and `transitions` (from, to) weigh the arcs; a path ends where `is_final`."""

    start: Floats
    transitions: Floats
    is_final: NDArray[np.bool_]


def best_path(chain: Chain, score: Callable[[slice], Floats], frames: int) -> NDArray[np.intp]:
    """The state of each frame. `score` gives a new array of log emissions (frames, states) for a stretch."""
    # The kernel behind hmmlearn's BaseHMM.decode. That class would import scikit-learn, which takes seconds.
    from hmmlearn._hmmc import viterbi

    path = np.empty(frames, np.intp)
    start, done = chain.start, 0
    while True:
        stop = min(done + _STRETCH, frames)
        scores = np.ascontiguousarray(score(slice(done, stop)), np.float64)
        if stop == frames:
            scores[-1, ~chain.is_final] += FORBIDDEN
        path[done:stop] = viterbi(start, chain.transitions, scores)[1]
        if stop == frames:
            return path
        done = stop - _SETTLED
        start = chain.transitions[path[done - 1]]
