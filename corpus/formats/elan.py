"""ELAN's .eaf, with times in the audio file."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from corpus.formats.tiers import Annotation, build_tier
from workspace.errors import InputError

# Start and end in milliseconds, and whether both were measured.
_Span = tuple[float, float, bool]


def is_elan(text: str) -> bool:
    return text.lstrip().startswith("<") and "ANNOTATION_DOCUMENT" in text[:5000]


def parse_elan(text: str, name: str, audio_name: str = "") -> Annotation:
    """`audio_name` says whose offset counts, where several media files are linked."""
    try:
        return _parse(ElementTree.fromstring(text.lstrip()), name, audio_name)
    except DefusedXmlException as error:
        raise InputError(f"{name} defines XML entities, which ELAN never does. Save it from ELAN.") from error
    except ParseError as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Save it again from ELAN.") from error
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{name} is damaged: a time or a link between annotations is missing. Save it again from ELAN."
        ) from error


def _parse(root: Element, name: str, audio_name: str) -> Annotation:
    header = root.find("HEADER")
    if header is not None and (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise InputError(f"{name} counts time in {units}. Save it from ELAN, which uses milliseconds.")
    offset_ms = _media_offset_ms(root, audio_name)
    spans = _aligned_spans(root)
    _add_referring_spans(root, spans)
    tiers, warnings = [], []
    for element in root.iter("TIER"):
        items, measured = [], True
        for annotation in element.findall("ANNOTATION/*"):
            start_ms, end_ms, is_measured = spans[annotation.attrib["ANNOTATION_ID"]]
            label = unicodedata.normalize("NFC", annotation.findtext("ANNOTATION_VALUE") or "")
            items.append(((start_ms + offset_ms) / 1000, (end_ms + offset_ms) / 1000, label))
            measured &= is_measured
        tier = build_tier(element.get("TIER_ID", ""), "interval", items, name)
        tiers.append(replace(tier, estimated=not measured))
        if not measured:
            warnings.append(f'Some times in tier "{tier.name}" were not measured; they are spread evenly.')
    return Annotation(tiers, warnings)


def _media_offset_ms(root: Element, audio_name: str) -> float:
    def rank(media: Element) -> tuple[bool, bool]:
        linked = PurePosixPath(unquote(media.get("MEDIA_URL", "")).replace("\\", "/")).name
        is_ours = bool(audio_name) and linked.casefold() == PurePosixPath(audio_name).name.casefold()
        return is_ours, media.get("MIME_TYPE", "").startswith("audio")

    best = max(root.iter("MEDIA_DESCRIPTOR"), key=rank, default=None)
    return 0 if best is None else float(best.get("TIME_ORIGIN") or 0)


def _aligned_spans(root: Element) -> dict[str, _Span]:
    slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {slot: float(value) for slot, value in slots.items() if value}
    links = [
        {
            each.attrib["TIME_SLOT_REF1"]: each.attrib["TIME_SLOT_REF2"]
            for each in tier.iter("ALIGNABLE_ANNOTATION")
        }
        for tier in sorted(root.iter("TIER"), key=lambda tier: _depth(root, tier))
    ]
    for following in links:  # Parents first: their slots anchor their children's.
        for first in [slot for slot in following if slot in times and following[slot] not in times]:
            chain = [following[first]]
            while chain[-1] not in times and len(chain) <= len(following):
                chain.append(following[chain[-1]])
            step_ms = (times[chain[-1]] - times[first]) / len(chain)
            times.update({slot: times[first] + step_ms * k for k, slot in enumerate(chain[:-1], 1)})
    spans = {}
    for each in root.iter("ALIGNABLE_ANNOTATION"):
        first, last = each.attrib["TIME_SLOT_REF1"], each.attrib["TIME_SLOT_REF2"]
        spans[each.attrib["ANNOTATION_ID"]] = (times[first], times[last], bool(slots[first] and slots[last]))
    return spans


def _depth(root: Element, tier: Element) -> int:
    parents = {each.get("TIER_ID"): each.get("PARENT_REF") for each in root.findall("TIER")}
    depth, parent = 0, tier.get("PARENT_REF")
    while parent and depth <= len(parents):
        depth, parent = depth + 1, parents.get(parent)
    return depth


def _add_referring_spans(root: Element, spans: dict[str, _Span]) -> None:
    """An annotation without times shares its parent's stretch evenly with its siblings."""
    for tier in sorted(root.iter("TIER"), key=lambda tier: _depth(root, tier)):
        children: dict[str, dict[str | None, str]] = defaultdict(dict)
        for each in tier.iter("REF_ANNOTATION"):
            children[each.attrib["ANNOTATION_REF"]][each.get("PREVIOUS_ANNOTATION")] = each.attrib[
                "ANNOTATION_ID"
            ]
        for parent, following in children.items():
            start_ms, end_ms, measured = spans[parent]
            step_ms, child = (end_ms - start_ms) / len(following), None
            for k in range(len(following)):
                child = following[child]
                spans[child] = (
                    start_ms + k * step_ms,
                    start_ms + (k + 1) * step_ms,
                    measured and len(following) == 1,
                )
