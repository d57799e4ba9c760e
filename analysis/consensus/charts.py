"""The dashboard's and the report's charts, as plain Plotly figures."""

from collections.abc import Callable
from typing import Any

from analysis.plotting import Figure, plain
from analysis.votes.paper_tables import Description
from analysis.votes.reliability import project_reliability

PAIR_MEASURES = {"cohen_kappa": "Cohen’s kappa", "a1": "A1", "a2": "A2"}
_METHODS = {"majority": ("Majority", "var(--series-1)"), "em": ("EM", "var(--series-2)")}
_MOST_NAMES_ON_AXIS = 40


def _axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def draw_phrase_lengths(figures: Description) -> Figure | None:
    if not (lengths := figures["phrase_lengths"]):
        return None
    bars = [
        {
            "type": "bar",
            "name": _METHODS[method][0],
            "marker": {"color": _METHODS[method][1]},
            "x": list(range(1, len(found["histogram"]) + 1)),
            "y": found["histogram"],
            "hovertemplate": "%{y} phrases of %{x} words",
        }
        for method, found in lengths.items()
    ]
    longest = max(found["max"] for found in lengths.values())
    layout = {
        "height": 280,
        "showlegend": True,
        "bargap": 0.25,
        "xaxis": _axis("Words in the phrase", dtick=1 + longest // 20, tickangle=0),
        "yaxis": _axis("Phrases"),
    }
    return {"data": bars, "layout": layout}


def draw_heat_map(heat_map: Description, measure: str) -> Figure | None:
    cells = heat_map[measure]
    if all(cell is None for row in cells for cell in row):
        return None
    labels = [plain(label) for label in heat_map["labels"]]
    axis = {
        "type": "category",
        "showgrid": False,
        "ticks": "",
        "showticklabels": len(labels) <= _MOST_NAMES_ON_AXIS,
        "tickfont": {"size": 10},
        "dtick": 1,
        "constrain": "domain",
    }
    trace = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": cells,
        "colorscale": "Viridis",
        "colorbar": {
            "title": {"text": PAIR_MEASURES[measure], "side": "right"},
            "thickness": 12,
            "outlinewidth": 0,
        },
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}<br>%{z:.2f}<extra></extra>",
    }
    layout = {
        "height": 460,
        "margin": {"t": 10, "l": 10, "b": 10},
        "xaxis": axis,
        "yaxis": axis | {"autorange": "reversed", "scaleanchor": "x"},
    }
    return {"data": [trace], "layout": layout}


def draw_listeners(
    figures: Description, flagged: set[str], address_of: Callable[[str], str] | None = None
) -> Figure | None:
    rated = [row for row in figures["by_listener"] if None not in (row["sensitivity"], row["specificity"])]
    if not rated:
        return None
    traces = []
    for name, is_flagged, colour, symbol in [
        ("Listener", False, "var(--series-1)", "circle"),
        ("Flagged by screening", True, "var(--series-2)", "diamond"),
    ]:
        if rows := [row for row in rated if (row["listener"] in flagged) == is_flagged]:
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [row["specificity"] for row in rows],
                    "y": [row["sensitivity"] for row in rows],
                    "text": [plain(row["listener"]) for row in rows],
                    "customdata": [address_of(row["listener"]) for row in rows] if address_of else [],
                    "marker": {
                        "color": colour,
                        "symbol": symbol,
                        "size": 10 if len(rated) < 300 else 6,
                        "opacity": 0.75,
                    },
                    "hovertemplate": "%{text}<br>sensitivity %{y:.2f}<br>specificity %{x:.2f}<extra></extra>",
                }
            )
    lowest = min(0.8, *(row["specificity"] for row in rated))
    margin = 0.04 * (1 - lowest)
    layout = {
        "height": 400,
        "xaxis": _axis("Specificity", range=[lowest - margin, 1 + margin], zeroline=False),
        "yaxis": _axis("Sensitivity", range=[-0.04, 1.04], zeroline=False),
    }
    return {"data": traces, "layout": layout}


def draw_reliability(reliability: Description | None, target: float, needed: int | None) -> Figure | None:
    if not reliability:
        return None
    curve, present = reliability["curve"], reliability["listeners_per_word"]
    largest = round(1.15 * max(present, min(needed or 0, 10 * present))) + 1
    sizes = list(range(1, largest + 1))
    hover = "%{x} listeners: %{y:.3f}<extra></extra>"
    projected = {
        "name": "Projected",
        "mode": "lines",
        "x": sizes,
        "y": [round(project_reliability(reliability["single_listener"], size), 4) for size in sizes],
        "line": {"color": "var(--series-8)", "width": 1.5},
    }
    measured = {
        "name": "Measured in split halves",
        "mode": "markers",
        "x": [point["listeners"] for point in curve],
        "y": [point["correlation"] for point in curve],
        "marker": {"color": "var(--series-1)", "size": 7},
        "error_y": {
            "array": [point["high"] - point["correlation"] for point in curve],
            "arrayminus": [point["correlation"] - point["low"] for point in curve],
            "color": "var(--series-1)",
            "thickness": 1,
            "width": 0,
        },
    }
    panel = {
        "name": "This panel",
        "mode": "markers",
        "x": [present],
        "y": [reliability["panel"]],
        "marker": {"color": "var(--series-2)", "size": 12, "symbol": "diamond"},
    }
    goal = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": target, "y1": target}
    layout = {
        "height": 340,
        "xaxis": _axis("Listeners per word", range=[0, largest], **({"dtick": 1} if largest < 12 else {})),
        "yaxis": _axis("Reliability", range=[min(0, *(point["low"] for point in curve)), 1.04]),
        "shapes": [goal | {"line": {"color": "var(--line-strong)", "width": 1, "dash": "dot"}}],
    }
    return {
        "data": [
            trace | {"type": "scatter", "hovertemplate": hover} for trace in (projected, measured, panel)
        ],
        "layout": layout,
    }
