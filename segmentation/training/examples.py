"""Labelled recordings, in the form that training takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import RATE_HZ, Floats
from segmentation.hmm.classes import BROAD_CLASSES, PHONE_CLASSES, phone_classes
from segmentation.phones import Interval, Phone, fill_gaps

# A label is a phone class, or a broad class where nothing finer is known, or X to be skipped.
LABELS = (*PHONE_CLASSES, "S", "V", "N", "C", "X")
BROAD_OF_LABEL = np.array([BROAD_CLASSES.get(label, label) for label in LABELS])
SILENT = LABELS.index("sil")
SKIPPED = LABELS.index("X")


@dataclass(frozen=True)
class Example:
    """Samples at 16 kHz, with intervals that cover them.

    `labels` index LABELS. `edges_s` has one more entry, from 0 to the duration. `starts_phone` is false
    for the second half of a diphthong. With `exact_edges` false, training ignores the frames near edges.
    """

    samples: Floats
    edges_s: Floats
    labels: NDArray[np.intp]
    starts_phone: NDArray[np.bool_]
    exact_edges: bool = True

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ

    def broad_intervals(self) -> list[Interval]:
        """(start_s, end_s, V, N, C, S or X) for each interval."""
        edges_s = self.edges_s.tolist()
        return list(zip(edges_s[:-1], edges_s[1:], BROAD_OF_LABEL[self.labels].tolist(), strict=True))


def make_example(samples: Floats, intervals: Iterable[Interval], phones: Mapping[str, Phone]) -> Example:
    """An example from (start_s, end_s, label) and what `classify_phones` makes of the labels.

    Time that no interval covers is silence.
    """
    duration_s = len(samples) / RATE_HZ
    starts_s, starts_phone = [], []
    labels: list[int] = []
    for start_s, end_s, text in fill_gaps(intervals, duration_s):
        phone = phones[text]
        parts = ("sil",) if phone.broad == "S" else phone_classes(phone.broad, phone.manner, phone.ipa)
        if parts == ("sil",) and labels[-1:] == [SILENT]:
            continue
        for index, part in enumerate(parts):
            starts_s.append(start_s + (end_s - start_s) * index / len(parts))
            labels.append(LABELS.index(part))
            starts_phone.append(index == 0)
    edges_s = np.array([*starts_s, duration_s])
    return Example(samples, edges_s, np.array(labels, np.intp), np.array(starts_phone, bool))
