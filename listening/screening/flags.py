"""What screening says about a person."""

from dataclasses import dataclass, field
from enum import StrEnum


class Check(StrEnum):
    UNRELATED = "unrelated"
    MARKS_NOTHING = "marks_nothing"
    MARKS_EVERYTHING = "marks_everything"
    PERIODIC = "periodic"
    SHIFTED = "shifted"
    GAVE_UP = "gave_up"
    COPIED = "copied"
    AUDIO_NOT_FETCHED = "audio_not_fetched"
    TOO_FAST = "too_fast"
    ATTENTION = "attention"
    INCONSISTENT = "inconsistent"
    ENTERED_TWICE = "entered_twice"
    HEADPHONES = "headphones"


@dataclass(frozen=True)
class Flag:
    """A suspicion for a researcher to weigh. `partner` is the other listener, where it concerns a pair."""

    check: Check
    reason: str
    partner: str | None = None


@dataclass(frozen=True)
class Screening:
    """The flagged listeners, and for some listeners a sentence on what there was too little evidence for."""

    flags: dict[str, list[Flag]]
    unjudged: dict[str, str]
    # With the mean vote of the panel's core, for listeners with enough votes to compare.
    correlations: dict[str, float] = field(default_factory=dict)
