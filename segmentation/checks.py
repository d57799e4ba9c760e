"""The checks of Kochanski et al. (section 3.1): the recogniser against phone labels and transcripts."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.phones import Interval, Phone, merge_neighbours
from segmentation.segments import Sonorants

# "Near" its phone's median is within 15 points, ends included.
NEAR_MEDIAN = 0.15 + 1e-9
_COLUMNS = ("C", "V", "S")


@dataclass(frozen=True)
class PhoneCheck:
    """How the tokens of one phone were recognised. Every figure but `tokens` is a share, from 0 to 1."""

    label: str
    expected: str
    tokens: int
    seconds: float
    median_c: float
    median_v: float
    median_s: float
    accuracy: float
    consistency: float


@dataclass(frozen=True)
class CountFit:
    """Figure 1's line, found = intercept + slope * expected. A figure that is undefined is None."""

    slope: float | None
    intercept: float | None
    r2: float | None
    found_over_expected: float | None


def measure_shares(phones: Sequence[Interval], segments: Sequence[Interval]) -> NDArray[np.float64]:
    """The share of each phone's duration that lies in C, V and S segments; shape (phones, 3)."""
    boundaries_s = np.array([segments[0][0], *(end_s for _, end_s, _ in segments)])
    classes = np.array([label for _, _, label in segments])
    times_s = np.array([phone[:2] for phone in phones]).reshape(-1, 2)
    shares = np.empty((len(phones), len(_COLUMNS)))
    for column, label in enumerate(_COLUMNS):
        elapsed_s = np.concatenate([[0.0], np.cumsum(np.diff(boundaries_s) * (classes == label))])
        shares[:, column] = np.diff(np.interp(times_s, boundaries_s, elapsed_s))[:, 0]
    return shares / np.diff(times_s)


class PhoneTally:
    """Gathers recordings for the checks by phone. Pauses and labels that are not understood are left out."""

    def __init__(self, sonorants: Sonorants) -> None:
        self.sonorants = sonorants
        self._tokens: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))

    def add(
        self, phones: Sequence[Interval], classes: Mapping[str, Phone], recognised: Sequence[Interval]
    ) -> None:
        spoken = [phone for phone in phones if classes[phone[2]].broad in "CNV" and phone[1] > phone[0]]
        shares = measure_shares(spoken, merge_neighbours(recognised, self.sonorants))
        for (start_s, end_s, label), row in zip(spoken, shares.tolist(), strict=True):
            self._tokens[label, classes[label].broad.replace("N", self.sonorants)].extend(
                (end_s - start_s, *row)
            )

    def check(self) -> list[PhoneCheck]:
        """Each phone's figures, commonest first.

        Accuracy is the share of the phone's time that got its class. Consistency is the share of its
        tokens whose V fraction is near the phone's median.
        """
        checks = [_check_phone(*phone, np.reshape(rows, (-1, 4))) for phone, rows in self._tokens.items()]
        return sorted(checks, key=lambda check: (-check.tokens, check.label))


def _check_phone(label: str, expected: str, tokens: NDArray[np.float64]) -> PhoneCheck:
    durations_s, shares = tokens[:, 0], tokens[:, 1:]
    median_c, median_v, median_s = np.median(shares, axis=0).tolist()
    return PhoneCheck(
        label=label,
        expected=expected,
        tokens=len(tokens),
        seconds=float(durations_s.sum()),
        median_c=median_c,
        median_v=median_v,
        median_s=median_s,
        accuracy=float(np.average(shares[:, _COLUMNS.index(expected)], weights=durations_s)),
        consistency=float(np.mean(np.abs(shares[:, _COLUMNS.index("V")] - median_v) <= NEAR_MEDIAN)),
    )


def summarise_phones(checks: Sequence[PhoneCheck]) -> dict[str, float]:
    """Accuracy over all labelled speech and consistency over all tokens. `checks` must not be empty."""
    return {
        "tokens": sum(check.tokens for check in checks),
        "accuracy": float(np.average([c.accuracy for c in checks], weights=[c.seconds for c in checks])),
        "consistency": float(np.average([c.consistency for c in checks], weights=[c.tokens for c in checks])),
    }


def count_v_segments(intervals: Iterable[Interval], sonorants: Sonorants) -> int:
    return sum(label == "V" for _, _, label in merge_neighbours(intervals, sonorants))


def fit_counts(expected: Sequence[int], found: Sequence[int]) -> CountFit:
    """Least squares of V segments found on those expected, with one pair for each recording."""
    ratio = sum(found) / sum(expected) if sum(expected) else None
    # Two points always lie on a line.
    if len(expected) < 3 or len(set(expected)) == 1:
        return CountFit(None, None, None, ratio)
    slope, intercept = np.polyfit(expected, found, 1).tolist()
    r2 = float(np.corrcoef(expected, found)[0, 1] ** 2) if len(set(found)) > 1 else None
    return CountFit(slope, intercept, r2, ratio)
