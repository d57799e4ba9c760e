"""Inside one regression: its resampled r², and its coefficients."""

from analysis.plotting import Figure
from analysis.rhythm.names import PROPERTY_NAMES
from analysis.rhythm.results import Row


def draw_histograms(detail: Row) -> Figure:
    traces = []
    for histogram, fill in zip(detail["histograms"], ("var(--series-2)", "var(--series-1)"), strict=True):
        width = (histogram["high"] - histogram["low"]) / len(histogram["counts"])
        traces.append(
            {
                "type": "bar",
                "name": f"order {histogram['order']}",
                "x": [
                    histogram["low"] + width * (number + 0.5) for number in range(len(histogram["counts"]))
                ],
                "y": histogram["counts"],
                "width": width,
                "xhoverformat": ".3f",
                "marker": {"color": fill, "opacity": 0.6},
            }
        )
    layout = {
        "barmode": "overlay",
        "xaxis": {"title": {"text": "r²"}},
        "yaxis": {"title": {"text": "Resamples"}},
    }
    return {"data": traces, "layout": layout}


def draw_coefficients(detail: Row) -> Figure:
    """Properties down and lags across. Each square shows its interval, and is bold where that excludes zero."""
    estimates, lows, highs = (
        list(zip(*detail[f"coefficients{part}"], strict=True)) for part in ("", "_low", "_high")
    )
    labels = [
        [_label(*square) for square in zip(*row, strict=True)]
        for row in zip(estimates, lows, highs, strict=True)
    ]
    # The scale runs past the data, so that the text stays readable on the strongest colour.
    reach = 1.5 * max(0.1, *(abs(value) for row in estimates for value in row))
    trace = {
        "type": "heatmap",
        "x": list(range(1, detail["order"] + 1)),
        "y": list(PROPERTY_NAMES.values()),
        "z": estimates,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, "var(--series-2)"], [0.5, "var(--surface-sunken)"], [1, "var(--series-1)"]],
        "showscale": False,
        "text": labels,
        "texttemplate": "%{text}",
        "textfont": {"color": "var(--text)"},
        "hovertemplate": "%{y}, lag %{x}<br>%{text}<extra></extra>",
        "xgap": 2,
        "ygap": 2,
    }
    layout = {
        "xaxis": {"title": {"text": "Lag: segments before the target"}, "dtick": 1, "showgrid": False},
        "yaxis": {"autorange": "reversed", "showgrid": False},
        "margin": {"t": 10},
    }
    return {"data": [trace], "layout": layout}


def _label(estimate: float, low: float, high: float) -> str:
    value = f"<b>{estimate:z.2f}</b>" if low > 0 or high < 0 else f"{estimate:z.2f}"
    return f"{value}<br>{low:z.2f} to {high:z.2f}".replace("-", "−")
