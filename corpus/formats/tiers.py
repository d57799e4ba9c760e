"""Time-aligned labels, whichever program wrote them, and which tier holds what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from workspace.errors import InputError

ROUNDING_S = 1e-6
ROLES = ("words", "phones", "sentences")


class Interval(NamedTuple):
    start_s: float
    end_s: float
    label: str


class Point(NamedTuple):
    time_s: float
    label: str


@dataclass(frozen=True)
class Tier:
    """`items` are Intervals or Points (or plain tuples like them), in order of time and never blank.

    `estimated` says that some times were spread evenly over a parent annotation, not measured.
    """

    name: str
    kind: Literal["interval", "point"]
    items: list[Any]
    estimated: bool = False

    def to_json(self) -> dict[str, Any]:
        described = {"name": self.name, "type": self.kind, "items": [list(item) for item in self.items]}
        return described | ({"estimated": True} if self.estimated else {})

    @classmethod
    def from_json(cls, described: dict[str, Any]) -> Tier:
        shape = Interval if described["type"] == "interval" else Point
        items = [shape(*item) for item in described["items"]]
        return cls(described["name"], described["type"], items, described.get("estimated", False))

    def shifted(self, by_s: float) -> Tier:
        shape = Interval if self.kind == "interval" else Point
        items = [shape._make([*(round(t + by_s, 9) for t in item[:-1]), item[-1]]) for item in self.items]
        return replace(self, items=items)

    def excerpt(self, start_s: float, end_s: float) -> Tier:
        """The items whose middle lies in this stretch, trimmed to it and timed from its start."""
        inside = [item for item in self.items if start_s <= (item[0] + item[-2]) / 2 < end_s]
        trimmed = [(*(min(max(t, start_s), end_s) for t in item[:-1]), item[-1]) for item in inside]
        return replace(self, items=trimmed).shifted(-start_s)


@dataclass(frozen=True)
class Annotation:
    """A file's tiers. `span_s` is the stretch of time that it says it covers, if it says so."""

    tiers: list[Tier]
    warnings: list[str] = field(default_factory=list)
    span_s: tuple[float, float] | None = None


@lru_cache(maxsize=2**14)
def write_time(time_s: float) -> str:
    """A time as text that reads back exactly. Those on a 10 ms grid recur in every recording."""
    return repr(float(time_s))


def build_tier(name: str, kind: Literal["interval", "point"], items: Iterable[tuple], file_name: str) -> Tier:
    """A tier from items as a file lists them: checked, trimmed, sorted, and without the blank ones."""
    shape = Interval if kind == "interval" else Point
    kept = []
    for number, (*times, label) in enumerate(items, 1):
        if not all(abs(time) < 1e9 for time in times):
            raise InputError(
                f'{file_name}: item {number} of tier "{name}" has an impossible time. Correct it.'
            )
        if times[-1] < times[0] - ROUNDING_S:
            raise InputError(
                f'{file_name}: interval {number} of tier "{name}" ends ({times[1]:g} s) '
                f"before it starts ({times[0]:g} s). Correct its times."
            )
        if label := label.replace("\0", "").strip():
            kept.append(shape._make([*times, label]))
    return Tier(name.replace("\0", "").strip(), kind, sorted(kept, key=lambda item: item[0]))


def overlap_warnings(tiers: Iterable[Tier]) -> list[str]:
    warnings = []
    for tier in tiers:
        if tier.kind != "interval":
            continue
        for first, second in pairwise(tier.items):
            overlap_s = min(first.end_s, second.end_s) - second.start_s
            if overlap_s > 0.001:
                warnings.append(
                    f'In tier "{tier.name}", "{first.label}" and "{second.label}" overlap by '
                    f"{overlap_s * 1000:.0f} ms at {second.start_s:g} s."
                )
                break
    return warnings


_ROLE_NAMES = {
    "words": r"words?|wrd|ort|tokens?|tokensalign|mots?|w[oö]rt(er)?|palabras?|parol[ae]|slov[oa]|слов[оа]",
    "phones": r"phones?|phn|phon|phon[eè]mes?|phonetic|phonalign|mau|segments?|laute?|fonemas?|hl[aá]sk[ay]",
    "sentences": r"sentences?|utterances?|utts?|ipus?|trn|transcript(ion)?|phrases?|s[aä]tze?|frases?",
}
# These say little as part of a longer name: "ORT-MAU" holds words, "phonetic transcription" no sentences.
_ONLY_ALONE = {"mau", "segment", "segments", "transcription", "transcript", "phonetic"}


def tiers_named_for(tiers: Sequence[Tier], role: str) -> list[int]:
    """Positions of the filled interval tiers whose names best say that they hold `role`."""
    pattern = re.compile(_ROLE_NAMES[role])
    names = {
        i: tier.name.casefold() for i, tier in enumerate(tiers) if tier.kind == "interval" and tier.items
    }
    return (
        [i for i, name in names.items() if name in (role, role[:-1])]
        or [i for i, name in names.items() if pattern.fullmatch(name)]
        or [
            i
            for i, name in names.items()
            if any(pattern.fullmatch(part) for part in set(re.split(r"[\W_\d]+", name)) - _ONLY_ALONE)
        ]
    )


def tier_named(tiers: Sequence[Tier], name: str) -> Tier | None:
    return next((tier for tier in tiers if tier.name.casefold() == name.strip().casefold()), None)


_PAUSES = {"sil", "sp", "pau", "<sil>", "<sp>", "<p:>", "<p>", "<eps>", "<pause>", "[sil]", "{sil}", "{sp}"}
_PAUSES |= {"<s>", "</s>", "!sil", "h#", "ssil", "_sil_", "[pause]", "<silence>", "sent-start", "sent-end"}


def is_pause(label: str) -> bool:
    """Whether a label on a words or sentences tier stands for silence."""
    return label.casefold() in _PAUSES or not (label in "&%" or any(c.isalnum() for c in label))
