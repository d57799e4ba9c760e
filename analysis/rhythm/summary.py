"""Means over the regressions, and what a result shows in a few plain sentences."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from analysis.rhythm.contexts import POSITIONS
from analysis.rhythm.results import Row, format_speech_time
from analysis.rhythm.settings import MAX_ORDER, name_group

_MOST_GROUPS_DESCRIBED = 6
_MOST_COMPARISONS_DESCRIBED = 3


def average_regressions(regressions: list[Row]) -> list[Row]:
    """Mean r² at each order: of each group (`by` is "all"), by property and position within it, and by language.

    Only cells that reach order 7 count, so that every order averages the same cells.
    """

    def name(row: Row) -> tuple[Any, ...]:
        return (*row["group"].items(), row["context"], row["target"])

    complete = {name(row) for row in regressions if row["order"] == MAX_ORDER and row["r2"] is not None}
    cells = defaultdict(list)
    for row in regressions:
        if name(row) in complete and row["r2"] is not None:
            group = tuple(row["group"].items())
            cells[group, "all", "all", row["order"]].append(row)
            cells[group, "property", row["target"], row["order"]].append(row)
            cells[group, "position", POSITIONS[row["context"]], row["order"]].append(row)
            if "language" in row["group"]:
                cells[(), "language", row["group"]["language"], row["order"]].append(row)
    return [
        {
            "group": dict(group),
            "by": by,
            "value": value,
            "order": order,
            "cells": len(rows),
            "r2": fmean(row["r2"] for row in rows),
            "r2_noise": None if rows[0]["r2_noise"] is None else fmean(row["r2_noise"] for row in rows),
            "long_range": sum(row["long_range"] for row in rows),
        }
        for (group, by, value, order), rows in cells.items()
    ]


def write_findings(result: dict[str, Any]) -> list[str]:
    groups = result["groups"] if len(result["groups"]) <= _MOST_GROUPS_DESCRIBED else []
    findings = [_describe_group(result, group["group"]) for group in groups]
    if len(result["comparisons"]) <= _MOST_COMPARISONS_DESCRIBED or result["settings"]["compare"]:
        findings += map(describe_comparison, result["comparisons"])
    if result["method"] == "paper":
        findings.append(
            "The paper's method scores each regression on the rows that it was fitted to, and counts differences "
            "between speakers and shared texts as rhythm. Use it to compare with the paper, not as evidence."
        )
    findings.append(
        "Predictability is not rhythm alone: words, coarticulation and slow changes of tempo or loudness also "
        "make segments predictable. A gain that is not marked may be absent, or too small for this much speech."
    )
    return findings


def _describe_group(result: dict[str, Any], group: dict[str, str]) -> str:
    means = {row["order"]: row for row in result["means"] if row["group"] == group and row["by"] == "all"}
    if MAX_ORDER not in means:
        short = [
            r["more_speech_s"]
            for r in result["regressions"]
            if r["group"] == group and r["order"] == MAX_ORDER
        ]
        least_s = min(filter(None, short), default=None)
        advice = f" The first needs about {format_speech_time(least_s)} more speech." if least_s else ""
        return f"{name_group(group)}: no regression has enough rows for order {MAX_ORDER}.{advice}"
    first, last = means[1], means[MAX_ORDER]
    sentence = (
        f"{name_group(group)}: {last['cells']} of the 31 cells have enough rows. Their mean r² is {_show(first['r2'])} "
        f"from one segment and {_show(last['r2'])} from seven"
    )
    if result["method"] == "paper":
        return (
            f"{sentence}, where pure noise would give {_show(first['r2_noise'])} and {_show(last['r2_noise'])}. "
            f"The paper's marker goes to {last['long_range']} of them."
        )
    return f"{sentence}. The gain is real in {last['long_range'] or 'none'} of them."


def describe_comparison(comparison: dict[str, Any]) -> str:
    first, second = name_group(comparison["first"]), name_group(comparison["second"])
    if not comparison["means"]:
        return f"“{first}” and “{second}” cannot be compared: no context has enough rows in both."
    return " ".join(
        [describe_difference(comparison["means"][-1], f"“{first}”", f"“{second}”"), *comparison["confounds"]]
    )


def describe_asymmetry(asymmetry: dict[str, Any]) -> str:
    if not asymmetry["means"]:
        return "No context has enough rows in both directions."
    return describe_difference(asymmetry["means"][-1], "the speech as spoken", "the speech played backwards")


def describe_difference(mean: Row, first: str, second: str) -> str:
    if mean["difference_low"] > 0:
        verdict = f"{first} is more predictable than {second}"
    elif mean["difference_high"] < 0:
        verdict = f"{first} is less predictable than {second}"
    else:
        verdict = f"{first} and {second} do not clearly differ"
    return (
        f"At equal numbers of rows, {verdict}: held-out r² at order {mean['order']} differs by "
        f"{_show(mean['difference'], '+')} "
        f"(95% interval {_show(mean['difference_low'], '+')} to {_show(mean['difference_high'], '+')}), "
        f"averaged over {mean['cells']} cells."
    )


def _show(figure: float, sign: str = "") -> str:
    return f"{figure:{sign}z.3f}".replace("-", "−")
