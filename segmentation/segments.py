"""A recording cut into consonants, vowels and pauses, with each segment's five properties."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

PROPERTIES = ("log_dur", "ldur", "fdur", "lskew", "dsdt")

# The class that sonorant consonants count as: V for Kochanski et al., C for the rhythm metrics.
Sonorants = Literal["V", "C"]


@dataclass(frozen=True)
class Segments:
    """Consecutive segments; neighbours differ in class. `properties` has a column for each of PROPERTIES."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    classes: NDArray[np.str_]
    properties: NDArray[np.float64]
