"""Figure 1 of Kochanski et al., as a plain Plotly figure."""

from collections import defaultdict
from html import escape
from typing import Any

from django.urls import reverse


def draw_figure_1(counts: dict[str, Any], project_id: int) -> dict[str, Any]:
    """V segments found against those expected. A point leads to its recording."""
    points = counts["recordings"]
    series = defaultdict(list)
    for point in points:
        series[point["language"] or "Language not given"].append(point)
    most = 1.05 * max(max(point["expected"], point["found"], 1) for point in points)
    address = reverse("segmentation:recording", args=[project_id, 0]).removesuffix("0/segments/")
    # Beyond the theme's eight colours, a legend would mislead.
    groups = sorted(series.items()) if len(series) <= 8 else [("Recordings", points)]
    data: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": escape(language),
            "x": [point["expected"] for point in group],
            "y": [point["found"] for point in group],
            "text": [escape(point["name"]) for point in group],
            "customdata": [f"{address}{point['id']}/segments/" for point in group],
            "hovertemplate": "%{text}<br>%{x} expected, %{y} found<extra></extra>",
            "marker": {"size": 7, "opacity": 0.65},
        }
        for language, group in groups
    ]
    line = {"type": "scatter", "mode": "lines", "x": [0, most], "hoverinfo": "skip"}
    data.append(
        line
        | {"name": "Equality", "y": [0, most], "line": {"dash": "dash", "width": 1, "color": "var(--muted)"}}
    )
    if counts["slope"] is not None:
        fitted = [counts["intercept"], counts["intercept"] + counts["slope"] * most]
        data.append(line | {"name": "Best fit", "y": fitted, "line": {"width": 1.5, "color": "var(--text)"}})
    layout = {
        "height": 440,
        "xaxis": {"title": {"text": "V segments expected"}, "range": [0, most]},
        "yaxis": {"title": {"text": "V segments found"}, "range": [0, most]},
    }
    return {"data": data, "layout": layout}
