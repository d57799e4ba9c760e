"""Praat's TextGrid: long, short, chronological and binary forms in; the long form out."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, Literal

from corpus.formats.text import decode_text
from corpus.formats.textgrid_binary import BINARY_SIGNATURE, parse_binary_textgrid
from corpus.formats.tiers import ROUNDING_S, Annotation, Tier, build_tier, overlap_warnings, write_time
from workspace.errors import InputError

# As in Praat, only strings and free-standing numbers count. All else, such as `xmin =` or `[3]`, is comment.
_TOKEN = re.compile(
    r'"(?P<string>[^"]*+(?:""[^"]*+)*+)"'
    r"|(?<![^\s=])(?P<number>[-+]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][-+]?\d++)?)(?![^\s!])"
    r'|(?P<unclosed>")|![^\n]*|\[[ \d]*+\]'
)
_HEADER = re.compile(r'\s*(File\s*type\s*=\s*)?"(ooTextFile|Praat chronological TextGrid)', re.IGNORECASE)
_KINDS: dict[object, Literal["interval", "point"]] = {
    "IntervalTier": "interval",
    "TextTier": "point",
    "PointTier": "point",
}


def is_textgrid(text: str) -> bool:
    return bool(_HEADER.match(text))


def read_textgrid(data: bytes, name: str = "The TextGrid") -> list[Tier]:
    """The tiers in the file's order, with labels trimmed and blank ones left out."""
    if data.startswith(BINARY_SIGNATURE):
        return parse_binary_textgrid(data, name).tiers
    return parse_textgrid(decode_text(data, name), name).tiers


class _Tokens:
    def __init__(self, text: str, name: str, start: int = 0) -> None:
        self.text, self.name = text, name
        self.place = "in its header"
        self._matches = (match for match in _TOKEN.finditer(text, start) if match.lastgroup)
        self.next = next(self._matches, None)

    def at(self, kind: str) -> bool:
        return self.next is not None and self.next.lastgroup == kind

    def _take(self, kind: str) -> str:
        if self.next is None or self.at("unclosed"):
            raise self.cut_short()
        if not self.at(kind):
            raise self.damaged("a time" if kind == "number" else "a label in quotes")
        value, self.next = self.next[kind], next(self._matches, None)
        return value

    def number(self) -> float:
        return float(self._take("number").replace(",", "."))

    def string(self) -> str:
        return self._take("string").replace('""', '"')

    def kind(self) -> Literal["interval", "point"]:
        if self.at("string") and self.next and self.next["string"] not in _KINDS:
            raise self.damaged("a time or a new tier")
        return _KINDS[self.string()]

    def item(self, kind: str) -> tuple:
        times = (self.number(), self.number()) if kind == "interval" else (self.number(),)
        return (*times, self.string())

    def cut_short(self) -> InputError:
        return InputError(f"{self.name} is cut short: it ends {self.place}. Copy or save it again.")

    def damaged(self, wanted: str) -> InputError:
        line = self.text.count("\n", 0, self.next.start() if self.next else None) + 1
        return InputError(
            f"{self.name}, line {line}: {wanted} should stand here. Correct the file near that line; "
            'a quotation mark inside a label must be doubled ("").'
        )


def parse_textgrid(text: str, name: str) -> Annotation:
    if not text.strip():
        raise InputError(f"{name} is empty. Save it again from Praat.")
    if not is_textgrid(text):
        raise InputError(f"{name} is not a TextGrid. In Praat, choose Save > Save as text file.")
    tokens = _Tokens(text, name)
    if "chronological" in tokens.string():
        return _parse_chronological(tokens)
    content = tokens.string()
    if content == "Collection":
        tokens = _textgrid_in_collection(text, name)
    elif content.split()[:1] != ["TextGrid"]:
        raise InputError(f"{name} holds a Praat {content[:40]}, not a TextGrid. Save the TextGrid itself.")
    span_s = (tokens.number(), tokens.number())
    promised = 0 if tokens.next is None and "<absent>" in text else tokens.number()
    tiers: list[Tier] = []
    warnings: list[str] = []
    while len(tiers) < promised or (tokens.next and content != "Collection"):
        tokens.place = f"after {len(tiers)} of {promised:g} tiers"
        tiers.append(_parse_tier(tokens, warnings))
    if len(tiers) > promised:
        warnings.append(f"The file announces {promised:g} tiers and holds {len(tiers)}. All were read.")
    return Annotation(tiers, warnings + overlap_warnings(tiers), span_s)


def _textgrid_in_collection(text: str, name: str) -> _Tokens:
    found = list(re.finditer(r'^[ \t]*(?:class = )?"TextGrid"\s+(?:name = )?"[^"\n]*"', text, re.MULTILINE))
    if len(found) != 1:
        raise InputError(
            f"{name} is a Praat collection with {len(found)} TextGrids. Save one TextGrid alone."
        )
    return _Tokens(text, name, found[0].end())


def _parse_tier(tokens: _Tokens, warnings: list[str]) -> Tier:
    kind, tier_name = tokens.kind(), tokens.string()
    _, _, promised = tokens.number(), tokens.number(), tokens.number()
    items: list[tuple] = []
    try:
        while tokens.at("number"):
            items.append(tokens.item(kind))
    except InputError:
        if tokens.next and not tokens.at("unclosed"):
            raise
        promised = max(promised, len(items) + 1)
    if len(items) < promised and not tokens.at("string"):
        tokens.place = f'after {len(items)} of {promised:g} {kind}s of tier "{tier_name}"'
        raise tokens.cut_short()
    if len(items) != promised:
        warnings.append(
            f'Tier "{tier_name}" announces {promised:g} {kind}s and holds {len(items)}. These were read.'
        )
    return build_tier(tier_name, kind, items, tokens.name)


def _parse_chronological(tokens: _Tokens) -> Annotation:
    span_s, count = (tokens.number(), tokens.number()), tokens.number()
    listed: dict[float, tuple[str, Any, list[tuple]]] = {}
    while len(listed) < count:
        kind, tier_name, _, _ = tokens.kind(), tokens.string(), tokens.number(), tokens.number()
        listed[len(listed) + 1] = (tier_name, kind, [])
    tokens.place = "in the middle of an item"
    while tokens.next:
        if (tier := listed.get(tokens.number())) is None:
            raise tokens.damaged("the number of a tier")
        tier[2].append(tokens.item(tier[1]))
    tiers = [build_tier(*tier, tokens.name) for tier in listed.values()]
    return Annotation(tiers, overlap_warnings(tiers), span_s)


def write_textgrid(tiers: Sequence[Tier], duration_s: float) -> bytes:
    """A long-form TextGrid in UTF-8, with the gaps between intervals left blank.

    Praat drops items that overlap or have no length, so those go to further tiers of the same name.
    """
    lanes = [lane for tier in tiers for lane in _lanes(tier)] or [Tier("", "interval", [])]
    times = [time for lane in lanes if lane.items for time in (lane.items[0][0], lane.items[-1][-2])]
    start_s, end_s = float(min([0.0, *times])), float(max([duration_s, ROUNDING_S, *times]))
    span = [f"xmin = {start_s!r}", f"xmax = {end_s!r}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(lanes)}", "item []:"]
    for number, lane in enumerate(lanes, 1):
        if lane.kind == "interval":
            praat_class, items = "IntervalTier", _write_intervals(lane, start_s, end_s)
        else:
            praat_class, items = "TextTier", _write_points(lane)
        head = [f'class = "{praat_class}"', f"name = {_quoted(lane.name)}", *span]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in head)]
        lines += [f"        {lane.kind}s: size = {len(items)}", *items]
    return ("\n".join(lines) + "\n").encode()


def _write_intervals(tier: Tier, start_s: float, end_s: float) -> list[str]:
    written, start = [], write_time(start_s)
    for number, (reached_s, label) in enumerate(_filled(tier, start_s, end_s), 1):
        end = write_time(reached_s)
        written.append(
            f"        intervals [{number}]:\n"
            f"            xmin = {start}\n"
            f"            xmax = {end}\n"
            f"            text = {_quoted(label)}"
        )
        start = end
    return written


def _write_points(tier: Tier) -> list[str]:
    return [
        f"        points [{number}]:\n"
        f"            number = {write_time(time_s)}\n"
        f"            mark = {_quoted(label)}"
        for number, (time_s, label) in enumerate(tier.items, 1)
    ]


@lru_cache(maxsize=2**10)
def _quoted(label: str) -> str:
    return '"' + str(label).replace('"', '""') + '"'


def _are_consecutive(intervals: list[Any]) -> bool:
    reached_s = float("-inf")
    for start_s, end_s, _ in intervals:
        if start_s < reached_s or end_s - start_s <= 2 * ROUNDING_S:
            return False
        reached_s = end_s
    return True


def _lanes(tier: Tier) -> list[Tier]:
    if tier.kind == "interval" and _are_consecutive(tier.items):
        return [tier]
    lanes = [Tier(tier.name, tier.kind, [])]
    for item in sorted(tier.items, key=itemgetter(0)):
        is_point = item[-2] - item[0] <= 2 * ROUNDING_S
        kind: Literal["interval", "point"] = "point" if is_point else "interval"
        for lane in lanes:
            free_from_s = lane.items[-1][-2] if lane.items else float("-inf")
            if lane.kind == kind and item[0] > free_from_s - (0 if is_point else ROUNDING_S):
                break
        else:
            lanes.append(lane := Tier(tier.name, kind, []))
        lane.items.append((item[0], item[-1]) if is_point else item)
    return lanes


def _filled(tier: Tier, start_s: float, end_s: float) -> Iterator[tuple[float, str]]:
    """The end and label of each interval, with blank ones in the gaps."""
    reached_s = start_s
    for item_start_s, item_end_s, label in tier.items:
        if item_start_s > reached_s + 1e-9:
            yield item_start_s, ""
        reached_s = end_s if item_end_s > end_s - 1e-9 else item_end_s
        yield reached_s, label
    if reached_s < end_s:
        yield end_s, ""
