"""The whole rhythm analysis, as the page, the API and the command all run it."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from analysis.rhythm.clusters import assign_clusters, name_text
from analysis.rhythm.comparison import Differences, compare_directions, compare_groups, describe_confounds
from analysis.rhythm.contexts import list_designs
from analysis.rhythm.edges import add_phrase_edges
from analysis.rhythm.held_out import fit_held_out
from analysis.rhythm.long_range import claim_long_range
from analysis.rhythm.metrics import compute_metrics, describe_sonorants
from analysis.rhythm.paper import fit_paper
from analysis.rhythm.results import Fits
from analysis.rhythm.sample import Speech
from analysis.rhythm.selection import (
    Recordings,
    apply_paper_filter,
    group_recordings,
    measure_duration_s,
    select_group,
)
from analysis.rhythm.settings import GROUP_FIELDS, Group, Settings, check_pairs, name_group
from analysis.rhythm.stream import join_segments, standardise
from analysis.rhythm.summary import average_regressions, write_findings
from workspace.errors import InputError

_MOST_UNASKED_COMPARISONS = 10


def analyse_rhythm(
    recordings: Recordings,
    settings: Settings | None = None,
    phrase_edges_s: Mapping[str, Sequence[float]] | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> dict[str, Any]:
    """Regressions, comparisons, asymmetry and classical metrics, as plain JSON data.

    `phrase_edges_s` gives, by recording name, the times of perceived phrase edges to use besides the pauses.
    The same recordings and settings give the same result, whatever their order.
    """
    settings = settings or Settings()
    ordered = sorted((r for r in recordings if len(r.segments.classes)), key=lambda r: (r.name, r.speaker))
    if not ordered:
        raise InputError("There are no segments to analyse.")
    kept = apply_paper_filter(ordered) if settings.paper_filter else ordered
    if not kept:
        raise InputError("The paper's filter leaves no recording, as there are so few. Run without it.")
    phrased = [add_phrase_edges(r, (phrase_edges_s or {}).get(r.name, ())) for r in kept]
    groups = group_recordings(phrased, settings.group_by)
    pairs = _choose_pairs(phrased, [group for group, _ in groups], settings)

    # A group takes about twice as long as a comparison.
    step = 1 / (2 * len(groups) + len(pairs))
    fits, asymmetry = [], []
    for done, (group, members) in enumerate(groups):
        speech = Speech.prepare(members, assign_clusters(members))

        def report(fraction: float, done: int = done) -> None:
            on_progress((2 * done + 1.2 * fraction) * step)

        fits.append((group, _fit_group(members, speech, settings, report)))
        directions = compare_directions(
            speech, list_designs(settings.class_indicator), settings.resamples, settings.seed
        )
        asymmetry.append({"group": group, **_list_differences(directions)})
        on_progress(2 * (done + 1) * step)
    if settings.method == "held-out":
        claim_long_range([fit.regressions for _, fit in fits])
    comparisons = []
    for done, pair in enumerate(pairs, start=2 * len(groups) + 1):
        comparisons.append(_compare(phrased, *pair, settings))
        on_progress(done * step)

    regressions = [{"group": group, **vars(each)} for group, fit in fits for each in fit.regressions]
    conventions = {recording.sonorants for recording in kept}
    kept_ids = set(map(id, kept))
    result = {
        "method": settings.method,
        "settings": asdict(settings),
        "sonorants": {
            "regressions": conventions.pop() if len(conventions) == 1 else "mixed",
            "metrics": describe_sonorants(kept),
        },
        "groups": [_describe_group(group, members) for group, members in groups],
        "filtered_out": [recording.name for recording in ordered if id(recording) not in kept_ids],
        "perceived_edges": _count_segments(phrased) - _count_segments(kept),
        "regressions": regressions,
        "details": [{"group": group, **vars(each)} for group, fit in fits for each in fit.details],
        "means": average_regressions(regressions),
        "comparisons": comparisons,
        "asymmetry": asymmetry,
        "metrics": [
            row
            for group, members in group_recordings(kept, settings.group_by)
            for row in compute_metrics(group, members)
        ],
    }
    return result | {"warnings": _list_warnings(kept, result), "findings": write_findings(result)}


def _fit_group(
    members: Recordings, speech: Speech, settings: Settings, on_progress: Callable[[float], None]
) -> Fits:
    designs, rng = list_designs(settings.class_indicator), np.random.default_rng(settings.seed)
    if settings.method == "paper":
        stream = standardise(join_segments([recording.segments for recording in members]))
        return fit_paper(stream.played_backwards() if settings.backwards else stream, designs, rng)
    heard = speech.played_backwards() if settings.backwards else speech
    return fit_held_out(heard, designs, settings.resamples, rng, on_progress)


def _choose_pairs(
    recordings: Recordings, groups: list[Group], settings: Settings
) -> Sequence[tuple[Group, Group]]:
    check_pairs(settings.compare, [{field: getattr(r, field) for field in GROUP_FIELDS} for r in recordings])
    pairs = list(itertools.combinations(groups, 2))
    if len(pairs) > 1:
        pairs = [(first, second) for first, second in pairs if len(first.items() - second.items()) == 1]
    return settings.compare or (pairs if len(pairs) <= _MOST_UNASKED_COMPARISONS else [])


def _compare(recordings: Recordings, first: Group, second: Group, settings: Settings) -> dict[str, Any]:
    sides = select_group(recordings, first), select_group(recordings, second)
    confounds = describe_confounds(*sides, compared={field for field, _ in first.items() ^ second.items()})
    designs = list_designs(settings.class_indicator)
    return {
        "first": first,
        "second": second,
        "confounded_with_speaker": "speaker" in confounds,
        "confounds": list(confounds.values()),
        **_list_differences(
            compare_groups(*sides, designs, settings.resamples, settings.backwards, settings.seed)
        ),
    }


def _list_differences(differences: Differences) -> dict[str, Any]:
    return {name: [vars(each) for each in rows] for name, rows in vars(differences).items()}


def _describe_group(group: Group, members: Recordings) -> dict[str, Any]:
    return {
        "group": group,
        "name": name_group(group),
        "recordings": len(members),
        "speakers": len({recording.speaker for recording in members} - {""}),
        "texts": len(set(map(name_text, members))),
        "segments": _count_segments(members),
        "duration_s": sum(map(measure_duration_s, members)),
    }


def _count_segments(recordings: Recordings) -> int:
    return sum(len(recording.segments.classes) for recording in recordings)


def _list_warnings(recordings: Recordings, result: dict[str, Any]) -> list[str]:
    warnings = []
    if unnamed := sum(not recording.speaker for recording in recordings):
        warnings.append(
            f"No speaker is named for {unnamed} of {len(recordings)} recordings, so differences between "
            "speakers could only be estimated from the differences between recordings."
        )
    if len({recording.speaker for recording in recordings}) > 1 and not all(r.text_id for r in recordings):
        warnings.append(
            "Recordings without a text_id are taken to be different texts. "
            "If several people read the same text, give it one text_id, or r² will be too high."
        )
    if incomplete := sum(int((~np.isfinite(r.segments.properties)).any(axis=1).sum()) for r in recordings):
        warnings.append(
            f"Segments that lack a property are neither predicted nor predictors: {incomplete:,}."
        )
    if result["sonorants"]["metrics"] != "C":
        warnings.append(
            "The metrics use the table's own C and V. Published values count sonorant consonants as C, "
            "so compare with them only if these segments do too."
        )
    return warnings
