"""What each page of a finished run shows, from its stored result."""

from typing import Any

from django.urls import reverse

from analysis.rhythm.names import CONTEXT_NAMES, METRICS, SONORANT_NOTES, name_cell
from analysis.rhythm.results import Row, format_speech_time
from analysis.rhythm.settings import MAX_ORDER, name_group
from analysis.rhythm.summary import describe_asymmetry, describe_comparison
from analysis.rhythm_runs.figures.cells import draw_differences, draw_figure_2
from analysis.rhythm_runs.figures.detail import draw_coefficients, draw_histograms
from analysis.rhythm_runs.figures.orders import draw_by_order, draw_means
from analysis.rhythm_runs.figures.planes import draw_planes
from analysis.rhythm_runs.figures.style import CELLS, Series
from analysis.rhythm_runs.models import Run
from analysis.rhythm_runs.parts import Result, load_result

Context = dict[str, Any]

MOST_GROUPS_DRAWN = 6


def choose_groups(result: Result, asked: list[str], most: int = MOST_GROUPS_DRAWN) -> list[int]:
    """The numbers of the groups to draw: those asked for, or else the largest."""
    numbers = range(len(result["groups"]))
    chosen = [number for number in numbers if str(number) in asked]
    return sorted((chosen or sorted(numbers, key=lambda n: -result["groups"][n]["segments"]))[:most])


def _split_by_group(result: Result, rows: list[Row], chosen: list[int]) -> list[Series]:
    groups = [result["groups"][number] for number in chosen]
    return [
        Series(group["name"], [row for row in rows if row["group"] == group["group"]], index)
        for index, group in enumerate(groups)
    ]


def _link_cells(
    run: Run, result: Result, chosen: list[int], prefix: str = "", first_index: int = 0
) -> list[Series]:
    address = reverse("rhythm:cell", args=[run.project_id, run.pk])
    return [
        Series(
            prefix + series.name, series.rows, first_index + series.index, f"{address}?group={number}&cell="
        )
        for number, series in zip(chosen, _split_by_group(result, result["regressions"], chosen), strict=True)
    ]


def _tabulate_groups(result: Result) -> list[Row]:
    """Each group with its means at orders 1 and 7, where it has any."""
    overall = {(name_group(row["group"]), row["order"]): row for row in result["means"] if row["by"] == "all"}
    return [
        group | {"first": overall.get((group["name"], 1)), "last": overall.get((group["name"], MAX_ORDER))}
        for group in result["groups"]
    ]


def _tabulate_rows(all_series: list[Series]) -> list[Row]:
    """For each context, a regression at order 7 from each series: its targets all have the same rows."""
    at_7 = [
        {row["context"]: row for row in series.rows if row["order"] == MAX_ORDER} for series in all_series
    ]
    return [
        {
            "name": f"{name} ({context})",
            "cells": [
                (row["n"], row["more_speech_s"] and format_speech_time(row["more_speech_s"]))
                for row in (rows[context] for rows in at_7)
            ],
        }
        for context, name in CONTEXT_NAMES.items()
    ]


def show_overview(run: Run, asked: list[str], *, linked: bool = True) -> Context:
    result = load_result(run, "regressions", "means")
    chosen = choose_groups(result, asked)
    series = (
        _link_cells(run, result, chosen) if linked else _split_by_group(result, result["regressions"], chosen)
    )
    return {
        "result": result,
        "chosen": chosen,
        "groups": _tabulate_groups(result),
        "figure_2": draw_figure_2(series),
        "drawn": [each.name for each in series],
        "contexts": _tabulate_rows(series),
    }


def show_patterns(run: Run, asked: list[str]) -> Context:
    result = load_result(run, "means")
    chosen = choose_groups(result, asked)
    means = {
        by: [row for row in result["means"] if row["by"] == by]
        for by in ("all", "property", "position", "language")
    }
    return {
        "result": result,
        "chosen": chosen,
        "has_means": bool(result["means"]),
        "by_order": draw_by_order(_split_by_group(result, means["all"], chosen), "Mean r²"),
        "by_property": draw_means(_split_by_group(result, means["property"], chosen)),
        "by_position": draw_means(_split_by_group(result, means["position"], chosen)),
        "by_language": draw_means([Series("", means["language"], 7)]) if means["language"] else None,
    }


def show_cell(run: Run, asked: list[str], asked_cell: str) -> Context:
    result = load_result(run, "regressions", "details")
    chosen = choose_groups(result, asked, most=1)
    group = result["groups"][chosen[0]]
    cells = {str(number): cell for number, cell in enumerate(CELLS)}
    # A medial vowel's duration has the most rows, and is what the classical metrics measure.
    context, target = cells.get(asked_cell, ("C,V,C", "log_dur"))
    rows, details = (
        [
            row
            for row in result[name]
            if (row["group"], row["context"], row["target"]) == (group["group"], context, target)
        ]
        for name in ("regressions", "details")
    )
    page = {
        "result": result,
        "chosen": chosen,
        "cells": [
            (number, f"{name_cell(*cell)} ({cell[0]})", cell == (context, target))
            for number, cell in cells.items()
        ],
        "rows": rows,
    }
    if details:
        page |= {
            "detail": details[0],
            "by_order": draw_by_order([Series(group["name"], rows, 0)], "r²"),
            "histograms": draw_histograms(details[0]),
            "coefficients": draw_coefficients(details[0]),
        }
    return page


def show_comparisons(run: Run) -> Context:
    result = load_result(run, "comparisons")
    comparisons = [
        {
            "names": [name_group(comparison[side]) for side in ("first", "second")],
            "sentence": describe_comparison(comparison | {"confounds": []}),
            "confounds": comparison["confounds"],
            "figure": draw_differences(comparison["cells"], "Difference in held-out r²"),
        }
        for comparison in result["comparisons"]
    ]
    return {"result": result, "comparisons": comparisons}


def show_direction(run: Run, asked: list[str]) -> Context:
    result = load_result(run, "asymmetry")
    chosen = choose_groups(result, asked)
    directions = [
        {
            "name": name_group(asymmetry["group"]),
            "sentence": describe_asymmetry(asymmetry),
            "figure": draw_differences(asymmetry["cells"], "Held-out r² forwards minus backwards"),
        }
        for asymmetry in (result["asymmetry"][number] for number in chosen)
    ]
    return {"result": result, "chosen": chosen, "directions": directions}


def show_metrics(run: Run) -> Context:
    result = load_result(run, "metrics")
    return {
        "result": result,
        "planes": draw_planes(result["metrics"]),
        "sonorants": SONORANT_NOTES[result["sonorants"]["metrics"]],
    }


def tabulate_metrics(rows: list[Row], keys: tuple[str, ...] = tuple(METRICS)) -> Context:
    return {
        "headings": [METRICS[key] for key in keys],
        "rows": [
            {
                "name": row["recording"]
                or (name_group({"speaker": row["speaker"]}) if row["level"] == "speaker" else ""),
                "group": name_group(row["group"]),
                "figures": [(row[key], row[f"{key}_low"], row[f"{key}_high"]) for key in keys],
            }
            for row in rows
        ],
    }


def compare_runs(runs: list[Run]) -> Context:
    series: list[Series] = []
    tables = []
    for run in runs:
        result = load_result(run, "regressions", "means")
        chosen = choose_groups(result, [], most=8 // len(runs))
        series += _link_cells(run, result, chosen, f"{run}: ", len(series))
        tables.append({"result": result, "groups": _tabulate_groups(result), "drawn": len(chosen)})
    return {"figure_2": draw_figure_2(series), "tables": tables}
