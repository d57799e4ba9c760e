"""Simulated segments with a known answer, for checking the methods and for planning how much to record."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.rhythm.stream import Floats
from segmentation.segments import PROPERTIES, Segments
from segmentation.table import SegmentedRecording

# Roughly the means and SDs of read speech.
_MEANS = np.array([-2.4, 0.3, 0.0, 0.0, 2.3])
_SPREADS = np.array([0.45, 0.1, 0.04, 0.002, 0.3])


@dataclass(frozen=True)
class Simulation:
    """Every speaker reads every text. Each property depends on its own value `lag` segments back, with this `r2`.

    The shares are of the variance: of a speaker's own level for each class, of a recording's own level, and of
    what is the same whoever reads that segment of the text.
    """

    speakers: int = 5
    texts: int = 20
    phrases: int = 10
    mean_phrase_segments: int = 18
    lag: int = 4
    r2: float = 0.0
    speaker_share: float = 0.0
    recording_share: float = 0.0
    text_share: float = 0.0
    language: str = "sim"
    style: str = "prose"

    def run(self, seed: int) -> list[SegmentedRecording]:
        rng = np.random.default_rng(seed)
        levels = rng.normal(size=(self.speakers, 3, len(PROPERTIES))) * np.sqrt(self.speaker_share)
        own_share = 1 - self.speaker_share - self.recording_share - self.text_share
        recordings = []
        for text in range(self.texts):
            classes = self._draw_classes(rng)
            shared = rng.normal(size=(len(classes), len(PROPERTIES))) * np.sqrt(self.text_share)
            for speaker in range(self.speakers):
                values = self._add_dependence(shared + rng.normal(size=shared.shape) * np.sqrt(own_share))
                values += levels[speaker, classes] + rng.normal(size=len(PROPERTIES)) * np.sqrt(
                    self.recording_share
                )
                recordings.append(
                    SegmentedRecording(
                        name=f"{self.language}-{self.style}/s{speaker:02}-t{text:03}",
                        segments=_make_segments(classes, values),
                        speaker=f"{self.language}{speaker:02}",
                        language=self.language,
                        style=self.style,
                        text_id=f"{self.language}-{self.style}-t{text:03}",
                    )
                )
        return recordings

    def _draw_classes(self, rng: np.random.Generator) -> NDArray[np.intp]:
        lengths = 2 + rng.negative_binomial(4, 4 / (2 + self.mean_phrase_segments), self.phrases)
        phrases = [np.append((np.arange(length) + rng.integers(2)) % 2, 2) for length in lengths]
        return np.concatenate([[2], *phrases])

    def _add_dependence(self, values: Floats) -> Floats:
        for start in range(self.lag, len(values) if self.r2 else 0, self.lag):
            step = values[start : start + self.lag]
            step *= np.sqrt(1 - self.r2)
            step += np.sqrt(self.r2) * values[start - self.lag :][: len(step)]
        return values


def _make_segments(classes: NDArray[np.intp], values: Floats) -> Segments:
    properties = _MEANS + _SPREADS * values
    properties[classes == 2, 0] += 1.4  # Pauses are about four times as long as segments.
    edges_s = np.append(0, np.cumsum(np.exp(properties[:, 0])))
    return Segments(edges_s[:-1], edges_s[1:], np.array(["C", "V", "S"])[classes], properties)
