"""Reading back the files that researchers edit elsewhere: corrected TextGrids and tables of phones."""

from collections.abc import Sequence

from corpus.formats.tables import read_table
from corpus.formats.textgrid import read_textgrid
from corpus.formats.tiers import tier_named
from segmentation.edits import CLASSES, guess_sonorants, restore_sonorants
from segmentation.phones import BROAD_CLASSES, Interval
from workspace.errors import InputError
from workspace.spreadsheets import restore_text

# The first keeps sonorants apart as N. The second has C, V and S alone, as `juncture segment` writes it.
FINE_TIER, COARSE_TIER = "classes", "segments"

_ROUNDING_S = 0.002
# `juncture segment` and Praat may reckon the length of a compressed file a little differently.
_LENGTH_TOLERANCE_S = 0.06
_CLASS_NAMES = {"VOWEL": "V", "SONORANT": "N", "OBSTRUENT": "C", "SILENCE": "S", "PAUSE": "S", "IGNORE": "X"}


def read_corrected_tier(content: bytes, name: str, segments: Sequence[Interval]) -> list[Interval]:
    """The C, N, V and S intervals of a TextGrid that was edited from `segments`.

    A blank is refused and not taken for a pause: Praat leaves one wherever a boundary is added.
    """
    tiers = [tier for tier in read_textgrid(content, name) if tier.kind == "interval"]
    tier = tier_named(tiers, FINE_TIER) or tier_named(tiers, COARSE_TIER)
    if tier is None or not tier.items:
        raise InputError(
            f'{name} has no filled interval tier called "{FINE_TIER}" or "{COARSE_TIER}". '
            "Download the recording's TextGrid, and correct that."
        )
    intervals: list[Interval] = []
    for start_s, end_s, label in tier.items:
        reached_s = intervals[-1][1] if intervals else 0.0
        if label.upper() not in CLASSES:
            raise InputError(
                f'{name}: the interval at {start_s:.3f} s is labelled "{label}". Use C, N, V or S.'
            )
        if start_s > reached_s + _ROUNDING_S:
            raise InputError(f"{name}: the interval at {reached_s:.3f} s has no label. Give it C, N, V or S.")
        if start_s < reached_s - _ROUNDING_S:
            raise InputError(f"{name}: two intervals overlap at {start_s:.3f} s. Correct their times.")
        if end_s > reached_s:
            intervals.append((reached_s, end_s, label.upper()))
    reached_s, duration_s = intervals[-1][1] if intervals else 0.0, segments[-1][1]
    if not intervals or abs(reached_s - duration_s) > _LENGTH_TOLERANCE_S:
        raise InputError(
            f"{name} is labelled up to {reached_s:.3f} s, but the recording lasts {duration_s:.3f} s. "
            "Check that it is this recording's TextGrid, and that its last interval has a label."
        )
    intervals = [interval for interval in intervals if interval[0] < duration_s]
    intervals[-1] = (intervals[-1][0], duration_s, intervals[-1][2])
    if tier.name.casefold() == FINE_TIER or any(label == "N" for _, _, label in intervals):
        return intervals
    return restore_sonorants(intervals, segments, guess_sonorants(intervals, segments))


def read_phone_table(content: bytes, name: str) -> dict[str, str]:
    """Label to broad class, from a table with the columns `phone` and `class`. Rows without a class are skipped."""
    table = read_table(content, name, ("phone", "class"))
    phone_at, class_at = table.require("phone", "class")
    classes: dict[str, str] = {}
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        label, broad = (
            restore_text(row[phone_at]),
            _CLASS_NAMES.get(row[class_at].upper(), row[class_at].upper()),
        )
        if not broad:
            continue
        if broad not in BROAD_CLASSES:
            raise InputError(
                f'{name}, row {number}: "{row[class_at]}" is no class. '
                "Use V (vowel), N (sonorant), C (obstruent), S (silence) or X (ignore)."
            )
        if not label:
            raise InputError(f"{name}, row {number}: the phone is missing.")
        if classes.setdefault(label, broad) != broad:
            raise InputError(
                f'{name}, row {number}: "{label}" already has the class {classes[label]}. Keep one.'
            )
    if not classes:
        raise InputError(f"{name} gives no phone a class.")
    return classes
