"""Label files with one tier: HTK, TIMIT, ESPS (xwaves, Festival), Audacity, and subtitles."""

import re

from corpus.formats.pairing import ending_of
from corpus.formats.text import decode_text
from corpus.formats.tiers import Annotation, build_tier, overlap_warnings
from workspace.errors import InputError

_NUMBER = r"-?\d++(?:[.,]\d++)?(?:[eE][-+]?\d++)?"
_TIMED_LINE = re.compile(rf"\s*({_NUMBER})[ \t]+({_NUMBER})(?:[ \t]+(.*))?")
_SPREADSHEET_LINE = re.compile(r'"?\d+[.,]\d+(?:"?[;,]"?|"\t")\d+[.,]\d+"?[;,\t]')
_ESPS_LINE = re.compile(rf"\s*({_NUMBER})\s+-?\d+(?:\s+(.*))?")
_HTK_SCORE = re.compile(rf"(\S+)\s+{_NUMBER}(?:\s+(\S+).*)?")
_CLOCK = r"(?:(\d{1,3}):)?(\d\d):(\d\d[.,]\d{1,3})"
_SUBTITLE = re.compile(rf"^{_CLOCK} *--> *{_CLOCK}.*((?:\n.*\S.*)*)", re.MULTILINE)
_HTK_UNITS_PER_S = 10_000_000
_TIMIT_RATE_HZ = 16_000
_TIER_NAMES = {".wrd": "words", ".words": "words", ".phn": "phones", ".phones": "phones"}

_Lines = list[tuple[int, str]]


def parse_labels(text: str, name: str, rate_hz: int | None = None) -> Annotation | None:
    """The labels, or None if the text is no label file. `rate_hz` is the audio's, for times in samples."""
    ending = ending_of(name)
    # Audacity puts a label's frequency range on a line of its own, after a backslash.
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip() and line[:2] != "\\\t"]
    if len(lines) > 1 and all(_SPREADSHEET_LINE.match(line) for _, line in lines):
        raise InputError(
            f"{name} holds labels saved by a spreadsheet. Save them with tabs and without quotes."
        )
    if "-->" in text and (cues := _SUBTITLE.findall(text)):
        found = {"sentences": [(_clock_s(*cue[:3]), _clock_s(*cue[3:6]), _cue_text(cue[6])) for cue in cues]}
    elif (items := _esps_items(lines, name)) is not None:
        found = {"": items}
    else:
        found = _timed_items(_without_mlf_frame(lines, name), name, ending, rate_hz)
    if not found:
        return None
    default_name = _TIER_NAMES.get(ending, "labels")
    tiers = [build_tier(key or default_name, "interval", items, name) for key, items in found.items()]
    return Annotation(tiers, overlap_warnings(tiers))


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _clock_s(hours: str, minutes: str, seconds: str) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + _number(seconds)


def _cue_text(text: str) -> str:
    return " ".join(re.sub(r"</?(?:[ibu]|font|v|c)\b[^<>]*>", "", text).split())


def _match_all(pattern: re.Pattern[str], lines: _Lines, name: str) -> list[re.Match[str]] | None:
    """Every line's match. None if most lines are something else; an error if only a few are."""
    matches = [pattern.fullmatch(line.rstrip()) for _, line in lines]
    good = [match for match in matches if match]
    if good and len(good) == len(lines):
        return good
    if len(good) >= max(2, len(lines) / 2):
        number, line = lines[matches.index(None)]
        raise InputError(
            f'{name} looks like a label file, but line {number} ("{line.strip()[:40]}") lacks its times. '
            "Correct or remove that line."
        )
    return None


def _esps_items(lines: _Lines, name: str) -> list[tuple] | None:
    header_end = next((i for i, (_, line) in enumerate(lines[:50]) if line.strip() == "#"), None)
    if header_end is None or not (matches := _match_all(_ESPS_LINE, lines[header_end + 1 :], name)):
        return None
    header = "\n".join(line for _, line in lines[:header_end])
    separator = re.search(r"^separator\s+(\S)", header, re.MULTILINE)
    ends_s = [_number(match[1]) for match in matches]  # Each time ends its label; then comes a colour.
    labels = [(match[2] or "").split(separator[1] if separator else "\n")[0] for match in matches]
    return list(zip([0.0, *ends_s], ends_s, labels, strict=False))


def _without_mlf_frame(lines: _Lines, name: str) -> _Lines:
    if not lines or lines[0][1].strip() != "#!MLF!#":
        return lines
    body = [(number, line) for number, line in lines[2:] if line.strip() != "."]
    if not body or not all(_TIMED_LINE.fullmatch(line.rstrip()) for _, line in body):
        raise InputError(f"{name} is an HTK master label file. Save one timed label file for each recording.")
    return body


def _timed_items(lines: _Lines, name: str, ending: str, rate_hz: int | None) -> dict[str, list[tuple]]:
    matches = _match_all(_TIMED_LINE, lines, name)
    if not matches:
        return {}
    items = [(_number(match[1]), _number(match[2]), match[3] or "") for match in matches]
    last = max(end for _, end, _ in items)
    has_tabs = all("\t" in line.strip() for _, line in lines)
    if not all(match[1].isdigit() and match[2].isdigit() for match in matches):
        is_sentence = len(items) == 1 and not has_tabs and (ending == ".txt" or items[0][0] >= last)
        return {} if is_sentence else _htk_levels(items, 1) if ending == ".rec" else {"": items}
    is_timit_sentence = len(items) == 1 and ending == ".txt" and items[0][0] == 0 and 4000 < last < 10**6
    if is_timit_sentence or (ending in (".phn", ".wrd") and last / len(items) < 100_000):
        rate_hz = rate_hz or _TIMIT_RATE_HZ
        return {"": [(start / rate_hz, end / rate_hz, label) for start, end, label in items]}
    if last / len(items) >= _HTK_UNITS_PER_S / 200:
        return (
            _htk_levels(items, _HTK_UNITS_PER_S) if all(s <= e for s, e, _ in items) or len(items) > 1 else {}
        )
    if has_tabs and last < 100 * len(items):
        return {"": items}
    if len(items) > 1 and (has_tabs or last >= 1000):
        raise InputError(
            f"{name}: its times (up to {last:g}) could be milliseconds or samples. "
            "Give them in seconds, or in HTK's units of 100 ns."
        )
    return {}  # A sentence that begins with two numbers.


def _htk_levels(items: list[tuple[float, float, str]], units_per_s: int) -> dict[str, list[tuple]]:
    """A forced alignment names each word after the score of its first phone."""
    labels: list[tuple] = []
    words: list[tuple] = []
    for start, end, rest in items:
        scored = _HTK_SCORE.fullmatch(rest)
        labels.append((start / units_per_s, end / units_per_s, _htk_label(scored[1] if scored else rest)))
        if scored and scored[2]:
            words.append((*labels[-1][:2], _htk_label(scored[2])))
        elif words and labels[-1][2] not in ("sp", "sil"):
            words[-1] = (words[-1][0], labels[-1][1], words[-1][2])
    return {"phones": labels, "words": words} if words else {"": labels}


def _htk_label(label: str) -> str:
    """HTK quotes some labels, and writes bytes beyond ASCII in octal."""
    label = re.sub(r'^"(.+)"$', r"\1", label)
    data, count = re.subn(rb"\\([23][0-7]{2})", lambda found: bytes([int(found[1], 8)]), label.encode())
    return decode_text(data) if count else label
