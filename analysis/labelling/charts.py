"""The classifier's page in Plotly figures."""

from typing import Any

from analysis.plotting import Figure


def draw_calibration(figures: dict[str, Any]) -> Figure:
    bins = figures["calibration"]
    ideal = {
        "x": [0, 1],
        "y": [0, 1],
        "mode": "lines",
        "line": {"color": "var(--line-strong)", "dash": "dot"},
    }
    found = {
        "x": [each["predicted"] for each in bins],
        "y": [each["observed"] for each in bins],
        "text": [f"{each['slots']:,} gaps" for each in bins],
        "mode": "lines+markers",
        "marker": {
            "color": "var(--series-1)",
            "size": [6 + 22 * (each["slots"] / figures["slots"]) ** 0.5 for each in bins],
        },
        "line": {"color": "var(--series-1)"},
        "cliponaxis": False,
        "hovertemplate": "%{text}: %{x:.0%} predicted, %{y:.0%} found<extra></extra>",
    }
    axis = {"range": [-0.03, 1.03], "tickformat": ".0%", "zeroline": False}
    return {
        "data": [ideal | {"hoverinfo": "skip"}, found],
        "layout": {
            "height": 320,
            "showlegend": False,
            "xaxis": axis | {"title": {"text": "Probability that the model gave"}},
            "yaxis": axis | {"title": {"text": "Share that are boundaries"}},
        },
    }


def draw_families(figures: dict[str, Any]) -> Figure:
    families = figures["families"][::-1]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [each["family"] for each in families],
        "x": [max(each["log_loss_rise"], 0) for each in families],
        "text": [f"{each['f1_without']:.2f}" for each in families],
        "textposition": "none",
        "hovertemplate": "F1 without it: %{text}<extra></extra>",
    }
    axis = {"title": {"text": "Rise in log loss"}, "rangemode": "nonnegative"}
    return {"data": [bars], "layout": {"height": 320, "xaxis": axis, "yaxis": {"ticksuffix": " "}}}
