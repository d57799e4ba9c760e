"""The rows of one context under the held-out method, summed into one Gram matrix for each cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from analysis.rhythm.contexts import Design, count_history, find_rows, list_lags
from analysis.rhythm.gram import Factored, factor
from analysis.rhythm.results import describe_shortage
from analysis.rhythm.settings import HELD_OUT_MIN_ROWS, MAX_ORDER
from analysis.rhythm.stream import Floats, Integers, Stream, centre_by_speaker, join_segments, standardise
from segmentation.table import SegmentedRecording

_FEWEST_CLUSTERS = 3


@dataclass(frozen=True)
class Speech:
    """A group's centred segments, with the cluster of each."""

    stream: Stream
    cluster: Integers

    @classmethod
    def prepare(cls, recordings: Sequence[SegmentedRecording], cluster: Integers) -> Speech:
        stream = join_segments([recording.segments for recording in recordings])
        return cls(standardise(centre_by_speaker(stream, recordings)), cluster)

    def played_backwards(self) -> Speech:
        return Speech(self.stream.played_backwards(), self.cluster[::-1])

    @cached_property
    def _history(self) -> Integers:
        return count_history(self.stream)

    def sample(self, design: Design) -> Sample:
        rows = find_rows(self.stream, design.context)
        return Sample(self, design, rows[self._history[rows] == MAX_ORDER])


@dataclass(frozen=True)
class Sample:
    """The same `rows` serve every order."""

    speech: Speech
    design: Design
    rows: Integers

    def thinned_to(self, n: int, rng: np.random.Generator) -> Sample:
        return replace(self, rows=np.sort(rng.choice(self.rows, n, replace=False)))

    @cached_property
    def _sizes(self) -> Integers:
        return np.bincount(self.speech.cluster[self.rows])

    @cached_property
    def clusters(self) -> Integers:
        """The clusters that have rows."""
        return np.flatnonzero(self._sizes)

    @cached_property
    def effective_clusters(self) -> float:
        """As many clusters of equal size would give as precise a mean (Kish)."""
        return float(self._sizes.sum() ** 2 / (self._sizes**2).sum())

    @cached_property
    def grams(self) -> Floats:
        """(clusters, columns, columns)."""
        rows = self.rows[np.argsort(self.speech.cluster[self.rows], kind="stable")]
        parts = np.split(rows, np.cumsum(self._sizes[self.clusters])[:-1])
        matrices = (self.design.build_matrix(self.speech.stream, part, list_lags(part)) for part in parts)
        return np.stack([matrix.T @ matrix for matrix in matrices])

    @cached_property
    def fit(self) -> Factored:
        return factor(self.grams.sum(axis=0), len(self.design.targets))

    @cached_property
    def cluster_scores(self) -> Floats:
        """(targets, clusters, predictors): how each cluster's pull on each orthogonal coefficient stands out.

        Scaled so that a coefficient's squares sum to 1 when rows are independent. They sum to more where rows
        repeat each other, as when several people read one text: that sum is the design effect. The pull is
        that of order 1's errors, because a larger model can learn a few shared texts by heart and hide it.
        """
        n, width, nearest = len(self.rows), self.design.parameters[-1], self.design.parameters[1]
        whiten = np.linalg.inv(self.fit.lower)
        coefficients = whiten[:nearest, :nearest].T @ self.fit.components[:nearest]
        pull = whiten @ (self.grams[:, :width, width:] - self.grams[:, :width, :nearest] @ coefficients)
        pull -= self.grams[:, :1, :1] / n * pull.sum(axis=0)
        variance = self.fit.residual_squares(self.design.parameters[1:2])[0] / n
        scores = pull / np.sqrt(variance * (1 - 1 / self.effective_clusters))
        # Order 1's own parameters absorb some error, and more of it when rows repeat each other.
        absorbed = nearest * (scores[:, nearest:] ** 2).sum(axis=0).mean(axis=0) / n
        return np.moveaxis(scores / np.sqrt(1 - np.minimum(absorbed, 0.5)), -1, 0)

    def explain_shortage(self) -> dict[str, Any] | None:
        """Why these rows cannot be analysed, as fields of a regression; None if they can."""
        if len(self.rows) < HELD_OUT_MIN_ROWS:
            speech_s = float(self.speech.stream.duration_s.sum())
            return describe_shortage(len(self.rows), HELD_OUT_MIN_ROWS, speech_s)
        if self.effective_clusters < _FEWEST_CLUSTERS:
            return {"reason": "Nearly all rows come from one or two passages, so none can be held out."}
        return None
