"""The cues of a whole corpus as one table, normalised by speaker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.boundaries.catalogue import CUES, SAME_FOR_ALL_SPEAKERS, SIDES
from analysis.boundaries.cues import Floats, Measurement
from analysis.rhythm.surprise import fit_medial, residuals
from segmentation.segments import PROPERTIES, Segments

# A speaker's mean and spread are drawn towards everyone's as if by this many more values.
_BORROWED_VALUES = 20
_EXTREME = 4.0
_RHYTHM_ORDER = 3
_TYPICAL_SYLLABLE_S = 0.2


class Sample(NamedTuple):
    """One recording. Recordings with the same `text` are held out together."""

    measurement: Measurement
    speaker: str
    text: str


@dataclass(frozen=True)
class Norms:
    """What is usual in a corpus. A classifier keeps them, to judge a speaker of whom little is known.

    `cues` is (2, cues) and `properties` (C and V, 2, properties), each a mean and a standard deviation.
    `rhythm` holds the coefficients of the medial rhythm regressions.
    """

    RHYTHM_SHAPE: ClassVar = (2, 1 + _RHYTHM_ORDER * len(PROPERTIES), len(PROPERTIES))

    cues: Floats
    properties: Floats
    rhythm: Floats


@dataclass(frozen=True)
class CueTable:
    """A row for each gap, in order. `values` (gaps, CUES) are standard scores, NaN where unmeasured."""

    values: Floats
    pause_s: Floats
    recordings: NDArray[np.intp]
    texts: NDArray[np.intp]
    norms: Norms

    def split(self, column: Floats, recordings: int) -> list[Floats]:
        """A value for each gap, as one array for each recording."""
        return np.split(column, np.searchsorted(self.recordings, np.arange(1, recordings)))


def _describe(values: Floats) -> Floats:
    """The mean and standard deviation of each column; 0 and 1 where there is nothing to go by."""
    known = np.ma.masked_invalid(values)
    if not len(values):
        return np.array([np.zeros(values.shape[1]), np.ones(values.shape[1])])
    spread = known.std(axis=0).filled(1)
    return np.array([known.mean(axis=0).filled(0), np.where(spread > 1e-6, spread, 1)])


def _standardise(values: Floats, speakers: NDArray[np.intp], usual: Floats) -> Floats:
    """One column's standard scores within each speaker. `usual` is everyone's mean and standard deviation."""
    scores = (values - usual[0]) / usual[1]
    known = np.isfinite(scores)
    count = np.bincount(speakers, known) + _BORROWED_VALUES
    scores -= (np.bincount(speakers, np.where(known, scores, 0)) / count)[speakers]
    squares = np.bincount(speakers, np.where(known, scores**2, 0)) + _BORROWED_VALUES
    return scores / np.sqrt(squares / count)[speakers]


def _standardise_segments(
    recordings: list[Segments], speakers: NDArray[np.intp], usual: Floats | None
) -> tuple[list[Segments], Floats]:
    counts = [len(segments.classes) for segments in recordings]
    properties = np.concatenate([np.empty((0, len(PROPERTIES))), *(each.properties for each in recordings)])
    classes = np.concatenate([np.empty(0, str), *(segments.classes for segments in recordings)])
    masks = [classes == name for name in "CV"]
    if usual is None:
        usual = np.array([_describe(properties[rows]) for rows in masks])
    for rows, norm in zip(masks, usual, strict=True):
        own = np.repeat(speakers, counts)[rows]
        for column, its_norm in zip(properties.T, norm.T, strict=True):
            column[rows] = _standardise(column[rows], own, its_norm)
    pieces = np.split(properties, np.cumsum(counts))
    return [replace(each, properties=piece) for each, piece in zip(recordings, pieces, strict=False)], usual


def _describe_vowels(segments: Segments, vowels: NDArray[np.intp], rhythm: Floats) -> dict[str, Floats]:
    cues: dict[str, Floats] = {}
    for kind, values in (("", segments.properties), ("_departure", residuals(segments, rhythm))):
        padded = np.vstack([values, np.full(len(PROPERTIES), np.nan)])
        for side, rows in zip(SIDES, vowels.T, strict=True):
            cues |= {f"{name}{kind}_{side}": padded[rows, i] for i, name in enumerate(PROPERTIES)}
    return cues


def _measure_pauses_in_syllables(values: Floats, pause_s: Floats, speakers: NDArray[np.intp]) -> Floats:
    log_syllable_s = values[:, CUES.index("word_duration")] - values[:, CUES.index("word_syllables")]
    totals = np.bincount(speakers, log_syllable_s) + _BORROWED_VALUES * np.log(_TYPICAL_SYLLABLE_S)
    syllable_s = np.exp(totals / (np.bincount(speakers) + _BORROWED_VALUES))
    return np.log1p(2 * np.minimum(pause_s, 2) / syllable_s[speakers])


def tabulate(samples: Sequence[Sample], norms: Norms | None = None) -> CueTable:
    """Give a classifier's `norms` to apply it; without them they are taken from these samples."""
    speakers = np.unique([sample.speaker for sample in samples], return_inverse=True)[1]
    texts = np.unique([sample.text for sample in samples], return_inverse=True)[1]
    measurements = [sample.measurement for sample in samples]
    heard = {i: each.segments for i, each in enumerate(measurements) if each.segments is not None}
    segments, properties = _standardise_segments(
        list(heard.values()), speakers[list(heard)], norms.properties if norms else None
    )
    rhythm = (
        norms.rhythm
        if norms
        else fit_medial(segments, _RHYTHM_ORDER)
        if segments
        else np.zeros(Norms.RHYTHM_SHAPE)
    )
    cues = [measurement.cues for measurement in measurements]
    for i, standard in zip(heard, segments, strict=True):
        cues[i] = cues[i] | _describe_vowels(standard, measurements[i].vowels, rhythm)

    counts = [len(measurement.pause_s) for measurement in measurements]
    recordings = np.repeat(np.arange(len(samples)), counts)
    unmeasured = np.full(max(counts), np.nan)
    # A column at a time, and in place: a large corpus has hundreds of megabytes of cues.
    values = np.empty((len(recordings), len(CUES)), order="F")
    for name, column in zip(CUES, values.T, strict=True):
        parts = [own.get(name, unmeasured[:count]) for own, count in zip(cues, counts, strict=True)]
        np.concatenate(parts, out=column)
    pause_s = np.concatenate([measurement.pause_s for measurement in measurements])
    values[:, CUES.index("pause_length")] = _measure_pauses_in_syllables(
        values, pause_s, speakers[recordings]
    )

    usual = norms.cues if norms else _describe(values)
    for name, column, norm in zip(CUES, values.T, usual.T, strict=True):
        if name in SAME_FOR_ALL_SPEAKERS:
            column[:] = (column - norm[0]) / norm[1]
        else:
            column[:] = _standardise(column, speakers[recordings], norm)
    np.clip(values, -_EXTREME, _EXTREME, out=values)
    return CueTable(values, pause_s, recordings, texts[recordings], Norms(usual, properties, rhythm))
