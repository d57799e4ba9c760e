"""A description's figures laid out as tables of text, once for the terminal, the dashboard and the report."""

from collections.abc import Mapping
from typing import Any, NamedTuple

Description = Mapping[str, Any]

UNDEFINED = "–"
_METHODS = {"majority": "Majority", "em": "EM"}


class TextTable(NamedTuple):
    """The first cell of a row names it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def format_number(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def format_percent(value: float | None, digits: int = 0) -> str:
    return UNDEFINED if value is None else f"{100 * value:.{digits}f}%"


def format_p(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else format_number(value, 3)


def tabulate_boundary_types(figures: Description) -> TextTable | None:
    if not (types := figures["boundary_types"]):
        return None

    def row(label: str, kind: str) -> list[str]:
        shares = (c[kind] / (c["b1"] + c["b2"]) if c["b1"] + c["b2"] else None for c in types.values())
        return [
            label,
            *(f"{c[kind]:,} ({format_percent(s, 1)})" for c, s in zip(types.values(), shares, strict=True)),
        ]

    rows = [row("B1, without a pause", "b1"), row("B2, with a pause", "b2")]
    if any(counts["untimed"] for counts in types.values()):
        rows.append(["No word times", *(f"{counts['untimed']:,}" for counts in types.values())])
    rows.append(["Total", *(f"{sum(counts.values()):,}" for counts in types.values())])
    pause_ms = 1000 * figures["settings"]["shortest_pause_s"]
    note = f"A pause is at least {pause_ms:g} ms. The end of a sentence is not counted."
    return TextTable("Boundary types", ["", *map(_METHODS.__getitem__, types)], rows, note)


def tabulate_phrase_lengths(figures: Description) -> TextTable | None:
    if not (lengths := figures["phrase_lengths"]):
        return None
    rows = [
        [label, *(format_number(method[key], digits) for method in lengths.values())]
        for label, key, digits in [
            ("Phrases", "phrases", 0),
            ("Mean", "mean", 2),
            ("SD", "sd", 2),
            ("Maximum", "max", 0),
        ]
    ]
    note = "The end of a sentence always closes a phrase."
    return TextTable("Phrase length in words", ["", *map(_METHODS.__getitem__, lengths)], rows, note)


def tabulate_pair_agreement(figures: Description) -> TextTable:
    columns = {
        f"{m} {a}": spread for m, measures in figures["agreement"].items() for a, spread in measures.items()
    }
    rows = [
        [label, *(format_number(spread[key]) for spread in columns.values())]
        for label, key in [("Mean", "mean"), ("SD", "sd"), ("Maximum", "max"), ("Minimum", "min")]
    ]
    note = (
        "A1 is the share of all words on which two listeners agree; A2 leaves out the words that neither "
        "marked. M1 counts “maybe” as a mark, M2 as no mark, and M3 overlooks a “maybe” where the other "
        "listener marked nothing."
    )
    if not figures["maybe_votes"]:
        note += " Nobody answered “maybe”, so the three are the same."
    return TextTable("Agreement between pairs of listeners", ["", *columns], rows, note)


def format_interval(figures: Description, name: str) -> str:
    low, high = figures["intervals"][name]["low"], figures["intervals"][name]["high"]
    return UNDEFINED if low is None else f"{format_number(low)} to {format_number(high)}"


def tabulate_coefficients(figures: Description) -> TextTable:
    cohen = figures["cohen_kappa"]
    rows = [
        [label, format_number(figures[name], 3), format_interval(figures, name)]
        for label, name in [("Fleiss’ kappa", "fleiss_kappa"), ("Krippendorff’s alpha", "krippendorff_alpha")]
    ]
    rows.append(["Cohen’s kappa, mean of pairs", format_number(cohen["mean"], 3), ""])
    note = "The intervals come from resampling whole sentences."
    if cohen["sd"] is not None:
        lowest, highest, sd = (format_number(cohen[key]) for key in ("min", "max", "sd"))
        note += f" The {cohen['pairs']:,} pairs range from {lowest} to {highest} (SD {sd})."
    return TextTable("Agreement beyond chance", ["", "Value", "95% interval"], rows, note)


def name_question(question: str) -> str:
    return question if " " in question else question.replace("_", " ").capitalize()


def tabulate_groups(question: str, comparison: Description) -> TextTable:
    groups = comparison["groups"]
    rows = [
        ["Listeners", *(f"{group['listeners']:,}" for group in groups), ""],
        ["Fleiss’ kappa", *(format_number(group["fleiss_kappa"]) for group in groups), ""],
    ]
    labels = {
        "cohen_kappa": "Cohen’s kappa, mean of pairs",
        "a1": "A1 (M1)",
        "a2": "A2 (M1)",
        "a2_m3": "A2 (M3)",
        "marking_rate": "Share of words marked",
    }
    rows += [
        [
            label,
            *(format_number(group["means"][key]) for group in groups),
            format_p(comparison["p_values"][key]),
        ]
        for key, label in labels.items()
    ]
    within, between = format_number(comparison["kappa_within"]), format_number(comparison["kappa_between"])
    note = (
        f"Mean Cohen’s kappa is {within} inside the groups and {between} across them "
        f"(p that it is higher inside: {format_p(comparison['p_within_above_between'])}). "
        f"The p values come from {comparison['permutations']:,} random reassignments of the listeners, "
        "and are not corrected for the number of tests."
    )
    if comparison["left_out"]:
        note += f" Listeners with no answer, or too rare a one, are left out: {comparison['left_out']:,}."
    return TextTable(name_question(question), ["", *(group["answer"] for group in groups), "p"], rows, note)


def tabulate_listeners(figures: Description) -> TextTable:
    rows = [
        [
            row["listener"],
            f"{row['votes']:,}",
            format_percent(row["marking_rate"], 1),
            *(format_number(row[key], 3) for key in ("sensitivity", "specificity", "cohen_kappa")),
        ]
        for row in figures["by_listener"]
    ]
    return TextTable(
        "Listeners", ["Listener", "Votes", "Marked", "Sensitivity", "Specificity", "Mean kappa"], rows
    )
