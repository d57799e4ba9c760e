"""The planes in which the classical metrics are usually shown."""

from analysis.plotting import Figure, plain
from analysis.rhythm.names import METRICS
from analysis.rhythm.results import Row
from analysis.rhythm.settings import name_group
from analysis.rhythm_runs.figures.style import colour, error_bars, pluck


def draw_plane(metrics: list[Row], x: str, y: str) -> Figure:
    """A large point for each group, with its intervals, and a small one for each speaker."""
    measured = [row for row in metrics if row[x] is not None and row[y] is not None]
    groups = [row for row in metrics if row["level"] == "group"]
    traces = []
    for index, group in enumerate(groups):
        name, stroke = plain(name_group(group["group"])), colour(index)
        for level, marker in (
            ("speaker", {"size": 6, "opacity": 0.5}),
            ("group", {"size": 12, "symbol": "diamond"}),
        ):
            rows = [row for row in measured if row["level"] == level and row["group"] == group["group"]]
            trace = {
                "name": name,
                "mode": "markers",
                "legendgroup": str(index),
                "showlegend": level == "group" and len(groups) <= 8,
                "x": pluck(rows, x),
                "y": pluck(rows, y),
                "marker": marker | {"color": stroke},
                "hoverinfo": "text",
                "hovertext": [
                    f"{plain(row['speaker'] or '') or name}<br>{row[x]:.1f}, {row[y]:.1f}" for row in rows
                ],
            }
            bars = {"error_x": error_bars(rows, x, stroke), "error_y": error_bars(rows, y, stroke)}
            traces.append(trace | bars if level == "group" else trace)
    layout = {
        "xaxis": {"title": {"text": METRICS[x]}},
        "yaxis": {"title": {"text": METRICS[y]}},
        "height": 400,
    }
    return {"data": traces, "layout": layout}


def draw_planes(metrics: list[Row]) -> dict[str, Figure]:
    return {
        "ramus": draw_plane(metrics, "percent_v", "delta_c"),
        "pvi": draw_plane(metrics, "rpvi_c", "npvi_v"),
    }
