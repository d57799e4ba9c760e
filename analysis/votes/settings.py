"""The choices that an analysis of votes leaves to the researcher."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from analysis.votes.majority import Maybe
from analysis.votes.phrases import SHORTEST_PAUSE_S
from workspace.errors import InputError


class Weighting(StrEnum):
    """How much each listener counts in the majority."""

    EQUAL = "equal"
    EM = "em"  # Sensitivity + specificity - 1, which is 0 for someone who guesses.
    OWN = "own"


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's. Under `Weighting.OWN`, a listener who is not in `weights` counts as 1."""

    threshold: float = 0.5
    maybe: Maybe = Maybe.MARK
    weighting: Weighting = Weighting.EQUAL
    weights: Mapping[str, float] = field(default_factory=dict)
    shortest_pause_s: float = SHORTEST_PAUSE_S
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "maybe", Maybe(self.maybe))
        object.__setattr__(self, "weighting", Weighting(self.weighting))
        if not 0 <= self.threshold < 1:
            raise InputError("The majority threshold must be at least 0 and below 1.")
        if not 0 < self.shortest_pause_s <= 10:
            raise InputError("The shortest pause must be above 0 and at most 10 seconds.")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**31:
            raise InputError("The seed must be a whole number from 0 to 2,147,483,647.")
        for listener, weight in self.weights.items():
            if not (math.isfinite(weight) and 0 <= weight <= 1e6):
                raise InputError(f"The weight of {listener} must be a number from 0 to a million.")

    def to_json(self) -> dict[str, Any]:
        """Plain data that `Settings(**data)` reads back."""
        return asdict(self) | {"maybe": self.maybe.value, "weighting": self.weighting.value}
