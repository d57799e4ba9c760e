"""What the cells of a table of votes mean. Each parser raises ValueError with what it expected."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from listening.matrix import Vote
from workspace.spreadsheets import restore_text

VOTE_SPELLINGS = "a vote is sure, maybe, none, 1 (sure) or 0 (none)"
LARGEST_COUNT = 999_999_999
_BLANK = {"", "na", "n/a", "#n/a", "nan", "<na>", "-"}
_VOTES = (
    dict.fromkeys(["sure", "1", "x", "yes", "true"], Vote.SURE)
    | dict.fromkeys(["none", "0", "no", "false"], Vote.NONE)
    | dict.fromkeys(_BLANK, Vote.MISSING)
    | {"maybe": Vote.MAYBE}
)
# Spreadsheets and data frames write whole numbers as 1.0 or 1,00. Three zeros could be a thousand.
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,](?!000$)0+)?")


def is_blank(cell: object) -> bool:
    return cell is None or str(cell).strip().casefold() in _BLANK


def parse_text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return restore_text(unicodedata.normalize("NFC", str(cell).replace("\0", "").strip()))


def parse_name(cell: object) -> str:
    if not (name := parse_text(cell)):
        raise ValueError("every row needs one")
    return name


def parse_vote(cell: object) -> int:
    text = unicodedata.normalize("NFKC", parse_text(cell)).casefold()
    with suppress(ValueError):  # As in 1.0, 1,00 or 1.000e+00.
        text = f"{float(text.replace(',', '.')):g}"
    if text not in _VOTES:
        raise ValueError(VOTE_SPELLINGS)
    return _VOTES[text].value


def parse_count(cell: object) -> int:
    if not (match := _WHOLE_NUMBER.fullmatch(parse_text(cell))):
        raise ValueError("it must be a whole number, 0 or more")
    return int(match[1])


def parse_number(cell: object) -> float:
    """NaN if blank."""
    if is_blank(cell):
        return math.nan
    try:
        number = float(parse_text(cell).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("it must be a number")
    return number


def parse_order(cell: object) -> float:
    """A trial number or a time stamp, as a number that sorts. NaN if blank."""
    try:
        return parse_number(cell)
    except ValueError:
        pass
    try:
        moment = datetime.fromisoformat(parse_text(cell))
    except ValueError:
        raise ValueError("it must be a number, or a time such as 2025-03-01 14:05:09") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
