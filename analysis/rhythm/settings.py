"""What a rhythm analysis can be asked to do. Importing this needs nothing but the standard library."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from workspace.errors import InputError

METHODS = ("held-out", "paper")
GROUP_FIELDS = ("language", "style", "speaker")

MAX_ORDER = 7
HELD_OUT_MIN_ROWS = 180  # Five for each of the 36 parameters at order 7.
HELD_OUT_RESAMPLES = 1000
MAX_RESAMPLES = 10_000
PERMUTATIONS = 100
FALSE_DISCOVERY_RATE = 0.05
PAPER_RESAMPLES = 25
PAPER_MARKER_P = 0.001

# The recordings that have all these labels, such as {"language": "eng", "style": "verse"}.
Group = dict[str, str]


@dataclass(frozen=True)
class Settings:
    """With no `compare`, groups that differ in one label are compared, if there are not too many."""

    method: str = "held-out"
    group_by: tuple[str, ...] = ("language", "style")
    compare: tuple[tuple[Group, Group], ...] = ()
    paper_filter: bool = False
    backwards: bool = False
    class_indicator: bool = False
    resamples: int = HELD_OUT_RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method “{self.method}”. Choose {' or '.join(METHODS)}.")
        for field in (*self.group_by, *(field for pair in self.compare for side in pair for field in side)):
            if field not in GROUP_FIELDS:
                raise InputError(f"Recordings are grouped by language, style or speaker, not by “{field}”.")
        if not HELD_OUT_RESAMPLES <= self.resamples <= MAX_RESAMPLES:
            raise InputError(f"Take between {HELD_OUT_RESAMPLES:,} and {MAX_RESAMPLES:,} resamples.")

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Settings:
        """From every field as plain data, in which the tuples are lists."""
        sequences: dict[str, Any] = {
            "group_by": tuple(dict.fromkeys(data["group_by"])),
            "compare": tuple(map(tuple, data["compare"])),
        }
        return cls(**data | sequences)


def check_pairs(pairs: Iterable[tuple[Group, Group]], labels: Sequence[Group]) -> None:
    """Refuse to compare groups that are empty or overlap. `labels` are those that the recordings have."""
    for pair in pairs:
        members = [{n for n, each in enumerate(labels) if group.items() <= each.items()} for group in pair]
        names = [f"“{name_group(group)}”" for group in pair]
        if not all(members):
            raise InputError(f"There is no recording in {names[bool(members[0])]} to compare.")
        if members[0] & members[1]:
            raise InputError(
                f"{' and '.join(names)} have recordings in common. Compare groups that do not overlap."
            )


def name_group(group: Group) -> str:
    """A group as people read it: "eng, verse"."""
    labels = [group[field] or f"unknown {field}" for field in GROUP_FIELDS if field in group]
    return ", ".join(labels) or "all recordings"
