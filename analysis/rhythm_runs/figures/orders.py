"""r² against order, and its means by property, position and language."""

from analysis.plotting import Figure, plain
from analysis.rhythm.contexts import POSITIONS
from analysis.rhythm.names import PROPERTY_NAMES
from analysis.rhythm.results import Row
from analysis.rhythm.settings import MAX_ORDER
from analysis.rhythm_runs.figures.style import Series, error_bars, pluck

# An axis that fitted itself to r² of 0.01 and 0.02 would draw noise as a large difference.
_R2_AXIS = {"rangemode": "tozero", "autorangeoptions": {"include": 0.1}}


def draw_by_order(all_series: list[Series], title: str) -> Figure:
    """Each series' rows are one for each order: a cell's regressions, or their means."""
    traces: list[Row] = []
    for series in all_series:
        rows = [row for row in series.rows if row["r2"] is not None]
        common: Row = {"x": pluck(rows, "order"), "legendgroup": str(series.index), "yhoverformat": ".3f"}
        trace = common | {"name": series.label, "mode": "lines+markers", "y": pluck(rows, "r2")}
        trace |= {"line": {"color": series.colour}}
        traces.append(
            trace
            | ({"error_y": error_bars(rows, "r2", series.colour)} if rows and "r2_low" in rows[0] else {})
        )
        if rows and rows[0]["r2_noise"] is not None:
            dotted = {"color": series.colour, "dash": "dot", "width": 1.5}
            noise = {
                "name": "noise",
                "mode": "lines",
                "y": pluck(rows, "r2_noise"),
                "line": dotted,
                "showlegend": False,
            }
            traces.append(common | noise)
    layout = {
        "xaxis": {
            "title": {"text": "Order: segments used to predict"},
            "dtick": 1,
            "range": [0.7, MAX_ORDER + 0.3],
        },
        "yaxis": {"title": {"text": title}} | _R2_AXIS,
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def draw_means(all_series: list[Series]) -> Figure:
    """Bars at order 7, with a dash at order 1 and a cross at the noise level. Rows are means of one kind."""
    present = {row["value"] for series in all_series for row in series.rows}
    usual = dict.fromkeys([*PROPERTY_NAMES, *POSITIONS.values(), *sorted(present)])
    values = [value for value in usual if value in present]
    width, traces = 0.8 / max(len(all_series), 1), []
    for position, series in enumerate(all_series):
        firsts, lasts = ([row for row in series.rows if row["order"] == order] for order in (1, MAX_ORDER))
        x = [values.index(row["value"]) - 0.4 + width * (position + 0.5) for row in lasts]
        common = {"x": x, "legendgroup": str(series.index), "hoverinfo": "text", "showlegend": False}
        common["hovertext"] = [_describe(*pair) for pair in zip(firsts, lasts, strict=True)]
        bars = {"type": "bar", "name": series.label, "width": 0.9 * width, "showlegend": len(all_series) > 1}
        traces.append(
            common | bars | {"y": pluck(lasts, "r2"), "marker": {"color": series.colour, "opacity": 0.75}}
        )
        for symbol, y in (("line-ew", pluck(firsts, "r2")), ("x-thin", pluck(lasts, "r2_noise"))):
            marker = {"symbol": symbol, "size": 9, "line": {"color": "var(--text)", "width": 1.5}}
            traces.append(common | {"mode": "markers", "y": y, "marker": marker})
    names = [plain(PROPERTY_NAMES.get(value, value) or "unknown").replace(" ", "<br>") for value in values]
    layout = {
        "barmode": "overlay",
        "xaxis": {
            "tickvals": list(range(len(values))),
            "ticktext": names,
            "showgrid": False,
            "zeroline": False,
        },
        "yaxis": {"title": {"text": "Mean r²"}} | _R2_AXIS,
    }
    return {"data": traces, "layout": layout}


def _describe(first: Row, last: Row) -> str:
    return f"order 1: {first['r2']:.3f}<br>order {MAX_ORDER}: {last['r2']:.3f}<br>{last['cells']} cells"
